"""Linking to an ontology or a plain list of terms."""

import re
from collections.abc import Iterator

from biodivbert.core.abbreviations import Abbreviations, is_short_form
from biodivbert.core.name_keys import singulars, stem, tidy
from biodivbert.core.records import Entity
from biodivbert.linking.entries import Candidate, Choice, Form, surest
from biodivbert.linking.everyday import stems
from biodivbert.linking.index import Names

HABITAT_TYPES = ("environment", "habitat")

# ENVO says "grassland area" and "marine biome" where papers say "grassland" and "marine".
_HABITAT_ENDINGS = ("area", "ecosystem", "biome", "zone")
_HABITAT_WORD = re.compile(r" (?:habitat|environment|ecosystem|area|site|system)$")
_USUAL_TERMS = {
    "forest": "forested area",
    "rainforest": "forested area",
    "water": "liquid water",
    "cropland": "area of cropland",
}
_FORMULAS = {
    "C": "carbon", "N": "nitrogen", "P": "phosphorus", "K": "potassium", "S": "sulfur", "Ca": "calcium",
    "Mg": "magnesium", "Na": "sodium", "Fe": "iron", "Zn": "zinc", "Cu": "copper", "Pb": "lead", "Cd": "cadmium",
    "Hg": "mercury", "Al": "aluminium", "Mn": "manganese", "CO2": "carbon dioxide", "CH4": "methane", "O2": "dioxygen",
    "N2O": "dinitrogen oxide", "H2O": "water", "NO3-": "nitrate", "NO3−": "nitrate", "NH4+": "ammonium",
}  # fmt: skip
_TOO_GENERAL = stems("""
    area bank bed belt block body community complex cover ecosystem edge environment face field floor habitat land layer
    level line network patch place plot point range region scale section site stand station structure surface system
    unit zone
""")
_PHRASE = re.compile(r"\b(?:of|in|on|with|and|or|near|non|through|under|from|at|by)\b|[,/(]")
_SPELLINGS = (("colour", "color"), ("sulph", "sulf"), ("isation", "ization"), ("savannah", "savanna"), ("grey", "gray"))
_SYMBOL_LENGTH = 4  # up to here, case tells CO from Co


def link_terms(names: Names, text: str, mentions: list[Entity]) -> list[Choice | None]:
    abbreviations = Abbreviations(text)
    choices: dict[tuple[str, str], Choice | None] = {}
    for mention in mentions:
        if (mention.text, mention.type) not in choices:
            name = tidy(mention.text)
            forms = abbreviations.long_forms(name) if is_short_form(name) else []
            found = (
                _choose(names, form, mention.type.lower() in HABITAT_TYPES)
                for form in forms or [name, _FORMULAS.get(name, name)]
            )
            choice = next(filter(None, found), None)
            choices[mention.text, mention.type] = choice.at_most(0.85) if choice and forms else choice
    return [choices[mention.text, mention.type] for mention in mentions]


def _choose(names: Names, name: str, is_habitat: bool) -> Choice | None:
    spellings = list(_spellings(name))
    found = [_lookup(names, spelling) for spelling in spellings]
    for candidates in found:
        if candidates and candidates[0].form < Form.LOOSE:
            score = 1.0 if candidates is found[0] and candidates[0].form == Form.ACCEPTED else 0.9
            return Choice(candidates[0], score) if len(candidates) == 1 else None
    if stem(name) in _TOO_GENERAL:
        return None
    for spelling in spellings:
        bare = _HABITAT_WORD.sub("", spelling.lower())
        options = [_USUAL_TERMS[bare]] if bare in _USUAL_TERMS else []
        options.append(f"{spelling} atom")  # how ChEBI names an element
        if is_habitat and stem(bare) not in _TOO_GENERAL:
            options += [bare, *(f"{bare} {ending}" for ending in _HABITAT_ENDINGS)]
        for option in options:
            if len(candidates := _lookup(names, option)) == 1 and candidates[0].form == Form.ACCEPTED:
                return Choice(candidates[0], 0.8)
    # ChEBI files a compound's ordinary names as related ones; elsewhere a related word may be far off.
    if (loose := next(filter(None, found), None)) and (" " in name or loose[0].id.startswith("CHEBI:")):
        # "density" is loosely "mass density", but a paper may mean any other.
        return Choice(loose[0], 0.7) if len(loose) == 1 and stem(name) not in stem(loose[0].name) else None
    # A beech forest is a forest.
    if is_habitat and " " in name and not _PHRASE.search(name):
        head = name.partition(" ")[2]
        choice = None if stem(head) in _TOO_GENERAL else _choose(names, head, is_habitat)
        return choice.at_most(0.6) if choice and choice.score != 0.7 else None
    return None


def _spellings(name: str) -> Iterator[str]:
    american = name.lower()
    for british, spelling in _SPELLINGS:
        american = american.replace(british, spelling)
    for each in [name] if american == name.lower() else [name, american]:
        yield each
        yield from singulars(each)


def _lookup(names: Names, name: str) -> list[Candidate]:
    candidates = names.lookup(name)
    if len(name) <= _SYMBOL_LENGTH and not (name[1:].isalpha() and name[1:].islower() and len(name) > 2):
        return surest(each for each in candidates if each.written == name)
    # The key drops the signs that tell "alanine" from "(+)-alanine", and the case that tells "sand" from "SAND".
    words = [each for each in candidates if name.isupper() or not each.written.isupper()]
    return surest([each for each in words if each.written.lower() == name.lower()] or words)
