"""Word scores to entities."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from biodivbert.core.tags import tags_to_spans

Calibration = Mapping[str, Sequence[float]]  # for each type, the slope and offset of its scores' log-odds
_LEAST_CALIBRATED = 0.3  # below this, mentions are mostly parts of phrases


def log_odds(score: float) -> float:
    return math.log((score + 1e-4) / (1 - score + 1e-4))


def calibrated(score: float, slope: float, offset: float) -> float:
    return 1 / (1 + math.exp(-slope * log_odds(score) - offset))


def softmax(logits: np.ndarray) -> np.ndarray:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    probabilities: np.ndarray = raised / raised.sum(axis=-1, keepdims=True)
    return probabilities


class SpanDecoder:
    """Finds the likeliest valid tags.

    Only a model known to be trained on strict BIO is held to it. For others, which may open an entity with `I-`,
    each word takes its best tag.
    """

    def __init__(
        self, labels: Sequence[str], strict_bio: bool, calibration: Calibration | None = None, min_score: float = 0
    ) -> None:
        self._min_score = min_score
        self._calibration = calibration or {}
        self._tags = [_as_tag(label) for label in labels]
        self.types = sorted({tag[2:] for tag in self._tags if tag != "O"})
        self._inside = {tag[2:]: index for index, tag in enumerate(self._tags) if tag.startswith("I-")}
        # Row: the tag before, with a last row for the start of the sentence.
        self._allowed = np.array(
            [
                [not (strict_bio and tag.startswith("I-")) or before[2:] == tag[2:] for tag in self._tags]
                for before in [*self._tags, "O"]
            ]
        )

    def __call__(self, logits: np.ndarray) -> list[tuple[int, int, str, float]]:
        """(first word, word after the last, type, score).

        The score is the probability of the least sure tag, or that the entity ends where it does if that is less.
        """
        path = self.best_path(logits)
        spans = tags_to_spans([self._tags[index] for index in path.tolist()])
        if not spans:
            return []
        probabilities = softmax(logits)
        chosen = probabilities[np.arange(len(path)), path].tolist()
        scored = []
        for first, last, kind in spans:
            score = min(chosen[first:last])
            if last < len(path) and kind in self._inside and path[last] != self._inside[kind]:
                score = min(score, 1 - probabilities.item(last, self._inside[kind]))
            if kind in self._calibration:
                score = calibrated(score, *self._calibration[kind])
                if score < _LEAST_CALIBRATED:
                    continue
            if score >= self._min_score:
                scored.append((first, last, kind, score))
        return scored

    def best_path(self, logits: np.ndarray) -> np.ndarray:
        path: np.ndarray = logits.argmax(axis=1)
        if self._allowed[-1, path[0]] and self._allowed[path[:-1], path[1:]].all():
            return path
        penalty = np.where(self._allowed, 0.0, -np.inf)
        totals, steps = logits[0] + penalty[-1], []
        for row in logits[1:]:
            options = totals[:, None] + penalty[:-1]
            steps.append(options.argmax(axis=0))
            totals = options.max(axis=0) + row
        path[-1] = totals.argmax()
        for index in range(len(steps) - 1, -1, -1):
            path[index] = steps[index][path[index + 1]]
        return path


def _as_tag(label: str) -> str:
    if label == "O" or re.match(r"[BIESLU]-.", label):
        return label
    return f"{label}-Entity" if label in {"B", "I"} else f"I-{label}"
