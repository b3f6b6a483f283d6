"""Entities and relations from one encoder pass a sentence. Scores, commands and the Python API all come here."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from biodivbert.core.records import Document, Entity
from biodivbert.core.tags import Span, token_range
from biodivbert.models.consistency import revise
from biodivbert.models.decoding import SpanDecoder, softmax
from biodivbert.models.folder import RELATION_WEIGHTS, ModelFolder
from biodivbert.models.relations import candidate_pairs, directed_relation
from biodivbert.models.runtime import Outputs, Row, Runtime, load_runtime, stream
from biodivbert.models.span_pairs import PairSettings, best_relation, pair_logits
from biodivbert.models.windows import Sentence, WindowEncoder

# A document being filled, and one of its sentences, or None once it has no more.
_Step = tuple[Document, Sentence | None]


class Tagger:
    def __init__(
        self,
        runtime: Runtime,
        encoder: WindowEncoder,
        decoder: SpanDecoder,
        pair_settings: PairSettings | None = None,
        pair_weights: Mapping[str, np.ndarray] | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.types = decoder.types
        self.pair_settings = pair_settings
        self._runtime = runtime
        self._encoder = encoder
        self._decoder = decoder
        self._pair_weights = pair_weights or {}
        self._settings = settings or {}

    @classmethod
    def load(cls, folder: ModelFolder, device: str | None = None, backend: str | None = None) -> "Tagger":
        if all(label.startswith("LABEL_") for label in folder.labels):
            raise folder.untrained("TokenClassification")
        runtime = load_runtime(folder, "TokenClassification", device, backend)
        encoder = WindowEncoder(folder.tokenizer(), folder.max_length)
        settings = folder.settings
        decoder = SpanDecoder(folder.labels, bool(settings), settings.get("calibration"), settings.get("min_score", 0))
        if "relations" not in settings or not folder.fetch(RELATION_WEIGHTS):
            return cls(runtime, encoder, decoder, settings=settings)
        pairs = PairSettings(**settings["relations"])
        return cls(runtime, encoder, decoder, pairs, load_file(folder.path / RELATION_WEIGHTS), settings)

    def tag(self, documents: Iterable[Document], relations: bool = True) -> Iterator[Document]:
        """Copies of the documents, with the entities and relations that the model finds."""
        blank = (replace(document, entities=[], relations=[]) for document in documents)
        for (document, sentence), outputs in stream(self._runtime, self._steps(blank), _rows):
            if sentence is None:
                revise(document, self._settings)
                yield document
                continue
            known = len(document.entities)
            for first, last, kind, score in self._decoder(_by_word(sentence, outputs, 0)):
                start, end = sentence.words[first][0], sentence.words[last - 1][1]
                document.entities.append(Entity(start, end, document.text[start:end], kind, round(score, 4)))
            if relations:
                self._relate(document, range(known, len(document.entities)), sentence, outputs)

    def relate(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Copies of the documents, with the relations between the entities that they have, in text order."""
        blank = (replace(document, relations=[]) for document in documents)
        for (document, sentence), outputs in stream(self._runtime, self._steps(blank), _rows):
            if sentence is None:
                yield document
            else:
                inside = entities_within(document.entities, sentence.words[0][0], sentence.words[-1][1])
                self._relate(document, inside, sentence, outputs)

    def _steps(self, documents: Iterable[Document]) -> Iterator[_Step]:
        for document in documents:
            for sentence in self._encoder(document.text):
                yield document, sentence
            yield document, None

    def _relate(self, document: Document, inside: range, sentence: Sentence, outputs: list[Outputs]) -> None:
        settings = self.pair_settings
        if settings is None or len(inside) < 2:
            return
        entities = document.entities[inside.start : inside.stop]
        pairs = [(i, j) for i, j in candidate_pairs(entities) if settings.possible(entities[i], entities[j])]
        if not pairs:
            return
        words: list[Span] = [token_range(sentence.words, entity.start, entity.end) for entity in entities]
        described = np.array([settings.describe(entities[i], words[i], entities[j], words[j]) for i, j in pairs])
        probabilities = softmax(pair_logits(_by_word(sentence, outputs, 1), described, self._pair_weights))
        for index in np.flatnonzero(probabilities[:, 1:].max(axis=1) >= settings.threshold):
            i, j = pairs[index]
            label, score = best_relation(settings, probabilities[index], settings.possible(entities[i], entities[j]))
            if score >= settings.threshold:
                document.relations.append(directed_relation(document.entities, inside[i], inside[j], label, score))


def entities_within(entities: Sequence[Entity], start: int, end: int) -> range:
    """The entities, in text order, that start in a stretch of the text."""
    return range(*(bisect_left(entities, offset, key=lambda entity: entity.start) for offset in (start, end)))


def _rows(step: _Step) -> list[Row]:
    return [window.ids for window in step[1].windows] if step[1] else []


def _by_word(sentence: Sentence, outputs: list[Outputs], which: int) -> np.ndarray:
    """One of the model's outputs at each word's first piece, from the window that owns the word."""
    return np.concatenate(
        [
            output[which][window.first_pieces[window.owned.start - window.words.start :][: len(window.owned)]]
            for window, output in zip(sentence.windows, outputs, strict=True)
        ]
    )
