"""Where and when, within one sentence, and which of its taxa go with which place."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import cast

from biodivbert.core.dates import EventDate, find_dates
from biodivbert.output.coordinates import Coordinates
from biodivbert.output.study import Mention, Statement, is_country

_LONGEST_ADDRESS = 4
_LIST_GOES_ON = re.compile(r",?\s+(?:and|or|&)\s")
_NEXT_ITEM = re.compile(r"(?:;|,?\s(?:and|or|but|while|whereas))\s(?:[\w.]+\s){0,2}")
# Beyond this, a run of taxa beside a run of places is a flattened table, and any pairing would be a guess.
_LONGEST_CROSSED_RUNS = 6


@dataclass(slots=True, eq=False)
class Setting:
    """One locality, such as "Reno, Nevada", with its coordinates and date."""

    start: int
    end: int
    places: list[Mention]
    coordinates: Coordinates | None = None
    date: EventDate | None = None


def find_settings(statement: Statement, text: str) -> list[Setting]:
    settings, remaining = [], statement.places
    if len(statement.coordinates) == 1 and len(remaining) <= _LONGEST_ADDRESS:
        settings.append(setting_at(remaining, statement.coordinates[0]))
    else:
        # A specimen list gives each record's places and then its coordinates.
        starts, taken = [place.entity.start for place in remaining], 0
        for point in statement.coordinates:
            before = bisect_left(starts, point.start)
            settings.extend(_addresses(remaining[taken : max(taken, before - _LONGEST_ADDRESS)], text))
            settings.append(setting_at(remaining[max(taken, before - _LONGEST_ADDRESS) : before], point))
            taken = before
        settings.extend(_addresses(remaining[taken:], text))
    _add_dates(settings, statement, text)
    return settings


def setting_at(places: list[Mention], point: Coordinates | None = None) -> Setting:
    spans = [(place.entity.start, place.entity.end) for place in places] + ([point[:2]] if point else [])
    return Setting(min(spans)[0], max(spans)[1], places, point)


def _addresses(places: list[Mention], text: str) -> Iterator[Setting]:
    """ "Reno, Nevada" is one locality; "Oregon, Idaho and Nevada" is three."""
    chains: list[list[Mention]] = []
    for place in places:
        if chains and text[chains[-1][-1].entity.end : place.entity.start].strip() in (",", ":"):
            chains[-1].append(place)
        else:
            chains.append([place])
    for chain in chains:
        countries = {place.thing.link.country for place in chain if place.thing.link} - {None}
        is_long = len(chain) >= _LONGEST_ADDRESS and [place for place in chain if is_country(place)] != chain[-1:]
        if is_long or len(countries) > 1 or _LIST_GOES_ON.match(text, chain[-1].entity.end):
            yield from (setting_at([place]) for place in chain)
        else:
            yield setting_at(chain)


def dates_of(statement: Statement) -> list[EventDate]:
    return [
        EventDate(start + statement.start, end + statement.start, iso) for start, end, iso in find_dates(statement.text)
    ]


def _add_dates(settings: list[Setting], statement: Statement, text: str) -> None:
    """A sentence's only date is that of all its places; of several, each place has the one that it stands with."""
    dates = dates_of(statement) if settings else []
    if not dates:
        return
    date_first = dates[0].start < settings[0].start
    starts, places = [date.start for date in dates], [setting.start for setting in settings]
    for setting in settings:
        index = 0 if len(dates) == 1 else bisect_left(starts, setting.start) - date_first
        if index < len(dates):
            first, last = sorted((setting.start, starts[index]))
            # In "A; B, 2001" the date is B's alone.
            has_rival = bisect_left(places, last) > bisect_right(places, first)
            setting.date = None if has_rival and not date_first and text.find(";", first, last) >= 0 else dates[index]


def neighbours(statement: Statement, settings: list[Setting], text: str) -> Iterator[tuple[Mention, list[Setting]]]:
    """Each taxon with the places that it stands with: in "A and B at X, and C at Y", C is not at X."""
    starts: list[tuple[int, Mention | Setting]] = [(taxon.entity.start, taxon) for taxon in statement.taxa]
    starts += [(setting.start, setting) for setting in settings]
    items = [item for _, item in sorted(starts, key=lambda pair: pair[0])]
    runs = [list(run) for _, run in groupby(items, key=type)]
    step = 1 if isinstance(items[0], Mention) else -1
    for index, run in enumerate(runs):
        if not isinstance(run[0], Mention):
            continue
        before, after = runs[index - 1] if index else [], runs[index + 1] if index + 1 < len(runs) else []
        beside = after if step == 1 else before
        if before and after:
            if _NEXT_ITEM.fullmatch(text, cast(Setting, before[-1]).end, run[0].entity.start):
                beside = after
            elif len(runs) == 3:  # "In Nevada, wolves live near Reno"
                beside = before + after
        if min(len(run), len(beside)) > _LONGEST_CROSSED_RUNS:
            beside = []
        places = [item for item in beside if isinstance(item, Setting)]
        for taxon in cast(list[Mention], run):
            is_heading = taxon.entity.start < statement.start
            yield taxon, [place for place in places if is_heading or _in_one_clause(taxon, place, text)]


def _in_one_clause(taxon: Mention, place: Setting, text: str) -> bool:
    """A semicolon parts them, but in a list that the taxon heads: "A: X; Y"."""
    first, last = sorted((taxon.entity.start, place.start))
    return text.find(";", first, last) < 0 or (first < place.start and text.startswith(":", taxon.entity.end))
