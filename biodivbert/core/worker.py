"""What a worker process runs: calls come in on standard input, and replies go out on standard output."""

import faulthandler
import logging
import os
import pickle
import signal
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any, BinaryIO

from biodivbert.core.allocator import return_freed_memory
from biodivbert.core.errors import BiodivbertError, UsageError

TIME_LIMIT = 600.0  # seconds for reading one file, unless the user says otherwise


@dataclass
class Reply:
    value: Any = None
    crash: str | None = None  # why there is no value, where the call's input may be to blame
    error: BiodivbertError | OSError | None = None  # what ends the whole job
    notes: list[tuple[int, str]] = field(default_factory=list)  # the level and text of what the call logged
    timed_out: bool = False


def attempt(call: Callable[[], Any]) -> Reply:
    try:
        return Reply(call())
    except BiodivbertError as error:  # as a plain one, since a subclass may not survive pickling
        return Reply(error=(UsageError if isinstance(error, UsageError) else BiodivbertError)(str(error)))
    except OSError as error:
        return Reply(error=error)
    except MemoryError:
        return Reply(crash="it needs more memory than there is")
    except Exception as error:
        return Reply(crash=f"it cannot be processed ({type(error).__name__}: {error})")


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.notes: list[tuple[int, str]] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.notes.append((record.levelno, record.getMessage()))


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)  # what a library prints must not mix with the replies
    logger = logging.getLogger("biodivbert")
    logger.setLevel(logging.INFO)
    waiting: SimpleQueue[tuple[bytes, float | None]] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, waiting), daemon=True).start()
    while True:
        call, time_limit = waiting.get()
        logger.handlers = [handler := _Notes()]
        if time_limit:  # this watchdog is in C, so it also ends a call that holds the interpreter's lock
            faulthandler.dump_traceback_later(time_limit, exit=True, file=nowhere)
        reply = attempt(lambda: pickle.loads(call)())  # noqa: B023
        faulthandler.cancel_dump_traceback_later()
        reply.notes = handler.notes
        try:
            pickle.dump(pickle.dumps(reply), replies)
            replies.flush()
        except OSError:  # the parent is gone
            os._exit(0)
        del call, reply
        return_freed_memory()


def _listen(requests: BinaryIO, waiting: SimpleQueue[tuple[bytes, float | None]]) -> None:
    """The pipe closes when the parent ends, even if it is killed, and the worker ends with it."""
    try:
        while True:
            waiting.put(pickle.load(requests))
    finally:
        os._exit(0)
