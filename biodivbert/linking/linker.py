"""Sends each entity to the vocabularies that suit its type."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, repeat
from typing import Any

from biodivbert.core.errors import UsageError
from biodivbert.core.name_keys import LONGEST_NAME
from biodivbert.core.records import Document, Entity, Link
from biodivbert.linking.entries import Kind
from biodivbert.linking.index import Index, Names, index_path, index_paths
from biodivbert.linking.known import KNOWN, SERVICES
from biodivbert.linking.places import link_places
from biodivbert.linking.taxa import link_taxa
from biodivbert.linking.taxon_names import plain_choice
from biodivbert.linking.terms import HABITAT_TYPES, link_terms

_LINKERS = {"taxa": link_taxa, "places": link_places, "terms": link_terms}
_MATTER_TYPES = ("matter", "material", "chemical")
_KIND_TYPES = {
    "taxa": ("taxon", "organism", "species", "genus", "strain"),
    "places": ("location", "geographicallocation", "loc", "gpe"),
}
_ONTOLOGY_TYPES = {
    "ENVO": (*HABITAT_TYPES, *_MATTER_TYPES, "phenomena", "process"),
    "PATO": ("quality",),
    "CHEBI": _MATTER_TYPES,
    "NCBITaxon": _KIND_TYPES["taxa"],
}
_NEVER_TERMS = ("person", "time", "temporalexpression")
_NAMES_AT_ONCE = 500


class Vocabulary:
    def __init__(self, name: str, names: Names, kind: Kind, types: Iterable[str] | None) -> None:
        self.name, self.names, self.kind = name, names, kind
        self.types = tuple(each.lower() for each in types or _KIND_TYPES.get(kind, ()))

    def suits(self, entity_type: str) -> bool:
        return entity_type.lower() in self.types if self.types else entity_type.lower() not in _NEVER_TERMS

    def link(self, text: str, mentions: list[Entity]) -> list[Link | None]:
        choices = _LINKERS[self.kind](self.names, text, mentions)
        return [choice and choice.to_link(self.name, self.kind) for choice in choices]

    def link_names(self, names: list[str], entity_type: str | None) -> list[Link | None]:
        entity_type = entity_type or next(iter(self.types), "")
        plain = map(plain_choice, names, self.names.lookup_all(names)) if self.kind == "taxa" else repeat(None)
        return [
            choice.to_link(self.name, self.kind) if choice else self._link_alone(name, entity_type)
            for name, choice in zip(names, plain, strict=False)
        ]

    def _link_alone(self, name: str, entity_type: str) -> Link | None:
        return self.link(name, [Entity(0, len(name), name, entity_type)])[0]


class Linker:
    """Links entities to vocabularies that `biodivbert vocab add` has built, or to the live `wikidata` and `gbif`.

    An index of the same name takes the place of a live service.
    """

    def __init__(self, vocabulary_names: str | Iterable[str]) -> None:
        given = [vocabulary_names] if isinstance(vocabulary_names, str) else vocabulary_names
        self.vocabulary_names = list(dict.fromkeys(name.lower() for name in given))
        self._vocabularies = [vocabulary for name in self.vocabulary_names for vocabulary in _open(name)]

    def __reduce__(self) -> tuple[Any, ...]:
        return Linker, (self.vocabulary_names,)

    def __call__(self, document: Document) -> Document:
        """Fills the links of each entity, best first. Links to other vocabularies stay."""
        for entity in document.entities:
            entity.links = [link for link in entity.links if link.vocabulary not in self.vocabulary_names]
        for vocabulary in self._vocabularies:
            mentions = [each for each in document.entities if vocabulary.suits(each.type) and _is_name(each.text)]
            if mentions:
                work = partial(vocabulary.link, document.text, mentions)
                vocabulary.names.gather(work)
                for mention, link in zip(mentions, work(), strict=True):
                    if link:
                        mention.links.append(link)
        for entity in document.entities:
            entity.links.sort(key=_doubt)
        return document

    def pipe(self, documents: Iterable[Document]) -> Iterator[Document]:
        return map(self, documents)

    def link_name(self, name: str, entity_type: str | None = None) -> list[Link]:
        """The links of a name without a document. With no `entity_type`, every vocabulary is asked."""
        return next(self.link_names([name], entity_type))

    def link_names(self, names: Iterable[str], entity_type: str | None = None) -> Iterator[list[Link]]:
        """`link_name` for each, lazily and in batches. No name is context for another."""
        vocabularies = [each for each in self._vocabularies if entity_type is None or each.suits(entity_type)]
        remaining = iter(names)
        while batch := list(islice(remaining, _NAMES_AT_ONCE)):
            links: list[list[Link]] = [[] for _ in batch]
            positions = [position for position, name in enumerate(batch) if _is_name(name)]
            for vocabulary in vocabularies:
                work = partial(vocabulary.link_names, [batch[position] for position in positions], entity_type)
                vocabulary.names.gather(work)
                for position, link in zip(positions, work(), strict=True):
                    if link:
                        links[position].append(link)
            yield from (sorted(each, key=_doubt) if len(each) > 1 else each for each in links)


def _open(name: str) -> list[Vocabulary]:
    path = index_path(name)
    if path.is_file():
        index = Index(path)
        return [Vocabulary(name, index, index.about.kind, index.about.types or _ONTOLOGY_TYPES.get(index.about.prefix))]
    if name in SERVICES:
        from biodivbert.linking.live import open_service

        return [
            Vocabulary(name, names, kind, HABITAT_TYPES if kind == "terms" else None)
            for kind, names in open_service(name).items()
        ]
    here = ", ".join(path.stem for path in index_paths()) or "none"
    command = f"biodivbert vocab add {name}" + ("" if name in KNOWN else " FILE")
    raise UsageError(f"no vocabulary is named {name} (on this machine: {here}). Build it with: {command}")


def _is_name(text: str) -> bool:
    return 0 < len(text) <= LONGEST_NAME


def _doubt(link: Link) -> float:
    return -link.score
