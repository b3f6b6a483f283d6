"""`biodivbert finetune ner` and `examples/run_ner.py`."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from safetensors.torch import load_file
from transformers import PreTrainedModel

from biodivbert.benchmarks.labelled import Example, Labelled
from biodivbert.core.tags import bio_labels
from biodivbert.models.folder import RELATION_WEIGHTS, SETTINGS_KEY, ModelFolder, find_model
from biodivbert.models.loading import load_tokenizer
from biodivbert.models.relation_head import RelationHead, attach_relation_head
from biodivbert.models.span_pairs import PairSettings
from biodivbert.training.finetuning import load_training_data, record_labelled, start_model
from biodivbert.training.finishing import check_destination_if_asked, publish_if_asked, save_finetuned
from biodivbert.training.ner.arguments import NerArguments
from biodivbert.training.ner.masked_lm import attach_masked_lm_head
from biodivbert.training.ner.pairs import load_pairs, pair_settings
from biodivbert.training.ner.trainer import NerTrainer


def finetune_ner(arguments: NerArguments) -> list[dict[str, Any]]:
    """Trains, saves and returns the saved model's scores (in the main process; the others return none)."""
    check_destination_if_asked(arguments)
    return train_tagger(load_training_data(arguments, "entities"), arguments)


def train_tagger(
    data: Labelled, arguments: NerArguments, sources: Sequence[Labelled] = (), more_pairs: Sequence[Example] = ()
) -> list[dict[str, Any]]:
    """`sources` are the data sets that `data` was mixed from, which the model then records in its place.

    `more_pairs` are learnt beside the relation data set's, and have its labels and types.
    """
    pairs = load_pairs(data, arguments)
    base = find_model(str(arguments.model_name_or_path))
    tokenizer = load_tokenizer(base, add_prefix_space=True)
    model = start_model(base, "TokenClassification", bio_labels(data.labels), data, arguments)
    settings = getattr(model.config, SETTINGS_KEY)
    settings["task"] = "entities"
    if sources:
        settings["datasets"] = list(base.settings.get("datasets", []))
    for source in sources:
        record_labelled(model, source)
    if pairs:
        record_labelled(model, pairs)
        head = _start_relation_head(model, base, pair_settings(pairs, arguments.relation_threshold))
        settings["relations"] = asdict(head.settings)
    if arguments.mlm_probability:
        attach_masked_lm_head(model, base)
    train_pairs, eval_pairs = (pairs.splits.get(split, []) if pairs else [] for split in ("train", "validation"))
    trainer = NerTrainer(
        model=model,
        args=arguments,
        processing_class=tokenizer,
        train_dataset=data.splits["train"],
        eval_dataset=data.splits["validation"],
        train_pairs=[*train_pairs, *more_pairs],
        eval_pairs=eval_pairs,
    )
    trainer.train(arguments.resume_from_checkpoint)
    if arguments.choose_min_score:
        settings["min_score"] = trainer.best_min_score()
    if not trainer.is_world_process_zero():
        return []
    rows = [row["input_ids"] for row in trainer.train_dataset]
    scores = save_finetuned(model, tokenizer, base, rows, [data, pairs] if pairs and eval_pairs else [data], arguments)
    publish_if_asked(arguments)
    return scores


def _start_relation_head(model: PreTrainedModel, base: ModelFolder, settings: PairSettings) -> RelationHead:
    """From the base's head, if that knows all the relations and the types of their arguments."""
    old = base.settings.get("relations")
    is_known = old and set(settings.labels) <= set(old["labels"]) and set(settings.types) <= set(old["types"])
    if not (old and is_known and base.fetch(RELATION_WEIGHTS)):
        return attach_relation_head(model, settings)
    head = attach_relation_head(model, replace(settings, labels=old["labels"], types=old["types"]))
    head.load_state_dict(load_file(base.path / RELATION_WEIGHTS))
    return head
