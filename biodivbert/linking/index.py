"""A vocabulary on disk: one SQLite file, of which only the pages that a name needs are read."""

import json
import os
import re
import sqlite3
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import quote

from biodivbert.core.errors import InputError, UsageError
from biodivbert.core.name_keys import key
from biodivbert.linking.entries import Candidate, Kind

FORMAT_VERSION = 1

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_FIELDS = """form, coalesce(written, name), entries.id, name, rank, lineages.text, same_as, common_names,
             country, region, latitude, longitude, population"""
_TABLES = "names CROSS JOIN entries ON entries.n = entry LEFT JOIN lineages ON lineages.n = entries.lineage"
_LOOKUP = f"SELECT {_FIELDS} FROM {_TABLES} WHERE key = ?"
_LOOKUP_ALL = f"SELECT asked.key, {_FIELDS} FROM json_each(?) asked CROSS JOIN {_TABLES} WHERE names.key = asked.value"
_candidate: Callable[[tuple[Any, ...]], Candidate] = partial(tuple.__new__, Candidate)


class Names(Protocol):
    """Where names are looked up: an index or a live service."""

    def lookup(self, name: str) -> list[Candidate]: ...

    def lookup_all(self, names: list[str]) -> list[list[Candidate]]: ...

    def group(self, label: str) -> list[str]:
        """The words filed under `genus:Quercus` (its epithets), `epithet:robur` (its genera) or `word:Fa8`."""

    def gather(self, work: Callable[[], object]) -> None:
        """A chance to fetch at once all the names that `work` will look up."""


@dataclass(slots=True)
class About:
    name: str
    kind: Kind
    types: list[str] | None  # the entity types that it suits; None for those of its kind
    prefix: str
    sources: list[dict[str, Any]]  # the location, format and SHA-256 of each file
    entries: int
    names: int
    built: str


class Index:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            # A build replaces the file and never writes into it, so readers need no locks.
            # Not `as_uri`, which for a Windows network drive names a host, and SQLite refuses that.
            uri = f"file:{quote(os.fsencode(path), safe='')}?immutable=1"
            self._database = sqlite3.connect(uri, uri=True, check_same_thread=False)
            weakref.finalize(self, self._database.close)
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise InputError(str(path), f"the index has format {version}, from a newer biodivbert; upgrade")
            self.about = About(**json.loads(self._database.execute("SELECT json FROM about").fetchone()[0]))
        except sqlite3.Error as error:
            raise self._damaged(error) from None

    def lookup(self, name: str) -> list[Candidate]:
        return list(map(_candidate, self._select(_LOOKUP, key(name))))

    def lookup_all(self, names: list[str]) -> list[list[Candidate]]:
        found: list[list[Candidate]] = [[] for _ in names]
        for row in self._select(_LOOKUP_ALL, json.dumps(list(map(key, names)), ensure_ascii=False)):
            found[row[0]].append(_candidate(row[1:]))
        return found

    def group(self, label: str) -> list[str]:
        rows = self._select("SELECT words FROM groups WHERE label = ?", label)
        return rows[0][0].split(",") if rows else []

    def gather(self, work: Callable[[], object]) -> None:
        pass

    def _select(self, query: str, value: str) -> list[Any]:
        try:
            return self._database.execute(query, (value,)).fetchall()
        except sqlite3.Error as error:
            raise self._damaged(error) from None

    def _damaged(self, error: sqlite3.Error) -> InputError:
        return InputError(str(self.path), f"not a whole index ({error}); build it again with biodivbert vocab add")


def word_group(word: str, length: int) -> str:
    return f"word:{word[:2]}{length}"


def home() -> Path:
    return Path(os.environ.get("BIODIVBERT_HOME") or "~/.biodivbert").expanduser()


def index_path(name: str) -> Path:
    if not _NAME.fullmatch(name.lower()):
        raise UsageError(f"{name!r} cannot name a vocabulary: use letters, digits, - and _, as in ncbi or my-birds")
    return home() / "vocabularies" / f"{name.lower()}.sqlite"


def index_paths() -> list[Path]:
    return sorted((home() / "vocabularies").glob("*.sqlite"))
