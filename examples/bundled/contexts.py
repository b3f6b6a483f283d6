"""What the third stage adds: substances, codes that only their context explains, and mentions in strange company."""

import random
import re
from collections.abc import Sequence

from .hard_cases import HardVariation
from .lexicon import Lexicon
from .names import Names
from .passages import Label, Passage, maybe
from .variation import Parts
from .words import FORMULAS, SUBSTANCE_NAMES, SUBSTANCES

_CONCEPTS = {"Environment", "Matter", "Organism", "Phenomena", "Quality"}
_CODE = re.compile(r"(?<![\w-])(?=\w*[A-Za-z]{2})[A-Za-z]\w*[A-Z\d]\w*(?![\w-])")
_WORD = re.compile(r"\b[A-Za-z]{3,}\b")
_SEPARATORS = (" , ", " , ", " ; ", " and ", " ( ", " ) , ", " : ")


def label_substances(passage: Passage) -> None:
    """The teacher knew only those in BiodivNER, and its silence about the rest taught that they are nothing."""
    for match in SUBSTANCES.finditer(passage.text):
        start, end = match.span()
        passage.claims = [claim for claim in passage.claims if claim[:2] != (start, end) or isinstance(claim[2], str)]
        passage.claim_head(start, end, "Matter")
    passage.claim_all(FORMULAS, maybe("Matter"))


class ContextVariation(HardVariation):
    def __init__(
        self, names: Names, passages: Sequence[Passage], chance: random.Random, heads: list[str], lexicon: Lexicon
    ) -> None:
        super().__init__(names, passages, chance, heads, lexicon)
        plain = [(each.source, text) for each in passages for text, label in each.parts() if label == "O"]
        self._codes = sorted({code for source, text in plain if source != "copious" for code in _CODE.findall(text)})
        words = {word for source, text in plain if source == "biodivner" for word in _WORD.findall(text)}
        tagged = {word.lower() for each in passages for span in each.claimed(*_CONCEPTS) for word in _words(each, span)}
        self._fillers = sorted(word for word in words if word.islower() and word not in tagged)

    def __call__(self, passage: Passage, swap_share: float, damage_share: float) -> Parts:
        parts = super().__call__(passage, swap_share, damage_share)
        if passage.source in {"s1000", "linnaeus"} and self._chance.random() < 0.5:
            return [(_CODE.sub(self._code, text) if label == "O" else text, label) for text, label in parts]
        # A changed row loses its relation pairs, so the rows that are still whole stay so.
        if passage.source == "biodivner" and "".join(text for text, _ in parts) != passage.text:
            return self._listed(parts) if self._chance.random() < 0.25 else self._estranged(parts)
        return parts

    def _swapped(self, text: str, label: Label, source: str) -> str:
        if label == "Matter" and self._chance.random() < 0.4:
            return self._chance.choice(SUBSTANCE_NAMES)
        if label in _CONCEPTS and source == "biodivner" and self._chance.random() < 0.4:
            return text
        return super()._swapped(text, label, source)

    def _code(self, _match: re.Match[str]) -> str:
        return self._chance.choice(self._codes)

    def _estranged(self, parts: Parts) -> Parts:
        def other(word: re.Match[str]) -> str:
            return self._chance.choice(self._fillers) if self._chance.random() < 0.15 else word[0]

        return [
            (_WORD.sub(other, text) if label == "O" else self._recased(text, label), label) for text, label in parts
        ]

    def _listed(self, parts: Parts) -> Parts:
        """As in keywords and the headers of a table."""
        items = [(self._recased(text, label), label) for text, label in parts if label != "O"]
        items += [(self._chance.choice(self._fillers), "O") for _ in range(1 + len(items) // 2)]
        self._chance.shuffle(items)
        separator = self._chance.choice(_SEPARATORS)
        return [part for item in items for part in (item, (separator, "O"))][:-1]

    def _recased(self, text: str, label: Label) -> str:
        if label not in _CONCEPTS or not text[1:].islower() or self._chance.random() > 0.3:
            return text
        return self._chance.choice([str.lower, str.capitalize, str.title])(text)


def _words(passage: Passage, span: tuple[int, int]) -> list[str]:
    return _WORD.findall(passage.text, *span)
