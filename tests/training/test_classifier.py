import csv
import json
import re
from collections import Counter

import numpy as np
import pytest
import tiny
from sklearn.metrics import average_precision_score
from transformers import pipeline

import biodivbert
from biodivbert.benchmarks.labelled import Example
from biodivbert.cli.main import main
from biodivbert.core.records import Document, Entity, Section
from biodivbert.models.classifier import TextEncoder
from biodivbert.training.classify.balance import with_rare_classes_repeated
from biodivbert.training.classify.threshold import average_precision, choose_threshold

FAST = ["--learning_rate", "5e-3", "--disable_tqdm", "true"]


def rows_that_need_the_words():
    """Only wolves are related, and a mask would hide them."""
    for organism in ["wolves", "beetles"] * 12:
        for habitat in ("shrubland", "lakes"):
            yield {
                "text": "@ORGANISM$ live in @ENVIRONMENT$ .",
                "label": "occur_in" if organism == "wolves" else "NA",
                "tokens": [organism, "live", "in", habitat, "."],
                "arguments": [
                    {"start": 0, "end": 1, "type": "Organism"},
                    {"start": 3, "end": 4, "type": "Environment"},
                ],
            }


def test_typed_markers_keep_the_words_in_training_scoring_and_extraction(tiny_encoder, tiny_tagger, tmp_path, capsys):
    rows, model = str(tiny.write_jsonl(tmp_path / "rows.jsonl", rows_that_need_the_words())), str(tmp_path / "model")
    flags = ["--model_name_or_path", str(tiny_encoder()), "--train_file", rows, "--validation_file", rows, *FAST]
    flags += ["--num_train_epochs", "20", "--eval_strategy", "no", "--output_dir", model, "--typed_markers"]
    assert main(["finetune", "re", *flags]) == 0
    assert json.loads((tmp_path / "model/scores.json").read_text())[0]["macro_f1"] == 1
    extractor = biodivbert.from_pretrained(tiny_tagger, relation_model=model)
    assert [len(extractor(f"{name} live in lakes.").relations) for name in ("wolves", "beetles")] == [1, 0]
    [stock] = pipeline("text-classification", model)("@ORGANISM$ [ wolves ] live in @ENVIRONMENT$ [ lakes ] .")
    assert stock["label"] == "occur_in"
    assert re.search(r"@ORGANISM\$ \[ \w+ \]", (tmp_path / "model/README.md").read_text())

    masked = tiny.write_jsonl(tmp_path / "masked.jsonl", tiny.toy_relation_rows(9))
    assert main(["evaluate", "--model", model, "--dataset", str(masked)]) == 2
    assert "need the arguments' words" in capsys.readouterr().err


@pytest.mark.parametrize(("balance", "sizes"), [(0, [36, 16, 4]), (0.5, [36, 24, 12]), (1, [36, 36, 36])])
def test_rare_classes_are_repeated_and_no_row_is_lost(balance, sizes):
    labels = ["NA"] * 36 + ["have"] * 16 + ["influence"] * 4
    examples = [Example(Document(str(number)), label=label) for number, label in enumerate(labels)]
    repeated = with_rare_classes_repeated(examples, balance)
    assert list(Counter(example.label for example in repeated).values()) == sizes
    assert set(map(id, repeated)) == set(map(id, examples))


def test_class_balance_moves_a_doubtful_row_to_the_rare_class(tiny_encoder, tmp_path, capsys):
    doubtful, plain = "@ORGANISM$ live in @ENVIRONMENT$ .", "@ORGANISM$ or @ENVIRONMENT$ ."
    pairs = [(doubtful, "occur_in")] * 3 + [(doubtful, "NA")] * 9 + [(plain, "NA")] * 36
    rows = str(tiny.write_jsonl(tmp_path / "rows.jsonl", [{"text": text, "label": label} for text, label in pairs]))
    flags = ["--model_name_or_path", str(tiny_encoder()), "--train_file", rows, "--validation_file", rows, *FAST]
    flags += [
        "--num_train_epochs",
        "10",
        "--eval_strategy",
        "no",
        "--int8",
        "false",
        "--output_dir",
        str(tmp_path / "m"),
    ]
    for balance, recall in (("0", 0), ("1", 1)):
        assert main(["finetune", "re", *flags, "--class_balance", balance]) == 0
        assert json.loads((tmp_path / "m/scores.json").read_text())[0]["recall"] == recall
    assert main(["finetune", "re", *flags, "--class_balance", "2"]) == 2
    assert "--class_balance must be from 0 to 1" in capsys.readouterr().err


