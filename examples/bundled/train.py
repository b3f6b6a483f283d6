"""Trains on the labelled text: python -m examples.bundled.train examples/recipes/bundled-1.yaml"""

import logging
import pickle
import random
import sys
from collections import Counter
from collections.abc import Iterator

from biodivbert.benchmarks.labelled import Example, Labelled
from biodivbert.benchmarks.loading import load_labelled
from biodivbert.training.arguments import parse_arguments
from biodivbert.training.ner.arguments import NerArguments
from biodivbert.training.ner.run import train_tagger

from .contexts import ContextVariation, label_substances
from .corpora import CONFIGS, passages_of
from .hard_cases import HardVariation, close_codes, correct, everyday_heads
from .label import LABELLED, RUN, english_words
from .lexicon import Lexicon
from .names import Names
from .occurrences import occurrence_pairs
from .passages import Passage, as_example
from .teachers import PLACE_TEACHER
from .variation import Variation

TYPES = ["Environment", "Location", "Matter", "Organism", "Person", "Phenomena", "Quality", "Taxon", "Time"]

# For each source: the times that a sentence is seen, and the shares of copies with other names and with damage.
_MIXES = {
    "broad": {
        "biodivner": (9.0, 0.1, 0.0),
        "copious": (2.0, 0.25, 0.05),
        "s1000": (3.0, 0.4, 0.04),
        "linnaeus": (1.0, 0.2, 0.0),
        "ecology": (1.5, 0.4, 0.06),
        "taxonomy": (1.2, 0.2, 0.12),
        "references": (1.5, 0.3, 0.1),
    },
    "hard-cases": {
        "biodivner": (3.0, 0.4, 0.0),
        "copious": (0.25, 0.1, 0.1),
        "s1000": (0.7, 0.25, 0.04),
        "linnaeus": (0.1, 0.2, 0.0),
        "ecology": (0.36, 0.65, 0.1),
        "taxonomy": (0.15, 0.2, 0.3),
        "references": (0.2, 0.3, 0.1),
    },
    "contexts": {
        "biodivner": (5.0, 0.6, 0.0),
        "copious": (0.9, 0.2, 0.08),
        "s1000": (3.5, 0.35, 0.03),
        "linnaeus": (1.0, 0.2, 0.0),
        "ecology": (0.9, 0.5, 0.08),
        "taxonomy": (0.45, 0.2, 0.2),
        "references": (1.0, 0.3, 0.1),
    },
}
_LITERATURE = {"ecology", "taxonomy", "references"}
_OTHER_SOURCES = {
    "open-access literature": (
        "CC BY and CC0",
        f"The authors, and Pensoft's taxon tags; otherwise model-labelled, partly by {PLACE_TEACHER} (MIT)",
    ),
    "names from NCBI Taxonomy, GeoNames and ENVO": ("public domain, CC BY and CC0", "NCBI, GeoNames and ENVO"),
}


def mixed(mix: str, passages: list[Passage], names: Names, chance: random.Random) -> Iterator[tuple[str, Example]]:
    if mix == "broad":
        vary = Variation(names, passages, chance)
    else:
        heads = everyday_heads(names, english_words())
        known, lexicon = set(heads), Lexicon(passages)
        for passage in passages:
            if passage.source in _LITERATURE:
                lexicon.relabel(passage)
                correct(passage, known)
            elif passage.source == "s1000":
                close_codes(passage)
            if mix == "contexts" and passage.source != "biodivner":
                lexicon.relabel(passage)
                label_substances(passage)
        vary = (ContextVariation if mix == "contexts" else HardVariation)(names, passages, chance, heads, lexicon)
    for passage in passages:
        times, swap_share, damage_share = _MIXES[mix][passage.source]
        for _ in range(int(times + chance.random())):
            yield passage.source, as_example(vary(passage, swap_share, damage_share))


def validation_examples(name: str) -> list[Example]:
    examples = load_labelled(name, CONFIGS[name]).splits["validation"]
    return [as_example(list(passage.parts())) for example in examples for passage in passages_of(name, example)]


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("biodivbert").setLevel(logging.INFO)
    arguments = parse_arguments(NerArguments, sys.argv[1:])
    chance = random.Random(arguments.seed)
    passages, names = pickle.loads(LABELLED.read_bytes())
    rows = list(mixed(str(arguments.dataset_name), passages, names, chance))
    train = [example for _, example in rows]
    pairs = [pair for source, example in rows if source in _LITERATURE for pair in occurrence_pairs(example, chance)]
    print(len(train), "rows; pairs by pattern:", dict(Counter(pair.label for pair in pairs)), file=sys.stderr)
    taxa = {entity.text for example in train for entity in example.document.entities if entity.type == "Taxon"}
    (RUN / f"{arguments.dataset_name}.names").write_text("\n".join(sorted(taxa)), encoding="utf-8")

    literature = [example for source, example in rows if source in _LITERATURE]
    sources = [load_labelled(name, config) for name, config in CONFIGS.items()] + [
        Labelled("entities", name, None, TYPES, {"train": literature if "literature" in name else []}, *terms)
        for name, terms in _OTHER_SOURCES.items()
    ]
    data = Labelled("entities", "mixed", None, TYPES, {"train": train, "validation": validation_examples("biodivner")})
    train_tagger(data, arguments, sources, pairs)


if __name__ == "__main__":
    main()
