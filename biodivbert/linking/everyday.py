"""What readers know and vocabularies do not say. The lists here and in everyday_names.tsv are model-written."""

import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from biodivbert.core.name_keys import stem
from biodivbert.core.tables import read_table


def stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


# Words for no one taxon, though a vocabulary may have them as a genus or a common name.
BROAD_WORDS = stems("""
    adult alga algae animal area assemblage benthos biota bush calf cancer carnivore chaos colony community complex
    consumer crop data decomposer detritivore egg embryo family fauna female fish flora flower forb fruit game genus
    genera grazer group herb herbivore host hybrid imago individual invertebrate isolate juvenile larva larvae leaf
    livestock macrophyte major male meta microbe microbiome microbiota microorganism minor nymph offspring omnivore
    organism parasite parasitoid pathogen pest phytoplankton plankton plant pollinator population predator prey producer
    pupa pupae root sapling seed seedling shrub species specimen strain subspecies symbiont taxa taxon tree type variety
    vector vegetation viral virus weed wildlife worker zooplankton
""")
# These mean one species, though the names of many others end in them: a sea lion is not a kind of lion.
ONE_SPECIES_WORDS = stems("canary leopard lion mango medaka pear plum tiger turbot turkey wolf")
# Words beside a name that leave the taxon as it is.
MODIFIERS = stems("""
    the a an adult juvenile young old larval immature mature male female pregnant newborn neonatal captive feral
    domestic domesticated farmed cultivated invasive introduced endemic endangered breeding nesting worker
    transgenic mutant knockout wild-type wt nude inbred laboratory infected healthy anti genus species strain
    family sprague-dawley sprague dawley wistar balb/c c57bl/6 c57bl/6j
""")
TRAILERS = stems("""
    species sp spp plant tree seedling sapling seed individual population specimen adult juvenile larva larvae egg
    female male worker colony embryo cell strain isolate mutant cultivar
""")

_LABORATORY = re.compile(
    r"\b(?:proteins?|cells?|mutants?|mutations?|transgenic|knockout|in vi(?:tro|vo)|expression|receptors?"
    r"|enzymes?|plasmids?|genes?|genomes?|mRNA|doses?|tissues?|assays?)\b"
    r"|\b(?:antibod|carcinogen|immun|inject|neuron|transcript|transfect|tumou?r|vaccin)"
)
_FIELD = re.compile(
    r"\b(?:habitat|forests?\b|(?<!CpG )island|ecosystem|ecolog|biodiversity|predat|wildlife|abundance|landscape"
    r"|invasive|foraging|vegetation|pollinat|study (?:area|site)|nests?\b|traps?\b)"
)


class Convention(NamedTuple):
    name: str
    means: list[str]  # scientific names, of which a vocabulary will know one
    anywhere: bool


def convention(text: str) -> Convention | None:
    found = _conventions().get(stem(text))
    if found is None:
        return None
    # "CAT" is no cat, and "Siv" no virus.
    return None if len(text) <= 4 and text[1:2].isupper() != found.name[1].isupper() else found


def laboratory_lead(text: str) -> int:
    """How many more of the text's words speak of the laboratory than of the field."""
    return len(_LABORATORY.findall(text)) - 3 * len(_FIELD.findall(text))


@cache
def _conventions() -> dict[str, Convention]:
    text = (files("biodivbert.linking") / "everyday_names.tsv").read_text(encoding="utf-8")
    rows = (row.cells for row in read_table(text, "everyday_names.tsv", wanted=["name", "means"]).rows)
    return {
        stem(name): Convention(name, means.split("|"), where == "anywhere")
        for names, means, where in rows
        for name in names.split("|")
    }
