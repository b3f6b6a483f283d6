"""Names that a document sets beside a scientific one, as in "hihi (Notiomystis cincta)"."""

import re
from collections import defaultdict
from itertools import pairwise

from biodivbert.core.name_keys import stem
from biodivbert.linking.entries import Choice, Form
from biodivbert.linking.taxon_mentions import Mention, TaxonMentions

_OPENS = re.compile(r"\s{0,3}([(\[,])\s{0,3}")
# After the name: its authors, then the end of the bracket or a remark, but not the next name of a list.
_CLOSES = re.compile(
    r"(?:\s*\([^()]{1,40}\))?(?:\s+[A-Z][^()\[\];,]{0,40}(?:,\s*\d{4})?)?\s*(?:[)\]]|[,;] (?![A-Z][a-z]*\.? [a-z]))"
)
_ARTICLE = re.compile(r"\b(?:[Tt]he|[Aa]n?)\s+(?:[a-z-]+\s+){0,2}$")
_LISTS_ON = re.compile(r"[^,.;()]{0,30},? (?:and|or) ")


def find_aliases(mentions: TaxonMentions) -> dict[str, Choice | None]:
    """By `stem`. None stands for a species that the vocabulary lacks; a name given to two species is no alias."""
    meanings: defaultdict[str, dict[str | None, Choice | None]] = defaultdict(dict)
    for first, second in pairwise(mentions.in_order):
        if first.is_binomial == second.is_binomial or not _in_apposition(mentions.text, first, second):
            continue
        alias, name = (second, first) if first.is_binomial else (first, second)
        own = alias.choice.candidate if alias.choice else None
        if own and own.form <= Form.SYNONYM and alias.text.istitle():  # "Quercus robur (Fagaceae)"
            continue
        if not own and alias.latin and mentions.names.group(f"genus:{alias.latin.genus}"):  # "Vatica Wallichii"
            continue
        if name.choice:
            meanings[stem(alias.text)][name.choice.candidate.id] = name.choice.at_most(0.85)
        elif not own or (own.species and name.latin and not own.name.startswith(name.latin.genus)):
            meanings[stem(alias.text)][None] = None
    return {alias: next(iter(choices.values())) for alias, choices in meanings.items() if len(choices) == 1}


def _in_apposition(text: str, first: Mention, second: Mention) -> bool:
    if second.start == first.end + 1 and text[first.end : second.start].isspace():
        return _is_introduced(text, first) and second.is_binomial and not _are_apart(first, second, widely=True)
    opens = _OPENS.fullmatch(text, first.end, max(first.end, second.start))
    if opens is None:
        return False
    if opens[1] == ",":  # or is it a list?
        is_list = _LISTS_ON.match(text, second.end) or not (first.text.islower() or _is_introduced(text, first))
        return second.is_binomial and not is_list and not _are_apart(first, second)
    return bool(_CLOSES.match(text, second.end)) and not _are_apart(first, second, widely=True)


def _is_introduced(text: str, mention: Mention) -> bool:
    """Running text says "the hihi Notiomystis cincta"; in a checklist the neighbour is just the line before."""
    return bool(_ARTICLE.search(text, max(0, mention.start - 40), mention.start))


def _are_apart(first: Mention, second: Mention, widely: bool = False) -> bool:
    """Whether the vocabulary puts the two in different taxa, as it does a host and its parasite."""
    if not (first.choice and second.choice):
        return False
    one, other = first.choice.candidate.lineage(), second.choice.candidate.lineage()
    ranks = ("domain", "kingdom", "phylum", "class") if widely else one
    return any(one[rank] != other[rank] for rank in ranks if rank in one and rank in other)
