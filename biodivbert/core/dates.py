"""When something was seen or collected, as an ISO 8601 date or interval."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple


class EventDate(NamedTuple):
    start: int
    end: int
    iso: str

    @property
    def has_day(self) -> bool:
        return any(len(end) == len("2000-01-01") for end in self.iso.split("/"))


_NAMES = "January February March April May June July August September October November December"
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii"
_MONTHS = {
    spelling: number
    for number, (name, roman) in enumerate(zip(_NAMES.split(), _ROMAN.split(), strict=True), 1)
    for spelling in (name, name[:3], name.upper(), name[:3].upper(), roman, roman.upper())
} | {"Sept": 9}
_MONTH = rf"(?<![A-Za-z])(?:{'|'.join(sorted(_MONTHS, key=len, reverse=True))})(?![A-Za-z])"
_DAY = r"(?<!\d)[0-3]?\d(?:st|nd|rd|th)?(?!\d)"
_YEAR = r"(?<!\d)(?:1[789]|20)\d\d(?![\da-z])"
_JOIN = r"(?:[./-]\s?|,?\s(?:of\s)?|(?<=[a-z]{3}))"
_UNTIL = r"(?:\s?[-–‒‐]\s?|\s(?:to|and|until|through)\s)"
_DAY_MONTH = rf"(?:{_DAY}{_JOIN}{_MONTH}|{_MONTH}\.?\s{_DAY}|{_MONTH})"
_DATE = re.compile(
    rf"(?<![\w.])(?:(?P<iso>{_YEAR}-[01]\d-[0-3]\d)(?!\d)|(?P<numeric>{_DAY}[./]{_DAY}[./]{_YEAR})"
    rf"|(?P<year_first>{_YEAR}[.-]\s?{_MONTH}[.-]\s?{_DAY})(?:[-–](?P<last_day>{_DAY})(?![.-]?[A-Za-z]))?"
    rf"(?!(?:[-–]{_DAY})?[.,]?\s?{_YEAR}(?![.-]\s?{_MONTH}))"  # or the first number was a collector's
    rf"|(?:(?P<first>{_DAY_MONTH}(?:\.?{_JOIN}{_YEAR})?|{_DAY})\.?{_UNTIL})?(?P<last>{_DAY_MONTH}\.?{_JOIN}{_YEAR})"
    # A year alone is mostly a citation or a count, unless a preposition leads it.
    rf"|(?i:in|during|from|between)\s(?:(?:the\s)?(?:spring|summer|autumn|fall|winter|years?)\s(?:of\s)?)?"
    rf"(?P<years>{_YEAR}(?:{_UNTIL}{_YEAR})?)(?!\s?(?:[km]?m|ha)\b|[.-]\s?{_MONTH}[.-]\s?\d))"
)
_OPEN_ENDED = re.compile(r"(?i)\b(?:since|until|before|after|by|accessed(?: on)?)\s\Z")
_PIECE = re.compile(rf"(?P<year>{_YEAR})|(?P<month>{_MONTH})|(?P<day>\d+)")
_ANY_YEAR = re.compile(_YEAR)


def find_dates(text: str) -> Iterator[EventDate]:
    if not _ANY_YEAR.search(text):
        return
    for match in _DATE.finditer(text):
        if _OPEN_ENDED.search(text, max(0, match.start() - 12), match.start()):
            continue
        try:
            yield EventDate(*match.span("years" if match["years"] else 0), _iso(match))
        except ValueError:  # no such day
            continue


def _iso(match: re.Match[str]) -> str:
    if match["iso"]:
        return date.fromisoformat(match["iso"]).isoformat()
    if match["years"]:
        return "/".join(sorted(set(_ANY_YEAR.findall(match["years"]))))
    if match["numeric"]:
        one, other, year = map(int, re.findall(r"\d+", match["numeric"]))
        if one != other and max(one, other) <= 12:  # either could be the month
            return str(year)
        return date(year, min(one, other), max(one, other)).isoformat()
    if match["year_first"]:
        first = _pieces(match["year_first"])
        last_day = max(first["day"], _pieces(match["last_day"] or "").get("day", 0))
        return "/".join(sorted({_format(first), _format(first | {"day": last_day})}))
    last = _pieces(match["last"])
    if not match["first"]:
        return _format(last)
    own = _pieces(match["first"])
    first = {"year": last["year"], "month": last["month"]} | own
    if "year" not in own and first["month"] > last["month"]:  # "November to March 2019"
        first["year"] -= 1
    return "/".join(sorted({_format(first), _format(last)}))


def _pieces(text: str) -> dict[str, int]:
    return {str(piece.lastgroup): _MONTHS.get(piece[0]) or int(piece[0]) for piece in _PIECE.finditer(text)}


def _format(pieces: dict[str, int]) -> str:
    return date(pieces["year"], pieces["month"], pieces.get("day", 1)).isoformat()[: 10 if "day" in pieces else 7]
