import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biodivbert.core.errors import InputError
from biodivbert.core.tables import read_table

ROWS = [["1", "Oaks, elms; and “ash”"], ["2", "Two\nlines"]]


def written(rows, separator=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    return buffer.getvalue()


def cells(text, **options):
    return [row.cells for row in read_table(text, "t.csv", **options).rows]


@pytest.mark.parametrize("wanted", [(), ("text",)])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("above", [[], [["Survey of 2020"], []], [["Survey", ""], ["", ""]]])
def test_separators_titles_and_empty_rows(separator, above, wanted):
    text = written([*above, ["ID", " Text "], ROWS[0], [], ["", ""], ROWS[1]], separator)
    table = read_table(text.encode("utf-16"), "t.csv", wanted=wanted)
    assert (table.find("id"), table.require("body", "text")) == (0, 1)
    assert list(table.rows) == [(len(above) + 2, ROWS[0]), (len(above) + 5, ROWS[1])]


def test_excels_separator_line():
    assert list(read_table("sep=;\na;b\n1,5;2,5\n", "t.csv").rows) == [(3, ["1,5", "2,5"])]


def test_one_column_keeps_its_commas():
    assert cells("name\nAus bus L., 1758\nCus dus L., 1758\n", wanted=["name"]) == [
        ["Aus bus L., 1758"],
        ["Cus dus L., 1758"],
    ]


def test_optional_header():
    assert cells("oak\tB\nelm\tO\n", wanted=["word"], header=None) == [["oak", "B"], ["elm", "O"]]
    assert cells("Word\tTag\nelm\tO\n", wanted=["word"], header=None) == [["elm", "O"]]


def test_quotation_marks_in_tab_separated_text():
    assert cells('a\tb\n1\t"Oak\n2\t"Elm" trees\n') == [["1", '"Oak'], ["2", '"Elm" trees']]
    assert cells('"\tO\n"\tO\n', header=False, quoting=False) == [['"', "O"], ['"', "O"]]


def test_huge_and_missing_cells():
    assert cells(f"a,b\n1,{'x' * 200_000}\n2\n3,y,,\n", wanted=["a"]) == [["1", "x" * 200_000], ["2", ""], ["3", "y"]]


@pytest.mark.parametrize(
    ("text", "message"), [('a,b\n1,"open\n2,x\n', "line 2: a quotation"), ("a,b\n1,x\n2,y,z\n", "line 3 has 3 cells")]
)
def test_ambiguous_rows_name_their_line(text, message):
    with pytest.raises(InputError, match=message):
        cells(text, wanted=["a"])


def test_a_missing_column_lists_the_others():
    with pytest.raises(InputError, match="no column 'text'; the columns are 'a', 'b'"):
        read_table("a,b\n1,2\n", "t.csv").require("text")


@given(
    st.lists(st.lists(st.text('ab ,;\t"\né', min_size=1).map(lambda cell: f"x{cell}x"), min_size=2, max_size=2)),
    st.sampled_from(",;\t"),
)
def test_whatever_csv_writes_is_read_back(rows, separator):
    assert cells(written([["id", "text"], *rows], separator), wanted=["id", "text"]) == rows


@pytest.mark.parametrize(
    "text",
    [
        "paper,type,section,text\nP1,heading,title,Wolves\nP1,text,abstract,Lakes\n",
        "paper,section,passage\nP1,abstract,Wolves live in Nevada.\n",
        ",province,site\n1,AB,Banff\n",
    ],
)
def test_a_row_of_data_that_holds_a_wanted_name_is_not_the_header(text):
    table = read_table(text, "t.csv", wanted=["text", "title", "abstract", "AB"])
    assert [table.columns, *(row.cells for row in table.rows)] == [line.split(",") for line in text.splitlines()]


@pytest.mark.parametrize("above", ["Title,Survey of 2020\n", "Exported,2020\n\n"])
def test_a_header_is_found_under_a_title_that_is_as_wide(above):
    assert cells(f"{above}id,abstract\n1,Oak\nid,abstract\n", wanted=["id", "title", "abstract"])[0] == ["1", "Oak"]


@pytest.mark.parametrize(
    ("rows", "kept", "message"),
    [('2,"Big" elm\n3,Yew\n', "134", "line 3: a quotation"), ('2,"Elm\n3,"Yew"\n', "14", "lines 3 to 4 are not read")],
)
def test_the_rows_after_a_wrong_quotation_mark_are_read(rows, kept, message):
    errors = []
    found = cells(f"id,text\n1,Oak\n{rows}4,Ash\n", wanted=["text"], on_error=errors.append)
    assert "".join(number for number, _ in found) == kept
    assert len(errors) == 1 and message in errors[0].reason
