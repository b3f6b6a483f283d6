"""Delimited tables as people save them: any separator, title rows above the header, empty rows, huge cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, starmap
from typing import NamedTuple

from biodivbert.core.decoding import decode
from biodivbert.core.errors import InputError

_SEPARATORS = "\t,;|"
_NO_SEPARATOR = "\x1f"  # for a table of one column, whose commas are text
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[^\w\r\n]*(?:\r\n?|\n)', re.IGNORECASE)
_SAMPLE_ROWS = 60
_NUMBER_OR_SENTENCE = re.compile(r"[\d.,+-]+|(?:\S+\s+){2,}\S+\.")


class Row(NamedTuple):
    line: int  # where the row starts in the file, from 1
    cells: list[str]  # stripped; under a header, exactly one for each column


@dataclass(slots=True)
class Table:
    source: str
    columns: list[str]  # as the file spells them; empty without a header
    rows: Iterator[Row]  # lazy, and without the empty ones
    separator: str

    def find(self, *names: str) -> int | None:
        """The position of the first of these columns that the table has, whatever its case and spacing."""
        keys = [column_key(column) for column in self.columns]
        for name in names:
            if name in self.columns:
                return self.columns.index(name)
            if column_key(name) in keys:
                return keys.index(column_key(name))
        return None

    def require(self, *names: str) -> int:
        position = self.find(*names)
        if position is None:
            raise InputError(self.source, f"no column {' or '.join(map(repr, names))}; {list_columns(self.columns)}")
        return position


def column_key(name: str) -> str:
    """What "Scientific Name", "scientific_name" and "scientificName" have in common."""
    return re.sub(r"[\W_]+", "", name).casefold() or name


def list_columns(columns: Iterable[str]) -> str:
    return f"the columns are {', '.join(repr(column[:40]) for column in islice(columns, 80)) or 'missing'}"


def read_table(
    data: bytes | str,
    source: str,
    *,
    wanted: Iterable[str] = (),
    header: bool | None = True,
    quoting: bool = True,
    on_error: Callable[[InputError], None] | None = None,
) -> Table:
    """A CSV or TSV file, whose separator and header row are found by the `wanted` column names (any of them).

    With `header=None` there is a header only if a wanted name is found; with False there is none. With
    `quoting=False` a quotation mark is text. A malformed row goes to `on_error`, or raises.
    """
    csv.field_size_limit(2**31 - 1)
    text = data if isinstance(data, str) else decode(data, source)
    stated = _SEPARATOR_LINE.match(text)
    content = text.encode(errors="replace")
    keys = {column_key(name) for name in wanted} if header is not False else set()
    skip = 1 if stated else 0

    samples = {each: _sample(content, each, quoting, skip) for each in (stated[1] if stated else _SEPARATORS)}
    separator = max(samples, key=lambda each: _fit(samples[each], keys))
    head = _header_row(samples[separator], keys)
    if head is None or header is False or (header is None and not _matches(head, keys)):
        head = Row(skip, [])
    elif len(head.cells) == 1:
        separator = _NO_SEPARATOR
    if quoting and separator in ("\t", _NO_SEPARATOR):  # most programs that write tabs never quote
        quoting = _is_well_quoted(content, separator)
    rows = _rows(content, source, separator, quoting, head, on_error)
    return Table(source, head.cells, rows, separator)


def _reader(content: bytes, separator: str, quoting: bool, strict: bool) -> "csv._reader":  # type: ignore[name-defined]
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")
    return csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        strict=strict,
        skipinitialspace=separator != " ",
    )


def _filled_rows(
    content: bytes, separator: str, quoting: bool, after: int, refuse: Callable[[str], None] | None = None
) -> Iterator[Row]:
    """Without `refuse`, wrong quotation marks are read as well as they can be."""
    reader = _reader(content, separator, quoting, strict=refuse is not None)
    while True:
        line = reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            if refuse and reader.line_num > after:
                lost = f", so lines {line} to {reader.line_num} are not read" if reader.line_num > line else ""
                refuse(f"line {line}: a quotation mark is not closed or not doubled{lost}")
        else:
            if line > after and any(cells):
                yield Row(line, cells)


def _sample(content: bytes, separator: str, quoting: bool, skip: int) -> list[Row]:
    return list(islice(_filled_rows(content, separator, quoting, skip), _SAMPLE_ROWS))


def _is_well_quoted(content: bytes, separator: str) -> bool:
    if b'"' in content:
        with suppress(csv.Error):
            return all(True for _ in _reader(content, separator, quoting=True, strict=True))
    return False


def _matches(row: Row, keys: set[str]) -> int:
    return len(keys & {column_key(cell) for cell in row.cells if len(cell) < 200}) if keys else 0


def _usual_width(rows: list[Row]) -> tuple[int, int]:
    """The commonest number of cells, and how many rows have it."""
    widths = Counter(len(row.cells) for row in rows)
    return max(widths.items(), key=lambda item: (item[1], item[0]), default=(0, 0))


def _fit(rows: list[Row], keys: set[str]) -> tuple[int, bool, float, int]:
    """How well a separator explains the sample: by the names that it reveals, then by rows of one width."""
    width, count = _usual_width(rows)
    head = _header_row(rows, keys)
    if head and (matches := _matches(head, keys)):
        return matches, len(head.cells) > 1, count / len(rows), len(head.cells)
    return 0, width > 1, count / max(len(rows), 1), width


def _header_row(rows: list[Row], keys: set[str]) -> Row | None:
    """The first row with the most wanted names that, unlike a title, fills the table's width."""
    width, _ = _usual_width(rows)
    filled = min(width, max((sum(map(bool, row.cells)) for row in rows), default=0))

    def is_full(row: Row) -> bool:
        named = sum(map(bool, row.cells)) + (row is rows[0] and width == 2 and not row.cells[0])  # an index column
        return len(row.cells) >= width - 1 and 2 * named > filled

    return max(_possible_headers(rows), key=lambda row: (_matches(row, keys), is_full(row)), default=None)


def _possible_headers(rows: list[Row]) -> Iterator[Row]:
    """A cell of data may say "abstract" too. So under a row that is as full, a header must hold only names."""
    in_column = Counter(cell for cells in {tuple(row.cells) for row in rows} for cell in enumerate(cells) if cell[1])

    def is_name(column: int, cell: str) -> bool:
        return in_column[column, cell] < 2 and len(cell) < 200 and not _NUMBER_OR_SENTENCE.fullmatch(cell)

    fullest = 0
    for row in rows:
        filled = 1 + sum(map(bool, row.cells[1:]))  # an index column has no name
        if filled > fullest or all(starmap(is_name, enumerate(row.cells))):
            yield row
        fullest = max(fullest, filled)


def _rows(
    content: bytes, source: str, separator: str, quoting: bool, head: Row, on_error: Callable[[InputError], None] | None
) -> Iterator[Row]:
    def refuse(reason: str) -> None:
        if on_error is None:
            raise InputError(source, reason) from None
        on_error(InputError(source, reason))

    width = len(head.cells)
    for row in _filled_rows(content, separator, quoting, head.line, refuse):
        if not width or len(row.cells) == width:
            yield row
        elif not any(row.cells[width:]):
            yield Row(row.line, row.cells[:width] + [""] * (width - len(row.cells)))
        else:
            advice = f"put quotation marks around a cell that holds {separator!r}"
            refuse(f"line {row.line} has {len(row.cells)} cells under {width} columns; {advice}")
