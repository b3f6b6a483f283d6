"""Sentence boundaries that survive Latin names, citations and hard-wrapped lines."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex

# Text that was converted to Windows' line ends twice, as the Biodiversity Heritage Library's is, has "\r\r\n".
_PARAGRAPH = re.compile(r"\S(?:[^\n\r\u2029]++|(?>\r{0,2}\n|\r)(?![^\S\r\n]*+[\r\n]))*+")
# The same for a text whose only line break is "\n", and several times faster.
_UNIX_PARAGRAPH = re.compile(r"\S(?:[^\n]++|\n(?![^\S\n]*+\n))*+")
_LINE = re.compile(r"[^\r\n]+")
_WRAPPED_WIDTHS = range(36, 200)
_LONGEST_QUOTE = 1500  # characters
_PLAIN_END = re.compile(r"[\w)\]]{2}[.!?]\s+(?=[A-Z])")
# Raised reference numbers lose their height in plain text: "on algae.67,75 Although". Not after "subsp." or "approx.".
_CITED_END = re.compile(
    r"\.(?:(?<=[a-z]{4}\.)|(?<=\)\.))(?<!sp\.|pl\.|ox\.)\d{1,3}(?:[,–-]\d{1,3}){0,20} +(?=[A-Z][a-z ])"
)

# A stop after these does not end a sentence, whatever follows.
_ABBREVIATIONS = """Fig fig Figs figs Tab tab Tabs tabs Eq eq Eqs eqs No no Nos nos Vol vol pp ca cf aff nr vs viz e.g
i.e subsp ssp var subg sect approx Mt Mts St Ste Dr Mr Mrs Prof leg coll det alt elev"""
# After these, only a code or a year goes on: "Bacillus sp. KR-8104", "Smith et al. 2001".
_BEFORE_CODES = "sp spp al str"
_ABBREVIATION, _BEFORE_CODE = (
    re.compile(rf"(?<![^\W\d])(?:{'|'.join(map(re.escape, words.split()))})\.\Z")
    for words in (_ABBREVIATIONS, _BEFORE_CODES)
)
# Few sentences end as an abbreviation does, and the rest are spared both searches.
_ENDINGS = {f"{word}."[-3:] for word in f"{_ABBREVIATIONS} {_BEFORE_CODES}".split()}
_CODE = re.compile(r"[^\W_]*[-\d]*\d|\[")
_CONTINUATION = re.compile(r"[(,;:)\]&]|[a-zà-öø-ÿ×](?![A-Z])")


def split_sentences(text: str) -> list[tuple[int, int]]:
    """The (start, end) of each sentence. Together they hold every character that is not white space."""
    return [sentence for paragraph in split_paragraphs(text) for sentence in paragraph]


def split_paragraphs(text: str) -> Iterator[list[tuple[int, int]]]:
    """The same sentences, in one list for each paragraph, heading or table row."""
    for start, end in _blocks(text):
        # Each line break becomes one space, so that offsets hold.
        if spans := _split_block(text[start:end].replace("\n", " ").replace("\r", " "), start):
            yield spans


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    """Paragraphs, cut at each line break that a writer made rather than a margin."""
    for paragraph in (_PARAGRAPH if "\r" in text or "\u2029" in text else _UNIX_PARAGRAPH).finditer(text):
        start, end = paragraph.span()
        if "\n" in paragraph[0] or "\r" in paragraph[0]:
            lines = list(_LINE.finditer(text, start, end))
            # The third quartile, because a few overlong lines do not set the margin.
            width = sorted(len(line[0]) for line in lines)[len(lines) * 3 // 4]
            for line, following in pairwise(lines):
                if not _is_wrapped(line[0], following[0].lstrip(), width):
                    yield start, line.end()
                    start = following.start()
        yield start, end


def _is_wrapped(line: str, following: str, width: int) -> bool:
    if "\t" in line.strip():  # a table row
        return False
    if following[:1].islower() or line.rstrip().endswith((",", "-", "(")):
        return True
    # At a margin the next word would not have fitted; proportional type makes that rough.
    return width in _WRAPPED_WIDTHS and len(line) + len(following.partition(" ")[0]) >= 0.75 * width


def _split_block(block: str, offset: int) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    start = previous_end = 0
    for end in sorted({*_sentence_ends(block), *(match.end() for match in _CITED_END.finditer(block))}):
        piece = block[start:end].rstrip()
        last, start = start + len(piece), end
        if piece:
            first = last - len(piece.lstrip())
            if spans and _continues(block, previous_end, first):
                spans[-1] = (spans[-1][0], offset + last)
            else:
                spans.append((offset + first, offset + last))
            previous_end = last
    return spans


def _sentence_ends(block: str) -> Iterator[int]:
    """sentencex never splits within a quote or a list item, and one that never ends can swallow a chapter."""
    start = 0
    for end in [piece["end_index"] for piece in sentencex.get_sentence_boundaries("en", block)[:-1]] + [len(block)]:
        if end - start > _LONGEST_QUOTE:
            yield from (match.end() for match in _PLAIN_END.finditer(block, start, end))
        yield end
        start = end


def _continues(block: str, previous_end: int, start: int) -> bool:
    if start == previous_end or _CONTINUATION.match(block, start):
        return True
    if block[previous_end - 3 : previous_end] not in _ENDINGS:
        return False
    tail = max(0, previous_end - 8)
    if _ABBREVIATION.search(block, tail, previous_end):
        return True
    return bool(_BEFORE_CODE.search(block, tail, previous_end) and _CODE.match(block, start))
