"""Weights as int8 tensors and scales, under their stock names.

A matrix `X.weight` stands for `weight * X.weight_scale[:, None]`, times `X.input_scale[None, :]` where there is one.
"""

from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

Weights = dict[str, np.ndarray]

# x86 cores without VNNI add pairs of products in 16 bits, which full 8-bit weights overflow.
_PRODUCT_LIMIT = 63
_STORAGE_LIMIT = 127
_HEADROOM = 1.1  # for inputs above those that calibration saw
_SMALL = 1e-8


def quantize(
    weights: Mapping[str, np.ndarray], input_scales: Mapping[str, np.ndarray], kept: Collection[str] = ()
) -> Weights:
    """Every matrix in int8, but for those whose names start with one of `kept`.

    `input_scales` has an entry for each layer that will be multiplied in int8.
    """
    stored: Weights = {}
    for name, array in weights.items():
        layer = name.removesuffix(".weight")
        if array.ndim != 2 or array.dtype.kind != "f" or name.startswith(tuple(kept)):
            stored[name] = array
            continue
        limit = _STORAGE_LIMIT
        if layer in input_scales:
            stored[f"{layer}.input_scale"] = input_scales[layer]
            array, limit = array / input_scales[layer], _PRODUCT_LIMIT
        scale = np.maximum(np.abs(array).max(axis=1), _SMALL) / limit
        stored[name] = np.round(array / scale[:, None]).astype(np.int8)
        stored[f"{layer}.weight_scale"] = scale.astype(np.float32)
    return stored


def balancing_scale(input_peaks: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """A factor for each input that shares its outliers evenly with the weights (SmoothQuant, Xiao et al. 2023).

    The factors also bring the inputs within ±1.
    """
    floor = max(float(np.median(input_peaks)), _SMALL)  # an input that calibration saw quiet may yet be loud
    weight_peaks = np.maximum(np.abs(weight).max(axis=0), _SMALL)
    peaks = np.maximum(input_peaks, floor)
    shared = np.sqrt(weight_peaks / peaks)
    scale: np.ndarray = (shared / (shared * peaks).max() / _HEADROOM).astype(np.float32)
    return scale


def save_weights(weights: Weights, path: Path) -> None:
    path.touch()
    usual_mode = path.stat().st_mode
    try:
        save_file(weights, path, metadata={"format": "pt"})
    except SafetensorError as error:
        raise OSError(f"cannot write {path.name}: {error}") from None
    path.chmod(usual_mode)  # it makes a file that only its owner can read


def load_as_float(path: Path) -> Weights:
    stored = load_file(path)
    weights = {name: array for name, array in stored.items() if not name.endswith((".weight_scale", ".input_scale"))}
    for name, array in weights.items():
        if array.dtype == np.int8:
            layer = name.removesuffix(".weight")
            weights[name] = array * stored[f"{layer}.weight_scale"][:, None]
            if f"{layer}.input_scale" in stored:
                weights[name] *= stored[f"{layer}.input_scale"]
    return weights
