from collections.abc import Sequence
from functools import partial
from typing import Any

import torch

from biodivbert.benchmarks.labelled import Example
from biodivbert.models.decoding import SpanDecoder
from biodivbert.models.folder import plain_tokenizer
from biodivbert.models.tagger import Tagger
from biodivbert.models.torch_runtime import TorchRuntime
from biodivbert.models.windows import WindowEncoder
from biodivbert.scoring.classes import score_classes
from biodivbert.scoring.entities import score_entities
from biodivbert.scoring.evaluation import gold_labels, predict_entities, predict_pairs
from biodivbert.training.ner.masked_lm import mask_pieces, masked_logits
from biodivbert.training.ner.partial import TagSets, summed_set_loss
from biodivbert.training.ner.rows import IGNORED, collate, training_rows
from biodivbert.training.trainer import SummedLossTrainer


class NerTrainer(SummedLossTrainer):
    """Takes labelled examples as they are, and validates through the path that extraction takes."""

    def __init__(
        self,
        *,
        model: Any,
        args: Any,
        processing_class: Any,
        train_dataset: Sequence[Example],
        eval_dataset: Sequence[Example],
        train_pairs: Sequence[Example] = (),
        eval_pairs: Sequence[Example] = (),
        **options: Any,
    ) -> None:
        self._tokenizer = plain_tokenizer(processing_class.backend_tokenizer)
        self._encoder = WindowEncoder(self._tokenizer, args.max_seq_length)
        self._labels = [model.config.id2label[index] for index in range(model.config.num_labels)]
        self._head = getattr(model, "relation_head", None)
        self._eval_pairs = eval_pairs
        settings = self._head.settings if self._head else None
        tag_sets = TagSets(self._labels)
        rows = training_rows(train_dataset, self._encoder, tag_sets, train_pairs, settings)
        self._set_members = tag_sets.members()
        super().__init__(
            model=model,
            args=args,
            processing_class=processing_class,
            train_dataset=rows,
            eval_dataset=eval_dataset,
            data_collator=partial(collate, pad_id=processing_class.pad_token_id),
            **options,
        )

    def learning_rate_of(self, name: str) -> float:
        """The relation head starts from nothing and sees few pairs, so it gets a learning rate of its own."""
        if name.startswith("relation_head."):
            return float(self.args.relation_learning_rate)
        return super().learning_rate_of(name)

    def summed_loss(self, model: torch.nn.Module, inputs: dict[str, Any]) -> torch.Tensor:
        ids, labels = inputs["input_ids"], inputs["labels"]
        if masking := self.args.mlm_probability:
            hidden = mask_pieces(ids, inputs["attention_mask"], masking, self.processing_class)
            ids, labels = (
                ids.masked_fill(hidden, self.processing_class.mask_token_id),
                labels.masked_fill(hidden, IGNORED),
            )
        output = model(input_ids=ids, attention_mask=inputs["attention_mask"])
        if self._set_members is None:
            loss = self.summed_cross_entropy(output["logits"].flatten(0, 1), labels.flatten())
        else:
            loss = summed_set_loss(output["logits"], labels, self._set_members)
        if masking:
            pieces = self.summed_cross_entropy(masked_logits(self.model, hidden), inputs["input_ids"][hidden])
            loss = loss + self.args.mlm_loss_weight * pieces
        if self._head is None:
            return loss
        pairs = inputs["pairs"]
        logits = self._head(output["features"].flatten(0, 1)[inputs["words"]], pairs[:, :-1])
        return loss + self.args.relation_loss_weight * self.summed_cross_entropy(logits, pairs[:, -1])

    def _tagger(self) -> Tagger:
        head = (self._head.settings, self._head.arrays()) if self._head else ()
        return Tagger(TorchRuntime(self.model), self._encoder, SpanDecoder(self._labels, strict_bio=True), *head)

    def best_min_score(self) -> float:
        """The lowest that gives the best F1 on validation. A finer choice would only fit its noise."""
        found = self.predict_shared(partial(predict_entities, self._tagger()), self.eval_dataset)

        def f1(least: float) -> float:
            kept = [[entity for entity in entities if entity.score >= least] for entities in found]
            return float(score_entities(self.eval_dataset, kept, self._tokenizer)["f1"])

        return max((tenths / 10 for tenths in range(10)), key=f1)

    def evaluate(
        self, eval_dataset: Any = None, ignore_keys: Any = None, metric_key_prefix: str = "eval"
    ) -> dict[str, float]:
        examples = eval_dataset or self.eval_dataset
        tagger = self._tagger()
        found = self.predict_shared(partial(predict_entities, tagger), examples)
        entities = score_entities(examples, found, self._tokenizer)
        scores = {name: entities[name] for name in ("precision", "recall", "f1", "paper_f1")}
        if self._eval_pairs:
            related = self.predict_shared(partial(predict_pairs, tagger), self._eval_pairs)
            relations = score_classes(gold_labels(self._eval_pairs), related)
            scores |= {"relation_f1": relations["f1"], "relation_macro_f1": relations["macro_f1"]}
            scores["joint_f1"] = (2 * entities["f1"] + relations["macro_f1"]) / 3
        return self.report_evaluation(scores, metric_key_prefix)
