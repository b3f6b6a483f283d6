"""Where calls run: in this process, in a worker process for each core, or on a Dask cluster."""

import logging
import pickle
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing
from typing import Any, NamedTuple, TypeVar

from biodivbert.core.cores import usable_cores
from biodivbert.core.errors import BiodivbertError, UsageError
from biodivbert.core.isolation import Crew
from biodivbert.core.worker import Reply, attempt

logger = logging.getLogger(__name__)

Result = TypeVar("Result")
Label = TypeVar("Label")

# For each worker: enough that none runs dry behind one long document, and little enough to hold in memory.
_TASKS_AHEAD = 16
_BYTES_AHEAD = 16 * 2**20
# Where a job may use every core, a worker with a long document takes over the cores of those that have run dry.
_MODEL_THREADS = 4


class Task(NamedTuple):
    is_done: Callable[[], bool]
    wait: Callable[[], Reply]

    @classmethod
    def finished(cls, reply: Reply) -> "Task":
        return cls(lambda: True, lambda: reply)


class Pool(ABC):
    is_remote = False  # then its workers may not see our files

    @property
    @abstractmethod
    def workers(self) -> int: ...

    @abstractmethod
    def submit(self, call: Callable[[], Any], time_limit: float | None = None) -> Task: ...

    @abstractmethod
    def close(self) -> None: ...

    def in_order(self, tasks: Iterable[tuple[Label, Task, int]]) -> Iterator[tuple[Label, Reply]]:
        """The replies to tasks that start as they are asked for. Each comes with a label and the size of its input."""
        running: deque[tuple[Label, Task, int]] = deque()
        size = 0
        for entry in tasks:
            running.append(entry)
            size += entry[2]
            is_due = running[0][1].is_done()  # one out for one in, so that the workers' queue never runs down
            while is_due or self._is_full(len(running), size):
                is_due = False
                label, task, own_size = running.popleft()
                size -= own_size
                yield label, task.wait()
        while running:
            label, task, _ = running.popleft()
            yield label, task.wait()

    def results(self, calls: Iterable[Callable[[], Result]]) -> Iterator[Result]:
        """For calls that must all succeed, and that can run twice."""
        for call, first in self.in_order((call, self.submit(call), 0) for call in calls):
            reply = self.submit(call).wait() if first.crash else first
            if reply.crash:
                raise BiodivbertError(f"a part of the job failed twice: {reply.crash}")
            yield accept(reply)

    def _is_full(self, tasks: int, size: int) -> bool:
        workers = self.workers
        return tasks >= _TASKS_AHEAD * workers or (tasks > workers and size >= _BYTES_AHEAD * workers)


def accept(reply: Reply) -> Any:
    """The value, after logging here what the worker logged and raising what it raised."""
    for level, note in reply.notes:
        logger.log(level, "%s", note)
    if reply.error:
        raise reply.error
    return reply.value


class ThisProcess(Pool):
    """No start-up, and no protection from a crash or a hang."""

    workers = 1

    def submit(self, call: Callable[[], Any], time_limit: float | None = None) -> Task:
        return Task.finished(attempt(call))

    def close(self) -> None:
        pass


class LocalPool(Pool):
    def __init__(self, workers: int, model_threads: int = 1) -> None:
        self._workers = workers
        self._crew = Crew(model_threads)
        self._threads = ThreadPoolExecutor(workers, "biodivbert-pool")  # each only waits for a process

    @property
    def workers(self) -> int:
        return self._workers

    def submit(self, call: Callable[[], Any], time_limit: float | None = None) -> Task:
        future = self._threads.submit(self._crew.run, pickle.dumps(call), time_limit)
        return Task(future.done, lambda: pickle.loads(future.result()))

    def close(self) -> None:
        self._crew.close()
        self._threads.shutdown(cancel_futures=True)


def open_pool(workers: int | None = None, scheduler: str | None = None) -> AbstractContextManager[Pool]:
    """`workers` processes here, by default one for each core, or the Dask cluster at the address `scheduler`."""
    if workers is not None and workers < 1:
        raise UsageError(f"the number of workers must be at least 1, not {workers}")
    if scheduler is None:
        cores = usable_cores()
        return closing(LocalPool(workers) if workers else LocalPool(cores, min(cores, _MODEL_THREADS)))
    if workers:
        raise UsageError("give --workers or --scheduler, not both: a cluster has workers of its own")
    try:
        from biodivbert.core.cluster import ClusterPool
    except ModuleNotFoundError:
        raise UsageError('--scheduler needs Dask. In your biodivbert checkout, run: pip install ".[dask]"') from None
    return closing(ClusterPool(scheduler))
