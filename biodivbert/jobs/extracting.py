"""`extract` as a job. Inputs are parsed, and documents annotated, in two streams of batches through one pool."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from biodivbert.core.errors import InputError
from biodivbert.core.journal import Journal
from biodivbert.core.pools import Pool, ThisProcess, open_pool
from biodivbert.core.progress import Progress
from biodivbert.core.records import Document
from biodivbert.core.worker import TIME_LIMIT
from biodivbert.documents.batches import batched, is_worth_a_pool, run_batches, size_of
from biodivbert.documents.inputs import Input, disk_size, list_inputs
from biodivbert.jobs.output_files import journal_for, without_output
from biodivbert.jobs.planning import Plan, plan
from biodivbert.jobs.steps import Annotate, Parse, load
from biodivbert.output.writing import choose_format, target_path, write

_INPUT_BATCH = 250_000  # bytes, so that nearly every PDF is alone in its batch


@dataclass
class Summary:
    documents: int = 0
    entities: int = 0
    relations: int = 0
    resumed: int = 0  # the documents that an earlier run had finished
    failures: list[InputError] = field(default_factory=list)

    def __str__(self) -> str:
        earlier = f" ({self.resumed:,} from the earlier run)" if self.resumed else ""
        found = f"entities: {self.entities:,}, relations: {self.relations:,}"
        return f"Documents: {self.documents:,}{earlier}, {found}, failed inputs: {len(self.failures):,}"


class _NothingReadError(Exception):
    """Stops the writer, so that a mistyped input does not replace an earlier result with an empty one."""


def extract_files(
    inputs: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    output: str | os.PathLike[str] | None = None,
    format: str | None = None,
    *,
    parse: Parse | None = None,
    annotate: Annotate | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    time_limit: float = TIME_LIMIT,
) -> Summary:
    """Writes the documents in the order of the inputs. After a failure, the same call goes on where it stopped."""
    given = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    format, path = choose_format(output, format), target_path(output)
    planned = plan(annotate or Annotate(), on_cluster=scheduler is not None)
    progress = Progress(lambda: disk_size(*given), quiet=path is None and format == "table")
    try:
        with open_pool(workers, scheduler) as pool, journal_for(path, format) as journal, closing(progress):
            job = _Job(pool, journal, progress, always_use_pool=bool(workers or scheduler))
            items = without_output(list_inputs(*given, on_error=job.fail), path, format)
            documents = job.annotated(job.parsed(items, parse or Parse(), time_limit), planned)
            write(documents, path, format, job.summary.failures)
    except _NothingReadError:
        if not job.summary.failures:
            job.fail(InputError(", ".join(map(str, given)), "there is no document to read, so nothing is written"))
    finally:
        load.cache_clear()
    return job.summary


class _Job:
    def __init__(self, pool: Pool, journal: Journal | None, progress: Progress, always_use_pool: bool) -> None:
        self.summary = Summary()
        self._pool, self._journal, self._progress, self._always_use_pool = pool, journal, progress, always_use_pool
        self._shares: deque[float] = deque()  # of each document under way: the bytes on disk that it stands for

    def fail(self, error: InputError) -> None:
        failures = self.summary.failures
        if not failures or str(failures[-1]) != str(error):  # each part of a long table lacks the same column
            failures.append(error)
            self._progress.note_failure(error)

    def parsed(self, items: Iterator[Input], step: Parse, time_limit: float) -> Iterator[Document]:
        is_worth_it, items = is_worth_a_pool(items)
        pool, journal = (self._pool, self._journal) if is_worth_it or self._always_use_pool else (ThisProcess(), None)
        for outcome in run_batches(step, batched(items, _INPUT_BATCH), pool, journal, time_limit):
            for error in outcome.errors:
                self.fail(error)
            on_disk = sum(item.disk_bytes for item in outcome.items)
            if not outcome.results:
                self._progress.advance(on_disk, 0, outcome.resumed)
            whole = sum(map(size_of, outcome.results))
            self._shares.extend(on_disk * size_of(document) / whole for document in outcome.results)
            yield from outcome.results

    def annotated(self, documents: Iterable[Document], planned: Plan) -> Iterator[Document]:
        batches = batched(documents, planned.batch_size)
        # Too few batches to fill the workers are quicker here, where the model has a thread for each core.
        few = max(3, self._pool.workers // 3)
        first = list(islice(batches, few + 1))
        is_here = planned.needs_one_process or (len(first) <= few and not self._always_use_pool)
        pool, journal = ThisProcess() if is_here else self._pool, self._journal if len(first) > 1 else None
        summary = self.summary
        for outcome in run_batches(planned.step, chain(first, batches), pool, journal):
            planned.check_files()
            for error in outcome.errors:
                self.fail(error)
            for given, found in zip(outcome.items, outcome.results, strict=False):  # a crash leaves no result
                summary.documents += 1
                summary.entities += len(found.entities)
                summary.relations += len(found.relations)
                summary.resumed += outcome.resumed
                yield replace(found, text=given.text)
            on_disk = sum(self._shares.popleft() for _ in outcome.items)
            self._progress.advance(on_disk, len(outcome.results), outcome.resumed)
        summary.failures.sort(key=lambda error: error.source)  # they are found in an order that depends on the pool
        if not summary.documents:
            raise _NothingReadError
