"""The spelling under which a name is filed, and the English plurals that hide one."""

import re
import unicodedata
from functools import lru_cache

LONGEST_NAME = 300  # characters

_NOT_IN_KEY = bytes(code for code in range(128) if not chr(code).isalnum() and chr(code) != "+")
_LIGATURES = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "þ": "th", "ð": "d"})
_LINE_END_HYPHEN = re.compile(r"(?<=[^\W\d_])(?:[-‐]\s+(?=[a-z])(?!and\b|or\b)|[\u00ad\ufffe¬]\s*)")
_SIGNS = str.maketrans({"’": "'", "‘": "'", "‐": "-", "‑": "-", "–": "-", "_": " ", "*": "", "\u200b": ""})
_IRREGULAR = {"mice": "mouse", "lice": "louse", "geese": "goose", "oxen": "ox", "cacti": "cactus", "octopi": "octopus"}
_STEMMING = [
    (re.compile(ending), replacement)
    for ending, replacement in [("(?<=..[^su])s$", ""), ("(?<=[sxzho])e$", ""), ("(?:ie|y)$", "i"), ("lve$", "lf")]
]


def key(name: str) -> str:
    """Letters and digits alone, so that case, accents, hyphens and lost or added spaces make no difference.

    Indexes store these keys: a change here needs a new format version.
    """
    if name.isascii():
        return name.encode().translate(None, _NOT_IN_KEY).lower().decode()
    plain = unicodedata.normalize("NFKD", name).casefold().translate(_LIGATURES)
    return "".join(character for character in plain if character.isalnum() or character == "+")


def tidy(mention: str) -> str:
    """The mention on one line, with plain signs and with the words that a line end broke made whole."""
    mention = _LINE_END_HYPHEN.sub("", unicodedata.normalize("NFKC", mention)).translate(_SIGNS)
    return " ".join(mention.split()).strip(',;:"“” ').removesuffix("'s")


def singulars(text: str) -> list[str]:
    """What the text may be the plural of, likeliest first."""
    lower = text.lower()
    forms = [text[: -len(plural)] + one for plural, one in _IRREGULAR.items() if lower.endswith(plural)]
    if lower.endswith("s") and not lower.endswith(("ss", "us", "is")) and len(text) > 3:
        forms.append(text[: -2 if lower.endswith("viruses") else -1])
        if lower.endswith("ies"):
            forms.append(text[:-3] + "y")
        elif lower.endswith("ves"):
            forms.append(text[:-3] + "f")
        elif lower.endswith(("ses", "xes", "zes", "ches", "shes", "oes")):
            forms.append(text[:-2])
    return forms


def plural(text: str) -> str:
    if text.endswith("y") and text[-2:-1] not in "aeou":
        return text[:-1] + "ies"
    return text + ("es" if text.endswith(("s", "x", "ch", "sh")) else "s")


@lru_cache(maxsize=10_000)
def stem(text: str) -> str:
    """One key for a singular and its plural."""
    lower = text.lower()
    for many, one in _IRREGULAR.items():
        if lower.endswith(many):
            lower = lower[: -len(many)] + one
    word = key(lower)
    for ending, replacement in _STEMMING:
        word = ending.sub(replacement, word)
    return word
