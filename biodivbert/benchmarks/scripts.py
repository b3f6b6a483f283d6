"""Runs the data set scripts. Rows are read afresh each time, so that no cache is ever stale or shared."""

import logging
import os
from collections import Counter
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from biodivbert.benchmarks.class_labels import recoded
from biodivbert.benchmarks.names import BUILDERS
from biodivbert.core.errors import UsageError
from biodivbert.core.extras import require_train_extra
from biodivbert.core.tables import column_key
from biodivbert.dataset_scripts.sources import SourceFiles

if TYPE_CHECKING:
    from datasets import DatasetDict, Features
    from pyarrow import Table

logger = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]


@dataclass(slots=True)
class Built:
    """One config's rows, with labels by name."""

    config: str
    features: "Features"
    splits: dict[str, list[dict[str, Any]]]
    dropped: dict[str, dict[str, int]]  # split -> reason -> count

    def table(self, split: str) -> "Table":
        from pyarrow import Table

        return Table.from_pylist(recoded(self.splits[split], self.features, to_names=False), self.features.arrow_schema)

    def dataset(self) -> "DatasetDict":
        from datasets import Dataset, DatasetDict, NamedSplit

        return DatasetDict({split: Dataset(self.table(split), split=NamedSplit(split)) for split in self.splits})


class Script:
    def __init__(self, name: str, data_dir: PathLike | None = None) -> None:
        self.name = column_key(name)  # papers write "Species-800" and "EU-ADR"
        if self.name not in BUILDERS:
            raise UsageError(f"no benchmark is named {name}; choose from {', '.join(BUILDERS)}")
        require_train_extra("Reading a benchmark")
        self.builder = getattr(import_module(f"biodivbert.dataset_scripts.{self.name}"), BUILDERS[self.name])
        self.configs = {config.name: config.description for config in self.builder.BUILDER_CONFIGS}
        self.files = SourceFiles(self.name, data_dir)

    def run(self, config: str | None = None) -> Built:
        config = choose_config(self.name, config, list(self.configs))
        rows = self.builder.checked_rows(config, self.files)
        dropped = {split: dict(+counts) for split, counts in rows.dropped.items() if +counts}
        report_left_out(f"{self.name} ({config})", sum(rows.dropped.values(), Counter()), logging.INFO)
        return Built(config, self.builder.columns(config), rows.splits, dropped)


def report_left_out(name: str, counts: Counter[str], level: int) -> None:
    if listed := ", ".join(f"{reason} ({count:,})" for reason, count in (+counts).items()):
        logger.log(level, "%s: left out %s.", name, listed)


def choose_config(name: str, config: str | None, configs: list[str]) -> str:
    """The first config is the default."""
    if config and config not in configs:
        raise UsageError(f"{name} has no config {config}; choose from {', '.join(configs)}")
    return config or configs[0]
