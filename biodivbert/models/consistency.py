"""One label for one name throughout a document. The encoder sees a sentence at a time, and cannot know."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from biodivbert.core.abbreviations import defined_after
from biodivbert.core.records import Document, Entity

_WORD = re.compile(r"\w+")
_SURE = 0.6
_LONGEST = 60  # characters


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
