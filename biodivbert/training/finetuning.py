"""The steps that fine-tuning for entities and for classes share."""

import logging
import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from transformers import PreTrainedModel, set_seed

from biodivbert.benchmarks.labelled import Labelled
from biodivbert.benchmarks.loading import load_labelled
from biodivbert.core.errors import UsageError
from biodivbert.models.export import check_targets
from biodivbert.models.folder import ModelFolder
from biodivbert.models.loading import load_model
from biodivbert.models.packing import skip_padding
from biodivbert.training.arguments import RunArguments, option
from biodivbert.training.starting import record_dataset, starting_config

_log = logging.getLogger(__name__)
_HELD_OUT_SHARE = 0.1
_COMPACT_WIDTH = 384


@dataclass
class FinetuneArguments(RunArguments):
    data_dir: str | None = option(None, "A folder with the benchmark's source files, in place of downloading them.")
    test_file: str | None = option(None, "Your own test data, which is scored once, at the end.")
    do_predict: bool = option(False, "Score the test split at the end. It never affects which checkpoint is kept.")
    int8: bool = option(True, "Also write an int8 ONNX model, which runs on a CPU without torch.")
    int8_tolerance: float = option(0.01, "The int8 model is kept if it loses no more validation score than this.")
    learning_rate: float = option(None, "The peak learning rate. By default, one that suits the encoder's width.")
    layerwise_decay: float = option(None, "Each layer learns at this share of the rate of the one above it.")
    num_train_epochs: float = option(5.0, "Passes over the training data.")
    per_device_train_batch_size: int = option(16, "Rows in a step, for each device.")
    warmup_steps: float = option(0.1, "Steps of warm-up, or their share of all steps if below 1.")
    weight_decay: float = option(0.01, "AdamW's weight decay.")
    eval_strategy: str = option("epoch", "When to score the validation split: no, steps or epoch.")
    save_strategy: str | None = option(None, "When to save a checkpoint. By default, at each evaluation.")
    save_total_limit: int | None = option(1, "Checkpoints to keep, beside the best.")
    load_best_model_at_end: bool | None = option(None, "Keep the best checkpoint on validation. By default, yes.")
    logging_steps: float = option(50, "Steps between log lines.")

    def validation_scores(self) -> tuple[str, ...]:
        """The names of the scores that can choose the best checkpoint."""
        return "f1", "precision", "recall"

    def __post_init__(self) -> None:
        scores = self.validation_scores()
        if self.metric_for_best_model and self.metric_for_best_model.removeprefix("eval_") not in scores:
            raise UsageError(f"--metric_for_best_model must be one of {', '.join(scores)}")
        self.save_strategy = self.save_strategy or self.eval_strategy
        if self.load_best_model_at_end is None:
            self.load_best_model_at_end = "no" not in {self.eval_strategy, self.save_strategy}
        if self.load_best_model_at_end and self.eval_strategy == "steps":
            self.save_steps = self.eval_steps or self.logging_steps
        super().__post_init__()


def load_training_data(arguments: FinetuneArguments, task: str) -> Labelled:
    named = {"train": arguments.train_file, "validation": arguments.validation_file, "test": arguments.test_file}
    files = {split: path for split, path in named.items() if path}
    if arguments.dataset_name and files:
        raise UsageError("give either --dataset_name or your own files")
    with arguments.main_process_first():
        data = load_labelled(arguments.dataset_name, arguments.dataset_config_name, arguments.data_dir, files or None)
    if data.task != task:
        command = "finetune ner" if data.task == "entities" else "finetune re` or `finetune classify"
        raise UsageError(f"{data.name} has {data.task}; train on it with `{command}`")
    if not data.splits.get("train") or len(data.labels) < (1 if task == "entities" else 2):
        raise UsageError(f"{data.name} has too few labels to train on")
    if arguments.do_predict and not data.splits.get("test"):
        raise UsageError(f"--do_predict needs a test split, and {data.name} has none")
    if not data.splits.get("validation"):
        _hold_out_validation(data)
    return data


def _hold_out_validation(data: Labelled) -> None:
    """The same rows for every seed, so that runs compare. Repeats of a text stay together."""
    examples = data.splits["train"]
    texts = sorted({example.document.text for example in examples})
    if len(texts) < 2:
        raise UsageError(f"{data.name} holds one text, so none can be held out; add more, or give --validation_file")
    held = set(random.Random(0).sample(texts, max(1, round(len(texts) * _HELD_OUT_SHARE))))
    data.splits["validation"] = [example for example in examples if example.document.text in held]
    data.splits["train"] = [example for example in examples if example.document.text not in held]
    _log.info("Holding out %d of %d rows for validation.", len(data.splits["validation"]), len(examples))


def _width(base: ModelFolder) -> int:
    return int(base.config.get("hidden_size") or base.config.get("dim") or 768)


def is_compact(base: ModelFolder) -> bool:
    return _width(base) <= _COMPACT_WIDTH


def missing_rates(base: ModelFolder, task: str, given: Mapping[str, Any]) -> dict[str, float]:
    """Where no learning rate is given, those that suit the encoder. A compact one learns too slowly at BERT's.

    A tagger has a label for each word, and bears a rate at which a classifier collapses to one answer.
    """
    if given.get("learning_rate") is not None:
        return {}
    if not is_compact(base):
        return {"learning_rate": float(f"{5e-5 * (768 / _width(base)) ** 2:.1e}")}
    if task == "entities":
        return {"learning_rate": 5e-4, "layerwise_decay": given.get("layerwise_decay") or 0.9}
    return {"learning_rate": 1e-4}


def start_model(
    base: ModelFolder, head: str, labels: list[str], data: Labelled, arguments: FinetuneArguments
) -> PreTrainedModel:
    check_targets(base, arguments.output_dir)
    set_seed(arguments.seed)
    for name, rate in missing_rates(base, data.task, vars(arguments)).items():
        setattr(arguments, name, rate)
    config = starting_config(base, arguments)
    config.id2label, config.label2id = dict(enumerate(labels)), {label: i for i, label in enumerate(labels)}
    config.problem_type = None
    model = load_model(base, head, config)
    if not (base.has_head(head) and base.labels == labels):
        _renew_output_layer(model, base, head, labels)
    record_labelled(model, data)
    if not skip_padding(model) and arguments.train_sampling_strategy == "random":
        arguments.train_sampling_strategy = "group_by_length"
    return model


@torch.no_grad()
def _renew_output_layer(model: PreTrainedModel, base: ModelFolder, head: str, labels: list[str]) -> None:
    """Rows of the base's layer are kept by their labels' names. It can have the right size by chance."""
    layer = _output_layer(model)
    torch.nn.init.normal_(layer.weight, std=0.02)
    if layer.bias is not None:
        torch.nn.init.zeros_(layer.bias)
    shared = [label for label in labels if base.has_head(head) and label in base.labels]
    if len(shared) > 1:  # more than `O`
        old = _output_layer(load_model(base, head))
        for new_values, old_values in zip(layer.parameters(), old.parameters(), strict=True):
            new_values[list(map(labels.index, shared))] = old_values[list(map(base.labels.index, shared))]


def _output_layer(model: PreTrainedModel) -> torch.nn.Linear:
    return [module for module in model.classifier.modules() if isinstance(module, torch.nn.Linear)][-1]


def record_labelled(model: PreTrainedModel, data: Labelled) -> None:
    facts = {"name": data.name, "config": data.config, "license": data.license, "credit": data.credit}
    record_dataset(model.config, **facts, rows=len(data.splits["train"]) or None)
