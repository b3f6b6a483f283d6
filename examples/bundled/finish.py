"""Tunes the trained model on validation data, scores it and ships it: python -m examples.bundled.finish"""

import json
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from biodivbert.benchmarks.labelled import Example
from biodivbert.benchmarks.loading import load_labelled
from biodivbert.core.records import Entity
from biodivbert.models.decoding import log_odds
from biodivbert.models.folder import (
    BUNDLED_NAME,
    BUNDLED_PATH,
    INT8_GRAPH,
    INT8_WEIGHTS,
    RELATION_WEIGHTS,
    SETTINGS_KEY,
    TOKENIZER_FILES,
    ModelFolder,
)
from biodivbert.models.tagger import Tagger
from biodivbert.scoring.classes import score_classes
from biodivbert.scoring.entities import overlapped
from biodivbert.scoring.evaluation import gold_labels, predict_entities, predict_pairs
from biodivbert.scoring.types import common_types, renamed

from .corpora import CONFIGS
from .label import RUN

TRAINED = RUN / BUNDLED_NAME
# The types that each corpus marks well enough to say that a mention is wrong.
JUDGED = {
    "biodivner": {"Environment", "Matter", "Organism", "Phenomena", "Quality", "Taxon"},
    "copious": {"Location", "Person", "Taxon", "Time"},
    "s1000": {"Taxon"},
}

_FILES = ("config.json", INT8_GRAPH, INT8_WEIGHTS, RELATION_WEIGHTS, *TOKENIZER_FILES)
_RELATION_PRECISION = 0.7


def judged_mentions(folder: ModelFolder, split: str) -> list[tuple[Entity, bool]]:
    """Each mention, and whether it is right: by its exact span on BiodivNER, by overlap where boundaries differ."""
    tagger = Tagger.load(folder)
    judged: list[tuple[Entity, bool]] = []
    for name, types in JUDGED.items():
        data = load_labelled(name, CONFIGS[name])
        found_names, gold_names = common_types(tagger.types, data.labels)
        for example, entities in zip(data.splits[split], predict_entities(tagger, data.splits[split]), strict=True):
            own = [entity for entity in entities if entity.type in types]
            found, gold = renamed(own, found_names), renamed(example.document.entities, gold_names)
            spans = {(entity.start, entity.end, entity.type) for entity in gold}
            exact = [(entity.start, entity.end, entity.type) in spans for entity in found]
            judged += zip(own, exact if name == "biodivner" else overlapped(found, gold), strict=True)
    return judged


def fit_calibration(judged: Sequence[tuple[Entity, bool]]) -> dict[str, list[float]]:
    """One slope, and an offset for each type that its few mentions can only pull so far from the common one."""
    types = sorted({entity.type for entity, _ in judged})
    rows = [[log_odds(entity.score), *(entity.type == kind for kind in types)] for entity, _ in judged]
    fit = LogisticRegression(C=0.3).fit(np.array(rows), [is_right for _, is_right in judged])
    slope, *offsets = fit.coef_[0].tolist()
    return {
        kind: [round(slope, 3), round(offset + fit.intercept_.item(), 3)]
        for kind, offset in zip(types, offsets, strict=True)
    }


def relation_threshold(folder: ModelFolder, pairs: Sequence[Example]) -> float:
    """The lowest at which enough relations are right."""
    tagger = Tagger.load(folder)
    assert tagger.pair_settings
    for threshold in (0.5, 0.6, 0.7, 0.8, 0.9):
        tagger.pair_settings = replace(tagger.pair_settings, threshold=threshold)
        scores = score_classes(gold_labels(pairs), predict_pairs(tagger, pairs))
        print(f"Threshold {threshold}: precision {scores['precision']:.3f}, macro F1 {scores['macro_f1']:.3f}")
        if scores["precision"] >= _RELATION_PRECISION:
            break
    return threshold


def with_settings(path: Path, **settings: Any) -> ModelFolder:
    config = json.loads((path / "config.json").read_bytes())
    config[SETTINGS_KEY] |= settings
    (path / "config.json").write_text(json.dumps(config, indent=2) + "\n", encoding="utf-8")
    return ModelFolder(BUNDLED_NAME, path)


def main() -> None:
    folder = with_settings(TRAINED, calibration={}, name_types=[], date_type=None)
    calibration = fit_calibration(judged_mentions(folder, "validation"))
    threshold = relation_threshold(folder, load_labelled("biodivre", "grouped").splits["validation"])
    relations = folder.settings["relations"] | {"threshold": threshold}
    # To its users the stages are one run.
    datasets = {data["name"]: data for data in reversed(folder.settings["datasets"])}
    with_settings(TRAINED, base_model="biodivbert-lm", datasets=list(datasets.values())[::-1])
    with_settings(TRAINED, calibration=calibration, relations=relations)
    with_settings(TRAINED, name_types=["Location", "Taxon"], date_type="Time")
    for name in _FILES:
        shutil.copyfile(TRAINED / name, BUNDLED_PATH / name)


if __name__ == "__main__":
    main()
