import argparse
import logging

from biodivbert.core.errors import UsageError
from biodivbert.core.extras import require_train_extra
from biodivbert.core.files import user_path

_log = logging.getLogger(__name__)
_EPILOG = """\
Each finished cell is saved, so the same command goes on where it was stopped, and another adds to the folder.

examples:
  biodivbert benchmark --model majority wordlist bilstm --dataset all -o runs/baselines
  biodivbert benchmark --model google-bert/bert-base-cased --dataset biodivre:grouped gad:folds \\
      --recipe paper default --seed 0 1 2 -o runs/bert
  accelerate launch examples/run_benchmark.py examples/recipes/paper-comparison.yaml"""


def run(parser: argparse.ArgumentParser, argv: list[str]) -> int:
    flags = vars(_parse(parser, argv))
    require_train_extra("Comparing models")

    from biodivbert.comparison.plan import make_plan
    from biodivbert.comparison.processes import work_alone

    plan = make_plan(flags.pop("plan"), flags)
    is_first = work_alone()
    failed = []
    if plan.model:
        from biodivbert.comparison.running import run_cells

        # A launcher stops every process once one fails, so the first alone reports, after trying those cells again.
        failed = run_cells(plan, wait=is_first)
    if not is_first:
        return 0

    from biodivbert.comparison.report import write_report
    from biodivbert.comparison.tables import overview

    if benchmarks := write_report(plan.output):
        print(overview(benchmarks))
        _log.info("Intervals, paired tests, types and errors are in %s.", plan.output / "results.md")
    elif not failed:
        raise UsageError(f"{plan.output} holds no cells; give --model and --dataset to run some")
    if failed:
        _log.error("biodivbert: failed cells: %s", "; ".join(failed))
    return 1 if failed else 0


def _parse(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    parser.epilog = _EPILOG

    def add_list(flag: str, metavar: str, help: str, kind: type = str) -> None:
        parser.add_argument(flag, nargs="+", action="extend", type=kind, metavar=metavar, help=help)

    parser.add_argument(
        "plan", nargs="?", type=user_path, metavar="PLAN.yaml", help="these options; flags override them"
    )
    add_list("--model", "M", "a Hub id or a folder; or a baseline: majority, wordlist, bilstm")
    add_list(
        "--dataset", "NAME[:CONFIG]", "a benchmark, a Hub id or a folder; `all` is the nine, `:folds` the ten folds"
    )
    add_list("--recipe", "R", "default, paper, or a YAML file of `finetune` options (default: default)")
    add_list("--seed", "N", "a run for each (default: 0)", int)
    add_list("--set", "OPTION=VALUE", "override a `finetune` option in every recipe")
    parser.add_argument("--keep-models", metavar="DIR", help="save the fine-tuned models here (default: delete them)")
    parser.add_argument("-o", "--output", metavar="DIR", help="the folder of cells and results")
    return parser.parse_args(argv)
