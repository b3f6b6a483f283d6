"""Tables and bibliographies."""

import json
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from documents.samples import ARTICLES, BIBTEX, JATS, RIS, parsed

from biodivbert import read
from biodivbert.documents.latex import plain_latex


@pytest.fixture
def read_saved(tmp_path):
    def save_and_read(content, name, **options):
        (tmp_path / name).write_text(content, encoding="utf-8")
        errors = []
        return list(read(tmp_path / name, on_error=errors.append, **options)), [error.reason for error in errors]

    return save_and_read


def test_rows_keep_their_ids_and_cells(read_saved, caplog):
    table = "Survey of 2020\n\nPlot;Notes;Site\n007;Oak <i>or</i> elm;Jena\n008;;\n009;Ash;\n"
    documents, errors = read_saved(table, "a.csv", text_columns=["notes", "site"], id_column="plot")
    assert [(each.id, each.text) for each in documents] == [("007", "Oak <i>or</i> elm\n\nJena"), ("009", "Ash")]
    assert not errors
    assert "skipped 1 without text: row 2 (008)" in caplog.text


@pytest.mark.parametrize(("content", "name"), [("a,c\n1,2\n", "a.csv"), ('{"a": 1, "c": 2}\n', "a.jsonl")])
def test_a_missing_text_column_lists_the_others(read_saved, content, name):
    assert read_saved(content, name)[1] == [
        "no text or abstract column; name one with --text-column: the columns are 'a', 'c'"
    ]


@pytest.mark.parametrize(
    ("content", "name", "reason"),
    [
        ("id,text\n1,Oak\n2,Elm,ash\n3,Yew\n", "a.csv", "line 3 has 3 cells"),
        ('{"text": "Oak"}\n{"text": \n{"text": "Yew"}\n', "a.jsonl", "line 2 is not JSON"),
        ("@a{a,\ntitle={Oak}}\n@a{b,\ntitle={Elm,\n@a{a,\ntitle={Yew}}\n", "a.bib", "entry at line 3"),
        ("TY  - JOUR\nTI  - Oak\nER  -\nTY  - JOUR\nTI  - Yew", "a.ris", "cut short"),
    ],
)
def test_a_bad_record_costs_only_itself(read_saved, content, name, reason):
    documents, (error,) = read_saved(content, name)
    assert [each.text for each in documents] == ["Oak", "Yew"]
    assert reason in error


def test_long_tables_are_read_in_parts_that_keep_their_row_numbers(tmp_path):
    rows = [{"text": f"Oak {number}. " * 200} for number in range(1, 2501)]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    for path in tmp_path.iterdir():
        expected = [(f"{path}#{number}", row["text"]) for number, row in enumerate(rows, 1)]
        assert [(each.id, each.text) for each in read(path)] == expected


def test_a_row_without_an_id_is_known_by_its_place_under_the_header(read_saved):
    documents, _ = read_saved('Survey\n\ntext,year\n"Two\nlines","2,020"\n\nElm,1,2\nYew,1999\n', "a.csv")
    assert [(each.id.partition("#")[2], each.year) for each in documents] == [("1", 2020), ("3", 1999)]


def test_tags_as_they_are_pasted_or_renamed():
    expected = parsed(RIS, "a.ris").text
    assert parsed(RIS.replace("AB  -", "AB\xa0\xa0–"), "a.ris").text == expected
    assert parsed(ARTICLES["tabs.txt"].replace("TI\tID\tAB", "ti\tid\tab"), "a.tsv").text == expected


def test_our_own_output_reads_back():
    document = parsed(JATS, "a.xml")
    assert parsed(json.dumps(document.to_dict()), "out.jsonl") == document


def test_a_bibliographys_own_keys_and_fields(read_saved):
    assert read_saved(BIBTEX, "a.bib", id_column="key")[0][0].id == "lee2020"
    noted = RIS.replace("ER  -", "N1  - In\nJena\nKW  - oak\nelm\nKW  - ash\nER  -")
    assert read_saved(noted, "a.ris", text_columns=["N1"])[0][0].text == "In Jena"
    assert read_saved(noted, "a.ris")[0][0].text.endswith("\n\noak; elm; ash")
    assert read_saved(RIS, "a.ris", text_columns=["N1"])[1][0].startswith("no column 'N1'")


def test_exports_that_were_joined(read_saved):
    documents, errors = read_saved(f"\ufeff{RIS}\ufeff{RIS.replace('oak.5', 'oak.6')}", "a.ris")
    assert ([each.id for each in documents], errors) == (["10.1234/oak.5", "10.1234/oak.6"], [])


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (
            r"R\'eunion, S{\~a}o, Gar\c{c}on, \v Sumava, {\O}rsted, Para{\'\i}ba",
            "Réunion, São, Garçon, Šumava, Ørsted, Paraíba",
        ),
        (r"\emph{Pinus} {\it nigra} \& 5\% of $\beta$-diversity, CO$_2$", "Pinus nigra & 5% of β-diversity, CO2"),
        ("5 % at ~30 km for $3 or $4 & more", "5 % at ~30 km for $3 or $4 & more"),
    ],
)
def test_latex(latex, plain):
    assert plain_latex(latex) == plain


def test_times_in_nanoseconds_need_no_pandas(tmp_path):
    when = pa.array([1_600_000_000_000_000_001], pa.timestamp("ns"))
    pq.write_table(pa.table({"text": ["Oak"], "year": when}), path := tmp_path / "a.parquet")
    (tmp_path / "pandas.py").write_text("raise ImportError")  # as in the light install
    code = "import biodivbert, sys; print(next(biodivbert.read(sys.argv[1])).year)"
    assert subprocess.check_output([sys.executable, "-c", code, path], cwd=tmp_path).strip() == b"2020"


def test_a_users_table_with_our_column_names_is_read_as_a_table(read_saved):
    [document], _ = read_saved("id,source,text,entities,year\n1,field,Wolves live here.,wolves,2020\n", "a.csv")
    assert document.year == 2020
    lines = [json.dumps({"id": 1, "source": "field", "text": text, "entities": []}) for text in (None, "Oak")]
    documents, errors = read_saved("\n".join(lines), "a.jsonl")
    assert [each.text for each in documents] == ["Oak"] and not errors


def test_a_missing_value_is_no_id(read_saved):
    documents, _ = read_saved('"id","text"\nNA,"Wolves."\nNA,"Oaks."\n', "a.csv")
    assert [each.id[-2:] for each in documents] == ["#1", "#2"]


def test_a_long_table_is_judged_as_a_whole(read_saved, tmp_path):
    documents, errors = read_saved(f'{{"text": "{"Oak " * 250}"}}\n' * 5000, "a.jsonl", id_column="plot")
    assert not documents and "no column 'plot'" in errors[0]
    pq.write_table(pa.table({"abstract": [None] * 1000 + ["Oak"]}), tmp_path / "a.parquet")
    assert [each.text for each in read(tmp_path / "a.parquet")] == ["Oak"]
