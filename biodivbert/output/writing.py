"""The formats that `extract` writes. Each one's module is imported only when it is asked for."""

import errno
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from biodivbert.core.errors import InputError, UsageError
from biodivbert.core.files import user_path
from biodivbert.core.records import Document
from biodivbert.output.destinations import unwritable

# Each module has `write(documents, path)`, which opens its output before it asks for the first document.
_MODULES = {
    "table": "terminal",
    "jsonl": "json_lines",
    "csv": "spreadsheets",
    "parquet": "parquet",
    "brat": "brat",
    "conll": "conll",
    "ttl": "graph",
    "html": "page",
}
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
FORMATS = tuple(_MODULES)
_SUFFIXES = {f".{name}": name for name in FORMATS if name != "table"} | {".ndjson": "jsonl", ".htm": "html"}


def choose_format(path: str | os.PathLike[str] | None = None, format: str | None = None) -> str:
    """The format asked for, or else the one that the suffix names. No path, or `-`, is standard output."""
    target = target_path(path)
    if format is None:
        if target is None:
            return "table" if sys.stdout.isatty() else "jsonl"
        format = _SUFFIXES.get(target.suffix.lower())
        if format is None:
            raise UsageError(f"{target}: the name gives no format. End it in {', '.join(_SUFFIXES)}, or pass --format")
    if format not in FORMATS:
        raise UsageError(f"unknown format {format!r}: choose from {', '.join(FORMATS)}")
    if format == "brat" and target is None:
        raise UsageError("brat output is a folder: name it with -o")
    if format == "parquet" and target is None:
        raise UsageError("Parquet output is a file: name it with -o")
    return format


def write(
    documents: Iterable[Document],
    path: str | os.PathLike[str] | None = None,
    format: str | None = None,
    failures: Sequence[InputError] = (),
    *,
    iris: Mapping[str, str] | None = None,
) -> None:
    """Write documents as they come. If that fails, what was at `path` stays as it was.

    `failures` may fill while the documents are read: the CSV table of documents lists them. `iris` gives the graph
    other IRIs for BiodivOnto's classes and relations, by name.
    """
    format = choose_format(path, format)
    options: dict[str, Any] = {"csv": {"failures": failures}, "ttl": {"iris": iris}}
    module = import_module(f"biodivbert.output.{_MODULES[format]}")
    target = target_path(path)
    try:
        module.write([documents] if isinstance(documents, Document) else documents, target, **options.get(format, {}))
    except OSError as error:
        if target and error.errno in _NO_ROOM:
            raise unwritable(target, error) from error
        raise


def target_path(path: str | os.PathLike[str] | None) -> Path | None:
    return None if path is None or os.fspath(path) == "-" else user_path(path)
