import json
import pickle
import shutil

import numpy as np
import pytest
import tiny
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer, pipeline

import biodivbert
from biodivbert.cli.main import main
from biodivbert.training.arguments import parse_arguments
from biodivbert.training.classify.threshold import choose_threshold, positive_label
from biodivbert.training.ner.arguments import NerArguments

TEXT = "In old forests, we found many Fagus sylvatica."
REQUIRED = ["--model_name_or_path", "m", "--dataset_name", "d", "--output_dir", "o"]


@pytest.mark.parametrize("kind", tiny.KINDS)
def test_a_tagger_learns_and_agrees_with_stock_transformers(kind, train_tiny):
    folder = train_tiny("ner", kind)
    expected = [("old forests", "Environment"), ("Fagus sylvatica", "Organism")]
    for backend in ("onnx", "torch"):
        document = biodivbert.from_pretrained(folder, backend=backend)(TEXT)
        assert [(entity.text, entity.type) for entity in document.entities] == expected
        assert [(relation.head, relation.type, relation.tail) for relation in document.relations] == [
            (1, "occur_in", 0)
        ]
    # The pipeline takes the second piece of a sign for a word, and a tiny byte-level vocabulary gives signs two.
    unpunctuated = "We found many Fagus sylvatica in old forests"
    stock = pipeline("token-classification", folder, aggregation_strategy="first")(unpunctuated)
    assert [(found["word"].strip(), found["entity_group"]) for found in stock] == expected[::-1]


@pytest.mark.parametrize("kind", tiny.KINDS)
def test_a_relation_classifier_learns_and_agrees_with_stock_transformers(kind, train_tiny, tiny_tagger):
    folder = train_tiny("re", kind)
    extractor = biodivbert.from_pretrained(tiny_tagger, relation_model=folder)
    [relation] = extractor(TEXT).relations
    [stock] = pipeline("text-classification", folder)("In @ENVIRONMENT$, we found many @ORGANISM$.")
    assert (relation.head, relation.type, stock["label"]) == (1, "occur_in", "occur_in")
    assert relation.score == pytest.approx(stock["score"], abs=0.03)
    assert extractor("We did not study wolves or lakes.").relations == []


def test_screening_labels_documents_and_reports_its_threshold(tiny_tagger, tiny_screening_model):
    extractor = biodivbert.from_pretrained(tiny_tagger, classifier=tiny_screening_model)
    documents = extractor.pipe([TEXT, "We did not study wolves or lakes."])
    assert [document.classification.label for document in documents] == ["relevant", "irrelevant"]
    [scores] = json.loads((tiny_screening_model / "scores.json").read_text())
    assert (scores["positive"], scores["precision"], scores["recall"]) == ("relevant", 1, 1)
    assert 0 < scores["threshold"] < 1


def test_the_folder_keeps_the_pooler_and_shows_no_local_path(tiny_tagger):
    assert not AutoModel.from_pretrained(tiny_tagger, output_loading_info=True)[1]["missing_keys"]
    files = [path for path in tiny_tagger.iterdir() if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".md", ".onnx", ".safetensors"}
    assert not any(str(tiny_tagger.parents[1]).encode() in path.read_bytes() for path in files)


def test_the_best_checkpoint_is_kept_and_replaces_an_earlier_model(tiny_encoder, tiny_tagger, tmp_path):
    output = shutil.copytree(tiny_tagger, tmp_path / "out", ignore=shutil.ignore_patterns("checkpoint-*"))
    flags = tiny.training_flags("re", tiny_encoder(), tmp_path, output)
    # The worst counts as best here, so that it is not the last.
    assert main(["finetune", "re", *flags, "--greater_is_better", "false", "--int8_tolerance", "-1"]) == 0
    [state] = output.glob("checkpoint-*/trainer_state.json")
    assert json.loads(state.read_text())["epoch"] < 5
    [scores] = json.loads((output / "scores.json").read_text())
    assert scores["macro_f1"] == pytest.approx(json.loads(state.read_text())["best_metric"])
    assert [path.name for path in output.glob("*.safetensors")] == ["model.safetensors"]
    assert not list(output.glob("*.onnx"))


def test_flags_override_a_recipe(tmp_path):
    recipe = tmp_path / "recipe.yaml"
    recipe.write_text("learning_rate: 2e-4\nseed: 1\neval_strategy: no\n")
    arguments = parse_arguments(NerArguments, [str(recipe), *REQUIRED, "--seed", "2"])
    assert (arguments.learning_rate, arguments.seed, arguments.load_best_model_at_end) == (2e-4, 2, False)
    recipe.write_text("learning_rte: 2e-4\n")
    with pytest.raises(biodivbert.UsageError, match="learning_rte"):
        parse_arguments(NerArguments, [str(recipe), *REQUIRED])


@pytest.mark.parametrize(
    ("flags", "expected"),
    [([], (5e-4, 0.9)), (["--layerwise_decay", "1"], (5e-4, 1)), (["--learning_rate", "1e-5"], (1e-5, None))],
)
def test_a_compact_encoder_has_its_own_rates_unless_one_is_given(flags, expected, tiny_encoder, tmp_path):
    labels = tiny.write_jsonl(tmp_path / "train.jsonl", tiny.toy_documents(8))
    given = ["--model_name_or_path", str(tiny_encoder()), "--train_file", str(labels), "--max_steps", "1"]
    assert main(["finetune", "ner", *given, "--output_dir", str(tmp_path / "out"), "--no_int8", *flags]) == 0
    used = json.loads((tmp_path / "out" / "config.json").read_text())["biodivbert"]["arguments"]
    assert (used["learning_rate"], used.get("layerwise_decay")) == expected


