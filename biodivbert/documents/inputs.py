"""Lists what paths, folders and archives hold, without parsing it. Nothing is unpacked to disk."""

import bz2
import glob
import gzip
import io
import json
import logging
import lzma
import os
import re
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from biodivbert.core.errors import InputError
from biodivbert.documents import harvest_store, limits
from biodivbert.documents.errors import DAMAGE, damage_error

ErrorHandler = Callable[[InputError], None] | None

_PART_BYTES = 2**21
_PART_ROWS = 1000
_HEAD_BYTES = 1024
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ\0": lzma.open}
_DECOMPRESSORS |= {b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)}
_ZIP = (b"PK\3\4", b"PK\5\6")
_LITTER = re.compile(r"(?:\A|/)(?:__MACOSX(?:/|\Z)|(?:\.DS_Store|\._[^/]*|~\$[^/]*|Thumbs\.db|desktop\.ini)\Z)")
_COMPRESSION_SUFFIX = re.compile(r"(?:\.(?:gz|xz|bz2))+\Z", re.IGNORECASE)

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Input:
    """One thing to parse, fit to send to a worker: a file, a member of an archive or harvest, or part of a table."""

    source: str
    content: bytes | Path
    named: bool = True  # by the user, rather than found in a folder or archive
    first_row: int = 1  # of a part of a JSON Lines or Parquet file
    has_more: bool = field(default=False, repr=False)  # another such part follows
    is_document: bool = False  # parsed already, and the content is its JSON form
    disk_bytes: int = field(default=0, repr=False, compare=False)  # its part of `disk_size`, for showing progress

    @property
    def suffix(self) -> str:
        return _suffix(self.source)

    def load(self) -> bytes:
        return self.content if isinstance(self.content, bytes) else self.content.read_bytes()


def report(error: InputError, on_error: ErrorHandler) -> None:
    if on_error is None:
        raise error
    on_error(error)


def list_inputs(*inputs: str | os.PathLike[str], on_error: ErrorHandler = None) -> Iterator[Input]:
    """Everything in these files, folders, archives, harvests, patterns and Hub data sets, lazily and in order."""
    for given in inputs:
        name = os.fspath(given)
        if given == "-":
            yield from _Unpacker(on_error).unpack(sys.stdin.buffer, "stdin")
            continue
        if name.startswith("hf://"):
            yield from _list_hub(name, on_error)
            continue
        is_empty = True
        for path in _expand(name):
            for file, named in _files(path, set(), on_error) if path.is_dir() else [(path, True)]:
                is_empty = False
                if file.name == harvest_store.FILE_NAME:
                    yield from _list_harvest(file, on_error)
                elif harvest_store.is_beside_harvest(file):
                    logger.warning("skipped %s: it is part of a harvest", file)
                else:
                    yield from _list_file(file, os.fsencode(file).decode(errors="replace"), named, on_error)
        if is_empty:
            is_folder = name and Path(name).expanduser().is_dir()
            report(InputError(name, "the folder has no files" if is_folder else "no such file or folder"), on_error)


def disk_size(*inputs: str | os.PathLike[str]) -> int | None:
    """About the bytes that `list_inputs` will go through, or None if only reading can tell."""
    names = [os.fspath(given) for given in inputs]
    if any(name == "-" or name.startswith("hf://") for name in names):
        return None
    total = 0
    for path in (path for name in names for path in _expand(name)):
        for folder, folders, files in os.walk(path):
            folders[:] = [name for name in folders if not name.startswith(".")]
            total += sum(_file_size(Path(folder, name)) for name in files if not name.startswith("."))
        total += _file_size(path)
    return total


def _file_size(path: Path) -> int:
    return path.stat().st_size if os.path.isfile(path) else 0  # noqa: PTH113, since it never raises


def list_bytes(data: bytes, source: str, on_error: ErrorHandler = None) -> Iterator[Input]:
    return _Unpacker(on_error).unpack(io.BytesIO(data), source)


def _suffix(source: str) -> str:
    """In lower case and without compression. The end of "10.1002_ece3.71422" is no suffix."""
    match = re.search(r"\.[a-z][a-z0-9]{0,7}\Z", _COMPRESSION_SUFFIX.sub("", source).lower())
    return match[0] if match else ""


def _expand(name: str) -> list[Path]:
    """Windows shells leave `~` and `*.pdf` to the program."""
    expanded = os.path.expanduser(name)  # noqa: PTH111
    if os.path.lexists(expanded):
        return [Path(expanded)]
    found = [Path(match) for match in sorted(glob.glob(expanded, recursive=True))]  # noqa: PTH207
    return [path for path in found if "**" not in name or not path.is_dir()]


