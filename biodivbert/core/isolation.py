"""Calls in other processes, so that one that crashes or hangs takes nothing with it.

`multiprocessing` would not do: its pools break as a whole when one worker dies, it runs the caller's script again on
Windows and macOS, and Dask's workers may not use it.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

from biodivbert.core.cores import CORES_VARIABLE
from biodivbert.core.worker import Reply

# Native libraries and the allocator keep what the largest document needed, so a worker is replaced now and then.
_WORKING_SECONDS = 120
_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")


class _Process:
    def __init__(self, model_threads: int) -> None:
        self.worked = 0.0
        threads = dict.fromkeys(_THREAD_COUNTS, "1") | {CORES_VARIABLE: str(model_threads)}
        self._child = subprocess.Popen(
            # -P keeps the working directory, which may be a folder of downloads, off the import path.
            [sys.executable, "-P", "-c", "from biodivbert.core.worker import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | threads | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )

    def run(self, call: bytes, time_limit: float | None) -> bytes:
        assert self._child.stdin and self._child.stdout
        start = time.monotonic()
        try:
            pickle.dump((call, time_limit), self._child.stdin)
            self._child.stdin.flush()
            reply: bytes = pickle.load(self._child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            if time_limit and time.monotonic() - start >= time_limit:
                reason = f"it was still being read after {time_limit:g} s; --timeout allows longer"
                return pickle.dumps(Reply(crash=reason, timed_out=True))
            return pickle.dumps(Reply(crash=_cause_of_death(self._child.returncode)))
        self.worked += time.monotonic() - start
        return reply

    @property
    def is_fit(self) -> bool:
        return self.worked < _WORKING_SECONDS and self._child.poll() is None

    def kill(self) -> None:
        self._child.kill()

    def close(self) -> None:
        with suppress(OSError), self._child:
            self.kill()


def _cause_of_death(status: int) -> str:
    if status >= 0:
        return f"it crashed its worker (exit status {status})"
    if status == -signal.SIGKILL:
        return "its worker was killed, probably for want of memory"
    return f"it crashed its worker ({signal.strsignal(-status)})"


class Crew:
    """A process for each call that runs at once, started when it is first needed. Only a model has threads in it."""

    def __init__(self, model_threads: int = 1) -> None:
        self._model_threads = model_threads
        self._idle: list[_Process] = []
        self._busy: set[_Process] = set()
        self._lock = threading.Lock()
        self._is_closed = False

    def run(self, call: bytes, time_limit: float | None) -> bytes:
        """The pickled `Reply` to a pickled call."""
        with self._lock:
            if self._is_closed:
                raise RuntimeError("the workers have been stopped")
            while self._idle and not self._idle[-1].is_fit:  # killed while idle, which is no call's fault
                self._idle.pop().close()
            process = self._idle.pop() if self._idle else _Process(self._model_threads)
            self._busy.add(process)
        try:
            return process.run(call, time_limit)
        finally:
            with self._lock:
                self._busy.remove(process)
                if process.is_fit and not self._is_closed:
                    self._idle.append(process)
                else:
                    process.close()

    def release_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for process in self._busy:
                process.kill()
        self.release_idle()
