"""The object that users hold: documents in, documents with entities and relations out."""

import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from biodivbert.core.errors import UsageError
from biodivbert.core.files import user_path
from biodivbert.core.records import Document
from biodivbert.extraction.filters import keep_confident
from biodivbert.extraction.masked_pairs import relate_by_classifier
from biodivbert.extraction.screening import screen
from biodivbert.models.classifier import Classifier
from biodivbert.models.export import export_model
from biodivbert.models.folder import BUNDLED_NAME, find_model
from biodivbert.models.tagger import Tagger


class Extractor:
    """Made by `biodivbert.from_pretrained`."""

    def __init__(
        self,
        model: str | Path = BUNDLED_NAME,
        *,
        relation_model: str | Path | None = None,
        classifier: str | Path | None = None,
        device: str | None = None,
        backend: str | None = None,
    ) -> None:
        self._reload = partial(
            Extractor, model, relation_model=relation_model, classifier=classifier, device=device, backend=backend
        )
        self._folder = find_model(model)
        self._tagger = Tagger.load(self._folder, device, backend)
        self._relation_model = _load_classifier(relation_model, "relations", device, backend)
        self._classifier = _load_classifier(classifier, "screening", device, backend)

    @property
    def types(self) -> list[str]:
        """The entity types that the model finds."""
        return self._tagger.types

    def __call__(self, text: str | Document, **options: Any) -> Document:
        """One text or document. The options are those of `pipe`."""
        if not isinstance(text, str | Document):
            raise TypeError(f"expected a string or a Document, not {type(text).__name__}; for many, use `pipe`")
        return next(self.pipe([text], **options))

    def pipe(
        self,
        texts: Iterable[str | Document],
        *,
        types: Collection[str] | None = None,
        min_score: float = 0.0,
        relations: bool = True,
    ) -> Iterator[Document]:
        """Lazily, and in order. The documents that go in are not changed."""
        wanted = self._known_types(types)
        if not 0 <= min_score <= 1:
            raise UsageError("the minimum score must be between 0 and 1")
        given = [texts] if isinstance(texts, str | Document) else texts
        name = self._folder.public_name
        documents: Iterator[Document] = (replace(_as_document(text, i), model=name) for i, text in enumerate(given))
        documents = self._tagger.tag(documents, relations and self._relation_model is None)
        if relations and self._relation_model:
            documents = relate_by_classifier(self._relation_model, documents)
        if self._classifier:
            documents = screen(self._classifier, documents)
        if wanted is None and not min_score:
            return documents
        return (keep_confident(document, wanted, min_score) for document in documents)

    def save_pretrained(self, folder: str | Path) -> None:
        """Writes the entity model as a folder that stock transformers loads."""
        export_model(self._folder, user_path(folder))

    def push_to_hub(self, repo_id: str, *, private: bool = True, **options: Any) -> Any:
        """Uploads what `save_pretrained` writes, in one commit. The options are those of `biodivbert publish`."""
        from biodivbert.publishing.upload import publish

        with tempfile.TemporaryDirectory() as folder:
            self.save_pretrained(folder)
            return publish(Path(folder), repo_id, public=not private, **options)

    def __reduce__(self) -> tuple[Callable[[], "Extractor"], tuple[()]]:
        """A session cannot be pickled, so another process loads the model again."""
        return self._reload, ()

    def _known_types(self, types: Collection[str] | None) -> set[str] | None:
        if types is None:
            return None
        known = {kind.casefold(): kind for kind in self.types}
        asked = [types] if isinstance(types, str) else types
        if unknown := [kind for kind in asked if kind.casefold() not in known]:
            raise UsageError(f"{self._folder.name} has no type {unknown[0]}; it finds {', '.join(self.types)}")
        return {known[kind.casefold()] for kind in asked}


def from_pretrained(
    model: str | Path = BUNDLED_NAME,
    *,
    relation_model: str | Path | None = None,
    classifier: str | Path | None = None,
    device: str | None = None,
    backend: str | None = None,
) -> Extractor:
    """Loads `"biodivbert"` (the bundled model), a folder or a Hub id.

    `relation_model` is a `[CLS]` relation classifier to use in place of the model's own relation head, and `classifier`
    gives each document a label. `device` is a torch device, by default a GPU if torch has one. `backend` is "onnx"
    or "torch", by default int8 ONNX on a CPU.
    """
    return Extractor(model, relation_model=relation_model, classifier=classifier, device=device, backend=backend)


def _load_classifier(name: str | Path | None, task: str, device: str | None, backend: str | None) -> Classifier | None:
    if name is None:
        return None
    folder = find_model(name)
    if folder.has_head("SequenceClassification") and folder.settings.get("task", task) != task:
        raise UsageError(f"{name} was trained for {folder.settings['task']}, not for {task}")
    return Classifier.load(folder, task == "relations", device, backend)


def _as_document(text: str | Document, index: int) -> Document:
    if isinstance(text, Document):
        return text
    if not isinstance(text, str):
        raise TypeError(f"item {index} is {type(text).__name__}, not a string or a Document")
    return Document(text, id=str(index))
