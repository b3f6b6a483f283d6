"""Inputs or documents through a pool in batches: in order, resumably, and with a bad one costing only itself."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Generic, TypeVar

from xxhash import xxh3_128

from biodivbert.core.allocator import return_freed_memory
from biodivbert.core.errors import InputError
from biodivbert.core.files import size_and_time
from biodivbert.core.journal import Journal
from biodivbert.core.pools import Pool, Task, accept
from biodivbert.core.records import Document
from biodivbert.core.version import __version__
from biodivbert.core.worker import Reply
from biodivbert.documents.inputs import Input

Item = TypeVar("Item", bound=Input | Document)
Result = TypeVar("Result")

_LITTLE_TEXT = 1_000_000


@dataclass
class Outcome(Generic[Item, Result]):
    items: list[Item]
    results: list[Result]
    errors: list[InputError]
    resumed: bool = False  # from the journal


def batched(items: Iterable[Item], batch_size: int) -> Iterator[list[Item]]:
    """The same batches however many workers there are."""
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= batch_size:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def size_of(item: Input | Document) -> int:
    """In bytes or characters, with an allowance for what even an empty one costs."""
    if isinstance(item, Document):
        return 200 + len(item.text)
    return 200 + (size_and_time(item.content)[0] if isinstance(item.content, Path) else len(item.content))


def is_worth_a_pool(items: Iterator[Item]) -> tuple[bool, Iterator[Item]]:
    """With the items put back. A lone input has no others to harm, and only PDFium may crash without a word."""
    seen: list[Item] = []
    inputs = text = 0
    for item in items:
        seen.append(item)
        if isinstance(item, Input):
            inputs += 2 if item.suffix == ".pdf" else 1
        else:
            text += size_of(item)
        if inputs > 1 or text > _LITTLE_TEXT:
            return True, chain(iter(seen), items)
    return False, iter(seen)


def run_batches(
    work: Callable[[list[Item]], tuple[list[Result], list[InputError]]],
    batches: Iterable[list[Item]],
    pool: Pool,
    journal: Journal | None,
    time_limit: float | None = None,
) -> Iterator[Outcome[Item, Result]]:
    """The `repr` of `work` must hold all that its results depend on, apart from the batch.

    The journal keeps only batches without an error, so the next run tries the others again.
    """

    def submit(batch: list[Item]) -> Task:
        return pool.submit(partial(work, list(map(_loaded, batch)) if pool.is_remote else batch), time_limit)

    def start(batch: list[Item]) -> tuple[tuple[list[Item], bytes, bool], Task, int]:
        key = _key(work, batch) if journal else b""
        stored = journal and journal.get(key)
        task = Task.finished(Reply((stored[0], []), notes=stored[1])) if stored else submit(batch)
        return (batch, key, bool(stored)), task, sum(map(size_of, batch))

    for (batch, key, resumed), reply in pool.in_order(map(start, batches)):
        if reply.crash and not (reply.timed_out and len(batch) == 1):
            # One at a time, to find the culprit. There is none if something else killed the worker.
            for item, alone in pool.in_order((item, submit([item]), size_of(item)) for item in batch):
                yield _outcome([item], alone)
            continue
        outcome: Outcome[Item, Result] = _outcome(batch, reply, resumed)
        if journal and not resumed and not outcome.errors:
            journal.put(key, (outcome.results, reply.notes))
        yield outcome
        return_freed_memory()


def _outcome(batch: list[Item], reply: Reply, resumed: bool = False) -> Outcome[Item, Any]:
    if reply.crash:
        [item] = batch
        which = f"{item.id}: " if isinstance(item, Document) and item.id not in ("", item.source) else ""
        return Outcome(batch, [], [InputError(item.source, which + reply.crash)])
    results, errors = accept(reply)
    return Outcome(batch, results, errors, resumed)


def _key(work: object, batch: list[Item]) -> bytes:
    """A file on disk is known by its size and time, so that going on does not mean reading it all again."""
    digest = xxh3_128(ascii((__version__, work)).encode())
    for item in batch:
        if isinstance(item, Document):
            content, rest = item.text.encode(errors="surrogatepass"), ascii(replace(item, text=""))
        elif isinstance(item.content, Path):
            content, rest = b"", ascii((item, item.content.absolute(), size_and_time(item.content)))
        else:
            content, rest = item.content, ascii(replace(item, content=b""))
        digest.update(f"{rest}{len(content)}:".encode())
        digest.update(content)
    return digest.digest()


def _loaded(item: Item) -> Item:
    if isinstance(item, Input):
        with suppress(OSError):
            return replace(item, content=item.load())
    return item
