"""Macro F1 counts each class alike, and a short run barely learns the rare ones."""

from collections import Counter
from collections.abc import Sequence

from biodivbert.benchmarks.labelled import Example


def with_rare_classes_repeated(examples: Sequence[Example], balance: float) -> list[Example]:
    """A class grows by (the largest class's size / its own) ** `balance`, spread evenly over its rows."""
    sizes = Counter(example.label for example in examples)
    growth = {label: (max(sizes.values()) / size) ** balance for label, size in sizes.items()}
    seen: Counter[str | None] = Counter()
    repeated = []
    for example in examples:
        number, factor = seen[example.label], growth[example.label]
        repeated += [example] * (round((number + 1) * factor) - round(number * factor))
        seen[example.label] += 1
    return repeated
