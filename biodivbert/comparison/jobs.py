"""The cells that a plan asks for. Whatever is wrong with it is refused here, before any training."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from biodivbert.comparison import baselines, bilstm
from biodivbert.comparison.cells import Setup, read_cells
from biodivbert.comparison.encoders import train_encoder, training_arguments, transfer_sources, weights_digest
from biodivbert.comparison.leaks import refuse_leaks
from biodivbert.comparison.plan import Plan
from biodivbert.comparison.predictors import Predictor
from biodivbert.comparison.recipes import Recipe, load_recipe, shown
from biodivbert.comparison.targets import Target, load_targets
from biodivbert.core.errors import UsageError
from biodivbert.models.folder import find_model

_COUNTING_BASELINES = {"majority": baselines.majority, "wordlist": baselines.word_list}


@dataclass
class Job:
    setup: Setup
    target: Target
    train: Callable[[Path], Predictor]  # takes an empty folder to work in

    def __str__(self) -> str:
        return f"{self.setup.system} on {self.target}, seed {self.setup.seed}"


def plan_jobs(plan: Plan) -> list[Job]:
    """Seed by seed, so that a stopped run has as much of the table as it can."""
    recipes = [load_recipe(name, plan.set) for name in plan.recipe]
    for recipe in recipes:
        transfer_sources(recipe)
    targets = load_targets(plan.dataset)
    jobs = [job for model in plan.model for job in _model_jobs(model, recipes, targets, plan.seed)]
    _refuse_conflicts(jobs, plan.output)
    return sorted(jobs, key=lambda job: job.setup.seed)


def _model_jobs(model: str, recipes: list[Recipe], targets: list[Target], seeds: list[int]) -> Iterator[Job]:
    if model not in {*_COUNTING_BASELINES, "bilstm"}:
        yield from _encoder_jobs(model, recipes, targets, seeds)
        return
    options = bilstm.SETTINGS if model == "bilstm" else {}
    for target in targets:
        for seed in seeds if model == "bilstm" else [0]:  # counting leaves nothing to chance
            setup = Setup(target.data.name, target.data.config, model, None, seed, options, None, target.digests)
            yield Job(setup, target, partial(_train_baseline, model, target, seed))


def _train_baseline(model: str, target: Target, seed: int, _work: Path) -> Predictor:
    return bilstm.train_bilstm(target.data, seed) if model == "bilstm" else _COUNTING_BASELINES[model](target.data)


def _encoder_jobs(model: str, recipes: list[Recipe], targets: list[Target], seeds: list[int]) -> Iterator[Job]:
    base = find_model(model)
    trained_on, weights = base.settings.get("datasets", []), weights_digest(base)
    for target in targets:
        data = target.data
        refuse_leaks(model, trained_on, data)
        for recipe in recipes:
            options = recipe.options(base, data)
            with tempfile.TemporaryDirectory() as folder:
                arguments = training_arguments(base, options, data, seeds[0], Path(folder))
            if pairs := options.get("relation_dataset_name"):
                record = {"name": pairs, "config": arguments.relation_dataset_config_name}
                refuse_leaks(f"a model of the recipe {recipe.name}", [record], data)
            for seed in seeds:
                setup = Setup(
                    data.name, data.config, base.public_name, recipe.name, seed, shown(options), weights, target.digests
                )
                yield Job(setup, target, partial(train_encoder, base, recipe, data, seed))


def _refuse_conflicts(jobs: list[Job], output: Path) -> None:
    """Cells of one name are averaged and compared, so they must mean the same."""
    planned: dict[Path, Setup] = {}
    for job in jobs:
        if planned.setdefault(job.setup.path(output), job.setup) != job.setup:
            raise UsageError(f"two models or recipes would both be saved as {job.setup.system}; rename one")
    for saved in (cell.setup for cell in read_cells(output)):
        for setup in planned.values():
            same_data = (saved.dataset, saved.config) == (setup.dataset, setup.config)
            must_match = {
                "data": same_data,
                "options": same_data and saved.system == setup.system,
                "weights": saved.model == setup.model,
            }
            if changed := [
                part for part in must_match if must_match[part] and getattr(saved, part) != getattr(setup, part)
            ]:
                raise UsageError(
                    f"{saved.path(output)} was run with other {' and '.join(changed)}; "
                    "delete it, or give another folder with -o"
                )
