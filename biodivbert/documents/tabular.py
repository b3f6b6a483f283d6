"""CSV, JSON, JSON Lines and Parquet: a document for each row."""

import io
import json
import logging
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import Any

from biodivbert.core.errors import InputError
from biodivbert.core.records import Document
from biodivbert.core.tables import list_columns, read_table
from biodivbert.documents.errors import Unsupported
from biodivbert.documents.inputs import ErrorHandler, Input, report
from biodivbert.documents.metadata import license_of
from biodivbert.documents.records import FIELDS, Columns, find_field, has_text_field, missing_field, read_record

WEB_OF_SCIENCE_TAGS = {"TI": "title", "AB": "abstract", "DE": "keywords", "DI": "doi", "PY": "year", "UT": "eid"}

# Where the replies of Elsevier, Europe PMC, Springer and others keep their records.
_RECORD_LISTS = ("search-results", "entry", "resultList", "result", "records", "results", "data", "items", "documents")
_NAMED_AT_MOST = 100
_OUR_FIELDS: dict[str, Any] = {"id": str, "source": str, "text": str, "entities": list, "year": int | None}

logger = logging.getLogger(__name__)

Rows = Iterable[tuple[int, Mapping[str, Any]]]


def read_delimited(text: str, item: Input, columns: Columns, on_error: ErrorHandler) -> Iterator[Document]:
    numbers = count(1)  # of the rows under the header, which a title or an empty line does not shift

    def refuse_row(error: InputError) -> None:
        next(numbers)
        report(error, on_error)

    table = read_table(text, item.source, wanted=[*columns.wanted, "TI", "AB"], on_error=refuse_row)
    tags = [name.upper() for name in table.columns]
    is_web_of_science = "AB" in tags and ("TI" in tags or "UT" in tags)  # whose "ID" holds keywords
    names = tags if is_web_of_science else table.columns
    rows: Rows = ((next(numbers), dict(zip(names[::-1], row.cells[::-1], strict=True))) for row in table.rows)
    if is_web_of_science:
        require_columns(names, columns, item, needs_text=False)
        rows = ((number, from_tags(row, WEB_OF_SCIENCE_TAGS, columns)) for number, row in rows)
    else:
        require_columns(names, columns, item)
    return read_rows(rows, item, columns, "row")


def from_tags(record: Mapping[str, Any], tags: Mapping[str, str], columns: Columns) -> dict[str, Any]:
    """A tagged record under our field names, with the tags that the user asked for."""
    asked = (find_field(tuple(record), (name,)) for name in (*columns.text, columns.id) if name)
    fields = {name: record[tag] for tag, name in reversed(list(tags.items())) if record.get(tag)}
    return {name: record[name] for name in asked if name} | fields


def read_parquet(data: bytes, item: Input, columns: Columns) -> Iterator[Document]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pq.ParquetFile(io.BytesIO(data)).read(use_threads=False)
    for index, column in enumerate(table.schema):
        if getattr(column.type, "unit", None) == "ns":  # Python's own times stop at microseconds
            table = table.set_column(index, column.name, table[index].cast(pa.string()))
    try:
        require_columns(table.column_names, columns, item)
    except InputError:
        if item.first_row > 1:  # the first part has said it
            return iter(())
        raise
    return read_rows(enumerate(table.to_pylist(), item.first_row), item, columns, "row")


def read_json(text: str, item: Input, columns: Columns, on_error: ErrorHandler) -> Iterator[Document]:
    """JSON Lines, a list of records, one record, or a publisher's reply."""
    is_lines = item.suffix in (".jsonl", ".ndjson")
    try:
        whole = json.loads(text) if item.first_row == 1 else None
    except json.JSONDecodeError as error:
        if not is_lines and error.msg != "Extra data":
            raise InputError(item.source, f"line {error.lineno} is not JSON: {error.msg}") from None
        whole = None
    if whole is None or (is_lines and isinstance(whole, dict) and "\n" not in text.strip()):
        rows, unit = list(_json_lines(text, item, on_error)), "line"
    else:
        rows, unit = list(enumerate(_json_records(whole), 1)), "record"
    names = list({name: None for _, record in rows for name in record})
    if rows:
        needs_text = item.first_row == 1 and find_field(tuple(names), FIELDS["title"]) is None
        require_columns(names, columns, item, needs_text)
    return read_rows(rows, item, columns, unit)


def _json_lines(text: str, item: Input, on_error: ErrorHandler) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(text.split("\n" if "\n" in text else "\r"), item.first_row):
        if line.strip():
            try:
                yield number, _as_record(json.loads(line.lstrip("\ufeff")))
            except json.JSONDecodeError as error:
                report(InputError(item.source, f"line {number} is not JSON: {error.msg}"), on_error)


def _as_record(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {"text": value} if isinstance(value, str) else {}
    if "authorString" in value:  # Europe PMC, whose id is not the user's
        ours = {
            "keywords": value.get("keywordList"),
            "license": license_of(value.get("license")),
            "accession number": f"{value.get('source')}:{value.get('id')}",
        }
        return {name: field for name, field in value.items() if name != "id"} | ours
    return value


def _json_records(value: Any) -> list[dict[str, Any]]:
    if isinstance(value, list):
        return [_as_record(each) for each in value]
    if isinstance(value, dict) and not has_text_field(list(value)):
        inner = [value[name] for name in _RECORD_LISTS if isinstance(value.get(name), list | dict)]
        if inner:
            return max(map(_json_records, inner), key=lambda records: sum(map(len, records)))
    return [_as_record(value)]


def require_columns(names: list[str], columns: Columns, item: Input, needs_text: bool = True) -> None:
    if needs_text and not columns.text and not has_text_field(names):
        raise Unsupported(
            item.source, f"no text or abstract column; name one with --text-column: {list_columns(names)}"
        )
    if missing := missing_field(names, columns):
        raise InputError(item.source, f"no column {missing!r}; {list_columns(names)}")


def read_rows(rows: Rows, item: Input, columns: Columns, unit: str) -> Iterator[Document]:
    def documents() -> Iterator[tuple[int, Document]]:
        for number, record in rows:
            is_ours = not columns.text and not columns.id and _is_our_output(record)
            yield number, _read_back(record) if is_ours else read_record(record, columns)

    return numbered(documents(), item, unit)


def numbered(documents: Iterable[tuple[int, Document]], item: Input, unit: str) -> Iterator[Document]:
    """Gives each record an id, and names those that have no text."""
    empty, total = [], 0
    for total, (number, document) in enumerate(documents, 1):  # noqa: B007
        if document.text.strip():
            document.id = document.id or document.doi or f"{item.source}#{number}"
            yield document
        else:
            empty.append(f"{number} ({document.id})" if document.id else str(number))
    if len(empty) == total and item.first_row == 1 and not item.has_more:
        raise InputError(item.source, f"none of its {total} records has text" if total else "it has no records")
    if empty:
        listed = ", ".join(empty[:_NAMED_AT_MOST]) + (" and more" if len(empty) > _NAMED_AT_MOST else "")
        logger.warning("%s: skipped %d without text: %s %s", item.source, len(empty), unit, listed)


def _is_our_output(record: Mapping[str, Any]) -> bool:
    """By the types too, since a user's table may have these columns."""
    return all(isinstance(record.get(name), kind) for name, kind in _OUR_FIELDS.items())


def _read_back(record: Mapping[str, Any]) -> Document:
    """A line of `extract` output, without what the model found."""
    kept = ("id", "source", "text", "doi", "title", "year", "license", "sections", "pages")
    return Document.from_dict({name: record[name] for name in kept if record.get(name) is not None})
