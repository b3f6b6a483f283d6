"""What our trainers share."""

import gc
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import torch
from accelerate.utils import gather_object
from transformers import Trainer

from biodivbert.core.allocator import keep_freed_memory
from biodivbert.training.dropout import set_hidden_dropout, use_quick_dropout

_LAYER_NUMBER = re.compile(r"\.layers?\.(\d+)\.")


class SummedLossTrainer(Trainer):
    """Divides a summed loss by the labels of the whole step, so accumulation and more processes change nothing."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.model_accepts_loss_kwargs = True  # makes Trainer count the step's labels
        if not self.args.torch_compile:
            use_quick_dropout(self.model)
        if self.args.hidden_dropout is not None:
            set_hidden_dropout(self.model, self.args.hidden_dropout)
        keep_freed_memory()

    def learning_rate_of(self, name: str) -> float:
        """The peak rate of one parameter."""
        layers = self.model.config.num_hidden_layers
        number = _LAYER_NUMBER.search(name)
        depth = layers - int(number[1]) if number else layers + 1 if ".embeddings." in name else 0
        return float(self.args.learning_rate * (self.args.layerwise_decay or 1) ** depth)

    def create_optimizer(self, *args: Any, **options: Any) -> torch.optim.Optimizer:
        is_new = self.optimizer is None
        optimizer: torch.optim.Optimizer = super().create_optimizer(*args, **options)
        if is_new:
            rates = {parameter: self.learning_rate_of(name) for name, parameter in self.model.named_parameters()}
            groups = []
            for group in optimizer.param_groups:
                by_rate = defaultdict(list)
                for parameter in group["params"]:
                    by_rate[rates[parameter]].append(parameter)
                groups += [group | {"params": parameters, "lr": rate} for rate, parameters in by_rate.items()]
            # The log shows the first group's rate.
            optimizer.param_groups = sorted(groups, key=lambda group: group["lr"] != self.args.learning_rate)
        return optimizer

    def summed_loss(self, model: torch.nn.Module, inputs: dict[str, Any]) -> torch.Tensor:
        raise NotImplementedError

    def summed_cross_entropy(self, logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        smoothing = self.args.label_smoothing_factor
        return torch.nn.functional.cross_entropy(logits.float(), labels, reduction="sum", label_smoothing=smoothing)

    def compute_loss(
        self,
        model: torch.nn.Module,
        inputs: dict[str, Any],
        return_outputs: bool = False,
        num_items_in_batch: torch.Tensor | None = None,
    ) -> torch.Tensor:
        loss = self.summed_loss(model, inputs)
        if num_items_in_batch is None:
            return loss / inputs["labels"].ne(-100).sum().clamp(min=1)
        # Gradients are averaged over the processes, and each has divided by the labels of all.
        processes = self.accelerator.num_processes if self.args.average_tokens_across_devices else 1
        return loss * processes / num_items_in_batch.clamp(min=1)

    def predict_shared(self, predict: Callable[[Sequence[Any]], list[Any]], rows: Sequence[Any]) -> list[Any]:
        """Each process predicts its share of the rows, and all get every result, once and in order."""
        rank, count = self.accelerator.process_index, self.accelerator.num_processes
        share = rows[len(rows) * rank // count : len(rows) * (rank + 1) // count]
        return list(gather_object(predict(share)))

    def report_evaluation(self, scores: dict[str, float], prefix: str) -> dict[str, float]:
        metrics = {f"{prefix}_{name}": value for name, value in scores.items()}
        self.log(dict(metrics))
        self.control: Any = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics


def leave_process_group() -> None:
    """A process that exits with its group open may abort, and the launcher then kills the one that is still saving."""
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        gc.collect()  # the wrapped model would keep the group's threads alive
        torch.distributed.destroy_process_group()
