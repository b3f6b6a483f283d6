"""Labelled data in Arrow form: a Parquet file, or a data set on the Hub."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

from biodivbert.benchmarks.class_labels import label_names, recoded
from biodivbert.benchmarks.folder import FACTS_FILE, Facts, read_facts
from biodivbert.benchmarks.rows import Examples, read_rows
from biodivbert.core.errors import InputError, UsageError
from biodivbert.core.extras import require_train_extra

if TYPE_CHECKING:
    from datasets import Dataset

logger = logging.getLogger(__name__)

_SPLIT_NAMES = {"dev": "validation", "val": "validation", "valid": "validation"}


def read_parquet(path: Path) -> Examples:
    require_train_extra("Reading labels from Parquet")
    import pyarrow.parquet
    from datasets import Dataset

    try:
        with path.open("rb") as file:
            dataset = Dataset(pyarrow.parquet.read_table(file))
    except (OSError, pyarrow.ArrowException) as error:
        raise InputError(
            str(path), f"cannot be read as Parquet ({getattr(error, 'strerror', None) or error})"
        ) from None
    return _examples(dataset, str(path))


def load_uncounted(name: str, config: str | None, streaming: bool = False) -> Any:
    """`load_dataset`, which would otherwise report the name, even a private one, to a download counter."""
    import datasets

    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
    return datasets.load_dataset(name, config, streaming=streaming)


def read_hub(repo_id: str, config: str | None) -> tuple[dict[str, Examples], list[str] | None]:
    require_train_extra("Reading a data set from the Hub")
    try:
        dataset = load_uncounted(repo_id, config)
    except Exception as error:  # the failures of `datasets` have no common type
        raise UsageError(f"{repo_id} is not a folder, and cannot be loaded from the Hub: {error}") from error
    splits = {}
    for split, rows in dataset.items():
        if "label" in rows.features and set(rows["label"]) <= {-1, None}:
            logger.warning("%s: the %s split has no labels, and is left out.", repo_id, split)
        else:
            usual = _SPLIT_NAMES.get(split, split)
            splits[split if usual in dataset else usual] = _examples(rows, f"{repo_id} ({split})")
    return splits, label_names(next(iter(dataset.values())).features)


def hub_facts(repo_id: str) -> Facts | None:
    """The record that a benchmark published by us has, with its credit."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        return read_facts(Path(hf_hub_download(repo_id, FACTS_FILE, repo_type="dataset")).parent)
    except (EntryNotFoundError, OSError, InputError):
        return None


def _examples(dataset: "Dataset", source: str) -> Examples:
    return read_rows(enumerate(recoded(dataset.to_list(), dataset.features, to_names=True), 1), source, "row")
