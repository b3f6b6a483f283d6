"""A masked LM's likeliest fillers for the gaps in a text."""

import math
import re
from dataclasses import dataclass

import numpy as np
from safetensors.numpy import load_file

from biodivbert.core.errors import UsageError
from biodivbert.core.extras import require_train_extra
from biodivbert.models.decoding import softmax
from biodivbert.models.folder import INT8_WEIGHTS, ModelFolder
from biodivbert.models.runtime import Row

_MASK = re.compile(r"\[MASK\]|<mask>", re.IGNORECASE)


@dataclass(frozen=True)
class Filler:
    text: str
    probability: float


def fill_mask(folder: ModelFolder, text: str, top: int = 5) -> list[list[Filler]]:
    """The best fillers of each gap. Either spelling of the mask works with any model."""
    if not _MASK.search(text):
        raise UsageError("the text has no [MASK] to fill")
    tokenizer = folder.tokenizer()
    mask = next((each for each in ("[MASK]", "<mask>") if tokenizer.token_to_id(each) is not None), None)
    if mask is None:
        raise folder.untrained("MaskedLM")
    ids = tokenizer.encode(_MASK.sub(mask, text)).ids
    if len(ids) > folder.max_positions:
        raise UsageError(f"the text has {len(ids)} pieces, and {folder.name} reads {folder.max_positions}")
    gaps = np.array(ids) == tokenizer.token_to_id(mask)
    logits = _int8_logits(folder, ids, gaps)
    probabilities = softmax(_torch_logits(folder, ids, gaps) if logits is None else logits)
    return [
        [Filler(tokenizer.decode([index], False).strip(), gap.item(index)) for index in np.argsort(-gap)[:top].tolist()]
        for gap in probabilities
    ]


def _int8_logits(folder: ModelFolder, ids: Row, gaps: np.ndarray) -> np.ndarray | None:
    """For a tagger that kept BERT's masked-LM head, which spares the seconds that importing torch takes.

    The head is not in the graph, because every extraction would wait for its vocabulary-sized matrix to be packed.
    """
    if not (folder.has_head("MaskedLM") and folder.has_int8_graph()):
        return None
    from biodivbert.models.onnx_runtime import OnnxRuntime

    if (states := OnnxRuntime(folder).states(ids)) is None:
        return None
    stored, head = load_file(folder.path / INT8_WEIGHTS), "cls.predictions.transform"

    def product(values: np.ndarray, layer: str) -> np.ndarray:
        whole: np.ndarray = np.einsum("gi,oi->go", values, stored[f"{layer}.weight"])
        return whole * stored[f"{layer}.weight_scale"]

    hidden = product(states[gaps], f"{head}.dense") + stored[f"{head}.dense.bias"]
    hidden *= (1 + np.vectorize(math.erf)(hidden / math.sqrt(2))) / 2
    hidden -= hidden.mean(axis=1, keepdims=True)
    hidden /= np.sqrt(hidden.var(axis=1, keepdims=True) + folder.config["layer_norm_eps"])
    hidden = hidden * stored[f"{head}.LayerNorm.weight"] + stored[f"{head}.LayerNorm.bias"]
    logits: np.ndarray = product(hidden, "bert.embeddings.word_embeddings") + stored["cls.predictions.bias"]
    return logits


def _torch_logits(folder: ModelFolder, ids: Row, gaps: np.ndarray) -> np.ndarray:
    require_train_extra(f"Filling masks with {folder.name}")
    import torch

    from biodivbert.models.loading import load_model

    model = load_model(folder, "MaskedLM", trained=True).eval()
    with torch.inference_mode():
        logits: np.ndarray = model(input_ids=torch.tensor([ids])).logits[0].numpy()[gaps]
    return logits