def _files(folder: Path, visited: set[Path], on_error: ErrorHandler) -> Iterator[tuple[Path, bool]]:
    if folder.resolve() in visited:  # a link back up the tree
        return
    visited.add(folder.resolve())
    try:
        paths = sorted(folder.iterdir(), key=lambda path: path.name)
    except OSError as error:
        return report(InputError(str(folder), error.strerror or str(error)), on_error)
    for path in paths:
        if _LITTER.search(path.name) or harvest_store.is_beside_harvest(path):
            continue
        if path.name.startswith("."):
            logger.warning("skipped %s: it is hidden", path)
        elif path.is_dir():
            yield from _files(path, visited, on_error)
        elif path.is_file() or not path.exists():
            yield path, False
        else:
            logger.warning("skipped %s: it is not a regular file", path)


def _list_harvest(path: Path, on_error: ErrorHandler) -> Iterator[Input]:
    try:
        count = harvest_store.count_documents(path.parent)
    except InputError as error:
        return report(error, on_error)
    if not count:
        return report(InputError(str(path), "the harvest holds no abstract or full text"), on_error)
    share = _file_size(path) // count
    for document in harvest_store.read_harvest(path.parent, on_error):
        yield Input(document.source, json.dumps(document.to_dict()).encode(), is_document=True, disk_bytes=share)


def _list_hub(address: str, on_error: ErrorHandler) -> Iterator[Input]:
    from biodivbert.documents.hub import HubDataset

    try:
        dataset = HubDataset(address)
        names = dataset.files()
    except InputError as error:
        return report(error, on_error)
    for name in names:
        try:
            path = dataset.fetch(name)
        except InputError as error:
            report(error, on_error)
        else:
            # A table without a text column is an error; an image beside it is only a note.
            named = len(names) == 1 or _suffix(name) in (".parquet", ".jsonl", ".csv", ".tsv")
            yield from _list_file(path, dataset.source(name), named, on_error)


def _list_file(path: Path, source: str, named: bool, on_error: ErrorHandler) -> Iterator[Input]:
    try:
        stream = path.open("rb")
    except OSError as error:
        return report(InputError(source, error.strerror or str(error)), on_error)
    with stream:
        on_disk = path if path.is_file() else None  # a pipe can be read only once
        size, position = path.stat().st_size, 0
        for item in _Unpacker(on_error).unpack(stream, source, named, path=on_disk, size=size):
            reached = max(position, stream.tell()) if on_disk and isinstance(item.content, bytes) else size
            yield replace(item, disk_bytes=reached - position)
            position = reached


class _LimitPassed(Exception):
    """Ends the reading of a file on disk, however deep in it we are."""


class _Resumed(io.RawIOBase):
    """A stream with its first bytes put back, which counts what is read."""

    def __init__(self, head: bytes, rest: IO[bytes], count: Callable[[int], None]) -> None:
        self._head, self._rest, self._count = io.BytesIO(head), rest, count

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        self._count(len(data))
        return len(data)


