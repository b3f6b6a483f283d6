"""Linking the place names of one document, each in the light of the others."""

import re
from itertools import pairwise

from rapidfuzz.fuzz import ratio

from biodivbert.core.abbreviations import Abbreviations, is_short_form
from biodivbert.core.name_keys import key, tidy
from biodivbert.core.records import Entity
from biodivbert.linking.entries import Candidate, Choice, Form
from biodivbert.linking.index import Names

# Mostly in lower case only: "Western Australia" and "Northern Ireland" are places of their own.
_PART_OF = re.compile(
    r"^(?:(?:the|(?:north|south)?[- ]?(?:east|west)(?:ern)?|(?:north|south)(?:ern)?|central|tropical|coastal|mainland"
    r"|[NS][EW]|(?i:(?:north|south)[- ]?(?:east|west)(?:ern)?|(?:state|province|city|town|island|coast) of))"
    r"[- ]+)+(?=[^\W\da-z])"
)
_DIVISION = re.compile(r" (?:[Pp]rovince|[Ss]tate|[Cc]ity|[Pp]refecture)$")
_REGION = re.compile(r"\b(?:province|state|prefecture)\b", re.IGNORECASE)
_QUALIFIES = re.compile(r"\s*[,(]\s*|\s+in\s+")
_MAJOR = ("continent", "country", "region")
_WELL_KNOWN = 500_000  # people
_DOMINANCE = 10  # times the people of the next place of that name


def link_places(names: Names, text: str, mentions: list[Entity]) -> list[Choice | None]:
    abbreviations = Abbreviations(text)
    found: dict[str, tuple[list[Candidate], float]] = {}
    for name in dict.fromkeys(tidy(mention.text) for mention in mentions):
        forms = abbreviations.long_forms(name) if is_short_form(name) else []
        found[name] = next((each for form in forms or [name] if (each := _candidates(names, form))[0]), ([], 0.0))
    around = _Surroundings([candidates for candidates, _ in found.values()])

    # "Paris, Texas" holds for each "Paris" of the document.
    qualified: dict[str, list[Candidate]] = {}
    qualified_at: dict[int, list[Candidate]] = {}
    for first, second in pairwise(sorted(mentions, key=lambda mention: mention.start)):
        if _QUALIFIES.fullmatch(text, first.end, max(first.end, second.start)):
            inner, outer = found[tidy(first.text)][0], found[tidy(second.text)][0]
            within = _within(inner, outer)
            # A town is not listed beside countries, so it lies in that one or is missing from the vocabulary.
            if within or (_major(outer) and not _major(inner) and not any(map(_is_well_known, inner))):
                qualified_at[first.start] = within
                qualified.setdefault(tidy(first.text), within)

    choices = []
    for mention in mentions:
        name = tidy(mention.text)
        candidates, score = found[name]
        if name.startswith("the ") or text[max(0, mention.start - 4) : mention.start].lower() == "the ":
            # "The Andes" and "the Mediterranean" are not the towns of those names.
            candidates = [each for each in candidates if each.rank != "town" or _is_well_known(each)]
        if name in qualified:
            best = _most_notable(qualified_at.get(mention.start, qualified[name]))
        else:
            best = _most_notable(candidates) if "," in name else around.choose(candidates)
        choices.append(best and Choice(best, score if len(candidates) == 1 else min(score, 0.8)))
    return choices


