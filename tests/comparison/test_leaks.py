import json
import shutil

import pytest

from biodivbert.benchmarks.labelled import Example, Labelled
from biodivbert.comparison.leaks import leaked_rows, without_shared_rows
from biodivbert.core.records import Document, Entity

WOLF = "The grey wolf (Canis lupus) has returned to the old beech forests of Thüringen after more than a century."
RETOKENISED = (
    "the grey wolf ( Canis lupus ) has returned to the old beech forests of ThÃ¼ringen after more than a century ."
)
MASKED = WOLF.replace("beech forests", "@ENVIRONMENT$")
OTHER = "Soil moisture was measured in each of the forty plots once a week."
THIRD = "Nothing in this sentence is like the others in any way."


def corpus(train, test=(), task="entities", entities=True):
    def example(text):
        if task == "classes":
            return Example(Document(text), label="1")
        return Example(Document(text, entities=[Entity(0, 3, text[:3], "a")] if entities else []))

    splits = {"train": train, "validation": [], "test": test}
    return Labelled(task, "toy", None, ["a"], {split: list(map(example, texts)) for split, texts in splits.items()})


@pytest.mark.parametrize(
    ("text", "task"), [(RETOKENISED, "entities"), (MASKED, "classes"), (f"{THIRD} {WOLF}", "entities")]
)
def test_a_test_row_is_found_and_removed_in_any_form(text, task):
    source, target = corpus([text, OTHER], task=task), corpus(["Its own row."], [WOLF])
    assert leaked_rows(source, target) == {"validation": 0, "test": 1}
    assert [row.document.text for row in without_shared_rows(source, target).splits["train"]] == [OTHER]


def test_what_gives_no_label_away_is_no_leak():
    assert leaked_rows(corpus([WOLF]), corpus([WOLF], [WOLF]))["test"] == 0  # the benchmark's own repeat
    assert leaked_rows(corpus([WOLF]), corpus([OTHER], [WOLF], entities=False))["test"] == 0
    assert leaked_rows(corpus([WOLF]), corpus([OTHER], [MASKED], "classes"))["test"] == 0


def test_the_own_train_split_counts_however_it_is_cut_into_rows():
    in_pieces = [" ".join(WOLF.split()[start : start + 4]) for start in range(0, 20, 4)]
    assert leaked_rows(corpus([WOLF]), corpus(in_pieces, [WOLF.replace("century", "year")]))["test"] == 0


def test_a_pair_leaks_even_if_its_sentence_is_in_the_own_train_split():
    target = corpus([WOLF.replace("century", "@TIME$")], [MASKED], "classes")
    assert leaked_rows(corpus([MASKED], task="classes"), target)["test"] == 1


def test_a_model_of_one_biodivre_form_is_refused_on_another(
    benchmark, shared_data, tiny_encoder, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("BIODIVBERT_DATA", str(shared_data / "benchmarks"))
    model = shutil.copytree(tiny_encoder(), tmp_path / "model")
    config = json.loads((model / "config.json").read_text())
    config["biodivbert"] = {"datasets": [{"name": "biodivre", "config": "grouped"}]}
    (model / "config.json").write_text(json.dumps(config))
    assert benchmark("--model", "majority", model, "--dataset", "biodivre") == 2
    assert "of 400 test rows of biodivre:binary" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
