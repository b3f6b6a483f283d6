import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tiny
from filelock import FileLock

from biodivbert.cli.main import main
from biodivbert.comparison import bilstm
from biodivbert.comparison.cells import read_cells
from biodivbert.comparison.plan import Plan
from biodivbert.comparison.processes import work_alone
from biodivbert.comparison.running import run_cells

ROOT = Path(__file__).parents[2]
ONE_STEP = ("--set", "max_steps=1", "disable_tqdm=true")


def test_encoders_and_baselines_are_trained_compared_and_not_run_again(
    benchmark, toy_folders, tiny_encoder, tmp_path, capsys, monkeypatch
):
    monkeypatch.setitem(bilstm.SETTINGS, "batch_words", 96)  # the toy data would fill two batches
    recipe, out = tmp_path / "toy.yaml", tmp_path / "out"
    recipe.write_text("learning_rate: 5e-3\nnum_train_epochs: 8\neval_strategy: no\noutput_dir: ignored\n")
    flags = ["--model", "majority", "wordlist", "bilstm", tiny_encoder(), "--dataset", *toy_folders.values()]
    flags += ["--recipe", recipe, "--keep-models", tmp_path / "models"]
    assert benchmark(*flags) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("## Entities") and "| bert (toy) " in printed

    related, tagged = json.loads((out / "results.json").read_text())["benchmarks"]
    scores = {system["name"]: system["test"]["macro_f1"]["mean"] for system in related["systems"]}
    assert scores["majority"] < scores["wordlist"] < 0.9 < min(scores["bilstm"], scores["bert (toy)"])
    assert all(system["test"]["f1"]["mean"] > 0.9 for system in tagged["systems"])
    tests = {(test["system"], test["against"]): test for test in related["paired_tests"]}
    assert tests["bert (toy)", "majority"]["p"] < 0.01
    assert "| @ORGANISM$ @ENVIRONMENT$ " in (out / "results.md").read_text()
    assert (out / "results.png").read_bytes().startswith(b"\x89PNG")

    [cell] = (cell for cell in read_cells(out) if cell.setup.recipe and cell.task == "classes")
    assert cell.run["arguments"]["learning_rate"] == 5e-3 and "torch" in cell.run["versions"]
    kept = tmp_path / "models" / "related" / "bert_toy.seed0"
    assert (
        main(["evaluate", "--model", str(kept), "--dataset", str(toy_folders["related"] / "test.jsonl"), "--json"]) == 0
    )
    assert json.loads(capsys.readouterr().out)["macro_f1"] == cell.test["macro_f1"]
    saved = {path: path.read_bytes() for path in out.glob("cells/*/*.json")}
    assert not any(word in text for text in saved.values() for word in (b"wolves", str(tmp_path.parent).encode()))
    assert not list(out.rglob("*.safetensors"))

    lost = out / "cells" / "tagged" / "wordlist.seed0.json"
    lost.unlink()
    del saved[lost]
    assert benchmark(*flags) == 0
    assert lost.is_file() and all(path.read_bytes() == text for path, text in saved.items())

    recipe.write_text("learning_rate: 1e-3\n")
    assert benchmark(*flags, "--seed", 1) == 2
    assert "was run with other options" in capsys.readouterr().err


def test_changed_data_or_weights_are_not_taken_for_the_old(benchmark, toy_folders, tiny_encoder, tmp_path, capsys):
    data = shutil.copytree(toy_folders["related"], tmp_path / "data")
    model = shutil.copytree(tiny_encoder(), tmp_path / "model")
    assert benchmark("--model", model, "--dataset", data, *ONE_STEP) == 0
    shutil.copy(tiny_encoder("distilbert") / "model.safetensors", model)
    for dataset in (data, toy_folders["tagged"]):
        assert benchmark("--model", model, "--dataset", dataset, *ONE_STEP) == 2
        assert "other weights" in capsys.readouterr().err
    tiny.write_jsonl(data / "test.jsonl", tiny.toy_relation_rows(30, seed=9))
    assert benchmark("--model", "majority", "--dataset", data) == 2
    assert "other data" in capsys.readouterr().err