class _Surroundings:
    """The countries and regions that a document names, itself or through places that can lie nowhere else."""

    def __init__(self, mentioned: list[list[Candidate]]) -> None:
        self._countries: set[str | None] = set()
        self._regions: set[tuple[str | None, str | None]] = set()
        self._votes: dict[str | None, set[str]] = {}
        for candidates in mentioned:
            if len(major := _major(candidates)) == 1:
                self._countries.add(major[0].country)
                self._regions.add((major[0].country, major[0].region if major[0].rank == "region" else ""))
            elif len(candidates) == 1 and candidates[0].form <= Form.SYNONYM:
                self._votes.setdefault(candidates[0].country, set()).add(candidates[0].id)
                if _is_well_known(candidates[0]):
                    self._countries.add(candidates[0].country)
        self._countries.discard(None)

    def choose(self, candidates: list[Candidate]) -> Candidate | None:
        if major := _major(candidates):
            whole = [each for each in major if each.rank != "region"]
            # Georgia is as much a state as a country, but Belgium's province is no rival to Luxembourg.
            rivals = [each for each in major if not whole or each in whole or each.country == "US"]
            if len(rivals) > 1 and (settled := [each for each in rivals if self._is_near(each)]):
                return _most_notable(settled)
            if whole:
                return _most_notable(whole) if len(rivals) == len(whole) else None
        in_region = [
            each for each in candidates if each.rank != "region" and (each.country, each.region) in self._regions
        ]
        near = [each for each in candidates if self._is_near(each)]
        if major and not near:
            return _most_notable(candidates)
        if near:
            notable = _most_notable(candidates)
            # A paper that names the United States may still mean Paris, France.
            if not major and not in_region and notable and _is_well_known(notable) and notable not in near:
                return notable
            return _most_notable(major or in_region or near)
        # A small place, or a mere other name, in a country that the document is not about is a namesake.
        plausible = [each for each in candidates if self._is_plausible_elsewhere(each)]
        return _most_notable(plausible)

    def _is_plausible_elsewhere(self, candidate: Candidate) -> bool:
        if candidate.form > Form.SYNONYM:
            return _is_well_known(candidate) and not (self._countries - {candidate.country} or self._votes)
        return _is_well_known(candidate) or not self._countries or candidate.country is None

    def _is_near(self, candidate: Candidate) -> bool:
        voters = self._votes.get(candidate.country, ())
        return candidate.country in self._countries or any(voter != candidate.id for voter in voters)


def _candidates(names: Names, name: str) -> tuple[list[Candidate], float]:
    if found := _lookup(names, name):
        return found, 1.0 if any(each.form == Form.ACCEPTED for each in found) else 0.9
    bare = _DIVISION.sub("", _PART_OF.sub("", name))
    if bare != name and (found := _lookup(names, bare)):
        if _REGION.search(name):
            found = _major(found)
        return found, 0.9 if name == f"the {bare}" else 0.7
    inner, comma, outer = bare.partition(",")
    if comma:
        found = _lookup(names, _DIVISION.sub("", inner))
        for part in outer.split(","):
            if container := _candidates(names, part.strip())[0]:
                found = _within(found, container)
        return found, 0.9
    return [], 0.0


def _lookup(names: Names, name: str) -> list[Candidate]:
    found = sorted(names.lookup(name), key=lambda each: (each.form, each.id), reverse=True)
    if name.islower():  # "nice", "reading" and "us" are words
        found = [each for each in found if each.rank is None or (each.rank in _MAJOR and len(name) > 3)]
    elif len(name) <= 3:
        found = [each for each in found if each.written.isupper() == name.isupper()]
    # A town's other names include the provinces and islands around it; its own come in like spellings.
    found = [each for each in found if each.rank != "town" or _is_spelling_of(name, each)]
    found = list({each.id: each for each in found}.values())
    # Countries are filed under their formal names, so their other names count in full.
    own = [each for each in found if each.form <= Form.SYNONYM or each.rank in _MAJOR or _is_well_known(each)]
    return own or found


def _is_spelling_of(name: str, town: Candidate) -> bool:
    written, own = key(name), key(town.name)
    return ratio(written, own) >= 55 and (written[:1] == own[:1] or _is_well_known(town))


def _major(candidates: list[Candidate]) -> list[Candidate]:
    return [each for each in candidates if each.rank in _MAJOR]


def _within(candidates: list[Candidate], containers: list[Candidate]) -> list[Candidate]:
    def holds(outer: Candidate, inner: Candidate) -> bool:
        same_region = outer.rank == "country" or (inner.rank != "region" and outer.region == inner.region)
        return outer.country == inner.country and inner.rank != "country" and same_region

    return [inner for inner in candidates if any(holds(outer, inner) for outer in _major(containers))]


def _is_well_known(candidate: Candidate) -> bool:
    return (candidate.population or 0) >= _WELL_KNOWN


def _most_notable(candidates: list[Candidate]) -> Candidate | None:
    """The one place that a reader would take the name for."""
    for rank in _MAJOR:
        if ranked := [each for each in candidates if each.rank == rank]:
            candidates = ranked
            break
    if len(candidates) <= 1:
        return candidates[0] if candidates else None
    if own := [each for each in candidates if each.form == Form.ACCEPTED and _is_well_known(each)]:
        candidates = own + [each for each in candidates if each.form == Form.ACCEPTED and each not in own]
    first, *others = sorted(candidates, key=lambda each: (-(each.population or 0), each.id))
    rival = max((each.population or 0 for each in others), default=0)
    return first if (first.population or 0) >= _DOMINANCE * max(rival, 10_000) else None
