"""Writing that never leaves half a result or destroys an earlier one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def user_path(given: str | os.PathLike[str]) -> Path:
    """Windows shells and R leave `~` to the program. Unlike pathlib, this leaves an unknown "~name" alone."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


def partial_path(target: Path, process: int) -> Path:
    return target.parent / f".{target.name}.{process}.partial"


def size_and_time(path: Path) -> tuple[int, int]:
    """What tells that a file has changed, without reading it. Zeros for one that cannot be reached."""
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return 0, 0


def make_durable(path: Path) -> None:
    """Without this, a power cut can leave a file empty after it has taken the place of an earlier one."""
    with path.open("r+b") as file:
        os.fsync(file)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write a file to, which takes the place of `target` only if the block succeeds."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_path(target, os.getpid())
    try:
        yield partial
        make_durable(partial)
        if target.is_file():
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def filling(target: Path) -> Iterator[Path]:
    """An empty folder whose files move into `target` only if the block succeeds. Other files in `target` stay."""
    staging = target / f".{os.getpid()}.partial"
    staging.mkdir(parents=True, exist_ok=True)
    try:
        yield staging
        for path in [path for path in staging.rglob("*") if path.is_file()]:
            destination = target / path.relative_to(staging)
            destination.parent.mkdir(parents=True, exist_ok=True)
            if destination.exists() and os.access(path, os.W_OK):
                make_durable(path)
            path.replace(destination)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
