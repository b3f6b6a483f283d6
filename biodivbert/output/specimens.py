"""A list of specimens, cut into the place, position, date and habitat of each label."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from biodivbert.core.dates import EventDate
from biodivbert.output.coordinates import Coordinates
from biodivbert.output.settings import Setting, dates_of, setting_at
from biodivbert.output.study import Mention, Statement
from biodivbert.output.things import Thing

_MOST_PLACES = 6
_NEXT_SPECIMEN = re.compile(r";\s*\d*\s?(?:[♂♀]|(?:fe)?males?\b|ex\b)")
_NEXT_PLACE = re.compile(r";(?!\s[a-z]\w+:)")  # but "country: Peru; locality: Cusco" is one label


@dataclass(slots=True)
class _Label:
    statement: Statement
    places: list[Mention] = field(default_factory=list)
    habitats: list[Thing] = field(default_factory=list)
    point: Coordinates | None = None
    date: EventDate | None = None


def read_labels(paragraph: list[Statement], text: str) -> Iterator[tuple[Setting, list[Thing], Statement]]:
    """Only labels with a position, or a place and a date: a bare place is as often a museum's."""
    for label in _labels(paragraph, text):
        if label.point or (label.places and label.date):
            setting = setting_at(label.places[-_MOST_PLACES:], label.point)
            setting.date = label.date
            yield setting, list(dict.fromkeys(label.habitats)), label.statement


def _labels(paragraph: list[Statement], text: str) -> Iterator[_Label]:
    """A label runs on over full stops, as in "BRAZIL. Bahia: Mun. Una, 2 Dec. 1963"."""
    label, position = _Label(paragraph[0]), paragraph[0].start
    for statement in paragraph:
        parts: list[Mention | Coordinates | EventDate] = [*statement.places, *statement.habitats]
        for part in sorted([*parts, *statement.coordinates, *dates_of(statement)], key=_start):
            has_ended = label.date and label.date.start < statement.start and isinstance(part, Mention)
            if has_ended or _opens_another(label, part, text[position : _start(part)]):
                yield label
                label = _Label(statement)
            position = _start(part)
            if isinstance(part, Coordinates):
                label.point, label.statement = part, statement
            elif isinstance(part, EventDate):
                label.date = part
            elif part.thing.type == "Location":
                label.places.append(part)
                label.statement = statement
            else:
                label.habitats.append(part.thing)
    yield label


def _start(part: Mention | Coordinates | EventDate) -> int:
    return part.entity.start if isinstance(part, Mention) else part.start


def _opens_another(label: _Label, part: Mention | Coordinates | EventDate, since_last: str) -> bool:
    if _NEXT_SPECIMEN.search(since_last):
        return True
    if isinstance(part, Coordinates):
        return bool(label.point)
    if isinstance(part, EventDate):
        return bool(label.date)
    is_whole = bool(label.places and (label.point or label.date))
    return part.thing.type == "Location" and (is_whole or bool(_NEXT_PLACE.search(since_last)))
