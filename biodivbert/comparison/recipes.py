"""How an encoder is fine-tuned: the options of `biodivbert finetune` for one model and data set."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from biodivbert.benchmarks.labelled import Labelled
from biodivbert.core.errors import UsageError
from biodivbert.core.options import read_options
from biodivbert.models.folder import ModelFolder
from biodivbert.scoring.evaluation import has_arguments
from biodivbert.training.classify.arguments import RelationArguments, ScreeningArguments
from biodivbert.training.finetuning import FinetuneArguments, is_compact, missing_rates
from biodivbert.training.ner.arguments import NerArguments

Options = dict[str, Any]

TRANSFER = "transfer_from"  # the one option that is not `finetune`'s: data sets to train on first
# The comparison decides these, so that a recipe written for `finetune` can be used as it is.
_OURS = {
    *("model_name_or_path", "dataset_name", "dataset_config_name", "data_dir", "output_dir", "seed", "do_predict"),
    *("train_file", "validation_file", "test_file", "resume_from_checkpoint"),
    *("push_to_hub", "hub_token", "hub_model_id"),
}


def paper_recipe(_base: ModelFolder, data: Labelled) -> Options:
    """The authors' notebooks, which score the last checkpoint."""
    entities = data.task == "entities"
    # For relations they take 4 times 8 rows a step, which is the same as 32, but 16 in the notebook for EU-ADR.
    batch = 8 if entities else 16 if data.name == "euadr" else 32
    return {
        "max_seq_length": 512 if entities else 128,
        "num_train_epochs": 5,
        "per_device_train_batch_size": batch,
        "learning_rate": 5e-5,
        "warmup_steps": 500,
        "weight_decay": 0.01,
        "attention_dropout": 0.1,
        "eval_strategy": "no",
    }


def default_recipe(base: ModelFolder, data: Labelled) -> Options:
    """The defaults of `finetune`. Relations keep their arguments' words, and a compact encoder sees rare ones more."""
    options: Options = {}
    if all(example.pair for examples in data.splits.values() for example in examples):
        options["typed_markers"] = True
    if is_compact(base) and arguments_class(data) is RelationArguments:
        options["class_balance"] = 0.5
    return options


_BUILT_IN = {"default": default_recipe, "paper": paper_recipe}


@dataclass
class Recipe:
    name: str
    built_in: str | None
    given: Options

    def options(self, base: ModelFolder, data: Labelled) -> Options:
        """Options that only another task has are left out, so that one recipe serves all the benchmarks."""
        options = (_BUILT_IN[self.built_in](base, data) if self.built_in else {}) | self.given
        options |= missing_rates(base, data.task, options)
        known = _option_names(arguments_class(data))
        return {name: value for name, value in options.items() if name in known}


def load_recipe(name: str, overrides: Options) -> Recipe:
    """A built-in one or a YAML file. The overrides become part of its name, so that they make other cells."""
    if name not in _BUILT_IN and not Path(name).is_file():
        raise UsageError(f"no recipe {name}: choose {', '.join(_BUILT_IN)} or a YAML file")
    if ours := overrides.keys() & _OURS:
        raise UsageError(f"the comparison decides {', '.join(sorted(ours))}, so --set cannot")
    written = {} if name in _BUILT_IN else read_options(Path(name))
    given = {option: value for option, value in (written | overrides).items() if option not in _OURS}
    if unknown := given.keys() - _option_names(NerArguments) - _option_names(ScreeningArguments):
        raise UsageError(f"fine-tuning has no option {', '.join(sorted(unknown))}")
    changes = [f"{option}={'+'.join(listed(value))}" for option, value in sorted(shown(overrides).items())]
    return Recipe(" ".join([Path(name).stem, *changes]), name if name in _BUILT_IN else None, given)


def arguments_class(data: Labelled) -> type[FinetuneArguments]:
    if data.task == "entities":
        return NerArguments
    return RelationArguments if has_arguments(data.splits["train"]) else ScreeningArguments


def shown(options: Options) -> Options:
    """For a cell, which must not show local directories."""
    return options | {name: [Path(each).name for each in listed(options[name])] for name in options.keys() & {TRANSFER}}


def listed(value: Any) -> list[str]:
    """An option that takes several values may be given one, or none."""
    return [] if value is None else [str(each) for each in (value if isinstance(value, list) else [value])]


def _option_names(kind: type[FinetuneArguments]) -> set[str]:
    return {TRANSFER, *(each.name for each in fields(kind))}
