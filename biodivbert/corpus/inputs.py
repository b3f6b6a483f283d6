"""The inputs of a build: listed by the main process, parsed by the workers."""

import logging
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from biodivbert.core.errors import InputError
from biodivbert.core.files import user_path
from biodivbert.core.records import Document
from biodivbert.corpus.facts import FACTS_FILE
from biodivbert.dataset_scripts.corpus import CONFIGS
from biodivbert.documents.batches import Item, batched
from biodivbert.documents.harvest_store import is_beside_harvest
from biodivbert.documents.inputs import Input, disk_size, list_inputs
from biodivbert.documents.reading import parse_input

logger = logging.getLogger(__name__)

Given = str | os.PathLike[str] | Document
OnError = Callable[[InputError], None]

MAX_DOCUMENT_CHARACTERS = 50_000_000  # ten times a long book
_BATCH_SIZE = 1_500_000  # the arrays of a batch take some twenty times its text
_DOCUMENT_BYTES = 10_000  # what a document that is parsed already counts for in the progress
_FOLDER_NOTES = re.compile(r"(?:(?i:readme|licen[cs]e)|SOURCES?|COPYING|CHANGELOG|NOTICE)(?:\.(?:md|txt|rst))?")


def list_items(inputs: Iterable[Given], output: Path, on_error: OnError) -> Iterator[Input | Document]:
    for given in inputs:
        if isinstance(given, Document):
            yield given
        else:
            yield from _list(given, output.resolve(), on_error, named=True)


def _list(given: str | os.PathLike[str], output: Path, on_error: OnError, named: bool) -> Iterator[Input]:
    path = user_path(given)
    if given != "" and path.is_dir() and output.is_relative_to(path.resolve()):
        # The readers would take this corpus's own files for documents.
        own = {output, *(output / name for name in (*CONFIGS, FACTS_FILE))}
        for child in sorted(path.iterdir(), key=lambda child: child.name):
            if is_beside_harvest(child):
                continue
            if child.name.startswith("."):
                logger.warning("skipped %s: it is hidden", child)
            elif child.resolve() not in own and not (child.is_dir() and not any(child.iterdir())):
                yield from _list(child, output, on_error, named=False)
    else:
        for item in list_inputs(given, on_error=on_error):
            if not (named and item.named) and _FOLDER_NOTES.fullmatch(PurePath(item.source).name):
                logger.warning("skipped %s: it describes its folder; name the file itself to include it", item.source)
            else:
                yield item if named else replace(item, named=False)


@dataclass(frozen=True)
class Parser:
    text_columns: tuple[str, ...] = ()
    grobid: str | None = None
    folder: Path = field(default_factory=Path.cwd)  # that sources are relative to; a cluster's workers are elsewhere

    def documents(self, items: Iterable[Input | Document], on_error: OnError) -> Iterator[Document]:
        for item in items:
            parsed = (
                [item]
                if isinstance(item, Document)
                else parse_input(item, text_columns=self.text_columns, grobid=self.grobid, on_error=on_error)
            )
            name = _file_name(item.source, self.folder)
            for document in parsed:
                if len(document.text) > MAX_DOCUMENT_CHARACTERS:
                    reason = f"one document is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters; split it"
                    on_error(InputError(item.source, reason))
                else:
                    document = replace(document) if document is item else document  # the caller's own stays as it is
                    document.source = name
                    yield document


def _file_name(source: str, folder: Path) -> str:
    """The name of the file on disk, which for a member of an archive is the archive's."""
    path = PurePath(source)
    return next((each for each in reversed(path.parents) if os.path.isfile(folder / each)), path).name  # noqa: PTH113


def batches_of(items: Iterable[Item]) -> Iterator[list[Item]]:
    return batched(items, _BATCH_SIZE)


def work_size(item: Input | Document) -> int:
    return item.disk_bytes if isinstance(item, Input) else _DOCUMENT_BYTES


def total_work_size(inputs: Iterable[Given]) -> int | None:
    """About the sum of every item's `work_size`, or None if only reading can tell."""
    if not isinstance(inputs, Collection):
        return None
    paths = [given for given in inputs if not isinstance(given, Document)]
    on_disk = disk_size(*paths)
    return None if on_disk is None else on_disk + (len(inputs) - len(paths)) * _DOCUMENT_BYTES
