"""Short ways back to a species: "the trout" after "brown trout", and "mice" in a laboratory paper."""

from collections import defaultdict
from functools import cached_property

from biodivbert.core.name_keys import singulars, stem
from biodivbert.linking.entries import Candidate, Choice, Form
from biodivbert.linking.everyday import MODIFIERS, convention, laboratory_lead
from biodivbert.linking.taxon_mentions import Mention, TaxonMentions

Species = dict[str, Candidate | None]  # by name; None for one that the vocabulary lacks


def may_be_one_species(mention: Mention) -> bool:
    """False for "Quercus", "oak species" and "beetles", which stay groups whatever the document is about."""
    if mention.is_group:
        return False
    if mention.is_species or mention.choice is None or mention.choice.candidate.species:
        return True
    own = mention.choice.candidate
    is_common = own.form > Form.SYNONYM or mention.text.islower()
    return is_common and (own.rank == "genus" or ("family" in own.lineage() and not singulars(mention.text)))


class References:
    def __init__(self, mentions: TaxonMentions, aliases: dict[str, Choice | None]) -> None:
        self._mentions, self._aliases = mentions, aliases

    def choose(self, mention: Mention) -> Choice | None:
        own = mention.choice
        usual = convention(mention.text)
        if usual and usual.anywhere:
            return own
        if mention.is_group or not (usual or may_be_one_species(mention)):
            return own
        meant = self._by_head.get(stem(mention.text), {})
        if (own and own.candidate.rank == "genus" and (usual or mention.is_species)) or (mention.match and not own):
            meant = meant or self._by_genus.get(own.candidate.name if own else mention.text, {})
        if usual and (mention.is_species or self._laboratory_lead > 0 or list(meant) == usual.means[:1]):
            own = (choice := self._mentions.first_known(usual.means)) and choice.at_most(0.8)
        elif not may_be_one_species(mention):
            return own
        if not meant or (own and own.candidate.species in meant and (usual or len(meant) == 1 or " " in mention.text)):
            return own
        if len(meant) > 1:
            return own if own and (not own.candidate.species or own.candidate.species in meant) else None
        (only,) = meant.values()
        if own and not own.candidate.species and not (only and (mention.is_species or not singulars(mention.text))):
            return own
        return only and Choice(only, 0.7)

    @cached_property
    def _laboratory_lead(self) -> int:
        return laboratory_lead(self._mentions.text)

    @cached_property
    def _by_genus(self) -> dict[str, Species]:
        genera: defaultdict[str, Species] = defaultdict(dict)
        for name, species in self._mentions.species.items():
            genera[name.split()[0]][name] = species
        return genera

    @cached_property
    def _by_head(self) -> dict[str, Species]:
        """The document's species under each ending of their common names."""
        named: list[tuple[str, Candidate | None]] = [
            (name, each) for each in self._mentions.species.values() for name in (each.common_names or "").split("\t")
        ]
        for mention in self._mentions.in_order:
            is_common = " " in mention.text and "." not in mention.text and not mention.is_binomial
            if is_common and stem(mention.text.split()[0]) not in MODIFIERS:
                choice = self._aliases.get(stem(mention.text), mention.choice)
                if choice is None or choice.candidate.species:
                    named.append((mention.text, choice and choice.candidate))
        heads: defaultdict[str, Species] = defaultdict(dict)
        for name, species in named:
            words = name.split()
            for start in range(0 if species else 1, len(words)):
                heads[stem(" ".join(words[start:]))].setdefault((species and species.species) or stem(name), species)
        return heads
