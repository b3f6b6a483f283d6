"""Options for training. Each has one name in Python, in a YAML recipe and on the command line."""

import argparse
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

import torch
from transformers import HfArgumentParser, TrainingArguments

from biodivbert.core.errors import UsageError
from biodivbert.core.files import user_path
from biodivbert.core.options import read_options

_log = logging.getLogger(__name__)

# Shown on every card. Other options are shown where they differ from our defaults.
_ALWAYS_RECORDED = ("learning_rate", "num_train_epochs", "per_device_train_batch_size", "max_seq_length", "seed")
_NEVER_RECORDED = ("_dir", "_file", "_path", "_config", "_checkpoint", "_token", "_name", "_rank", "_id", "_tqdm")
_DERIVED = {"use_cpu", "dataloader_pin_memory", "do_eval", "greater_is_better", "save_strategy"}


def option(default: Any, help: str) -> Any:
    return field(default=default, metadata={"help": help})


@dataclass
class RunArguments(TrainingArguments):
    """What pre-training and fine-tuning share."""

    model_name_or_path: str | None = option(None, "The encoder to start from: a Hub id, a folder or `biodivbert`.")
    dataset_name: str | None = option(None, "One of our data sets, a folder of Parquet files or a Hub id.")
    dataset_config_name: str | None = option(None, "The data set's config, if not its default.")
    train_file: str | None = option(None, "Your own training data, in place of a data set.")
    validation_file: str | None = option(None, "Your own validation data.")
    max_seq_length: int = option(256, "Pieces in a window. Longer input is windowed, not cut.")
    attention_dropout: float | None = option(0.0, "Without it, attention runs fused. The paper's value is 0.1.")
    hidden_dropout: float | None = option(None, "Other dropout, for this run only. By default, the model's.")
    layerwise_decay: float = option(1.0, "Each layer learns at this share of the rate of the one above it.")
    license: str | None = option(None, "The licence for the card. By default, that of the starting model.")
    bf16: bool | None = option(None, "Train in bfloat16. By default, on a GPU or CPU that has it.")
    fp16: bool | None = option(None, "Train in float16. By default, on a GPU without bfloat16.")
    ddp_find_unused_parameters: bool | None = option(False, "Every weight is used, so the search is not needed.")
    remove_unused_columns: bool = option(False, "Our collators take whole rows.")

    def __post_init__(self) -> None:
        for name in ("model_name_or_path", "output_dir"):
            if not getattr(self, name):
                raise UsageError(f"--{name} is required")
        self.output_dir: str = str(user_path(self.output_dir))
        if bool(self.dataset_name) == bool(self.train_file):
            raise UsageError("give either --dataset_name or --train_file")
        if self.max_seq_length < 16:
            raise UsageError("--max_seq_length must be at least 16")
        if not 0 <= (self.hidden_dropout or 0) < 1:
            raise UsageError("--hidden_dropout must be at least 0 and below 1")
        if self.layerwise_decay is not None and not 0 < self.layerwise_decay <= 1:
            raise UsageError("--layerwise_decay must be above 0 and at most 1")
        self.use_cpu: bool = self.use_cpu or not torch.accelerator.is_available()
        self.dataloader_pin_memory: bool = self.dataloader_pin_memory and not self.use_cpu
        self._choose_precision()
        # Trainer would upload each checkpoint and its pickles; we publish the finished folder, once.
        self.publish_at_end: bool = self.push_to_hub
        self.push_to_hub: bool = False
        super().__post_init__()
        if self.n_gpu > 1:  # Trainer would split each batch with DataParallel, which packed rows do not allow
            _log.info("Using one of %d GPUs. To use them all, start with `accelerate launch`.", self.n_gpu)
            self._n_gpu = 1

    def __getstate__(self) -> dict[str, Any]:
        """Trainer pickles its arguments into each checkpoint, where a key must not go."""
        return vars(self) | {"hub_token": None}

    def recorded(self) -> dict[str, Any]:
        """The options for a card: none that holds a local path or a key."""
        shown = {}
        for each in fields(self):
            value = getattr(self, each.name)
            value = getattr(value, "value", value)
            if not isinstance(value, int | float | str) or each.name.endswith(_NEVER_RECORDED):
                continue
            changed = value != each.default and (bool(value) or each.default is not None)
            if each.name in _ALWAYS_RECORDED or (changed and each.name not in _DERIVED):
                shown[each.name] = value
        return shown

    def _choose_precision(self) -> None:
        automatic = self.bf16 is None and self.fp16 is None
        if automatic and self.use_cpu:
            self.bf16 = _cpu_has_bfloat16()
        elif automatic and torch.cuda.is_available():
            self.bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
            self.fp16 = not self.bf16
        self.bf16, self.fp16 = bool(self.bf16), bool(self.fp16)


def _cpu_has_bfloat16() -> bool:
    """Where it is emulated, it is several times slower than float32."""
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


Arguments = TypeVar("Arguments", bound=RunArguments)


def parse_arguments(kind: type[Arguments], argv: Sequence[str], program: str | None = None) -> Arguments:
    """Flags, after an optional YAML recipe whose values they override."""
    parser = HfArgumentParser(
        kind, prog=program, usage="%(prog)s [RECIPE.yaml] [options]", formatter_class=argparse.HelpFormatter
    )
    if argv and not argv[0].startswith("-"):
        parser.set_defaults(**_read_recipe(Path(argv[0]), kind))
        argv = argv[1:]
    try:
        return kind(**vars(parser.parse_args(argv)))
    except ValueError as error:
        raise UsageError(str(error)) from None


def _read_recipe(path: Path, kind: type[RunArguments]) -> dict[str, Any]:
    recipe = read_options(path)
    if unknown := recipe.keys() - {each.name for each in fields(kind)}:
        raise UsageError(f"{path} has unknown options: {', '.join(sorted(unknown))}")
    # YAML reads a bare `no` as false, but the strategies mean the word.
    return {name: "no" if name.endswith("_strategy") and value is False else value for name, value in recipe.items()}