def test_a_score_that_the_task_lacks_is_refused_before_any_cell(benchmark, toy_folders, tiny_encoder, tmp_path, capsys):
    flags = ["--model", "majority", tiny_encoder(), "--dataset", toy_folders["related"]]
    assert benchmark(*flags, "--set", "metric_for_best_model=paper_f1") == 2
    assert "--metric_for_best_model must be one of" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_failed_cell_does_not_stop_the_others(benchmark, toy_folders, tiny_encoder, tmp_path, capsys):
    model = shutil.copytree(tiny_encoder(), tmp_path / "empty", ignore=shutil.ignore_patterns("*.safetensors"))
    assert benchmark("--model", model, "majority", "--dataset", toy_folders["related"]) == 1
    assert "empty (default) on related, seed 0 failed" in capsys.readouterr().err
    assert [cell.setup.model for cell in read_cells(tmp_path / "out")] == ["majority"]


def test_transfer_leaves_out_the_held_out_rows(benchmark, toy_folders, tiny_encoder, tmp_path):
    other = shutil.copytree(toy_folders["tagged"], tmp_path / "other")
    unseen = {"text": "No lakes here", "entities": [{"start": 3, "end": 8, "type": "Environment"}]}
    for split in ("train", "dev"):
        tiny.write_jsonl(other / f"{split}.jsonl", [*tiny.toy_documents(30, seed=2), unseen])  # the target's test rows
    flags = ["--model", tiny_encoder(), "--dataset", toy_folders["tagged"], *ONE_STEP, f"transfer_from={other}"]
    assert benchmark(*flags) == 0
    [cell] = read_cells(tmp_path / "out")
    assert cell.run["transfers"] == [{"dataset": "other", "rows": 1, "removed": 30}]
    assert cell.run["trained_on"][:2] == ["other", "tagged"]
    assert str(tmp_path) not in cell.setup.path(tmp_path / "out").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--recipe", "papre"], "no recipe papre"),
        (["--set", "learning_rte=1"], "no option learning_rte"),
        (["--set", "seed=1"], "the comparison decides seed"),
        (["--set", "learning_rate"], "OPTION=VALUE"),
        (["--seed", "-1"], "whole numbers"),
        (["--model", "./absent"], "no model ./absent"),
        (["--dataset", "biodivnre"], "no benchmark is named"),
    ],
)
def test_a_wrong_request_is_refused_before_any_cell(flags, message, benchmark, toy_folders, tmp_path, capsys):
    assert benchmark("--model", "majority", "--dataset", toy_folders["related"], *flags) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("text", "message"), [('{"format_version": 1', "not a whole cell"), ('{"format_version": 2}', "newer")]
)
def test_an_unreadable_cell_is_named(text, message, benchmark, tmp_path, capsys):
    (tmp_path / "out/cells/a").mkdir(parents=True)
    (tmp_path / "out/cells/a/b.json").write_text(text)
    assert benchmark() == 1
    assert "b.json: " in (error := capsys.readouterr().err) and message in error


def test_a_cell_that_another_process_holds_is_left_to_it(toy_folders, tmp_path):
    plan = Plan(tmp_path, ["majority", "wordlist"], [str(toy_folders["related"])])
    with FileLock(tmp_path / ".locks" / "related" / "majority.seed0.lock"):
        assert run_cells(plan, wait=False) == []
    assert [cell.setup.model for cell in read_cells(tmp_path)] == ["wordlist"]


@pytest.mark.parametrize(("visible", "expected"), [({}, "1"), ({"CUDA_VISIBLE_DEVICES": "4,7"}, "7")])
def test_each_launched_process_gets_one_gpu(visible, expected, monkeypatch):
    monkeypatch.setattr(os, "environ", {"RANK": "3", "LOCAL_RANK": "1", "WORLD_SIZE": "4"} | visible)
    assert not work_alone()
    assert os.environ == {"CUDA_VISIBLE_DEVICES": expected}


def test_launched_processes_run_each_cell_once(toy_folders, tiny_encoder, tmp_path):
    plan = {
        "model": str(tiny_encoder()),
        "dataset": str(toy_folders["related"]),
        "seed": [0, 1, 2],
        "set": {"max_steps": 2},
    }
    (tmp_path / "plan.yaml").write_text(json.dumps(plan))
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    command = [*launcher, "--nproc-per-node=2", ROOT / "examples/run_benchmark.py", "plan.yaml", "-o", "out"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900, check=False)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("Running bert") == 3
    assert done.stdout.count("## Relations") == 1
    [summary] = json.loads((tmp_path / "out/results.json").read_text())["benchmarks"]
    assert summary["systems"][0]["seeds"] == [0, 1, 2]
