"""Text to the windows of word pieces that an encoder reads, the same in training and in prediction."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain

from tokenizers import Tokenizer

from biodivbert.core.sentences import split_sentences
from biodivbert.core.tags import Span, split_words

LONGEST_SENTENCE = 4000  # words
_REMEMBERED_WORDS = 30_000
_BREAK = re.compile(r"(?<=[^\W\d_])[-¬][ \t]*(?:\r{0,2}\n|\r)[ \t]*(?=[a-z])")


@dataclass(slots=True)
class Window:
    ids: list[int]
    first_pieces: list[int]  # where each of its words starts in `ids`
    words: range  # the sentence's words that it holds
    owned: range  # those that it answers for, because no other window gives them more context


@dataclass(slots=True)
class Sentence:
    words: list[Span]
    windows: list[Window]


def special_ids(tokenizer: Tokenizer) -> tuple[list[int], list[int]]:
    """The pieces before and after a text, such as [CLS] and [SEP]."""
    encoding = tokenizer.encode("a")
    own = [index for index, sequence in enumerate(encoding.sequence_ids) if sequence is not None]
    return encoding.ids[: own[0]], encoding.ids[own[-1] + 1 :]


class WindowEncoder:
    def __init__(self, tokenizer: Tokenizer, max_length: int) -> None:
        self._tokenizer = tokenizer
        self._opening, self._closing = special_ids(tokenizer)
        self._room = max_length - len(self._opening) - len(self._closing)
        self._pieces: dict[str, list[int]] = {}

    def __call__(self, text: str) -> Iterator[Sentence]:
        for start, end in split_sentences(text):
            spans = split_words(text, start, end)
            if _BREAK.search(text, start, end):
                spans = _join_broken_words(text, spans)
            for part in _parts(text, spans):
                pieces = [self._word_pieces(text[first:last]) for first, last in part]
                # Control characters and the like have no pieces, and so no tag of their own.
                words = [span for span, ids in zip(part, pieces, strict=True) if ids]
                if words:
                    yield Sentence(words, self._windows([ids for ids in pieces if ids]))

    def _word_pieces(self, word: str) -> list[int]:
        pieces = self._pieces.get(word)
        if pieces is None:
            if len(self._pieces) >= _REMEMBERED_WORDS:
                self._pieces.clear()
            # Byte-level vocabularies need the space to know that a word starts; the others ignore it. A word is
            # tagged by its first piece, so the tail of a gene sequence need not crowd out its neighbours.
            ids = self._tokenizer.encode(f" {_BREAK.sub('', word)}", add_special_tokens=False).ids
            pieces = self._pieces[word] = ids[: max(1, self._room // 4)]
        return pieces

    def _windows(self, pieces: list[list[int]]) -> list[Window]:
        before = [0, *accumulate(map(len, pieces))]
        held = list(_overlapping_ranges(before, self._room))
        borders = [0, *((held[i].start + held[i - 1].stop) // 2 for i in range(1, len(held))), len(pieces)]
        return [
            Window(
                [*self._opening, *chain.from_iterable(pieces[words.start : words.stop]), *self._closing],
                [before[word] - before[words.start] + len(self._opening) for word in words],
                words,
                range(borders[index], borders[index + 1]),
            )
            for index, words in enumerate(held)
        ]


def _parts(text: str, words: list[Span]) -> Iterator[list[Span]]:
    """A list or table with no stop in it goes in parts that end at a separator, so that memory stays flat."""
    start = 0
    while len(words) - start > LONGEST_SENTENCE:
        stops = range(start + LONGEST_SENTENCE, start + LONGEST_SENTENCE // 2, -1)
        stop = next((stop for stop in stops if text[words[stop - 1][0]] in ",;|"), stops[0])
        yield words[start:stop]
        start = stop
    yield words[start:]


def _join_broken_words(text: str, words: list[Span]) -> list[Span]:
    """Plain text keeps its line breaks, as in "Wash-/ington", and half a name would be no use."""
    joined: list[Span] = []
    for start, end in words:
        if len(joined) > 1 and (gap := _BREAK.match(text, joined[-2][1])) and gap.end() == start:
            joined[-2:] = [(joined[-2][0], end)]
        else:
            joined.append((start, end))
    return joined


def _overlapping_ranges(before: Sequence[int], room: int) -> Iterator[range]:
    """Runs of words that fit the room, each sharing up to a quarter of it with the next."""
    start, stop, count = 0, 0, len(before) - 1
    while stop < count:
        while stop < count and before[stop + 1] - before[start] <= room:
            stop += 1
        yield range(start, stop)
        while before[stop] - before[start] > room // 4:
            start += 1
