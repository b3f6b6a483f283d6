"""Runs the cells that a folder lacks. Several processes may share the folder."""

import gc
import logging
import platform
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import redirect_stdout
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from biodivbert.benchmarks.labelled import Labelled
from biodivbert.comparison.cells import Cell, save_cell
from biodivbert.comparison.counts import count_labels, count_units, counts_to_text, headline
from biodivbert.comparison.jobs import Job, plan_jobs
from biodivbert.comparison.plan import Plan
from biodivbert.comparison.predictors import Predictor
from biodivbert.core.errors import BiodivbertError
from biodivbert.models.classifier import PLACEHOLDER
from biodivbert.scoring.classes import score_classes
from biodivbert.scoring.entities import score_entities
from biodivbert.scoring.evaluation import gold_labels

_log = logging.getLogger(__name__)
_LISTED_ERRORS = 20
_NOT_SCORES = {"errors", "dataset", "config", "split", "task"}


def run_cells(plan: Plan, wait: bool = True) -> list[str]:
    """Returns the cells that failed. With `wait`, it ends only when other processes have finished theirs."""
    jobs = plan_jobs(plan)
    waiting = [job for job in jobs if not job.setup.path(plan.output).exists()]
    if len(waiting) < len(jobs):
        _log.info("%d of %d cells are already saved.", len(jobs) - len(waiting), len(jobs))
    failed = []
    for blocking in (False, True) if wait else (False,):
        taken = []
        for job in waiting:
            try:
                _run_once(job, plan, blocking)
            except Timeout:
                taken.append(job)
            except Exception as error:  # as when a GPU runs out of memory
                cause = str(error) if isinstance(error, BiodivbertError) else f"{type(error).__name__}: {error}"
                _log.error("biodivbert: %s failed: %s", job, " ".join(cause.splitlines()))
                failed.append(str(job))
        waiting = taken
    return failed


def _run_once(job: Job, plan: Plan, blocking: bool) -> None:
    """The system frees the lock of a process that dies, so its cell is never lost."""
    path = job.setup.path(plan.output)
    place = path.relative_to(plan.output / "cells").with_suffix("")
    with FileLock(plan.output / ".locks" / f"{place}.lock", blocking=blocking):
        if path.exists():
            return
        _log.info("Running %s.", job)
        gc.collect()  # the last cell's model and optimizer
        with tempfile.TemporaryDirectory(prefix="biodivbert-") as folder, redirect_stdout(sys.stderr):
            cell = _run(job, Path(folder))
            if plan.keep_models and (Path(folder) / "model").is_dir():
                shutil.copytree(Path(folder) / "model", plan.keep_models / place, dirs_exist_ok=True)
        save_cell(cell, plan.output)
        _log.info("%s: %.3f on test, in %.0f s.", job, cell.test[headline(cell.task)], cell.run["seconds"])


def _run(job: Job, work: Path) -> Cell:
    started, cpu_started = time.perf_counter(), time.process_time()
    data, predictor = job.target.data, job.train(work)
    validation = predictor.validation or _score(data, "validation", predictor)[0]
    test, predicted = _score(data, "test", predictor)
    counts = counts_to_text(count_units(data, "test", predicted, predictor.tokenizer))
    run = {
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "seconds": round(time.perf_counter() - started, 1),
        "cpu_seconds": round(time.process_time() - cpu_started, 1),
        "hardware": _hardware(),
        "versions": {"python": platform.python_version()}
        | {name: version(name) for name in ("biodivbert", "torch", "transformers", "datasets", "seqeval")},
    }
    errors = test["errors"]
    validation, test = ({name: each[name] for name in each if name not in _NOT_SCORES} for each in (validation, test))
    return Cell(job.setup, data.task, validation, test, run | predictor.facts, count_labels(data), counts, errors)


def _score(data: Labelled, split: str, predictor: Predictor) -> tuple[dict[str, Any], Sequence[Any]]:
    examples = data.splits[split]
    predicted = predictor.predict(examples)
    if data.task == "entities":
        return score_entities(examples, predicted, predictor.tokenizer), predicted
    confusions = Counter(
        (" ".join(PLACEHOLDER.findall(example.document.text)), example.label, answer)
        for example, answer in zip(examples, predicted, strict=True)
        if answer != example.label
    )
    errors = [
        {"text": text, "gold": gold, "predicted": answer, "count": count}
        for (text, gold, answer), count in confusions.most_common(_LISTED_ERRORS)
    ]
    return score_classes(gold_labels(examples), predicted) | {"errors": errors}, predicted


def _hardware() -> str:
    if torch.cuda.is_available():
        return str(torch.cuda.get_device_name())
    return f"{platform.machine()} CPU, threads: {torch.get_num_threads()}"
