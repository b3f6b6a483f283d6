"""A benchmark as a folder that `load_dataset` reads: Parquet for every config, a card, and the facts behind it."""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

from biodivbert.benchmarks.class_labels import label_names
from biodivbert.benchmarks.scripts import Built, PathLike, Script
from biodivbert.core.cards import render_card
from biodivbert.core.errors import InputError, UsageError
from biodivbert.core.files import filling, user_path
from biodivbert.core.tags import tags_to_spans
from biodivbert.core.version import __version__

FACTS_FILE = "benchmark.json"
FORMAT_VERSION = 1

Facts = dict[str, Any]


def is_benchmark(folder: PathLike) -> bool:
    return (Path(folder) / FACTS_FILE).is_file()


def parquet_path(config: str, split: str) -> str:
    return f"{config}/{split}.parquet"


def read_facts(folder: PathLike) -> Facts:
    path = Path(folder) / FACTS_FILE
    try:
        facts: Facts = json.loads(path.read_bytes())
        is_newer = facts["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError):
        raise InputError(str(path), "not the record of a benchmark; run `biodivbert dataset` again") from None
    if is_newer:
        raise InputError(str(path), "a newer biodivbert wrote this; upgrade to read it")
    return facts


def write_benchmark(name: str, output: PathLike, data_dir: PathLike | None = None) -> Facts:
    script, target = Script(name, data_dir), user_path(output)
    if is_benchmark(target):
        if (earlier := read_facts(target)["name"]) != script.name:
            raise UsageError(f"{target} holds {earlier}; name another folder")
    elif target.is_file() or (target / "README.md").exists():
        raise UsageError(f"{target} holds something else, which would be overwritten; name another folder")

    built = [script.run(config) for config in script.configs]
    facts = {
        "format_version": FORMAT_VERSION,
        "biodivbert_version": __version__,
        "name": script.name,
        **asdict(script.builder.ABOUT),
        "altered_files": script.files.altered,
        "configs": {each.config: _config_facts(each, script.configs[each.config]) for each in built},
    }
    with filling(target) as staging:
        for each in built:
            (staging / each.config).mkdir()
            for split in each.splits:
                _write_parquet(each.table(split), staging / parquet_path(each.config, split))
        (staging / FACTS_FILE).write_text(json.dumps(facts, indent=1), encoding="utf-8")
        (staging / "README.md").write_text(render_benchmark_card(facts, f"./{target.resolve().name}"), encoding="utf-8")
    return facts


def render_benchmark_card(facts: Facts, location: str, license: str | None = None) -> str:
    """`location` is what to give `load_dataset`, such as a Hub id. `license` is the publisher's own word for it."""
    configs = facts["configs"]
    is_tagged = next(iter(configs.values()))["task"] == "entities"
    metadata = {
        "pretty_name": facts["title"],
        "language": ["en"],
        "license": license or facts["license"] or "unknown",
        "task_categories": ["token-classification" if is_tagged else "text-classification"],
        "tags": ["biodivbert", "biology", "named-entity-recognition" if is_tagged else "relation-extraction"],
        "configs": [
            {
                "config_name": name,
                "data_files": [{"split": split, "path": parquet_path(name, split)} for split in config["splits"]],
            }
            | ({} if number else {"default": True})
            for number, (name, config) in enumerate(configs.items())
        ],
    }
    return render_card("benchmark", metadata, facts=facts, location=location, given_license=license)


def _write_parquet(table: Any, path: Path) -> None:
    import pyarrow.parquet

    with path.open("wb") as file:
        pyarrow.parquet.write_table(table, file, compression="zstd", write_page_index=True)


def _config_facts(built: Built, description: str) -> Facts:
    seen = {_text(row) for row in built.splits.get("train", ())}
    splits = {}
    for split, rows in built.splits.items():
        labels = Counter(label for row in rows for label in _labels(row))
        splits[split] = {
            "rows": len(rows),
            "tokens": sum(len(row["tokens"]) for row in rows) if "ner_tags" in built.features else None,
            "labels": dict(labels),
            "also_in_train": sum(_text(row) in seen for row in rows) if seen and split != "train" else None,
        }
    return {
        "description": description,
        "task": "classes" if "label" in built.features else "entities",
        "columns": list(built.features),
        "labels": label_names(built.features),
        "splits": splits,
        "dropped": built.dropped,
    }


def _text(row: dict[str, Any]) -> str:
    return str(row["text"]) if "text" in row else " ".join(row["tokens"])


def _labels(row: dict[str, Any]) -> list[str]:
    if "ner_tags" in row:
        return [kind for _, _, kind in tags_to_spans(row["ner_tags"])]
    return [row["label"]] if "label" in row else [entity["type"] for entity in row["entities"]]
