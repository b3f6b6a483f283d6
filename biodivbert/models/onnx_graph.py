"""The encoders as ONNX graphs for rows of one length, which need no padding.

They are written out rather than traced: it takes no time, needs no masks, and names the stored weights as they are.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from onnx import TensorProto
from transformers import PreTrainedConfig

from biodivbert.models.folder import INT8_GRAPH, INT8_WEIGHTS, RELATION_WEIGHTS, STATES_OUTPUT, first_position
from biodivbert.models.graph_builder import MICROSOFT, GraphBuilder


@dataclass(frozen=True)
class _BertNames:
    """What BERT and its close kin call their layers."""

    block: str = "encoder.layer"
    projections: tuple[str, ...] = ("attention.self.query", "attention.self.key", "attention.self.value")
    attention_output: str = "attention.output.dense"
    attention_norm: str = "attention.output.LayerNorm"
    widen: str = "intermediate.dense"
    narrow: str = "output.dense"
    output_norm: str = "output.LayerNorm"
    pooler: tuple[str, str] = ("bert.pooler.dense", "Tanh")
    classifier: str = "classifier"


_ROBERTA = _BertNames(pooler=("classifier.dense", "Tanh"), classifier="classifier.out_proj")
_BERT_KIN = {
    "bert": _BertNames(),
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA,
    "distilbert": _BertNames(
        block="transformer.layer",
        projections=("attention.q_lin", "attention.k_lin", "attention.v_lin"),
        attention_output="attention.out_lin",
        attention_norm="sa_layer_norm",
        widen="ffn.lin1",
        narrow="ffn.lin2",
        output_norm="output_layer_norm",
        pooler=("pre_classifier", "Relu"),
    ),
}


def has_graph(config: PreTrainedConfig) -> bool:
    names = ("hidden_act", "activation", "hidden_activation", "classifier_activation")
    if any(getattr(config, name, "gelu") != "gelu" for name in names):
        return False
    if config.model_type == "modernbert":
        return all(rope["rope_type"] == "default" for rope in config.rope_parameters.values())
    return config.model_type in _BERT_KIN


def shared_inputs(config: PreTrainedConfig, layer: str) -> list[str]:
    """The linear layers that read the same value as this one, itself included."""
    projections = _BERT_KIN[config.model_type].projections if config.model_type in _BERT_KIN else ()
    for projection in projections:
        if layer.endswith(projection):
            return [layer.removesuffix(projection) + name for name in projections]
    return [layer]


def write_graph(folder: Path, config: PreTrainedConfig, prefix: str, whole_text: bool) -> None:
    """`whole_text` is for a sequence classifier, and `prefix` is the encoder's name within the model."""
    graph = GraphBuilder(*(path for name in (INT8_WEIGHTS, RELATION_WEIGHTS) if (path := folder / name).is_file()))
    count = graph.node("Gather", graph.node("Shape", "input_ids"), graph.constant(1))
    positions = graph.node("Range", graph.constant(0), count, graph.constant(1))
    if config.model_type == "modernbert":
        hidden, classifier = _modernbert(graph, config, prefix, positions, whole_text), "classifier"
    else:
        names = _BERT_KIN[config.model_type]
        hidden, classifier = _bert(graph, config, prefix, positions, names), "classifier"
        if whole_text:
            layer, activation = names.pooler
            hidden, classifier = graph.node(activation, graph.linear(_first(graph, hidden), layer)), names.classifier
    outputs = {"logits": graph.linear(hidden, classifier)}
    if "project.weight" in graph:
        outputs["features"] = graph.linear(hidden, "project")
    if "cls.predictions.bias" in graph:
        outputs[STATES_OUTPUT] = hidden
    if not whole_text:
        outputs = {name: _by_row(graph, value) for name, value in outputs.items()}
    (folder / INT8_GRAPH).write_bytes(graph.model(outputs).SerializeToString())


