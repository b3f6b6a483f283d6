import argparse

from biodivbert.core.extras import require_train_extra

_EPILOG = """\
The options are those of transformers' TrainingArguments and a few more; list them with `finetune TASK --options`.

examples:
  biodivbert finetune ner --model_name_or_path google-bert/bert-base-cased --dataset_name biodivner --output_dir out
  biodivbert finetune re examples/recipes/paper-re.yaml --seed 1
  biodivbert finetune classify --model_name_or_path biodivbert --train_file screened.csv --output_dir screen"""


def run(parser: argparse.ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("task", choices=["ner", "re", "classify"], help="entities, relations, or screening papers")
    parser.usage = "%(prog)s {ner,re,classify} [RECIPE.yaml] [options]"
    parser.epilog = _EPILOG
    task = parser.parse_args(["--help"] if {"-h", "--help"} & set(argv) else argv[:1]).task
    require_train_extra("Fine-tuning")

    from biodivbert.scoring.report import score_report
    from biodivbert.training.arguments import parse_arguments
    from biodivbert.training.classify.arguments import RelationArguments, ScreeningArguments
    from biodivbert.training.classify.run import finetune_classifier
    from biodivbert.training.ner.arguments import NerArguments
    from biodivbert.training.ner.run import finetune_ner
    from biodivbert.training.trainer import leave_process_group

    program, flags = f"{parser.prog} {task}", ["--help"] if "--options" in argv else argv[1:]
    if task == "ner":
        scores = finetune_ner(parse_arguments(NerArguments, flags, program))
    else:
        kind = RelationArguments if task == "re" else ScreeningArguments
        scores = finetune_classifier(parse_arguments(kind, flags, program))
    leave_process_group()
    for each in scores:
        print(score_report(each), end="\n\n")
    return 0
