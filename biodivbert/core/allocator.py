"""When glibc hands freed memory back to the system. With other C libraries, these do nothing."""

import ctypes
import platform
import time
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_SECONDS_BETWEEN_RETURNS = 1.0  # pages that are handed back must be faulted in again
_last_return = time.monotonic()


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def keep_freed_memory() -> None:
    """For training, where faulting the same large blocks in at each step costs a tenth of the time."""
    if libc := _glibc():
        libc.mallopt(_M_MMAP_THRESHOLD, 2**30)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def return_freed_memory() -> None:
    """For long jobs, which would otherwise hold on to all that their largest documents needed."""
    global _last_return
    if time.monotonic() - _last_return >= _SECONDS_BETWEEN_RETURNS and (libc := _glibc()):
        libc.malloc_trim(0)
        _last_return = time.monotonic()
