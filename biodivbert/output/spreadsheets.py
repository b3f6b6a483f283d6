"""CSV that opens rightly in Excel and R: the mentions, and beside them the other tables."""

import csv
import logging
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from biodivbert.core.errors import InputError
from biodivbert.core.records import Document
from biodivbert.output.destinations import is_stream, open_text
from biodivbert.output.tables import TABLES, table_rows

_FORMULA_STARTS = frozenset("=+-@＝＋－＠")


def table_paths(path: Path) -> dict[str, Path]:
    return {name: path if name == "mentions" else path.parent / f"{path.stem}.{name}.csv" for name in TABLES}


def write(documents: Iterable[Document], path: Path | None, failures: Sequence[InputError] = ()) -> None:
    paths = table_paths(path) if path and not is_stream(path) else {"mentions": path}
    with ExitStack() as stack:
        writers, files = {}, []
        for name, each in paths.items():
            # Without the byte order mark, Excel reads UTF-8 as the local code page.
            file = stack.enter_context(open_text(each, "utf-8-sig"))
            files.append(file)
            writers[name] = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
            writers[name].writerow(TABLES[name]._fields)
        for name, rows in table_rows(documents, list(paths), failures):
            writers[name].writerows(map(safe_cells, rows))
        for file in files:  # a full disk must show before any table replaces its earlier one
            file.flush()
    if len(paths) > 1:
        logging.getLogger(__name__).info("Wrote %s", ", ".join(map(str, paths.values())))


def safe_cells(row: Iterable[Any]) -> list[Any]:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers stay numbers."""
    return [_safe_text(cell) if isinstance(cell, str) else _truth(cell) for cell in row]


def _truth(cell: Any) -> Any:
    return str(cell).upper() if isinstance(cell, bool) else cell  # R reads "True" as text


def _safe_text(text: str) -> str:
    text = text.replace("\0", "\ufffd")  # R stops reading a line at a NUL
    return f"'{text}" if text.lstrip()[:1] in _FORMULA_STARTS else text
