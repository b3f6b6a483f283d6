"""Strain codes, which name a species only through the document or a culture collection."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, zip_longest

from biodivbert.core.name_keys import key
from biodivbert.linking.entries import Choice, Form
from biodivbert.linking.taxon_mentions import Mention, TaxonMentions
from biodivbert.linking.taxon_names import Match

_LABEL = re.compile(r"\b(?:[Ss]trains?|isolates?|type|sp|nov)\b\.? ?")
_TYPE_MARK = re.compile(r"\s*\(T\)?$|(?<=\d)T$")
_WORD = re.compile(r"\b[A-Za-z]?[a-z]{3,}\b")
_BEFORE_CODE = re.compile(r" (?:sp\. )?(?:strain |isolate )?")
_MOST_OWNERS = 20  # taxa to try a code with


def strain_code(mention: Mention) -> str | None:
    """The code, if the mention is no more than one: "strain DSM 4252(T)" gives "DSM 4252"."""
    code = _TYPE_MARK.sub("", _LABEL.sub("", mention.text)).strip(" =")
    is_marked = re.search(r"\d|\(T\)|strain", mention.text) and not _WORD.search(code)
    return code if code and (is_marked or mention.type == "strain") else None


class Strains:
    def __init__(self, mentions: TaxonMentions) -> None:
        self._mentions = mentions

    def choose(self, mention: Mention, code: str) -> Choice | None:
        if choice := self._after_names.get(key(code)) or self._from_vocabulary(code):
            return choice.at_most(0.8)
        # A description of one new species, or a paper on one species, is about that species' strains.
        subject = self._new_species or (self._only_species if mention.is_species and len(code) > 2 else None)
        choice = (subject.choice or self.provisional_name(subject)) if subject else None
        return choice.at_most(0.6) if choice else None

    def provisional_name(self, mention: Mention) -> Choice | None:
        """A new species may be filed under its type strain, as "Genus sp. AB-12"."""
        new = self._new_species
        return self._provisional if new and new.latin and mention.latin and new.latin[:2] == mention.latin[:2] else None

    def _from_vocabulary(self, code: str) -> Choice | None:
        mentions = self._mentions
        types = [each for each in mentions.names.lookup(code) if each.form == Form.STRAIN]
        if kin := [each for each in types if each.lineage().get("genus") in self._genera]:
            return mentions.company.settle(Match(kin, 0.9))
        owned = [f"{species} {code}" for species in islice(mentions.species, _MOST_OWNERS)]
        unnamed = [
            f"{genus} {glue} {code}" for genus in islice(self._genera, _MOST_OWNERS) for glue in ("sp.", "phage")
        ]
        return mentions.first_known([*owned, *unnamed, *([code] if re.search(r"\d{3}", code) else [])])

    @cached_property
    def _genera(self) -> dict[str, None]:
        return {each.latin.genus: None for each in self._mentions.in_order if each.latin and not each.latin.abbreviated}

    @cached_property
    def _after_names(self) -> dict[str, Choice]:
        strains: dict[str, Choice] = {}
        for mention, following in zip_longest(self._mentions.in_order, self._mentions.in_order[1:]):
            if mention.choice and mention.choice.candidate.species and " " in mention.text:
                rest = mention.latin.rest if mention.latin else mention.text.partition("virus")[2]
                if following and _BEFORE_CODE.fullmatch(self._mentions.text, mention.end, following.start):
                    rest = strain_code(following) or rest
                for code in _last_codes(rest):
                    strains.setdefault(code, mention.choice)
        return strains

    @cached_property
    def _new_species(self) -> Mention | None:
        return _only([each for each in self._mentions.in_order if each.is_binomial and each.is_new_species])

    @cached_property
    def _only_species(self) -> Mention | None:
        return _only([each for each in self._mentions.in_order if each.is_binomial])

    @cached_property
    def _provisional(self) -> Choice | None:
        genus = self._new_species.latin.genus if self._new_species and self._new_species.latin else ""
        codes = set(filter(None, map(strain_code, self._mentions.given)))
        found = {each.candidate for code in codes if (each := self._mentions.first_known([f"{genus} sp. {code}"]))}
        return Choice(found.pop(), 0.7) if len(found) == 1 else None


def _only(binomials: list[Mention]) -> Mention | None:
    species = {
        each.choice.candidate.species if each.choice else each.latin and each.latin.epithet for each in binomials
    }
    return binomials[0] if len(species) == 1 else None


def _last_codes(rest: str) -> Iterator[str]:
    """The keys under which the strain that follows a species' name may come back."""
    words = _TYPE_MARK.sub("", _LABEL.sub("", rest)).split()
    for start in range(max(0, len(words) - 3), len(words)):
        yield key(" ".join(words[start:]))
