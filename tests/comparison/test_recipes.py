import runpy
from pathlib import Path

import pytest

from biodivbert.benchmarks.labelled import Example, Labelled
from biodivbert.comparison.plan import make_plan
from biodivbert.comparison.recipes import load_recipe
from biodivbert.comparison.targets import load_targets
from biodivbert.core.records import Document
from biodivbert.models.folder import ModelFolder

ROOT = Path(__file__).parents[2]
RECIPES = ROOT / "examples" / "recipes"


def options(recipe, task, width=768, pair=None, **overrides):
    base = ModelFolder("base", Path())
    base.config = {"hidden_size": width}
    data = Labelled(task, "toy", None, [], {"train": [Example(Document("@A$ @B$"), pair=pair)]})
    return load_recipe(str(recipe), overrides).options(base, data)


@pytest.mark.parametrize(("name", "task"), [("paper-ner.yaml", "entities"), ("paper-re.yaml", "classes")])
def test_the_paper_recipe_files_agree_with_the_built_in_one(name, task):
    assert options(RECIPES / name, task) == options("paper", task)


def test_the_default_recipe_suits_the_encoder_and_the_data():
    assert options("default", "classes") == {"learning_rate": 5e-5}
    compact = {"learning_rate": 1e-4, "class_balance": 0.5, "typed_markers": True}
    assert options("default", "classes", 384, pair=("a", "b")) == compact
    assert options("default", "entities", 384) == {"learning_rate": 5e-4, "layerwise_decay": 0.9}
    assert options("default", "entities", typed_markers=False, learning_rate=1) == {"learning_rate": 1}


def test_flags_override_the_papers_comparison():
    plan = make_plan(RECIPES / "paper-comparison.yaml", {"seed": [7], "model": None, "set": ["max_steps=3"]})
    assert (plan.dataset, plan.recipe, plan.seed, plan.set) == (["all"], ["paper"], [7], {"max_steps": 3})
    assert "dmis-lab/biobert-v1.1" in plan.model


def test_folds_are_ten_data_sets(shared_data, monkeypatch):
    monkeypatch.setenv("BIODIVBERT_DATA", str(shared_data / "benchmarks"))
    folds = load_targets(["euadr:folds", "euadr:fold1"])
    assert (len(folds), sum(len(fold.data.splits["test"]) for fold in folds)) == (10, 355)


def test_the_results_page_is_that_of_the_committed_cells():
    page, benchmarks = runpy.run_path(str(ROOT / "examples" / "results_page.py"))["render_page"](ROOT / "results")
    assert page == (ROOT / "docs" / "results.md").read_text(encoding="utf-8"), "run: python examples/results_page.py"
    assert len({benchmark["benchmark"].partition(":")[0] for benchmark in benchmarks}) >= 9