def test_a_hub_token_reaches_no_checkpoint_or_card():
    arguments = parse_arguments(NerArguments, [*REQUIRED, "--hub_token", "hf_secret", "--push_to_hub"])
    assert arguments.hub_token == "hf_secret"
    assert b"hf_secret" not in pickle.dumps(arguments)
    assert "hf_secret" not in repr(arguments.recorded())


def test_the_threshold_follows_the_aim():
    probabilities, wanted = np.array([0.9, 0.8, 0.6, 0.5, 0.4, 0.3, 0.1]), np.array([1, 1, 0, 0, 0, 1, 0], dtype=bool)
    assert choose_threshold(probabilities, wanted, None) == pytest.approx(0.7)
    assert choose_threshold(probabilities, wanted, 0.95) == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [(["0", "1"], "1"), (["Exclude", "Include"], "Include"), (["not relevant", "relevant"], "relevant"), ("ab", None)],
)
def test_the_positive_label_is_the_one_that_does_not_say_no(labels, expected):
    assert positive_label(labels, None) == expected


def test_one_checkpoint_can_keep_its_masked_lm_head(tiny_encoder, tmp_path):
    start = shutil.copytree(tiny_encoder(), tmp_path / "start")
    AutoModelForMaskedLM.from_pretrained(start).save_pretrained(start)
    flags = tiny.training_flags("ner", start, tmp_path, tmp_path / "out")
    assert main(["finetune", "ner", *flags, "--mlm_probability", "0.15", "--layerwise_decay", "0.9"]) == 0
    (tmp_path / "out" / "model.safetensors").unlink()  # as the bundled model is stored
    extractor = biodivbert.from_pretrained(tmp_path / "out")
    assert [entity.text for entity in extractor(TEXT).entities] == ["old forests", "Fagus sylvatica"]
    extractor.save_pretrained(tmp_path / "stock")
    before = AutoModelForMaskedLM.from_pretrained(start)
    after, report = AutoModelForMaskedLM.from_pretrained(tmp_path / "stock", output_loading_info=True)
    ids = AutoTokenizer.from_pretrained(start)(TEXT, return_tensors="pt").input_ids
    assert not report["missing_keys"]
    assert after(ids, labels=ids).loss < before(ids, labels=ids).loss - 0.3


def test_a_trained_start_keeps_its_heads_for_the_labels_that_it_knows(tiny_tagger, tmp_path):
    row = biodivbert.from_pretrained(tiny_tagger)(TEXT).to_dict()
    (labels := tmp_path / "corrected.jsonl").write_text(json.dumps(row))  # it lacks one of the model's types
    flags = ["--model_name_or_path", tiny_tagger, "--train_file", labels, "--validation_file", labels]
    assert main(["finetune", "ner", *map(str, flags), "--max_steps", "1", "--output_dir", str(tmp_path / "out")]) == 0
    extractor = biodivbert.from_pretrained(tmp_path / "out")
    document = extractor(TEXT)
    assert extractor.types == ["Environment", "Organism"]
    assert [entity.text for entity in document.entities] == ["old forests", "Fagus sylvatica"]
    assert [relation.type for relation in document.relations] == ["occur_in"]


def test_no_readme_or_starting_model_is_overwritten(tiny_encoder, tmp_path, capsys):
    (readme := tmp_path / "README.md").write_text("mine")
    for output, message in ((tmp_path, "README.md"), (tiny_encoder(), "different folders")):
        assert main(["finetune", "ner", *tiny.training_flags("ner", tiny_encoder(), tmp_path, output)]) == 2
        assert message in capsys.readouterr().err
    assert readme.read_text() == "mine"


def test_a_chosen_min_score_leaves_out_the_doubtful_mention(tiny_encoder, tmp_path):
    def row(name, is_tagged):
        return {
            "text": f"{name} live in lakes",
            "entities": [{"start": 0, "end": len(name), "type": "Taxon"}] * is_tagged,
        }

    sure = [row("wolves", True)] * 8
    train = tiny.write_jsonl(tmp_path / "train.jsonl", sure + [row("beetles", number < 5) for number in range(8)])
    validation = tiny.write_jsonl(tmp_path / "dev.jsonl", [*sure, row("beetles", False)])
    flags = ["--model_name_or_path", tiny_encoder(), "--train_file", train, "--validation_file", validation]
    flags += [
        "--learning_rate",
        1e-2,
        "--num_train_epochs",
        80,
        "--eval_strategy",
        "no",
        "--output_dir",
        tmp_path / "m",
    ]
    for choose, counts in (("false", [1, 1]), ("true", [1, 0])):
        assert main(["finetune", "ner", *map(str, flags), "--choose_min_score", choose]) == 0
        extractor = biodivbert.from_pretrained(tmp_path / "m")
        assert [len(extractor(f"{name} live in lakes").entities) for name in ("wolves", "beetles")] == counts
