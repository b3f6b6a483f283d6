"""What the whole document says of its mentions. The encoder sees a sentence at a time, and cannot know."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from biodivbert.core.abbreviations import defined_after
from biodivbert.core.dates import find_dates
from biodivbert.core.records import Document, Entity

_WORD = re.compile(r"\w+")
_PRODUCT = re.compile(r"\d [xX] \d")  # "10 x 2000 m" is no day in October
_SURE = 0.6
_LONGEST = 60  # characters


def revise(document: Document, settings: Mapping[str, Any]) -> None:
    """As far as a model's settings ask for it."""
    if name_types := settings.get("name_types"):
        settle_doubts(document)
        spread_names(document, name_types)
    if date_type := settings.get("date_type"):
        complete_dates(document, date_type)


def spread_names(document: Document, types: Collection[str]) -> None:
    """Gives a name of these types its usual label wherever it stands, and its abbreviation too."""
    text, entities = document.text, document.entities
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    scores: dict[tuple[str, str], float] = {}
    for entity in entities:
        votes[entity.text][entity.type] += 1
        scores[entity.text, entity.type] = max(entity.score, scores.get((entity.text, entity.type), 0))
        if entity.type in types and (short := defined_after(text, entity.start, entity.end)):
            votes[short][entity.type] += len(text)  # a definition outweighs all
            scores[short, entity.type] = max(entity.score, scores.get((short, entity.type), 0))
    usual = {name: counts.most_common(1)[0][0] for name, counts in votes.items() if 2 < len(name) <= _LONGEST}
    names = {name for name, kind in usual.items() if kind in types and scores[name, kind] >= _SURE}

    def owner(offset: int) -> Entity | None:
        index = bisect_right(entities, offset, key=lambda entity: entity.start) - 1
        return entities[index] if index >= 0 and offset < entities[index].end else None

    open_places = defaultdict(list)
    for start, name in _places(text, names):
        end = start + len(name)
        if all(start <= each.start and each.end <= end for each in filter(None, (owner(start), owner(end - 1)))):
            open_places[name].append(start)
    added = []
    for name, starts in open_places.items():
        kind = usual[name]
        share = min(1.0, votes[name][kind] / len(starts))
        for start in starts if share >= 0.4 else ():
            old = owner(start)
            if not (old and old.text == name and old.type == kind):
                score = round(scores[name, kind] * (1 + share) / 2 * 0.9, 4)
                added.append(Entity(start, start + len(name), name, kind, score))
    if added:
        _insert(document, added)


def settle_doubts(document: Document) -> None:
    """A doubtful mention takes the type that the same words have where the model is sure of them."""
    sure: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for entity in document.entities:
        if entity.score >= _SURE:
            sure[entity.text][entity.type] += 1
    doubtful = (each for each in document.entities if each.text in sure and each.type not in sure[each.text])
    if settled := [replace(entity, type=sure[entity.text].most_common(1)[0][0]) for entity in doubtful]:
        _insert(document, settled)


def complete_dates(document: Document, kind: str) -> None:
    """A date is many words to the model, which often tags only some of them, as the year of "1958.VIII.26"."""
    entities = document.entities
    whole: list[Entity] = []
    for date in find_dates(document.text):
        start, end = date.start, date.end
        first = bisect_right(entities, start, key=lambda entity: entity.end)
        met = entities[first : bisect_left(entities, end, key=lambda entity: entity.start)]
        if met and all(each.type == kind for each in met):
            start, end = min(start, met[0].start), max(end, met[-1].end)
            if whole and start < whole[-1].end:  # one mention holds parts of two dates
                start = whole.pop().start
            whole.append(Entity(start, end, document.text[start:end], kind, max(each.score for each in met)))
        elif not met and date.has_day and not _PRODUCT.search(document.text, start, end):
            # Without a day it may be an author and a year, as "May 1973" is.
            whole.append(Entity(start, end, document.text[start:end], kind, _SURE))
    if whole:
        _insert(document, whole)


def _places(text: str, names: Collection[str]) -> Iterator[tuple[int, str]]:
    """Where the names stand as whole words, the longest first and without overlap."""
    lengths = defaultdict(set)
    for name in names:
        if (first := _WORD.match(name)) and (" " in name or not name.islower()):  # "fly" has other senses
            lengths[first[0]].add(len(name))
    end = 0
    for word in _WORD.finditer(text) if lengths else ():
        if word[0] in lengths and (start := word.start()) >= end:
            for length in sorted(lengths[word[0]], reverse=True):
                if (name := text[start : start + length]) in names and not _WORD.match(text, start + length):
                    end = start + length
                    yield start, name
                    break


def _insert(document: Document, added: list[Entity]) -> None:
    """The entities that lay inside the new ones go, with their relations."""
    taken = {offset for entity in added for offset in range(entity.start, entity.end)}
    old = document.entities
    document.entities = sorted(
        [*(each for each in old if each.start not in taken), *added], key=lambda each: each.start
    )
    places = {id(entity): index for index, entity in enumerate(document.entities)}
    document.relations = [
        replace(relation, head=places[id(old[relation.head])], tail=places[id(old[relation.tail])])
        for relation in document.relations
        if id(old[relation.head]) in places and id(old[relation.tail]) in places
    ]
