"""Writes docs/results.md and its plot from the cells and the published figures in results/."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import jinja2
import yaml

from biodivbert.comparison.cells import read_cells, system_name
from biodivbert.comparison.counts import METRICS
from biodivbert.comparison.plot import save_plot
from biodivbert.comparison.summary import Summary, paired_test, summarize
from biodivbert.comparison.tables import NOT_RUN, best_system, lead, overview, score_table, type_table, with_interval
from biodivbert.scoring.report import markdown_table

ROOT = Path(__file__).resolve().parents[1]


def render_page(results: Path) -> tuple[str, list[Summary]]:
    published = yaml.safe_load((results / "published.yaml").read_bytes())
    cells = read_cells(results)
    benchmarks = summarize(cells)
    by_name = {benchmark["benchmark"]: benchmark for benchmark in benchmarks}
    template = jinja2.Template(
        (results / "page.md.jinja").read_text(encoding="utf-8"), trim_blocks=True, keep_trailing_newline=True
    )
    page = template.render(
        overview=overview(list(map(_one_row_a_model, benchmarks)), published["models"]),
        goals=markdown_table(
            ["Benchmark", "Measure", "Goal", "Best known", "Our best", "Its score (95% interval)", "Reached"],
            [_goal_row(goal, by_name[goal["benchmark"]]) for goal in published["goals"]],
        ),
        pretraining=markdown_table(
            ["Benchmark", "Recipe", "Gain (95% interval)"],
            [row for benchmark in benchmarks for row in _pretraining_rows(benchmark, **published["pretraining"])],
        ),
        benchmarks=[_section(benchmark, published) for benchmark in benchmarks],
        cells=len(cells),
        cpu_minutes=round(sum(cell.run["cpu_seconds"] for cell in cells) / 60),
        hardware=sorted({cell.run["hardware"] for cell in cells}),
    )
    return page, benchmarks


def _has_paper_recipe(system: Summary) -> bool:
    """With or without changed options."""
    return bool((system["recipe"] or "").split(" ")[0] == "paper")


def _one_row_a_model(benchmark: Summary) -> Summary:
    """Each model with its best recipe on validation. The paper's recipe keeps a row of its own."""
    rows = defaultdict(list)
    for system in benchmark["systems"]:
        rows[system["name"] if _has_paper_recipe(system) else system["model"]].append(system)
    return benchmark | {"systems": [best_system(systems) | {"name": name} for name, systems in rows.items()]}


def _goal_row(goal: dict[str, Any], benchmark: Summary) -> list[str]:
    above = goal.get("above")
    wanted = f"{goal['goal']} above {above}" if above else str(goal["goal"])
    row = [goal["benchmark"], METRICS[benchmark["task"]][goal["metric"]], wanted, goal["known"]]
    systems = {system["name"]: system for system in benchmark["systems"]}
    ours = [system for system in systems.values() if system["recipe"] and not _has_paper_recipe(system)]
    if not ours:
        return [*row, NOT_RUN, NOT_RUN, "no"]
    best = best_system(ours)
    score = best["test"][goal["metric"]]
    if above and above not in systems:
        return [*row, best["name"], with_interval(score), f"unknown: the reference was {NOT_RUN}"]
    bar = goal["goal"] + (systems[above]["test"][goal["metric"]]["mean"] if above else 0)
    return [*row, best["name"], with_interval(score), "yes" if score["mean"] >= bar else "no"]


def _pretraining_rows(benchmark: Summary, before: str, after: str) -> list[list[str]]:
    recipes = [system["recipe"] for system in benchmark["systems"] if system["model"] == after]
    tests = {each: paired_test(benchmark, system_name(after, each), system_name(before, each)) for each in recipes}
    rows = [[benchmark["benchmark"], recipe, lead(test)] for recipe, test in tests.items() if test]
    return rows or [[benchmark["benchmark"], "", NOT_RUN]]


def _section(benchmark: Summary, published: dict[str, Any]) -> dict[str, Any]:
    about = {"title": benchmark["benchmark"]} | published["benchmarks"].get(benchmark["benchmark"], {})
    if "paper" in about:
        measure = "Paper's metric" if benchmark["task"] == "entities" else "Paper's macro F1 (positive F1)"
        figures = [figure or "not seen" for figure in about["paper"]]
        about["paper"] = markdown_table(["In the paper", *published["paper_models"]], [[measure, *figures]])
    return about | {"scores": score_table(benchmark), "types": type_table(benchmark)}


if __name__ == "__main__":
    text, summaries = render_page(ROOT / "results")
    (ROOT / "docs" / "results.md").write_text(text, encoding="utf-8")
    save_plot(summaries, ROOT / "docs" / "results.png")
