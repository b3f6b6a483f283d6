"""What a model folder holds, and where a model's name leads."""

import json
import re
import sys
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from biodivbert.core.errors import UsageError
from biodivbert.core.extras import require_train_extra

BUNDLED_NAME = "biodivbert"
BUNDLED_PATH = Path(__file__).with_name("bundled")

FORMAT_VERSION = 1
SETTINGS_KEY = "biodivbert"  # our one key in config.json

FLOAT_WEIGHTS = "model.safetensors"
INT8_WEIGHTS = "model.int8.safetensors"
INT8_GRAPH = "model.int8.onnx"
RELATION_WEIGHTS = "relation_head.safetensors"
STATES_OUTPUT = "states"  # of the graph, where the weights have a masked-LM head
TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")

_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_DESCRIPTION_FILES = ["README.md", "*config.json", "*token*.json", "vocab.*", "merges.txt", "*.model"]
_TRAINING_COMMANDS = {
    "TokenClassification": "finetune ner --dataset_name biodivner",
    "SequenceClassification": "finetune re --dataset_name biodivre",
    "MaskedLM": "pretrain --train_file TEXT",
}


@dataclass
class ModelFolder:
    name: str  # as the user gave it
    path: Path
    on_hub: bool = False  # then the weights are fetched when they are first needed

    @cached_property
    def config(self) -> dict[str, Any]:
        try:
            config: dict[str, Any] = json.loads((self.path / "config.json").read_bytes())
        except FileNotFoundError:
            raise UsageError(f"{self.name} is not a model: it has no config.json") from None
        except ValueError as error:
            raise UsageError(f"{self.name} has a damaged config.json: {error}") from None
        if config.get(SETTINGS_KEY, {}).get("format_version", 0) > FORMAT_VERSION:
            raise UsageError(f"{self.name} was saved by a newer biodivbert; upgrade to use it")
        return config

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.config.get(SETTINGS_KEY, {}))

    @property
    def public_name(self) -> str:
        """A name for cards and results, which must not show local directories."""
        return self.name if self.on_hub or self.name == BUNDLED_NAME else self.path.resolve().name

    @property
    def labels(self) -> list[str]:
        names = self.config.get("id2label") or {"0": "LABEL_0", "1": "LABEL_1"}  # transformers omits its default
        return [names[str(index)] for index in range(len(names))]

    @property
    def max_length(self) -> int:
        """The pieces in a window: as in training, or as many as the encoder takes, up to 512."""
        return int(self.settings.get("max_seq_length", min(512, self.max_positions)))

    @property
    def max_positions(self) -> int:
        return int(self.config.get("max_position_embeddings", 512)) - first_position(self.config)

    def has_head(self, head: str) -> bool:
        return any(name.endswith(f"For{head}") for name in self.config.get("architectures") or [])

    def untrained(self, head: str) -> UsageError:
        what = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", head).lower()
        command = f"biodivbert {_TRAINING_COMMANDS[head]} --model_name_or_path {self.name} --output_dir DIR"
        return UsageError(f"{self.name} has no trained {what} head. Train one: {command}")

    def tokenizer(self) -> Tokenizer:
        if self.settings and (self.path / "tokenizer.json").is_file():
            return plain_tokenizer(Tokenizer.from_file(str(self.path / "tokenizer.json")))
        # Other people's folders may hold only a vocabulary, or settings that override tokenizer.json.
        require_train_extra(f"{self.name} was not saved by biodivbert, so running it")
        from biodivbert.models.loading import load_tokenizer

        return plain_tokenizer(load_tokenizer(self).backend_tokenizer)

    def has_int8_graph(self) -> bool:
        """Whether there is an int8 model, made from these very weights and not from some that they replaced."""
        if not (self.settings and self.fetch(INT8_GRAPH, INT8_WEIGHTS, RELATION_WEIGHTS)):
            return False
        if not ((self.path / INT8_GRAPH).is_file() and (self.path / INT8_WEIGHTS).is_file()):
            return False
        if not (self.path / FLOAT_WEIGHTS).is_file():
            return True
        with safe_open(self.path / INT8_WEIGHTS, "np") as int8, safe_open(self.path / FLOAT_WEIGHTS, "np") as full:
            return all(
                name in full.keys()  # noqa: SIM118
                and full.get_slice(name).get_dtype() == "F32"
                and np.array_equal(int8.get_tensor(name), full.get_tensor(name))
                for name in int8.keys()  # noqa: SIM118
                if name.startswith("classifier.")
            )

    def has_float_weights(self) -> bool:
        return self.fetch(FLOAT_WEIGHTS, "model-*.safetensors", "model.safetensors.index.json") or self.fetch(
            "pytorch_model*.bin", "pytorch_model.bin.index.json"
        )

    def fetch(self, *patterns: str) -> bool:
        """Downloads the matching files of a Hub model, and tells whether the folder now has any."""
        if self.on_hub:
            _download(self.name, list(patterns), revision=self.path.name, show_progress=sys.stderr.isatty())
        return any(any(self.path.glob(pattern)) for pattern in patterns)


def find_model(name: str | Path) -> ModelFolder:
    """The bundled model, a folder or a Hub id."""
    if isinstance(name, str) and name == BUNDLED_NAME:
        return ModelFolder(name, BUNDLED_PATH)
    path = Path(name).expanduser()
    if path.is_dir():
        return ModelFolder(f"./{name}" if str(name) == BUNDLED_NAME else str(name), path)
    if isinstance(name, Path) or path.exists() or not _HUB_ID.fullmatch(name):
        raise UsageError(f"no model {name}: it is not a folder")
    return ModelFolder(name, _download(name, _DESCRIPTION_FILES), on_hub=True)


def first_position(config: dict[str, Any]) -> int:
    """RoBERTa and its kin count positions from just after the padding id."""
    counts_from_padding = config.get("model_type") in {"roberta", "xlm-roberta", "camembert", "mpnet"}
    return int(config.get("pad_token_id", 1)) + 1 if counts_from_padding else 0


def plain_tokenizer(tokenizer: Tokenizer) -> Tokenizer:
    """A copy that neither pads nor truncates, as some saved tokenizers do."""
    if tokenizer.padding or tokenizer.truncation:
        tokenizer = Tokenizer.from_str(tokenizer.to_str())
        tokenizer.no_padding()
        tokenizer.no_truncation()
    return tokenizer


def _download(repo_id: str, patterns: list[str], revision: str | None = None, show_progress: bool = False) -> Path:
    import httpx2
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError, LocalEntryNotFoundError
    from huggingface_hub.utils import disable_progress_bars

    try:
        with nullcontext() if show_progress else disable_progress_bars():
            return Path(snapshot_download(repo_id, allow_patterns=patterns, ignore_patterns="*/*", revision=revision))
    except (HfHubHTTPError, HFValidationError):
        raise UsageError(
            f"no model {repo_id}: it is neither a folder nor a Hugging Face repository that you can read"
        ) from None
    except (LocalEntryNotFoundError, httpx2.TransportError):
        raise UsageError(f"no model {repo_id}: it is not a folder, and the Hugging Face Hub did not serve it") from None
