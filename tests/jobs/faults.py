"""Steps that go wrong as a parser or a model might, when an input's name asks for it. Workers import this module."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

from biodivbert.jobs.steps import Annotate, Parse

_KEPT = []


def crash():
    os.kill(os.getpid(), signal.SIGTERM)  # like a segmentation fault, but without a core dump


def hang():
    """In C and holding the interpreter's lock, where no Python thread could step in."""
    sum(range(10**15))


def leave_holes_in_the_heap():
    """Frees 100 MB between blocks that stay. Gives the resident size at the peak."""
    blocks = [b"x" * 50_000 for _ in range(2100)]
    _KEPT.extend(blocks[::20])
    time.sleep(1)
    return resident_size()


def resident_size():
    import psutil

    return psutil.Process().memory_info().rss


def is_first_time(marker):
    with suppress(FileExistsError):
        Path(marker).touch(exist_ok=False)
        return True
    return False


class FaultyParse(Parse):
    def __call__(self, items):
        for item in items:
            name = Path(item.source).stem
            if name == "crash" or (name == "crash-once" and is_first_time(Path(item.source).parent.parent / "crashed")):
                crash()
            if name == "hang":
                hang()
        return super().__call__(items)


class FaultyAnnotate(Annotate):
    def __call__(self, documents):
        for document in documents:
            if document.id == "bug":
                raise IndexError("out of range")
            if document.id.startswith("kill-parent:") and is_first_time(document.id.partition(":")[2]):
                os.kill(os.getppid(), signal.SIGKILL)
        return super().__call__(documents)
