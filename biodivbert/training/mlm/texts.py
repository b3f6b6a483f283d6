"""The text to train on, streamed from a data set or from files."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

from biodivbert.benchmarks.stored import load_uncounted
from biodivbert.core.errors import InputError, UsageError
from biodivbert.training.mlm.arguments import PretrainArguments, Weight

_LARGEST_WHOLE_FILE = 2**25
_CHUNK_CHARACTERS = 2**20
_PASSAGE = re.compile(r".{1,4000}(?:(?<=\S)(?=\s)|\Z)|.{1,4000}", re.DOTALL)


@dataclass
class Texts:
    name: str  # fit for a card
    identity: str  # changes when the text does
    read: Callable[[], Iterator[tuple[str, float]]]  # each document and its weight


def open_texts(arguments: PretrainArguments) -> tuple[Texts, Texts | None]:
    """The training text, and the validation text if there is any."""
    column = arguments.text_column
    if arguments.dataset_name:
        train, validation = _open_dataset(arguments)
    else:
        train, validation = _open_files(Path(str(arguments.train_file)), column), None
    return train, _open_files(Path(arguments.validation_file), column) if arguments.validation_file else validation


def passages(text: str) -> list[str]:
    """The text in parts that a tokenizer can take in parallel, cut between words."""
    return _PASSAGE.findall(text)


def _open_dataset(arguments: PretrainArguments) -> tuple[Texts, Texts | None]:
    name, column = str(arguments.dataset_name), arguments.text_column or "text"
    folder = Path(name)
    if folder.is_file():
        raise UsageError(f"{name} is a file; give it as --train_file")
    try:
        # A folder is streamed, which spares a second copy of it in the cache.
        splits = load_uncounted(name, arguments.dataset_config_name, streaming=folder.is_dir())
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot load the data set {name}: {str(error).splitlines()[0]}") from None
    if "train" not in splits:
        raise UsageError(f"{name} has no train split, only {', '.join(splits)}")

    def texts(split: str, weights: list[Weight]) -> Texts:
        rows = splits[split]
        version = _file_versions(folder) if folder.is_dir() else rows._fingerprint
        identity = json.dumps([version, rows.config_name, split, column, repr(weights)])
        public_name = folder.resolve().name if folder.is_dir() else name
        return Texts(public_name, identity, partial(_read_rows, name, rows, column, weights))

    return texts("train", arguments.parsed_weights()), texts("validation", []) if "validation" in splits else None


def _read_rows(name: str, rows: Any, column: str, weights: list[Weight]) -> Iterator[tuple[str, float]]:
    unused = set(weights)
    for row in rows:
        if missing := {column, *(weight.column for weight in weights)} - row.keys():
            raise UsageError(f"{name} has no column {min(missing)}; its columns are {', '.join(row)}")
        if not isinstance(row[column], str | None):
            raise UsageError(f"the column {column} of {name} is not text; name another with --text_column")
        rule = next((each for each in weights if fnmatchcase(str(row[each.column]), each.pattern)), None)
        unused -= {rule}
        yield row[column] or "", rule.times if rule else 1.0
    if unused:
        rules = ", ".join(sorted(f"{rule.column}={rule.pattern}" for rule in unused))
        raise UsageError(f"--weights {rules} applies to no row of {name}")


def _open_files(path: Path, column: str | None) -> Texts:
    if not path.exists():
        raise UsageError(f"no file or folder {path}")
    return Texts(path.resolve().name, json.dumps([_file_versions(path), column]), partial(_read_files, path, column))


def _read_files(path: Path, column: str | None) -> Iterator[tuple[str, float]]:
    from biodivbert.documents.reading import read

    files = _files(path)
    large = [file for file in files if file.suffix.lower() == ".txt" and file.stat().st_size > _LARGEST_WHOLE_FILE]
    for file in large:
        yield from ((chunk, 1.0) for chunk in _read_in_chunks(file))
    if rest := [file for file in files if file not in large] if large else [path]:
        yield from ((document.text, 1.0) for document in read(*rest, text_columns=[column] if column else []))


def _read_in_chunks(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            while chunk := file.read(_CHUNK_CHARACTERS):
                yield chunk + file.readline(_CHUNK_CHARACTERS)
    except UnicodeDecodeError:
        raise InputError(str(path), "a text file of this size must be saved as UTF-8") from None


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    visible = (file for file in path.rglob("*") if not any(part[0] == "." for part in file.relative_to(path).parts))
    return sorted(file for file in visible if file.is_file())


def _file_versions(path: Path) -> list[tuple[str, int, int]]:
    return [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in _files(path.resolve())]
