"""The files that a job itself makes: never its input, and not left behind by a killed run."""

import logging
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from biodivbert.core.errors import UsageError
from biodivbert.core.files import partial_path
from biodivbert.core.journal import Journal, open_journal
from biodivbert.documents.inputs import Input
from biodivbert.output.destinations import is_stream, unwritable

logger = logging.getLogger(__name__)


@contextmanager
def journal_for(output: Path | None, format: str) -> Iterator[Journal | None]:
    """What went to standard output or to a pipe is gone, so those have no journal."""
    if output is None or is_stream(output):
        yield None
        return
    target = output.resolve()
    path = target / ".resume" if format == "brat" else target.with_name(f".{target.name}.resume")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    except OSError as error:
        raise unwritable(output, error) from error
    with open_journal(path) as journal:
        for process in journal.earlier_processes:
            for file in _files_of(output, format):
                partial_path(file.resolve(), process).unlink(missing_ok=True)
            shutil.rmtree(target / f".{process}.partial", ignore_errors=True)
        yield journal


def without_output(items: Iterable[Input], output: Path | None, format: str) -> Iterator[Input]:
    """In `extract papers/ -o papers/out.csv`, an earlier result is not a paper."""
    written = _files_of(output, format) if output else []
    own = {os.path.realpath(path) for path in written if path.is_file()}
    previous = None
    for item in items:
        if not own or os.path.realpath(item.source) not in own:
            yield item
        elif item.named:
            raise UsageError(f"{item.source} is both an input and the output; name another output")
        elif item.source != previous:
            logger.warning("skipped %s: it is this job's output", previous := item.source)


def _files_of(output: Path, format: str) -> list[Path]:
    if format != "csv":
        return [output]
    from biodivbert.output.spreadsheets import table_paths

    return list(table_paths(output).values())