class _Unpacker:
    def __init__(self, on_error: ErrorHandler) -> None:
        self._read = [0] * (limits.MAX_NESTING + 1)  # bytes by depth, since each layer holds those of the next
        self._on_error = on_error

    def unpack(
        self,
        stream: IO[bytes],
        source: str,
        named: bool = True,
        depth: int = 0,
        path: Path | None = None,
        size: int = 0,
    ) -> Iterator[Input]:
        """`size` is what a folder or an archive says that the stream holds."""
        try:
            for each in self._layer(stream, source, named, depth, path, size):
                if isinstance(each, InputError):
                    report(each, self._on_error)
                else:
                    yield each
        except _LimitPassed:
            if depth:
                raise
            report(limits.expansion_error(source), self._on_error)
        except MemoryError:
            report(limits.memory_error(source), self._on_error)
        except DAMAGE as error:
            report(damage_error(source, error), self._on_error)

    def _layer(
        self, stream: IO[bytes], source: str, named: bool, depth: int, path: Path | None, size: int
    ) -> Iterator[Input | InputError]:
        if depth > limits.MAX_NESTING:
            yield InputError(source, f"archives are nested more than {limits.MAX_NESTING} deep; unpack it first")
            return
        head = stream.read(_HEAD_BYTES)
        whole = io.BufferedReader(_Resumed(head, stream, partial(self._count, depth)), 2**16)
        is_too_large = size > limits.MAX_FILE_BYTES and not (path and head.startswith((b"PAR1", *_ZIP)))
        if decompress := next((opener for magic, opener in _DECOMPRESSORS.items() if head.startswith(magic)), None):
            yield from self.unpack(decompress(whole), source, named, depth + 1)
        elif head[257:262] == b"ustar":
            yield from self._tar(whole, source, depth)
        elif _suffix(source) in (".jsonl", ".ndjson") and head.strip() and b"\0" not in head:
            yield from _line_parts(whole, source, named)
        elif is_too_large or (content := path or _read_whole(whole)) is None:
            yield limits.size_error(source)
        elif head.startswith(b"PAR1"):
            yield from _parquet_parts(_as_file(content, stream), source, named)
        elif head.startswith(_ZIP):
            self._read[0] += size if path else 0
            yield from self._zip(content, stream, source, named, depth)
        else:
            yield Input(source, content, named)

    def _count(self, depth: int, size: int) -> None:
        self._read[depth] += size
        if limits.expands_too_far(self._read[depth], self._read[0]):
            raise _LimitPassed

    def _tar(self, stream: IO[bytes], source: str, depth: int) -> Iterator[Input]:
        with tarfile.open(fileobj=stream, mode="r|", bufsize=2**16, errors="replace") as archive:
            while member := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # or it grows with the archive
                name = f"{source}/{member.name.removeprefix('./')}"
                if member.isdir() or _LITTER.search(member.name):
                    continue
                if member.isfile() and (content := archive.extractfile(member)):
                    yield from self.unpack(content, name, False, depth + 1, size=member.size)
                else:
                    logger.warning("skipped %s: it is not a regular file", name)
        while stream.read(2**16):  # a compressed file's checksum is at its end
            pass

    def _zip(
        self, content: bytes | Path, file: IO[bytes], source: str, named: bool, depth: int
    ) -> Iterator[Input | InputError]:
        with zipfile.ZipFile(_as_file(content, file)) as archive:
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):  # an office document
                yield Input(source, content, named)
                return
            if not archive.namelist():
                yield InputError(source, "the archive is empty")
            for member in archive.infolist():
                name = f"{source}/{member.filename}"
                if member.is_dir() or _LITTER.search(member.filename):
                    continue
                if member.flag_bits & 1:
                    yield InputError(name, "it needs a password; unpack it first")
                    continue
                try:
                    stream = archive.open(member)
                except DAMAGE as error:
                    yield InputError(name, f"it cannot be unpacked ({error})")
                    continue
                with stream:
                    yield from self.unpack(stream, name, False, depth + 1, size=member.file_size)


def _as_file(content: bytes | Path, opened: IO[bytes]) -> IO[bytes]:
    """A file on disk is read through the one open stream, whose position shows the progress."""
    return io.BytesIO(content) if isinstance(content, bytes) else opened


def _read_whole(stream: IO[bytes]) -> bytes | None:
    buffer = io.BytesIO()
    while chunk := stream.read(2**18):
        if buffer.tell() + buffer.write(chunk) > limits.MAX_FILE_BYTES:
            return None
    return buffer.getvalue()


def _line_parts(stream: IO[bytes], source: str, named: bool) -> Iterator[Input | InputError]:
    line = 1
    while part := stream.read(_PART_BYTES):
        part += stream.readline(limits.MAX_FILE_BYTES)
        if len(part) > limits.MAX_FILE_BYTES:
            yield limits.size_error(source)
            return
        yield Input(source, part, named, line, has_more=len(part) > _PART_BYTES)
        line += part.count(b"\n")


def _parquet_parts(stream: IO[bytes], source: str, named: bool) -> Iterator[Input | InputError]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    row = 1
    try:
        with pq.ParquetFile(stream, pre_buffer=False, buffer_size=2**20) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            row_bytes = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)
            for batch in file.iter_batches(min(_PART_ROWS, _PART_BYTES // (row_bytes + 1) + 1), use_threads=False):
                batch.validate(full=True)
                part = io.BytesIO()
                pq.write_table(pa.table(batch), part, compression="none", use_dictionary=False, write_statistics=False)
                has_more = row + batch.num_rows <= file.metadata.num_rows
                yield Input(source, part.getvalue(), named, row, has_more)
                row += batch.num_rows
    except MemoryError:
        raise
    except pa.ArrowException as error:
        yield damage_error(source, error)
    else:
        if row == 1:
            yield InputError(source, "the table has no rows")
