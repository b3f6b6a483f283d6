import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
import tiny
from jobs.faults import FaultyAnnotate, FaultyParse

import biodivbert
from biodivbert.core import isolation
from biodivbert.core.errors import BiodivbertError, UsageError
from biodivbert.core.journal import Journal
from biodivbert.jobs.extracting import extract_files
from biodivbert.jobs.steps import Annotate

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")

# The command, killed for real once it has stored so many batches.
KILLED = """
import os, sys
from biodivbert.cli.main import main
from biodivbert.core.journal import Journal
from biodivbert.jobs import planning
planning._CPU_BATCH, put, left = 1, Journal.put, iter(range(int(sys.argv[1]), 0, -1))
Journal.put = lambda *arguments: (put(*arguments), next(left) == 1 and os.kill(os.getpid(), 9))
sys.exit(main(sys.argv[2:]))
"""
SMALL_DISK = """
import resource, sys
from biodivbert.cli.main import main
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
sys.exit(main(sys.argv[2:]))
"""


def python(script, *arguments):
    """Returns only when the workers have ended too, since they share its standard error."""
    return subprocess.run([sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True)


def in_one_process(model, inputs, path):
    biodivbert.write(biodivbert.from_pretrained(model).pipe(biodivbert.read(inputs)), path)
    return path.read_bytes()


def ids(path):
    return [json.loads(line)["id"] for line in path.read_bytes().splitlines()]


def interrupt(monkeypatch, *arguments, **options):
    """Runs a job until it has stored the annotations of three batches."""
    put, stored = Journal.put, []

    def put_and_stop(journal, key, value):
        put(journal, key, value)
        stored.extend({document.model for document in value[0]} - {None})
        if len(stored) == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Journal, "put", put_and_stop)
        extract_files(*arguments, **options)


def test_two_workers_give_the_bytes_of_one_process(tiny_tagger, papers, small_batches, tmp_path):
    tiny.write_jsonl(papers / "rows.jsonl", tiny.toy_documents(30, seed=1))
    with zipfile.ZipFile(papers / "more.zip", "w") as archive:
        archive.writestr("a.txt", "Wolves live in lakes.")
    summary = extract_files([papers], tmp_path / "out.jsonl", annotate=Annotate(str(tiny_tagger)), workers=2)
    assert (tmp_path / "out.jsonl").read_bytes() == in_one_process(tiny_tagger, papers, tmp_path / "one.jsonl")
    assert summary.documents == 43 and summary.entities and summary.relations and not summary.failures


def test_one_input_starts_no_process(tiny_tagger, papers, tmp_path, monkeypatch):
    monkeypatch.setattr(isolation.subprocess, "Popen", None)
    assert extract_files([papers / "00.txt"], tmp_path / "out.jsonl", annotate=Annotate(str(tiny_tagger))).entities


@posix
def test_a_bad_file_costs_only_itself(tiny_tagger, papers, small_batches, tmp_path, caplog):
    for name in ("crash", "crash-once"):
        (papers / f"{name}.txt").write_text("Wolves live in lakes.")
    (papers / "corrupt.pdf").write_bytes(b"%PDF-1.4\n" + bytes(100))
    (papers / "photo.png").write_bytes(b"\x89PNG")
    tiny.write_jsonl(papers / "rows.jsonl", [{"id": name, "text": "Mosses."} for name in ("before", "bug", "after")])
    output, annotate = tmp_path / "out.jsonl", FaultyAnnotate(str(tiny_tagger))
    summary = extract_files([papers], output, parse=FaultyParse(), annotate=annotate, workers=2)
    corrupt, crash, bug = map(str, summary.failures)
    assert "corrupt.pdf: " in corrupt and "crash.txt: it crashed" in crash
    assert "rows.jsonl: bug: " in bug and "IndexError" in bug
    assert ids(output)[12:] == [str(papers / "crash-once.txt"), "before", "after"]
    assert sum("photo.png" in message for message in caplog.messages) == 1


def test_a_file_that_hangs_is_named(tiny_tagger, tmp_path):
    (tmp_path / "hang.pdf").write_bytes(b"%PDF-1.4\n")
    annotate = Annotate(str(tiny_tagger))
    summary = extract_files([tmp_path / "hang.pdf"], parse=FaultyParse(), annotate=annotate, time_limit=0.5)
    [failure] = summary.failures
    assert "hang.pdf: it was still being read after 0.5 s" in str(failure)


@posix
@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_a_run_killed_twice_loses_and_repeats_nothing(tiny_tagger, papers, tmp_path, suffix):
    output = tmp_path / "out" / f"all.{suffix}"
    output.parent.mkdir()
    output.write_text("earlier")
    command = ["extract", papers, "--model", tiny_tagger, "-o", output, "--workers", "1"]
    for _ in range(2):
        assert python(KILLED, 4, *command).returncode == -9
        assert [path.name for path in output.parent.glob("[!.]*")] == [output.name] and output.read_text() == "earlier"
    finished = python(KILLED, 99, *command)
    assert finished.returncode == 0 and "Documents: 12 (7 from the earlier run)" in finished.stderr
    assert output.read_bytes() == in_one_process(tiny_tagger, papers, tmp_path / f"one.{suffix}")
    assert not list(output.parent.glob(".*"))


