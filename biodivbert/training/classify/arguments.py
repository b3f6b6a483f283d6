from dataclasses import dataclass

from biodivbert.core.errors import UsageError
from biodivbert.training.arguments import option
from biodivbert.training.finetuning import FinetuneArguments


@dataclass
class RelationArguments(FinetuneArguments):
    max_seq_length: int = option(128, "Pieces in the window around the two arguments.")
    typed_markers: bool = option(False, "Keep each argument's words after its `@TYPE$`. The rows must have them.")
    class_balance: float = option(0.0, "Repeat the rows of rare classes: 0 not at all, 1 until all are equally common.")
    metric_for_best_model: str | None = option("macro_f1", "macro_f1, f1, precision, recall or accuracy.")

    def validation_scores(self) -> tuple[str, ...]:
        return *super().validation_scores(), "macro_f1", "accuracy"

    def __post_init__(self) -> None:
        if not 0 <= self.class_balance <= 1:
            raise UsageError("--class_balance must be from 0 to 1")
        super().__post_init__()


@dataclass
class ScreeningArguments(RelationArguments):
    max_seq_length: int = option(512, "Pieces in a window. A longer text is scored by the mean of its windows.")
    metric_for_best_model: str | None = option(
        None, "By default average_precision, or with no positive label macro_f1."
    )
    positive_label: str | None = option(None, "The class that screening looks for, if its name does not say.")
    target_recall: float | None = option(None, "Choose the highest threshold with this recall, not the best F1.")

    def validation_scores(self) -> tuple[str, ...]:
        return *super().validation_scores(), "average_precision"

    def __post_init__(self) -> None:
        if self.target_recall is not None and not 0 < self.target_recall <= 1:
            raise UsageError("--target_recall must be above 0 and at most 1")
        if self.typed_markers:
            raise UsageError("--typed_markers is for relations: use `finetune re`")
        self.metric_for_best_model = self.metric_for_best_model or "average_precision"
        super().__post_init__()
