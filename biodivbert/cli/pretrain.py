import argparse

from biodivbert.core.extras import require_train_extra

_EPILOG = """\
The options are those of transformers' TrainingArguments and a few more; list them with --options.
To resume a run that was stopped, repeat its command.

examples:
  biodivbert pretrain --model_name_or_path google-bert/bert-base-cased --dataset_name corpus --output_dir lm
  biodivbert pretrain examples/recipes/compact-lm.yaml --time_budget 2h"""


def run(parser: argparse.ArgumentParser, argv: list[str]) -> int:
    parser.usage = "%(prog)s [RECIPE.yaml] [options]"
    parser.epilog = _EPILOG
    if not argv or {"-h", "--help"} & set(argv):
        parser.parse_args(["--help"])
    require_train_extra("Pre-training")

    from biodivbert.training.arguments import parse_arguments
    from biodivbert.training.mlm.arguments import PretrainArguments
    from biodivbert.training.mlm.run import pretrain
    from biodivbert.training.trainer import leave_process_group

    results = pretrain(parse_arguments(PretrainArguments, ["--help"] if "--options" in argv else argv, parser.prog))
    leave_process_group()
    if results:
        before, after = (results[moment]["perplexity"] for moment in ("before", "after"))
        print(f"Validation perplexity: {before:.2f} before, {after:.2f} after {results['tokens']:,} tokens.")
    return 0
