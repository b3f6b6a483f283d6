"""Linking the taxon mentions of one document: the order in which its clues count."""

import re
from functools import cached_property

from biodivbert.core.abbreviations import Abbreviations, is_short_form
from biodivbert.core.name_keys import stem
from biodivbert.core.records import Entity
from biodivbert.linking.aliases import find_aliases
from biodivbert.linking.entries import Choice, Form
from biodivbert.linking.everyday import BROAD_WORDS, convention
from biodivbert.linking.index import Names
from biodivbert.linking.references import References, may_be_one_species
from biodivbert.linking.strains import Strains, strain_code
from biodivbert.linking.taxon_mentions import Mention, TaxonMentions

_ACRONYM = re.compile(r"(?:anti-)?([A-Z][A-Za-z]*[A-Z]|[A-Z][a-z]{1,2})(?:[- ]?(\d+)\b|(?=[a-z(]{3}|[- ]|\d)|s?$)")
_VIRAL = re.compile(r"vir(?:us|al|ion|oid)|phage", re.IGNORECASE)


def link_taxa(names: Names, text: str, entities: list[Entity]) -> list[Choice | None]:
    mentions = TaxonMentions(names, text, entities)
    return list(map(_Clues(mentions).choose, mentions.given))


class _Clues:
    def __init__(self, mentions: TaxonMentions) -> None:
        self._mentions = mentions
        self._abbreviations = Abbreviations(mentions.text)
        self._aliases = find_aliases(mentions)
        self._strains = Strains(mentions)
        self._references = References(mentions, self._aliases)

    def choose(self, mention: Mention) -> Choice | None:
        if mention.is_binomial:
            return mention.choice or self._strains.provisional_name(mention)
        word = stem(mention.text)
        if word in BROAD_WORDS:
            return None
        if self._aliases.get(word) and may_be_one_species(mention):
            return self._aliases[word]
        is_genus = mention.text.istitle() and mention.choice and mention.choice.candidate.form == Form.ACCEPTED  # "Poa"
        if not is_genus and (long_forms := self._long_forms(mention.text)):
            return self._from_long_forms(mention, long_forms)
        if word in self._aliases:
            return None
        if mention.choice and mention.choice.candidate.form == Form.ACRONYM and not self._may_use_acronyms:
            return None
        if code := strain_code(mention):
            own = mention.choice if mention.choice and mention.choice.candidate.species else None
            return (
                (mention.type != "strain" and own) or self._from_acronym(mention) or self._strains.choose(mention, code)
            )
        return self._references.choose(mention) or self._from_acronym(mention) or self._from_disease(mention)

    def _long_forms(self, text: str) -> list[str]:
        if is_short_form(text) and (forms := self._abbreviations.long_forms(text)):
            return forms
        first, _, rest = text.partition(" ")  # "TBE virus"
        return [f"{form} virus" for form in self._abbreviations.long_forms(first)] if rest.startswith("virus") else []

    def _from_long_forms(self, mention: Mention, forms: list[str]) -> Choice | None:
        spellings = [*forms, *(f"{form} virus" for form in forms if self._may_be_disease(mention))]
        choices = [self._aliases.get(stem(form)) or self._mentions.read(form, mention.start) for form in spellings]
        # Of equally good readings the longest, so that "human" is not lost from a name.
        if best := max(filter(None, reversed(choices)), key=lambda choice: choice.score >= 0.8, default=None):
            return best.at_most(0.85)
        # The vocabulary's acronym holds only where the document defines it as a virus too.
        return mention.choice if "virus" in forms[0] else None

    def _from_acronym(self, mention: Mention) -> Choice | None:
        """One of several meanings, or an acronym with a type or strain after it, as in "HPV16" and "SIVmac239"."""
        parts = _ACRONYM.match(mention.text)
        if parts is None:
            return None
        acronym, number = parts[1], parts[2]
        usual = convention(acronym) if acronym.isupper() else None
        forms = self._abbreviations.long_forms(acronym)[::-1] or (usual.means if usual else [])
        if not forms and not (acronym.endswith("V") and self._may_use_acronyms):
            return None
        numbered = [f"{form}{glue}{number}" for form in [*forms, acronym] for glue in (" ", " type ")] if number else []
        readings = (
            self._aliases.get(stem(form)) or self._mentions.read(form, mention.start) for form in forms or [acronym]
        )
        choice = (
            self._mentions.first_known(numbered)
            or self._aliases.get(stem(acronym))
            or next(filter(None, readings), None)
        )
        return choice and choice.at_most(0.75)

    def _from_disease(self, mention: Mention) -> Choice | None:
        """A species that is called "dengue" is its virus."""
        is_disease = self._may_be_disease(mention) and len(mention.text) > 4
        choice = self._mentions.first_known([f"{mention.text} virus"]) if is_disease else None
        return choice and choice.at_most(0.7)

    def _may_be_disease(self, mention: Mention) -> bool:
        return mention.is_species or (mention.type == "taxon" and self._is_about_viruses)

    @cached_property
    def _is_about_viruses(self) -> bool:
        return bool(_VIRAL.search(self._mentions.text))

    @cached_property
    def _may_use_acronyms(self) -> bool:
        """Those of the vocabularies are for viruses; in other papers the same letters mean other things."""
        return len(self._mentions.given) == 1 == len(self._mentions.text.split()) or self._is_about_viruses
