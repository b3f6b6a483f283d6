from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biodivbert.models.decoding import SpanDecoder

LABELS = ["O", "B-A", "I-A", "B-B", "I-B"]


def is_valid(path):
    tags = ["O", *(LABELS[index] for index in path)]
    return all(not tag.startswith("I-") or before[2:] == tag[2:] for before, tag in pairwise(tags))


@given(seed=st.integers(0, 10**6), length=st.integers(1, 4))
def test_the_path_is_the_best_valid_one(seed, length):
    logits = np.random.default_rng(seed).normal(size=(length, len(LABELS)))
    valid = filter(is_valid, product(range(len(LABELS)), repeat=length))
    best = max(valid, key=lambda path: logits[range(length), path].sum())
    assert tuple(SpanDecoder(LABELS, strict_bio=True).best_path(logits)) == best


def test_other_peoples_schemes_give_spans():
    logits = np.eye(2)[[1, 1, 0, 1]] * 50
    for label in ("I-Species", "Species"):
        assert SpanDecoder(["O", label], strict_bio=False)(logits) == [(0, 2, "Species", 1.0), (3, 4, "Species", 1.0)]


def test_a_doubtful_end_lowers_the_score_and_calibration_maps_it():
    logits = np.log([[0.05, 0.9, 0.03, 0.01, 0.01], [0.6, 0.05, 0.3, 0.03, 0.02]])
    assert SpanDecoder(LABELS, True)(logits) == [(0, 1, "A", pytest.approx(0.7))]
    assert SpanDecoder(LABELS, True, {"A": [2, 0]})(logits) == [(0, 1, "A", pytest.approx(0.49 / 0.58, abs=1e-3))]
    assert SpanDecoder(LABELS, True, {"A": [1, -2]})(logits) == []  # too unlikely to report
