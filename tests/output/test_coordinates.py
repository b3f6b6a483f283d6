import pytest
from hypothesis import given
from hypothesis import strategies as st

from biodivbert.core.dates import find_dates
from biodivbert.output.coordinates import find_coordinates


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("20°30'S, 49°15'W", (-20.5, -49.25)),
        ("10º30’36”N 5º00’00”E", (10.51, 5)),
        ("N31°30.0', E96°45.0'", (31.5, 96.75)),
        ("140°30'W, 8°30'S", (-8.5, -140.5)),
        ("40°30'N-041°30'E", (40.5, 41.5)),
        ("12,5°N, 7,25°E", (12.5, 7.25)),
        ("37.41S, 72.01W", (-37.41, -72.01)),
        ("22.5°N, −76.5°W", (22.5, -76.5)),
        ("(latitude, 26°45′N; longitude, 111°30′E)", (26.75, 111.5)),
        ("at latitude 37.141, longitude -114.027;", (37.141, -114.027)),
        ("Estonia (58.17179, 27.04064), on sand", (58.17179, 27.04064)),
        ("Golden Bay, -32.42, 115.77, 19.xi.2008", (-32.42, 115.77)),
    ],
)
def test_forms(text, point):
    assert [each[2:] for each in find_coordinates(text)] == [pytest.approx(point)]


@pytest.mark.parametrize(
    "text",
    [
        "29°68′N, 115°98′E",
        "111°52′N, 26°45′E",
        "10–12°N, 5°E",
        "10°N–12°N, 5°E–8°E",
        "95% CI: 12.3456, 45.6789",
        "slope −57.0312 (−49.5612, −65.6312)",
        "r was 0.1234, 0.5678",
        "lengths of 12.34, 15.67 and 18.20 mm",
        "at 25°C, 30°C",
    ],
)
def test_what_is_no_point(text):
    assert not list(find_coordinates(text))


def test_a_transect_has_two_ends():
    assert [each[2:] for each in find_coordinates("34°30'N, 139°E to 34°45'N, 140°E")] == [(34.5, 139), (34.75, 140)]


@given(st.integers(0, 89), st.integers(0, 179), st.integers(0, 59), st.integers(0, 59), st.booleans())
def test_written_points_come_back(latitude, longitude, minutes, seconds, south):
    written = f"{latitude}°{minutes:02}′{seconds}″{'NS'[south]}, {longitude}°{seconds}′W"
    text = f"𝔸 site ({written}; 200 m)"
    [found] = find_coordinates(text)
    assert text[found.start : found.end] == written
    expected = (latitude + minutes / 60 + seconds / 3600) * (-1 if south else 1), -longitude - seconds / 60
    assert found[2:] == pytest.approx(expected, abs=1e-6)


@given(st.text("0123456789°'\".,-NSEW ivxMay/", max_size=40))
def test_any_text_gives_points_on_earth_and_whole_dates(text):
    assert all(abs(each.latitude) <= 90 and abs(each.longitude) <= 180 for each in find_coordinates(text))
    assert all(each.iso[:4].isdigit() for each in find_dates(text))


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("On February 7th, 2023, we", ["2023-02-07"]),
        ("leg. Smith, 12.iv.2001", ["2001-04-12"]),
        ("17–19.VII.2007", ["2007-07-17/2007-07-19"]),
        ("1958.VIII.11–17, 1959.VI.22-1959.VII.2", ["1958-08-11/1958-08-17", "1959-06-22", "1959-07-02"]),
        ("No. 1875. Aug. 12, 1901, and in 1958.VIII.30–2", ["1901-08-12", "1958-08-30"]),
        ("from May to September 2015", ["2015-05/2015-09"]),
        ("November–March 2019", ["2018-11/2019-03"]),
        ("in 2010 and 2012, and on 2020-03-04", ["2010/2012", "2020-03-04"]),
        ("28.09.2011 or 01/02/2024", ["2011-09-28", "2024"]),
        ("(Hall 1946) since December 2020, in the 1920s, from 1800 m, 31 June 2001", []),
    ],
)
def test_dates(text, dates):
    assert [each.iso for each in find_dates(text)] == dates