@pytest.mark.parametrize("typed", [False, True])
def test_a_long_relation_keeps_both_its_arguments(typed):
    tokenizer = tiny.tiny_tokenizer("bert").backend_tokenizer
    encoder = TextEncoder(tokenizer, 20, relations=True, typed_markers=typed)
    text = f"{'in ' * 50}Quercus robur{' of' * 50} wet meadows{' or' * 50}"
    pair = [
        Entity(text.index(name), text.index(name) + len(name), name, kind)
        for name, kind in (("Quercus robur", "Taxon"), ("wet meadows", "Environment"))
    ]
    [row] = encoder(encoder.mark(text, 0, len(text), *pair))
    kept = " ".join(map(tokenizer.id_to_token, row))
    assert len(row) == 20
    assert "@ ORGANISM $" + " [ Quercus robur ]" * typed in kept
    assert "@ ENVIRONMENT $" + " [ wet meadows ]" * typed in kept


def test_a_long_text_is_windowed_and_loses_nothing():
    tokenizer = tiny.tiny_tokenizer("bert").backend_tokenizer
    rows = TextEncoder(tokenizer, 16, relations=False)("wolves live in lakes " * 10)
    assert max(map(len, rows)) <= 16
    assert [piece for row in rows for piece in row[1:-1]] == tokenizer.encode("wolves live in lakes " * 10).ids[1:-1]


def test_a_spreadsheet_of_screened_papers_trains_a_model_that_extract_applies(
    tiny_encoder, tiny_tagger, tmp_path, capsys
):
    sheet, model, output = tmp_path / "screened.csv", str(tmp_path / "screen"), tmp_path / "out.jsonl"
    rows = [("A b", row["text"], int(row["label"] == "relevant")) for row in tiny.toy_screening_rows(160)]
    with sheet.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([("Title", "Abstract", "Included"), *rows])
    flags = ["--model_name_or_path", str(tiny_encoder()), "--train_file", str(sheet), "--output_dir", model, *FAST]
    assert main(["finetune", "classify", *flags, "--target_recall", "1"]) == 0
    report = capsys.readouterr().out
    assert re.search(r"\| \*\*1\*\* +\| 1\.000 +\| 1\.000 ", report) and "The threshold for 1 is" in report

    columns = ["--text-column", "Title", "--text-column", "Abstract"]
    assert (
        main(["extract", str(sheet), *columns, "--model", str(tiny_tagger), "--classifier", model, "-o", str(output)])
        == 0
    )
    verdicts = [json.loads(line)["classification"] for line in output.read_text().splitlines()]
    assert np.mean([verdict["label"] == str(row[2]) for verdict, row in zip(verdicts, rows, strict=True)]) > 0.9
    assert all(0 <= verdict["score"] <= 1 for verdict in verdicts)


def test_a_full_text_is_screened_by_its_abstract(tiny_tagger, tiny_screening_model):
    abstract = "In lakes, we found many beetles."
    text = abstract + "\n\nWe did not study wolves or lakes." * 40
    extractor = biodivbert.from_pretrained(tiny_tagger, classifier=tiny_screening_model)
    paper = Document(text, sections=[Section(start=0, end=len(abstract), kind="abstract")])
    assert extractor(paper).classification == extractor(abstract).classification


@pytest.mark.parametrize(
    ("labels", "validation", "flags", "message"),
    [
        ("ab", "ab", ["--target_recall", "0.9"], "needs --positive_label"),
        ("ab", "ab", ["--positive_label", "c"], "must be one of a, b"),
        ("01", "00", [], "no validation row is 1"),
    ],
)
def test_a_threshold_that_cannot_be_chosen_is_refused(labels, validation, flags, message, tmp_path, capsys):
    for name, own in {"train": labels, "validation": validation}.items():
        path = tiny.write_jsonl(tmp_path / f"{name}.jsonl", ({"text": "wolves", "label": label} for label in own))
        flags = [*flags, f"--{name}_file", str(path)]
    assert main(["finetune", "classify", "--model_name_or_path", "./m", "--output_dir", str(tmp_path), *flags]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(5))
def test_thresholds_and_average_precision_with_ties(seed):
    random = np.random.default_rng(seed)
    probabilities = random.integers(0, 12, 60) / 11
    wanted = random.random(60) < probabilities
    assert average_precision(probabilities, wanted) == pytest.approx(average_precision_score(wanted, probabilities))
    threshold = choose_threshold(probabilities, wanted, 0.8)
    lowest_kept = probabilities[probabilities >= threshold].min()
    assert np.mean(probabilities[wanted] >= threshold) >= 0.8 > np.mean(probabilities[wanted] > lowest_kept)
