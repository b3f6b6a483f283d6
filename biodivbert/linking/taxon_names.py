"""The taxa that a name can mean when it stands alone."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from biodivbert.core.name_keys import plural, singulars, stem
from biodivbert.linking import latin
from biodivbert.linking.entries import Candidate, Choice, Form
from biodivbert.linking.everyday import BROAD_WORDS, MODIFIERS, TRAILERS, convention
from biodivbert.linking.index import Names
from biodivbert.linking.spelling import correct_species, correct_word, without_ocr_digits

_SCORES = (1.0, 0.95, 0.9, 0.9, 0.8, 0.7, 0.7, 0.9)  # by `Form`
_SPECIES_WORDS = tuple(f" {word}{dot}" for word in ("sp", "spp", "sps", "spec", "species") for dot in ("", "."))
_PROVISIONAL = re.compile(r" (?:sp|cf|aff)\. ")
_FAMILY_ADJECTIVE = re.compile(r"([A-Za-z]{3,}id) ([a-z]+)")
_SEVERAL_VIRUSES = re.compile(r" (?:and|or) .*(?:viruses|phages)\b")
_GENUS_ONLY = re.compile(r",? \(?(?:spp?|sps|spec|species|gen|n\. ?gen|strains?|isolates?|s\. ?l|s\. ?str|sensu)\b")
_VIRUS = re.compile(r"virus|phage|viroid", re.IGNORECASE)
_DEPENDANT = re.compile(
    r"virus|phage|viroid|symbiont|phytoplasma|parasit|pathogen|-like\b|\b(?:aff|nr)\b|\b[A-Z][A-Za-z]*V\b(?![- ]?\d)"
)
_SECOND_NAME = re.compile(r"(?:\band|\bor|[,+/&]) ?[A-Z][a-z]*\.? (?!et\b|and\b|ex\b|de\b|van\b|von\b|in\b)[a-z]{3}")
_INFLUENZA_A = re.compile(r"\bH\d\d?N\d\d?\b|\b[Ii]nfluenza A\b")
_TYPE_FIRST = re.compile(r"^type ([A-D]) (?:\w+ )?(influenza|hepatitis)")
_COLLECTION_CODE = re.compile(r"[A-Z]{3,}[ :-]*(?:[A-Z]+-?)?\d[\d.-]{2,}")
_PARENTHESES = re.compile(r" ?[(\[]([^()\[\]]*)[)\]]")
_LAST_BINOMIAL = re.compile(r" [A-Z][a-z]*\.? [a-z]{3}(?!.* [A-Z][a-z]+ [a-z]{3})")
_NOT_IN_APPOSITION = re.compile(r"\b(?:of|on|in|from|with|and|or|x) |[×+/]|^[A-Z][a-z]*\.? [a-z]+(?:a|us|um|is|i|ae)\b")
_ENGLISH_ENDINGS = {
    "ids": "idae", "id": "idae", "pterans": "ptera", "pteran": "ptera", "bacterial": "bacteria",
    "bacteria": "bacterium", "cocci": "coccus", "coccal": "coccus", "illi": "illus", "amoebae": "amoeba",
    "viral": "virus",
}  # fmt: skip
_PLANT = re.compile(r" (?:plant|tree|seedling|sapling|seed)s?$")
_MOST_WORDS = 12
_MOST_HOMONYMS = 200  # NCBI has thousands of taxa called "environmental samples"


class Match(NamedTuple):
    candidates: list[Candidate]
    score: float

    def at_most(self, score: float) -> "Match":
        return Match(self.candidates, min(self.score, score))


def plain_choice(name: str, candidates: list[Candidate]) -> Choice | None:
    """A correct scientific name of one taxon. Lists are mostly of these, which need none of the rules."""
    if not candidates:
        return None
    first = candidates[0]
    if first.form > Form.SYNONYM or first.written != name or any(each.id != first.id for each in candidates[1:]):
        return None
    if " " in name:
        is_plain = not name.endswith(_SPECIES_WORDS)
    else:
        is_plain = len(name) > 2 and name.isalpha() and stem(name) not in BROAD_WORDS and not convention(name)
    return Choice(first, _SCORES[first.form]) if is_plain else None


def match_name(names: Names, text: str, deliberate: Container[str]) -> Match | None:
    """The first reading of a tidy text that the vocabulary knows. `deliberate` words are not taken for misspellings."""
    if stem(text) in BROAD_WORDS:
        return None
    if found := match_whole(names, text) or _match_latin(names, text):
        return found
    for variant in _variants(text):
        if stem(variant) not in BROAD_WORDS and (found := match_whole(names, variant) or _match_latin(names, variant)):
            is_animal = found.candidates[0].lineage().get("kingdom") in ("Animalia", "Metazoa")
            return None if is_animal and _PLANT.search(text) else found.at_most(0.8)  # "spider plant"
    return _match_family(names, text) or _match_virus(names, text) or _match_misspelt(names, text, deliberate)


def match_whole(names: Names, text: str) -> Match | None:
    """The name as written, as everyone uses it, or in the other number."""
    if text.endswith(_SPECIES_WORDS):
        genus = text.rpartition(" ")[0]
        return None if stem(genus) in BROAD_WORDS else match_whole(names, genus)
    if (usual := convention(text)) and usual.anywhere and (found := match_any(names, usual.means)):
        return found.at_most(0.9)
    if found := match_any(names, [text, text.replace(" strain ", " ")] if " strain " in text else [text]):
        # "tiger sharks" are the species before they are its genus.
        if " " in text and found.candidates[0].form > Form.SYNONYM and not found.candidates[0].species:
            one = match_any(names, singulars(text))
            return one if one and all(each.species for each in one.candidates) else found
        return found
    for other in singulars(text) or [plural(text)]:
        # "acacias" are Acacia, but "Andes" and "Indians" are not the genera that they would make.
        latin_too = other.endswith(("a", "virus")) and (text.islower() or " " in text or other.endswith("virus"))
        usable = [each for each in _admissible(names, other) if each.form > Form.SYNONYM or latin_too or " " in other]
        if usable:
            return _match(usable, other).at_most(0.9)
    for ending, latin_ending in _ENGLISH_ENDINGS.items():
        if text.endswith(ending) and len(text) > 6 and " " not in text:
            found = match_scientific(names, text.removesuffix(ending).capitalize() + latin_ending)
            return found and found.at_most(0.8)
    return None


def match_exact(names: Names, text: str) -> Match | None:
    candidates = _admissible(names, text)
    return _match(candidates, text) if candidates else None


def match_scientific(names: Names, text: str) -> Match | None:
    candidates = [each for each in _admissible(names, text) if each.form <= Form.SYNONYM or each.form == Form.LOOSE]
    return _match(candidates, text) if candidates else None


def match_any(names: Names, texts: list[str]) -> Match | None:
    return next(filter(None, (match_exact(names, text) for text in texts)), None)


def match_parts(names: Names, name: latin.LatinName) -> Match | None:
    """A subspecies, variety or strain that the vocabulary lacks gives its species."""
    if name.rest and name.epithet and (found := match_scientific(names, name.species + name.rest)):
        return found
    found = match_scientific(names, name.canonical) if name.infraspecific else None
    if found and len({each.id for each in found.candidates}) == 1:
        return found
    found = match_scientific(names, name.species)
    return found.at_most(0.9) if found and name.infraspecific else found


def names_one_species(name: latin.LatinName) -> bool:
    """Whether the words after the binomial leave it the subject, unlike those of "Spodoptera litura granulovirus"."""
    return not (name.is_hybrid_formula or _DEPENDANT.search(name.rest) or _SECOND_NAME.search(name.rest))


def _admissible(names: Names, text: str) -> list[Candidate]:
    candidates = names.lookup(text)
    return [each for each in candidates if _is_admissible(each, text)] if len(candidates) <= _MOST_HOMONYMS else []


def _is_admissible(candidate: Candidate, text: str) -> bool:
    if candidate.form == Form.ACRONYM:
        return len(text) > 2 and text[0].isupper() and not text[1:].islower()
    if candidate.form == Form.LOOSE and " " in text and candidate.rank == "genus":  # a species not yet entered
        return False
    if candidate.form == Form.STRAIN:
        return bool(_COLLECTION_CODE.match(text))
    if candidate.form == Form.FOREIGN:  # short ones are also English words: "pie", "chat", "ache"
        return len(text) > 6
    # Without their dot and space, "P. inus" and "A. bies" would be genera.
    return (
        len(text) > 2
        and not (text[1] == "." and " " not in candidate.written)
        and not (text.isupper() and len(text) < 5)
    )


def _match(candidates: list[Candidate], text: str) -> Match:
    if len(candidates) > 1:
        scientific = [each for each in candidates if each.form <= Form.SYNONYM]
        common = [each for each in candidates if each.form in (Form.PREFERRED, Form.COMMON)]
        # "gorilla" is the species and "Gorilla" the genus.
        candidates = (common if text.islower() else scientific) or scientific or common or candidates
        spaced = [each for each in candidates if each.written.lower() == text.lower()]
        if scientific and spaced:
            candidates = spaced
        # "Bacteria" is hardly ever the stick insect, nor a synonym an unnamed isolate that was once filed under it.
        candidates = (
            [each for each in candidates if each.rank in ("domain", "kingdom")]
            or [each for each in candidates if not _PROVISIONAL.search(each.name) or each.form == Form.ACCEPTED]
            or candidates
        )
    return Match(candidates, _SCORES[min(each.form for each in candidates)])


def _match_latin(names: Names, text: str) -> Match | None:
    name = latin.parse(text)
    if name is None or name.abbreviated or not (name.rest or name.epithet):
        return None
    if name.epithet:
        return match_parts(names, name) if names_one_species(name) else None
    if stem(name.genus) not in BROAD_WORDS and _is_genus_alone(name):
        return match_scientific(names, name.genus)
    return None


def _is_genus_alone(name: latin.LatinName) -> bool:
    if _GENUS_ONLY.match(name.rest):
        return not re.search(r"\b(?:aff|cf|nr)\b", name.rest) and not _VIRUS.search(name.rest)
    # Capitals alone do not make authors: "Victoria Crowned Pigeon".
    return latin.is_authorship(name.rest) and (latin.has_year(name.rest) or bool(re.search(r"[.(]| L$", name.rest)))


def _variants(text: str) -> Iterator[str]:
    """The name without what stands around it."""
    if (repaired := without_ocr_digits(text)) != text:
        yield repaired
    if (bare := text.strip("[]().'? ")) != text and bare:
        yield bare
    if inside := _PARENTHESES.findall(text):
        yield from (each for each in inside if latin.parse(each) and re.match(r"\S+ [a-z]{3}", each))
        text = _PARENTHESES.sub("", text).strip()
        yield text
    words = re.sub(r"^anti-|-(?:infected|induced|specific|positive)$", "", text).split()[:_MOST_WORDS]
    while len(words) > 1 and stem(words[0]) in MODIFIERS and not re.fullmatch(r"A\.?|An\.", words[0]):
        del words[0]
        yield " ".join(words)
    while len(words) > 1 and stem(words[-1]) in TRAILERS:
        del words[-1]
    if words and " ".join(words) != text:
        yield " ".join(words)
    if (last := _LAST_BINOMIAL.search(text)) and not _NOT_IN_APPOSITION.search(text, 0, last.start() + 1):
        yield text[last.start() + 1 :]  # "the oak Quercus robur"
    if text.islower() and len(words) > 2:  # "quercus robur l."
        yield text.capitalize()


def _match_family(names: Names, text: str) -> Match | None:
    """Carabid beetles are Carabidae, but aphid parasitoids are no aphids."""
    words = _FAMILY_ADJECTIVE.fullmatch(text)
    if not (words and (family := match_whole(names, words[1])) and (group := match_whole(names, words[2]))):
        return None
    around = {each.name for each in group.candidates}
    inside = [each for each in family.candidates if not around.isdisjoint(each.lineage().values())]
    return Match(inside, 0.8) if inside else None


def _match_virus(names: Names, text: str) -> Match | None:
    """Viruses are named in free words, so the longest stretch that the vocabulary knows stands for the whole."""
    if _INFLUENZA_A.search(text):
        return (found := match_exact(names, "Influenza A virus")) and found.at_most(0.8)
    if not _VIRUS.search(text) or _SEVERAL_VIRUSES.search(text):
        return None
    words = _TYPE_FIRST.sub(r"\2 \1", _PARENTHESES.sub("", text)).split()[:_MOST_WORDS]
    for length in range(len(words), 1, -1):
        for start in range(len(words) - length + 1):
            part = " ".join(words[start : start + length]).replace("viruses", "virus")
            if _VIRUS.search(part):
                spellings = [
                    part,
                    part.replace(" type ", " "),
                    re.sub(r"virus (?=\d)", "virus type ", part),
                    re.sub(r" \w+virus\b", " virus", part) if length > 2 else part,
                ]
                if found := match_any(names, list(dict.fromkeys(spellings))):
                    return found.at_most(0.75)
    return None


def _match_misspelt(names: Names, text: str, deliberate: Container[str]) -> Match | None:
    name = latin.parse(text.capitalize() if " " in text and (text.islower() or text.isupper()) else text)
    if name is None or name.abbreviated:
        return None
    if name.epithet:
        right = correct_species(names, name.genus, name.epithet, deliberate) if names_one_species(name) else None
        found = right and match_parts(names, name._replace(genus=right.split()[0], epithet=right.split()[1]))
    else:
        is_genus = bool(_GENUS_ONLY.match(name.rest))
        may_be_slip = (is_genus or not name.rest) and name.genus not in deliberate
        right = correct_word(names, name.genus, is_genus=is_genus) if may_be_slip else None
        found = right and match_scientific(names, right)
    return found.at_most(0.7) if found else None
