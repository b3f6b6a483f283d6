"""Short forms that a document defines, as in "soil organic carbon (SOC)"."""

import re
from collections import defaultdict

from biodivbert.core.name_keys import key, tidy

_DEFINITION = re.compile(r"[(\[]\s*(?:hereafter,?\s+)?([^\W\d_][\w.\-]{0,10}\w(?: \w{1,2})?)\s*[)\],;]")
_DEFINITION_NEXT = re.compile(rf"\s*{_DEFINITION.pattern}")
_CLAUSE_END = re.compile(r".*(?:[;:]|[a-z]{3}\.(?= [A-Z])|\n\s*\n)", re.DOTALL)
_ASIDE = re.compile(r"\([^()]*\)")
_REACH = 160  # characters before the bracket


def is_short_form(text: str) -> bool:
    return (
        2 <= len(text) <= 12 and text.count(" ") <= 1 and not text.islower() and (len(text) <= 3 or not text.istitle())
    )


def defined_after(text: str, start: int, end: int) -> str | None:
    """The short form in the bracket after a name, if it is made from that name."""
    match = _DEFINITION_NEXT.match(text, end)
    if not (match and is_short_form(short := match[1]) and end - start > len(short) + 3):
        return None
    words = text[max(start, end - _REACH) : end].split()
    if short.istitle():  # "Xoo" is made of initials, and an author such as "Lam" is not
        words = [word[0] for word in words]
    endings = (key("".join(words[first:])) for first in range(len(words)))
    return short if any(_abbreviates(key(short.removesuffix("s")), each) for each in endings) else None


class Abbreviations:
    def __init__(self, text: str) -> None:
        self._text = text
        self._places: defaultdict[str, list[int]] | None = None
        self._found: dict[str, list[str]] = {}

    def long_forms(self, short: str) -> list[str]:
        """The stretches before its first definition that hold the short form's letters in order, shortest first."""
        if short not in self._found:
            places = self._definitions()
            starts = places.get(short) or places.get(short.removesuffix("s")) or places.get(f"{short}s") or ()
            forms = (self._long_forms_before(short.removesuffix("s") or short, start) for start in starts)
            self._found[short] = next(filter(None, forms), [])
        return self._found[short]

    def _definitions(self) -> dict[str, list[int]]:
        if self._places is None:
            self._places = defaultdict(list)
            for match in _DEFINITION.finditer(self._text):
                if is_short_form(match[1]):
                    self._places[match[1]].append(match.start())
        return self._places

    def _long_forms_before(self, short: str, end: int) -> list[str]:
        before = _CLAUSE_END.sub("", self._text[max(0, end - _REACH) : end], count=1)
        words, letters = tidy(_ASIDE.sub(" ", before)).split(), key(short)
        lengths = range(1, min(len(words), len(letters) + 4) + 1)
        stretches = (" ".join(words[-length:]) for length in lengths)
        return [each for each in stretches if len(each) > len(short) + 1 and _abbreviates(letters, key(each))]


def _abbreviates(letters: str, long: str) -> bool:
    remaining = iter(long)
    return long[:1] == letters[:1] and all(letter in remaining for letter in letters)
