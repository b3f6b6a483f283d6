"""A whole library through `extract --link`: killed twice on the way, and then two cores against one.

    python tests/speed/library.py ARCHIVE... [--articles 0] [--link ncbi --link envo --link geonames]

`--articles 0` takes every article; the default is a quick trial. Memory is the proportional set size summed over the
command and its workers, four times a second. It needs Linux. The exit status is 1 if a check fails.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, namedtuple
from contextlib import suppress
from itertools import islice
from pathlib import Path

import psutil

import biodivbert
from biodivbert.documents.inputs import list_inputs

MEMORY_LIMIT = 1500  # MB
LEAST_SPEED_UP = 1.8
KILLED_AT = (0.35, 0.7)  # of the documents

Sample = namedtuple("Sample", "written total command")  # documents, and megabytes with and without the workers


def unpacked(items, folder):
    folder.mkdir()
    for number, item in enumerate(items):
        (folder / f"{number:05}{item.suffix}").write_bytes(item.load())
    return [folder]


def memory(process):
    """Megabytes of the command, and then of each worker."""
    sizes = []
    with suppress(psutil.Error):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                sizes.append(each.memory_full_info().pss / 1e6)
    return sizes or [0]


def watch(command, output, kill_at=None):
    """Runs until `kill_at` documents are written. Gives the exit status, and the documents and memory as it went."""
    process = psutil.Popen(command)
    partial = output.with_name(f".{output.name}.{process.pid}.partial")
    samples, written, position = [], 0, 0
    while process.poll() is None:
        sizes = memory(process)
        with suppress(FileNotFoundError), partial.open("rb") as file:
            file.seek(position)
            written += file.read().count(b"\n")
            position = file.tell()
            samples.append(Sample(written, sum(sizes), sizes[0]))
        if kill_at is not None and written >= kill_at:
            workers = process.children(recursive=True)
            process.kill()
            process.wait()
            assert not output.exists(), "a killed run left an output"
            time.sleep(2)
            assert not list(filter(is_running, workers)), "a worker outlived the command"
        time.sleep(0.25)
    return process.returncode, samples


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def killed_twice(command, inputs, folder):
    failures = []
    expected = [(each.source, each.id, hash(each.text)) for each in biodivbert.read(inputs, on_error=failures.append)]
    output, count = folder / "out" / "library.jsonl", len(expected)
    command = [*command, *inputs, "-o", output]
    start = time.perf_counter()
    runs = [watch(command, output, share and share * count) for share in (*KILLED_AT, None)]
    seconds = time.perf_counter() - start
    found, words, linked = [], 0, 0
    with output.open(encoding="utf-8") as lines:
        for document in map(json.loads, lines):
            found.append((document["source"], document["id"], hash(document["text"])))
            words += len(document["text"].split())
            linked += sum(bool(entity["links"]) for entity in document["entities"])
    lost, repeated = (Counter(expected) - Counter(found)).total(), (Counter(found) - Counter(expected)).total()
    print(f"{count:,} documents, {words:,} words, {linked:,} linked mentions, in {seconds:,.0f} s with the restarts")
    print(*(f"unreadable: {failure}" for failure in failures), sep="\n")

    def tenth(samples, number):
        inside = [each for each in samples if number <= 10 * each.written / count < number + 1 and each.written]
        return inside or [min(samples, key=lambda each: abs(10 * each.written / count - number - 0.5))]

    def median(samples, field="total"):
        return statistics.median(getattr(each, field) for each in samples)

    first, last = tenth(runs[0][1], 0), tenth(runs[2][1], 9)
    peak = max(each.total for _, samples in runs for each in samples)
    ends = [samples[-max(1, len(samples) // 10) :] for samples in (first, last)]
    spans = ["in the first tenth", "in the last tenth", "after the first tenth", "at the end"]
    for span, samples in zip(spans, [first, last, *ends], strict=True):
        print(f"median memory {span}: {median(samples):,.0f} MB, and {median(samples, 'command'):,.0f} without workers")
    after_first, at_end = map(median, ends)
    return {
        "killed twice, then finished": [status for status, _ in runs] == [-9, -9, int(bool(failures))],
        f"{lost} documents lost, {repeated} repeated, and the order kept": found == expected,
        "nothing but the output is left": list(output.parent.iterdir()) == [output],
        f"peak memory {peak:,.0f} MB, under {MEMORY_LIMIT:,}": peak < MEMORY_LIMIT,
        f"memory at the end {at_end:,.0f} MB, at most the {after_first:,.0f} after the first tenth": at_end
        <= after_first,
    }


def two_against_one(command, inputs, folder):
    cores, seconds = sorted(os.sched_getaffinity(0)), {}
    if len(cores) < 2:
        return {"two cores against one: this process may use only one": False}
    for count in (1, 2):
        output, start = folder / f"{count}.jsonl", time.perf_counter()
        subprocess.run(["taskset", "-c", ",".join(map(str, cores[:count])), *command, *inputs, "-o", output])
        seconds[count] = time.perf_counter() - start
    ratio = seconds[1] / seconds[2]
    return {
        f"one core {seconds[1]:.1f} s, two {seconds[2]:.1f} s: {ratio:.2f} times the rate": ratio >= LEAST_SPEED_UP,
        "both give the same bytes": (folder / "1.jsonl").read_bytes() == (folder / "2.jsonl").read_bytes(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", nargs="+", metavar="ARCHIVE")
    parser.add_argument("--articles", type=int, default=30, help="for the run that is killed; 0 is all of them")
    parser.add_argument("--sample", type=int, default=20, help="articles for two cores against one, spread evenly")
    parser.add_argument("--only", choices=["kills", "cores"])
    parser.add_argument("--link", action="append", metavar="VOCAB", help="default: ncbi, envo and geonames")
    parser.add_argument("--model", default="biodivbert")
    parser.add_argument("--keep", metavar="FILE", help="copy the JSON Lines of the run that is killed here")
    parser.add_argument("--workers", help="for the run that is killed (default: one for each core)")
    options = parser.parse_args()
    command = [sys.executable, "-m", "biodivbert", "extract", "--model", options.model]
    command += [f"--link={name}" for name in options.link or ["ncbi", "envo", "geonames"]]
    checks = {}
    with tempfile.TemporaryDirectory() as name:
        folder, inputs = Path(name), options.inputs
        if options.only != "cores":
            some = options.articles and unpacked(islice(list_inputs(*inputs), options.articles), folder / "some")
            workers = ["--workers", options.workers] if options.workers else []
            checks |= killed_twice(command + workers, some or inputs, folder)
            if options.keep:
                shutil.copyfile(folder / "out" / "library.jsonl", options.keep)
        if options.only != "kills":
            step = max(1, sum(1 for _ in list_inputs(*inputs)) // options.sample)
            sample = unpacked(islice(list_inputs(*inputs), 0, step * options.sample, step), folder / "sample")
            checks |= two_against_one(command, sample, folder)
    for claim, holds in checks.items():
        print("ok    " if holds else "FAILED", claim)
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
