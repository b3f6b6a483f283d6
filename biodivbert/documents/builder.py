"""Blocks of text in, a document with its sections and pages out."""

import re
import unicodedata
from dataclasses import dataclass

from biodivbert.core.records import Document, Section
from biodivbert.documents.headings import REFERENCES, RUN_IN, caption_label, heading_kind, standard_kind

_PLAIN_FORMS = {
    "\u2010": "-",
    "\u2011": "-",
    "ﬀ": "ff",
    "ﬁ": "fi",
    "ﬂ": "fl",
    "ﬃ": "ffi",
    "ﬄ": "ffl",
    "ﬅ": "st",
    "ﬆ": "st",
}
_TYPOGRAPHY = re.compile("[\u2010\u2011ﬀ-ﬆ\u00ad\u200b\u2060-\u2064\ufeff]")
# A notice at the end of an abstract, with the clauses that publishers put before the sign.
_COPYRIGHT = re.compile(
    r"(?:\A|(?<=[.!?)\]”\"]))\s*\(?(?:(?:Crown )?Copyright:? ?(?:©|\([Cc]\)|(?=(?:19|20)\d\d))"
    r"|\([Cc]\) ?(?=(?:19|20)\d\d|The Author)"
    r"|Published by Elsevier|This article is protected by copyright).{0,400}\Z|\s*(?<!\w)[©ⓒ].{0,400}\Z"
)
_COPYRIGHT_SIGNS = ("opyright", "(C)", "(c)", "Elsevier", "©", "ⓒ")


def tidy(text: str) -> str:
    """One line with single spaces, and without the characters that only typesetting needs."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _TYPOGRAPHY.sub(lambda match: _PLAIN_FORMS.get(match[0], ""), text))
    if text.isprintable() and "  " not in text:  # then its only white space is single spaces
        return text.strip()
    return " ".join(text.split())


def without_copyright(abstract: str) -> str:
    start = max(0, len(abstract) - 450)
    may_have = any(map(abstract[start:].__contains__, _COPYRIGHT_SIGNS))  # far quicker than the search
    notice = _COPYRIGHT.search(abstract, start) if may_have else None
    return abstract[: notice.start()] if notice else abstract


@dataclass(slots=True)
class _Heading:
    level: int
    kind: str
    title: str | None


class DocumentBuilder:
    """Blocks are parted by a blank line. Each takes the kind and title of the heading above it."""

    def __init__(self) -> None:
        self.length = 0
        self.caption_label: str | None = None  # of the caption that a table's rows would stand under
        self._blocks: list[str] = []
        self._sections: list[Section] = []
        self._headings = [_Heading(-1, "body", None)]

    @property
    def kind(self) -> str:
        return self._headings[-1].kind

    def add(self, text: str, kind: str | None = None, title: str | None = None) -> int | None:
        """Adds a tidy block, and gives the offset at which it starts unless it is left out."""
        if kind is None:
            kind, title = self.kind, self._headings[-1].title
        if kind == "abstract":
            text = without_copyright(text)
        if not text or kind == REFERENCES:
            return None
        start = self.length + 2 if self._blocks else 0
        self.length = start + len(text)
        self._blocks.append(text)
        last = self._sections[-1] if self._sections else None
        if last and last.kind == kind and last.title == title:
            last.end = self.length
        else:
            self._sections.append(Section(start, self.length, kind, title))
        return start

    def open(self, level: int, kind: str, title: str | None = None) -> None:
        self.close(level)
        self._headings.append(_Heading(level, kind, title))

    def close(self, level: int) -> None:
        while self._headings[-1].level >= level:
            self._headings.pop()

    def heading(self, text: str, level: int, kind: str | None = None) -> int | None:
        """Starts a section. A subsection is of its parent's kind: "Methods" in an abstract is still abstract."""
        self.close(level)
        kind = kind or (heading_kind(text) if self.kind == "body" else self.kind)
        if kind == "abstract" and text.lower() == "summary" and self.length > 5000:  # the one that closes a paper
            kind = "conclusion"
        if text.lower().rstrip(".: ") == "abstract":
            self.open(level, kind)
            return None
        self.open(level, kind, text)
        return self.add(text)

    def caption(self, text: str) -> int | None:
        """Manuscripts have their captions after the reference list, which a caption therefore ends."""
        if label := caption_label(text):
            self.close_references()
            self.caption_label = label
        return self.add(text, "caption", self.caption_label)

    def close_references(self) -> None:
        while self.kind == REFERENCES:
            self._headings.pop()

    def paragraph(self, text: str, level: int = 1) -> None:
        """Adds a block that no markup describes, so that only its words can show it to be a heading or a caption."""
        run_in = RUN_IN.match(text)
        if caption_label(text):
            self.caption(text)
        elif standard_kind(text) and not text[0].islower():
            self.heading(text, level)
        elif run_in and not run_in["abstract"]:
            self.add(text, "keywords")
        elif run_in and not text[run_in.end() :][:1].islower():
            self.add(text[run_in.end() :], "abstract")
        elif text:
            self.caption_label = None
            self.add(text)

    def build(
        self, *, title: str | None = None, doi: str | None = None, year: int | None = None, license: str | None = None
    ) -> Document:
        text = "\n\n".join(self._blocks)
        return Document(text, doi=doi, title=title or None, year=year, license=license, sections=self._sections)
