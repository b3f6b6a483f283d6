"""Finds the validation and test rows of one data set in the training rows of another.

Corpora tokenise, split and mask the same sentence differently, so rows are compared by runs of five words.
"""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from biodivbert.benchmarks.labelled import Example, Labelled
from biodivbert.benchmarks.loading import BENCHMARKS, load_labelled
from biodivbert.comparison.targets import dataset_label
from biodivbert.core.errors import UsageError
from biodivbert.models.classifier import PLACEHOLDER

_log = logging.getLogger(__name__)
_WORD = re.compile("[a-z0-9]+")
_HELD_OUT = ("validation", "test")
_RUN = 5
# Rows are the same text if such runs cover most of one, or a whole sentence's worth of a long one.
_MOST, _SENTENCE_WORDS = 0.7, 20

_Run = tuple[str, ...]


def refuse_leaks(model: str, trained_on: Iterable[dict[str, Any]], target: Labelled) -> None:
    """`trained_on` is what a model's config records of its training data."""
    label = dataset_label(target.name, target.config)
    for record in trained_on:
        name, config = record["name"], record.get("config")
        if name not in BENCHMARKS:
            _log_once(f"{model} was trained on {name}, which is not a benchmark, so it cannot be checked for leaks.")
        elif (name, config) != (target.name, target.config):
            leaked = leaked_rows(_benchmark(name, config), target)
            if any(leaked.values()):
                counts = " and ".join(
                    f"{count} of {len(target.splits[split])} {split}" for split, count in leaked.items()
                )
                raise UsageError(
                    f"{model} has trained on {dataset_label(name, config)}, which holds {counts} rows of {label}; "
                    "start from a model that has seen no labels, and add other corpora with --set transfer_from=NAME"
                )


def leaked_rows(source: Labelled, target: Labelled) -> dict[str, int]:
    """How many labelled rows of each held-out split the source's train split gives away, and the target's does not."""
    if (source.task, target.task) == ("entities", "classes"):  # entity tags tell no class
        return dict.fromkeys(_HELD_OUT, 0)
    theirs, ours = source.splits.get("train", []), target.splits["train"]
    # An entity set's rows may be the sentences of a text that the source has whole.
    known = _runs([word for row in ours for word in _words(row)]) if target.task == "entities" else _runs_of(ours)
    runs = _runs_of(theirs).difference(known)
    # Two pairs of one sentence share their runs, so whole rows are compared too.
    rows = {words for words in map(_words, theirs) if len(words) >= _RUN} - set(map(_words, ours))
    return {
        split: sum(
            _words(example) in rows or _is_covered(example, runs)
            for example in target.splits[split]
            if example.label is not None or example.document.entities
        )
        for split in _HELD_OUT
    }


def without_shared_rows(source: Labelled, target: Labelled) -> Labelled:
    """The source's train and validation rows, less any that lie in or hold a validation or test row of the target."""
    held_out = [example for split in _HELD_OUT for example in target.splits[split]]
    rows = {split: source.splits.get(split, []) for split in ("train", "validation")}
    offered = _runs_of([*rows["train"], *rows["validation"]])
    given_away = _runs_of(example for example in held_out if _is_covered(example, offered))
    runs, whole = _runs_of(held_out), set(map(_words, held_out))

    def is_shared(example: Example) -> bool:
        return _words(example) in whole or _is_covered(example, runs) or bool(_runs_of([example]) & given_away)

    return replace(source, splits={split: [row for row in own if not is_shared(row)] for split, own in rows.items()})


@cache
def _benchmark(name: str, config: str | None) -> Labelled:
    return load_labelled(name, config)


@cache
def _log_once(message: str) -> None:
    _log.warning("%s", message)


def _split(text: str) -> list[str]:
    """Corpora garble the letters outside ASCII, each in its own way."""
    return _WORD.findall(text.encode("ascii", "ignore").decode().lower())


def _words(example: Example) -> _Run:
    return tuple(_split(example.document.text))


def _stretches(example: Example) -> list[list[str]]:
    return [_split(part) for part in PLACEHOLDER.split(example.document.text)]


def _runs(words: Sequence[str]) -> Iterator[_Run]:
    return (tuple(words[start : start + _RUN]) for start in range(len(words) - _RUN + 1))


def _runs_of(examples: Iterable[Example]) -> set[_Run]:
    return {run for example in examples for words in _stretches(example) for run in _runs(words)}


def _is_covered(example: Example, runs: set[_Run]) -> bool:
    stretches = _stretches(example)
    covered = sum(
        len({start + step for start, run in enumerate(_runs(words)) if run in runs for step in range(_RUN)})
        for words in stretches
    )
    return covered > 0 and covered >= min(_MOST * sum(map(len, stretches)), _SENTENCE_WORDS)
