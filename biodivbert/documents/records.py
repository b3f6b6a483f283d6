"""A record of a table or a bibliography as a document, whatever its fields are called."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from biodivbert.core.records import Document, Section
from biodivbert.core.tables import column_key
from biodivbert.documents.builder import DocumentBuilder, tidy
from biodivbert.documents.metadata import find_doi, find_year

# Each field's names, best first, as Scopus, Web of Science, Zotero, Dimensions and the publishers' APIs spell them.
FIELDS = {
    "text": ("text", "full text", "body", "content", "sentence", "paragraph"),
    "abstract": ("abstract", "abstract text", "abstract note", "dc:description", "description", "summary"),
    "title": ("title", "article title", "document title", "dc:title"),
    "keywords": ("author keywords", "keywords"),
    "id": ("id", "document id", "doc id", "record id", "paper id", "article id", "uid", "key", "identifier"),
    "doi": ("doi", "prism:doi"),
    "accession": ("eid", "UT (Unique WOS ID)", "accession number"),
    "year": ("year", "publication year", "pub year", "prism:coverDate", "publication date", "date"),
    "license": ("license", "licence"),
}
_PLACEHOLDERS = {"[no abstract available]", "no abstract available", "na", "n/a", "nan", "null", "none", "#n/a"}
_TAG = re.compile(
    r"</?(?:jats:)?(?:(i|b|em|strong|italic|bold|su[bp]|inf|scp?|u|span)|p|br|h\d|title|sec)(?: [^<>=]*+=[^<>]*+| ?/)?>"
)
_ENTITY = re.compile(r"&(?:#\d+|#x[\da-fA-F]+|[A-Za-z]+);")


@dataclass(frozen=True, slots=True)
class Columns:
    """The columns that the user named. Without any, they are found by their usual names."""

    text: tuple[str, ...] = ()
    id: str | None = None

    @property
    def wanted(self) -> list[str]:
        usual = [*FIELDS["text"], *FIELDS["abstract"], *FIELDS["title"], "id", "doi"]
        return [*(self.text or usual), *([self.id] if self.id else [])]


@lru_cache(maxsize=1024)
def find_field(names: tuple[str, ...], candidates: tuple[str, ...]) -> str | None:
    """The record's own spelling of the first candidate that it has."""
    by_key = {column_key(name): name for name in reversed(names)}
    found = (each if each in names else by_key.get(column_key(each)) for each in candidates)
    return next((name for name in found if name is not None), None)


@lru_cache(maxsize=1024)
def _own_names(names: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(name, own) for name, usual in FIELDS.items() if (own := find_field(names, usual)) is not None]


def has_text_field(names: Sequence[str]) -> bool:
    return find_field(tuple(names), FIELDS["text"] + FIELDS["abstract"]) is not None


def missing_field(names: Sequence[str], columns: Columns) -> str | None:
    named = [*columns.text, *([columns.id] if columns.id else [])]
    return next((name for name in named if find_field(tuple(names), (name,)) is None), None)


def read_record(record: Mapping[str, Any], columns: Columns) -> Document:
    """The document, whose id is empty if the record has none and whose text is empty if it has none."""
    names = tuple(record)
    fields = {name: text for name, own in _own_names(names) if _is_filled(text := _as_text(record[own]))}

    def cell(column: str) -> str:
        name = find_field(names, (column,))
        return "" if name is None else _as_text(record[name])

    title = " ".join(_paragraphs(fields["title"])) if "title" in fields else ""
    if columns.text:
        document = _verbatim({name: cell(name) for name in columns.text})
    elif "text" in fields and "abstract" not in fields:
        document = _verbatim({"text": fields["text"]})
    else:
        document = _article(title, fields)
    document.title = title or None
    if "doi" in fields:
        document.doi = find_doi(fields["doi"])
    if "year" in fields:
        document.year = find_year(fields["year"])
    if "license" in fields:
        document.license = fields["license"].strip()
    own_id = cell(columns.id) if columns.id else fields.get("id", "")
    document.id = own_id.strip() or document.doi or fields.get("accession", "").strip()
    return document


def _is_filled(cell: str) -> bool:
    return bool(text := cell.strip()) and (len(text) >= 100 or text.lower() not in _PLACEHOLDERS)


def _article(title: str, fields: Mapping[str, str]) -> Document:
    builder = DocumentBuilder()
    builder.add(title, "title")
    for paragraph in _paragraphs(fields.get("abstract", "")):
        builder.add(paragraph, "abstract")
    if "keywords" in fields:
        builder.add(tidy(fields["keywords"]), "keywords")
    if "text" in fields:
        builder.add(fields["text"].strip(), "body")
    return builder.build()


def _verbatim(cells: dict[str, str]) -> Document:
    """The user's cells as they are, so that offsets point into them."""
    document = Document("")
    for name, cell in cells.items():
        if cell.strip():
            start = len(document.text) + 2 if document.text else 0
            document.text += f"\n\n{cell}" if start else cell
            kind = next(
                (kind for kind in ("title", "abstract", "keywords") if find_field((name,), FIELDS[kind])), "body"
            )
            document.sections.append(
                Section(start, len(document.text), kind, name if len(cells) > 1 and kind == "body" else None)
            )
    return document


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()  # JSON allows lone surrogates
    if value is None or value != value:  # NaN
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list | tuple | dict):
        items = [text for item in (value.values() if isinstance(value, dict) else value) if (text := _as_text(item))]
        return ("\n\n" if any(len(item) > 80 for item in items) else "; ").join(items)
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _paragraphs(text: str) -> list[str]:
    """An exported title or abstract without its inline markup. The "<" of "p < 0.05" is text."""
    if "&" in text:
        text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    if "<" in text:
        text = _TAG.sub(lambda match: "" if match[1] else "\n\n", text)
    pieces = re.split(r"\n\s*\n", text) if "\n" in text else [text]
    return [paragraph for piece in pieces if (paragraph := tidy(piece))]