def _bert(graph: GraphBuilder, config: PreTrainedConfig, prefix: str, positions: str, names: _BertNames) -> str:
    epsilon = getattr(config, "layer_norm_eps", 1e-12)
    embeddings = f"{prefix}.embeddings"
    positions = graph.node("Add", positions, graph.constant(first_position(config.to_dict())))
    hidden = graph.embed(f"{embeddings}.word_embeddings", "input_ids")
    hidden = graph.node("Add", hidden, graph.embed(f"{embeddings}.position_embeddings", positions))
    if f"{embeddings}.token_type_embeddings.weight" in graph:
        hidden = graph.node("Add", hidden, graph.embed(f"{embeddings}.token_type_embeddings", graph.constant([0])))
    hidden = graph.normalize(_by_piece(graph, hidden), f"{embeddings}.LayerNorm", epsilon)
    for index in range(config.num_hidden_layers):
        block = f"{prefix}.{names.block}.{index}"
        projected = graph.linear(hidden, *(f"{block}.{name}" for name in names.projections))
        attended = _attention(graph, config, _query_key_value(graph, config, projected))
        hidden = graph.node("Add", hidden, graph.linear(attended, f"{block}.{names.attention_output}"))
        hidden = graph.normalize(hidden, f"{block}.{names.attention_norm}", epsilon)
        wide = graph.node("Gelu", graph.linear(hidden, f"{block}.{names.widen}"))
        hidden = graph.node("Add", hidden, graph.linear(wide, f"{block}.{names.narrow}", uneven=True))
        hidden = graph.normalize(hidden, f"{block}.{names.output_norm}", epsilon)
    return hidden


def _modernbert(graph: GraphBuilder, config: PreTrainedConfig, prefix: str, positions: str, whole_text: bool) -> str:
    epsilon, inner = config.norm_eps, config.intermediate_size
    column = graph.node("Unsqueeze", graph.node("Cast", positions, to=TensorProto.FLOAT), graph.constant([1]))
    distance = graph.node("Abs", graph.node("Sub", column, graph.node("Transpose", column)))
    far = graph.node("Greater", distance, graph.constant(config.sliding_window, np.float32))
    local_mask = graph.node("Where", far, graph.constant([[[[-1e9]]]], np.float32), graph.constant(0, np.float32))
    head_size = config.hidden_size // config.num_attention_heads
    rotations = {}
    for kind, rope in config.rope_parameters.items():
        frequencies = rope["rope_theta"] ** -(np.arange(0, head_size, 2) / head_size)
        angles = graph.node("Mul", column, graph.constant(frequencies, np.float32))
        rotations[kind] = graph.node("Cos", angles), graph.node("Sin", angles)

    hidden = graph.embed(f"{prefix}.embeddings.tok_embeddings", "input_ids")
    hidden = graph.normalize(_by_piece(graph, hidden), f"{prefix}.embeddings.norm", epsilon)
    for index, kind in enumerate(config.layer_types):
        block = f"{prefix}.layers.{index}"
        normal = graph.normalize(hidden, f"{block}.attn_norm", epsilon) if index else hidden
        *turned, value = _query_key_value(graph, config, graph.linear(normal, f"{block}.attn.Wqkv"))
        start = graph.constant([0])
        turned = [graph.node("RotaryEmbedding", part, start, *rotations[kind], domain=MICROSOFT) for part in turned]
        attended = _attention(graph, config, [*turned, value], local_mask if kind == "sliding_attention" else "")
        hidden = graph.node("Add", hidden, graph.linear(attended, f"{block}.attn.Wo"))
        wide = graph.linear(graph.normalize(hidden, f"{block}.mlp_norm", epsilon), f"{block}.mlp.Wi")
        active = graph.node("Gelu", graph.columns(wide, 0, inner))
        gated = graph.node("Mul", active, graph.columns(wide, inner, 2 * inner))
        hidden = graph.node("Add", hidden, graph.linear(gated, f"{block}.mlp.Wo", uneven=True))
    hidden = graph.normalize(hidden, f"{prefix}.final_norm", epsilon)
    if whole_text:
        by_mean = config.classifier_pooling == "mean"
        mean = graph.node("ReduceMean", _by_row(graph, hidden), graph.constant([1]), keepdims=0)
        hidden = mean if by_mean else _first(graph, hidden)
    return graph.normalize(graph.node("Gelu", graph.linear(hidden, "head.dense")), "head.norm", epsilon)


def _query_key_value(graph: GraphBuilder, config: PreTrainedConfig, projected: str) -> list[str]:
    batch, size = _by_row(graph, projected), config.hidden_size
    return [graph.columns(batch, part * size, (part + 1) * size) for part in range(3)]


def _attention(graph: GraphBuilder, config: PreTrainedConfig, parts: list[str], mask: str = "") -> str:
    heads = config.num_attention_heads
    attended = graph.node("MultiHeadAttention", *parts, "", "", mask, num_heads=heads, domain=MICROSOFT)
    return _by_piece(graph, attended)


def _first(graph: GraphBuilder, hidden: str) -> str:
    return graph.node("Gather", _by_row(graph, hidden), graph.constant(0), axis=1)


def _by_row(graph: GraphBuilder, value: str) -> str:
    return graph.node(
        "Reshape", value, graph.node("Concat", graph.node("Shape", "input_ids"), graph.constant([-1]), axis=0)
    )


def _by_piece(graph: GraphBuilder, value: str) -> str:
    return graph.node("Flatten", value, axis=2)
