from dataclasses import dataclass

from biodivbert.core.errors import UsageError
from biodivbert.training.arguments import option
from biodivbert.training.finetuning import FinetuneArguments


@dataclass
class NerArguments(FinetuneArguments):
    relation_dataset_name: str | None = option(None, "Also train a relation head on this data set's argument spans.")
    relation_dataset_config_name: str | None = option("grouped", "That data set's config.")
    relation_learning_rate: float = option(1e-3, "The peak learning rate of the relation head.")
    relation_loss_weight: float = option(3.0, "How many words one pair counts for in the loss.")
    relation_threshold: float = option(0.5, "The probability from which a relation is reported.")
    choose_min_score: bool = option(False, "Leave out mentions under the score that gives the best validation F1.")
    mlm_probability: float = option(0.0, "Hide and predict this share of pieces, which keeps a masked-LM head working.")
    mlm_loss_weight: float = option(0.2, "How many words one hidden piece counts for in the loss.")
    metric_for_best_model: str | None = option("f1", "f1, paper_f1, or with relations relation_macro_f1 or joint_f1.")

    def validation_scores(self) -> tuple[str, ...]:
        return *super().validation_scores(), "paper_f1", "relation_f1", "relation_macro_f1", "joint_f1"

    def __post_init__(self) -> None:
        if not 0 <= self.mlm_probability < 1:
            raise UsageError("--mlm_probability must be at least 0 and below 1")
        super().__post_init__()