@pytest.mark.parametrize("change", ["nothing", "file", "option", "model"])
def test_going_on_reuses_only_what_still_holds(tiny_tagger, papers, small_batches, tmp_path, monkeypatch, change):
    model = shutil.copytree(tiny_tagger, tmp_path / "model")
    monkeypatch.setenv("BIODIVBERT_CORES", "1")
    output, annotate = tmp_path / "out.jsonl", Annotate(str(model))
    interrupt(monkeypatch, [papers], output, annotate=annotate)
    if change == "file":
        (papers / "00.txt").write_text("Beetles live in old forests, and in lakes.")
    if change == "option":
        annotate = Annotate(str(model), min_score=1e-9)
    if change == "model":
        os.utime(model / "config.json", (0, 0))
    summary = extract_files([papers], output, annotate=annotate)
    assert summary.resumed == {"nothing": 6, "file": 4}.get(change, 0)
    assert output.read_bytes() == in_one_process(model, papers, tmp_path / "one.jsonl")


@posix
def test_a_full_disk_keeps_the_earlier_result_and_the_work(tiny_tagger, tmp_path):
    rows = tiny.write_jsonl(tmp_path / "rows.jsonl", [{"text": "Wolves live in lakes. " * 700}] * 5)
    output = tmp_path / "out.jsonl"
    output.write_text("earlier")
    command = ["extract", rows, "--model", tiny_tagger, "-o", output]
    full = python(SMALL_DISK, 400_000, *command)
    assert full.returncode == 1 and full.stderr.splitlines()[-1] == f"biodivbert: cannot write {output}: File too large"
    assert output.read_text() == "earlier" and not list(tmp_path.glob("*.partial"))
    assert extract_files([rows], output, annotate=Annotate(str(tiny_tagger))).resumed
    assert len(ids(output)) == 5


def test_a_model_that_changes_midway_stops_the_job(tiny_tagger, papers, small_batches, tmp_path, monkeypatch):
    model = shutil.copytree(tiny_tagger, tmp_path / "model")
    monkeypatch.setattr(Journal, "put", lambda *_: os.utime(model / "model.int8.safetensors", (0, 0)))
    with pytest.raises(BiodivbertError, match="changed while the job ran"):
        extract_files(papers, tmp_path / "out.jsonl", annotate=Annotate(str(model)), workers=1)
    assert not (tmp_path / "out.jsonl").exists()


def test_a_stopped_brat_run_goes_on(tiny_tagger, papers, small_batches, tmp_path, monkeypatch):
    arguments, options = (papers, tmp_path / "brat", "brat"), {"annotate": Annotate(str(tiny_tagger)), "workers": 1}
    interrupt(monkeypatch, *arguments, **options)
    assert extract_files(*arguments, **options).resumed
    assert len(list(tmp_path.glob("brat/*.ann"))) == 12 and not list(tmp_path.rglob(".*"))


def test_the_output_is_never_an_input(tiny_tagger, papers):
    annotate, output = Annotate(str(tiny_tagger)), papers / "out.csv"
    for _ in range(2):
        summary = extract_files([papers], output, annotate=annotate)
        assert (summary.documents, summary.failures) == (12, [])
    before = output.read_bytes()
    with pytest.raises(UsageError, match="both an input and the output"):
        extract_files([output], output, annotate=annotate)
    assert output.read_bytes() == before


def test_a_wrong_option_in_a_worker_ends_the_job(tiny_tagger, papers, tmp_path):
    with pytest.raises(UsageError, match="no vocabulary is named nope"):
        extract_files(
            [papers], tmp_path / "o.jsonl", annotate=Annotate(str(tiny_tagger), vocabularies=("nope",)), workers=1
        )
    assert not (tmp_path / "o.jsonl").exists()


def test_a_folder_of_only_skipped_files_keeps_the_earlier_result(tiny_tagger, tmp_path):
    (folder := tmp_path / "papers").mkdir()
    (folder / "plots.csv").write_text("Plot,Notes\n1,wet\n")
    (output := tmp_path / "out.jsonl").write_text("earlier")
    [failure] = extract_files(folder, output, annotate=Annotate(str(tiny_tagger))).failures
    assert "no document to read" in failure.reason and output.read_text() == "earlier"


def test_going_on_leaves_the_partial_file_of_another_job(tiny_tagger, papers, small_batches, tmp_path, monkeypatch):
    output, annotate = tmp_path / "part1.jsonl", Annotate(str(tiny_tagger))
    monkeypatch.setenv("BIODIVBERT_CORES", "1")
    interrupt(monkeypatch, [papers], output, annotate=annotate)
    (other := tmp_path / f".part10.jsonl.{os.getpid()}.partial").touch()  # containers repeat process ids
    assert extract_files([papers], output, annotate=annotate).resumed and other.exists()


def test_a_tilde_in_the_output_is_the_home_folder(tiny_tagger, papers, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    extract_files(papers / "00.txt", "~/out.jsonl", annotate=Annotate(str(tiny_tagger)))
    assert (tmp_path / "home/out.jsonl").is_file() and not (tmp_path / "~").exists()
