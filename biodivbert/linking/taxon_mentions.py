"""The taxon mentions of one document, read as names: with genera written out and homonyms settled."""

import re
from collections import Counter, defaultdict
from functools import cached_property

from biodivbert.core.name_keys import tidy
from biodivbert.core.records import Entity
from biodivbert.linking import latin
from biodivbert.linking.entries import Candidate, Choice, Form
from biodivbert.linking.genera import Genera
from biodivbert.linking.homonyms import Company, sole_taxon
from biodivbert.linking.index import Names
from biodivbert.linking.taxon_names import Match, match_any, match_name

_ABBREVIATED = re.compile(r"(?<!\S)[A-Z][a-z]?\. ?[a-z]{3}")
_LATIN_ENDING = re.compile(r"(?:a|us|um|is|i|ae)$")
_SPEAKS_OF_GENUS = re.compile(r"\s+(?:spp?|species)\b")
_NEW_SPECIES = re.compile(r",?\s*(?:gen\. nov\.,?\s*)?(?:sp\. ?nov|sp\. ?n\b|n\. ?sp\b)")
_DELIBERATE_FROM = 3  # mentions with one spelling


class Mention:
    def __init__(self, entity: Entity, document: str) -> None:
        self.start, self.end, self.text = entity.start, entity.end, tidy(entity.text)
        self.type = entity.type.lower()
        self.is_species = self.type in ("species", "strain")  # the model says that it is no higher taxon
        self.is_group = self.type == "genus" or bool(
            _SPEAKS_OF_GENUS.search(self.text) or _SPEAKS_OF_GENUS.match(document, self.end)
        )
        self.is_new_species = bool(_NEW_SPECIES.search(self.text) or _NEW_SPECIES.match(document, self.end))
        self.latin = latin.parse(self.text)
        self.match: Match | None = None
        self.choice: Choice | None = None  # by its own words

    @cached_property
    def is_binomial(self) -> bool:
        """Whether it is the scientific name of a species, known to the vocabulary or not."""
        if self.choice and self.choice.candidate.written.lower().endswith("virus"):
            return " " in self.text
        if not (self.latin and self.latin.epithet):
            return False
        if self.choice:
            return self.choice.candidate.form <= Form.SYNONYM or self.choice.candidate.form == Form.LOOSE
        return self.latin.abbreviated or bool(_LATIN_ENDING.search(self.latin.epithet))


class TaxonMentions:
    def __init__(self, names: Names, text: str, entities: list[Entity]) -> None:
        self.names, self.text = names, text
        self.given = [Mention(entity, text) for entity in entities]
        self.in_order = sorted(self.given, key=lambda mention: (mention.start, mention.end))
        self._matches: dict[str, Match | None] = {}
        self._deliberate = _deliberate_words(self.given)
        in_full = [each.latin for each in self.in_order if each.latin and not each.latin.abbreviated]
        self._genera = Genera(names, text, in_full, self._deliberate)
        for mention in self.given:
            mention.match = self._match(mention.text, mention.start)
        certain = {sole_taxon(mention.match.candidates) for mention in self.given if mention.match}
        self.company = Company(filter(None, certain))
        for mention in self.given:
            mention.choice = self.company.settle(mention.match)

    def read(self, text: str, offset: int) -> Choice | None:
        """What the text would mean as a mention at the offset."""
        return self.company.settle(self._match(text, offset))

    def first_known(self, texts: list[str]) -> Choice | None:
        return self.company.settle(match_any(self.names, texts))

    @cached_property
    def species(self) -> dict[str, Candidate]:
        """Those named in two words or more, by their names."""
        species: dict[str, Candidate] = {}
        for mention in self.in_order:
            if mention.choice and re.search(r"[ .]", mention.text) and (name := mention.choice.candidate.species):
                known = species.get(name)
                species[name] = known if known and known.rank == "species" else mention.choice.candidate
        return species

    def _match(self, text: str, offset: int) -> Match | None:
        name = latin.parse(text)
        if parts := latin.parse_short_trinomial(text):
            name = self._whole_trinomial(*parts)
            if name and not name.abbreviated:
                text = name.canonical
        elif not (name and name.epithet) and (inner := _ABBREVIATED.search(text)):  # "wild-type E. coli"
            name = latin.parse(text[inner.start() :])
        elif text.isupper() and "." in text[:3]:
            name = latin.parse(text.capitalize())
        if name and name.abbreviated:
            found = self._genera.expand(name, offset)
            if found or "." in text[:3]:
                return found
        if text not in self._matches:
            self._matches[text] = match_name(self.names, text, self._deliberate)
        return self._matches[text]

    def _whole_trinomial(self, genus: str, initial: str, last: str) -> latin.LatinName | None:
        epithets = self._epithets.get((genus, initial), set())
        if last in epithets or (last.startswith(initial) and not epithets):  # the nominate subspecies
            epithets = {last}
        return latin.parse(f"{genus} {min(epithets)} {last}") if len(epithets) == 1 else None

    @cached_property
    def _epithets(self) -> dict[tuple[str, str], set[str]]:
        """By their genus, as in "Puma" and "P.", and their initial."""
        epithets = defaultdict(set)
        for mention in self.given:
            if mention.latin and mention.latin.epithet:
                for genus in (mention.latin.genus, f"{mention.latin.genus[0]}."):
                    epithets[genus, mention.latin.epithet[0]].add(mention.latin.epithet)
        return epithets


def _deliberate_words(mentions: list[Mention]) -> set[str]:
    """A genus or epithet that comes again and again, or is announced as new, is one that the vocabulary lacks."""
    counts = Counter[str]()
    for mention in mentions:
        for word in filter(None, mention.latin[:2] if mention.latin else ()):
            counts[word] += _DELIBERATE_FROM if mention.is_new_species else 1
    return {word for word, count in counts.items() if count >= _DELIBERATE_FROM}
