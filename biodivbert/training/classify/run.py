"""`biodivbert finetune re` and `finetune classify`, and their scripts in `examples/`."""

import logging
from typing import Any

import numpy as np

from biodivbert.benchmarks.labelled import Labelled
from biodivbert.core.errors import UsageError
from biodivbert.models.classifier import TextEncoder
from biodivbert.models.folder import SETTINGS_KEY, find_model, plain_tokenizer
from biodivbert.models.loading import load_tokenizer
from biodivbert.scoring.evaluation import gold_labels, has_arguments
from biodivbert.training.classify.arguments import RelationArguments, ScreeningArguments
from biodivbert.training.classify.balance import with_rare_classes_repeated
from biodivbert.training.classify.threshold import choose_threshold, positive_label
from biodivbert.training.classify.trainer import ClassifierTrainer
from biodivbert.training.finetuning import load_training_data, start_model
from biodivbert.training.finishing import check_destination_if_asked, publish_if_asked, save_finetuned

_log = logging.getLogger(__name__)
_FEW_POSITIVES = 20


def finetune_classifier(arguments: RelationArguments) -> list[dict[str, Any]]:
    """Trains, saves and returns the saved model's scores (in the main process; the others return none)."""
    check_destination_if_asked(arguments)
    return train_classifier(load_training_data(arguments, "classes"), arguments)


def train_classifier(data: Labelled, arguments: RelationArguments) -> list[dict[str, Any]]:
    screening = isinstance(arguments, ScreeningArguments)
    positive = _screened_label(data, arguments) if isinstance(arguments, ScreeningArguments) else None
    if not screening and not has_arguments(data.splits["train"]):
        raise UsageError(f"the rows of {data.name} have no @TYPE$ arguments; for whole texts, use `finetune classify`")
    base = find_model(str(arguments.model_name_or_path))
    tokenizer = load_tokenizer(base)
    model = start_model(base, "SequenceClassification", data.labels, data, arguments)
    settings = getattr(model.config, SETTINGS_KEY)
    settings["task"] = "screening" if screening else "relations"
    if arguments.typed_markers:
        settings["typed_markers"] = True
    pieces = plain_tokenizer(tokenizer.backend_tokenizer)
    validation = data.splits["validation"]
    trainer = ClassifierTrainer(
        model=model,
        args=arguments,
        processing_class=tokenizer,
        encoder=TextEncoder(pieces, arguments.max_seq_length, not screening, arguments.typed_markers),
        train_dataset=with_rare_classes_repeated(data.splits["train"], arguments.class_balance),
        eval_dataset=validation,
        positive=positive,
    )
    trainer.train(arguments.resume_from_checkpoint)
    target_recall = arguments.target_recall if positive else None
    if positive:
        probabilities = np.array(trainer.probabilities(validation))[:, data.labels.index(positive)]
        threshold = choose_threshold(probabilities, np.array(gold_labels(validation)) == positive, target_recall)
        settings |= {"positive_label": positive, "threshold": threshold}
    if not trainer.is_world_process_zero():
        return []
    rows = [row["input_ids"] for row in trainer.train_dataset]
    scores = save_finetuned(model, tokenizer, base, rows, [data], arguments)
    if target_recall and scores[0]["recall"] < target_recall:
        _log.warning("In int8 the model falls short of --target_recall; run it with `--backend torch` to reach it.")
    publish_if_asked(arguments)
    return scores


def _screened_label(data: Labelled, arguments: ScreeningArguments) -> str | None:
    """The label that gets a threshold, if there is one."""
    positive = positive_label(data.labels, arguments.positive_label)
    if positive is None:
        if arguments.target_recall:
            raise UsageError(f"--target_recall needs --positive_label, one of {', '.join(data.labels)}")
        _log.info("Without --positive_label there is no threshold: each text takes its likeliest label.")
        if arguments.metric_for_best_model == "average_precision":
            arguments.metric_for_best_model = "macro_f1"
        return None
    count = gold_labels(data.splits["validation"]).count(positive)
    if not count:
        raise UsageError(f"no validation row is {positive}, so no threshold can be chosen; give a --validation_file")
    if count < _FEW_POSITIVES:
        _log.warning("Only %d validation rows are %s, so the threshold and its recall are rough.", count, positive)
    return positive
