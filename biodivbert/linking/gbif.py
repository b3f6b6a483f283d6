"""GBIF's species match, which takes one scientific name a request."""

from typing import Any, NamedTuple

from biodivbert.core.http import Client
from biodivbert.core.name_keys import key
from biodivbert.linking import latin
from biodivbert.linking.entries import Candidate, Form, pack_lineage, standard_rank

API = "https://api.gbif.org"

_RATE = 10  # requests a second


class Checklist(NamedTuple):
    key: str
    prefix: str


BACKBONE = Checklist("d7dddbf4-2cf0-4f39-9b2a-bb099caae36c", "gbif")
CATALOGUE_OF_LIFE = Checklist("7ddf754f-d193-4cc9-b351-99906754a03b", "col")


class Gbif:
    batch_size = 1

    def __init__(self, url: str, contact: str | None, checklist: Checklist) -> None:
        self._client = Client(url, rate=_RATE, contact=contact)
        self._checklist = checklist
        self.label = f"{url} ({checklist.prefix})"

    def question(self, name: str) -> str | None:
        return name if latin.without_authors(name) else None

    def ask(self, questions: list[str]) -> dict[str, list[Candidate]]:
        return {name: self._match(name) for name in questions}

    def _match(self, name: str) -> list[Candidate]:
        parameters = {"scientificName": name, "checklistKey": self._checklist.key, "verbose": "true"}
        answer = self._client.get("/v2/species/match", params=parameters).json()
        diagnostics = answer["diagnostics"]
        # For a homonym GBIF chooses nothing and lists the rivals, among which the document may choose.
        matches = [answer] if "usage" in answer else diagnostics.get("alternatives", [])
        return list(filter(None, (self._candidate(name, match, match is answer) for match in matches)))

    def _candidate(self, name: str, match: dict[str, Any], is_chosen: bool) -> Candidate | None:
        usage = match["usage"]
        asked, written = latin.without_authors(name) or name, usage.get("canonicalName") or usage["name"]
        if key(latin.without_authors(written) or written) == key(asked):
            form = Form.SYNONYM if "acceptedUsage" in match else Form.ACCEPTED
        elif is_chosen and match["diagnostics"]["matchType"] in ("VARIANT", "FUZZY") and " " in asked:
            form = Form.LOOSE
        else:  # only a higher taxon matched, or a single word resembles a genus
            return None
        accepted = match.get("acceptedUsage", usage)
        lineage = {standard_rank(step["rank"]) or "": step["name"] for step in match.get("classification", ())}
        return Candidate(
            form,
            written,
            f"{self._checklist.prefix}:{accepted['key']}",
            accepted.get("canonicalName") or accepted["name"],
            standard_rank(accepted.get("rank", "")),
            pack_lineage(lineage),
        )
