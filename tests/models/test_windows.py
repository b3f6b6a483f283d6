from functools import cache

import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st

from biodivbert.models.classifier import TextEncoder
from biodivbert.models.windows import WindowEncoder


@cache
def tokenizer(kind):
    return tiny.tiny_tokenizer(kind).backend_tokenizer


@pytest.mark.parametrize("kind", ["bert", "roberta"])
@given(
    words=st.lists(st.sampled_from(["wolves", "sylvatica", ",", "x" * 90, "\x00", "é😀"]) | st.text(), max_size=120),
    max_length=st.integers(16, 64),
)
def test_every_word_has_one_owner_and_every_window_fits(kind, words, max_length):
    for sentence in WindowEncoder(tokenizer(kind), max_length)(" ".join(words)):
        assert [word for window in sentence.windows for word in window.owned] == list(range(len(sentence.words)))
        for window in sentence.windows:
            assert len(window.ids) <= max_length
            assert set(window.owned) <= set(window.words)
            assert len(window.first_pieces) == len(window.words)
            assert 0 < window.first_pieces[0] <= window.first_pieces[-1] < len(window.ids) - 1


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_pieces_are_those_of_presplit_words_with_a_prefix_space(kind):
    stock = tiny.tiny_tokenizer(kind)
    if kind == "roberta":
        stock.backend_tokenizer.pre_tokenizer.add_prefix_space = True
    expected = stock(["Fagus", "sylvatica", "(", "lakes", ")"], is_split_into_words=True)
    [sentence] = WindowEncoder(tokenizer(kind), 64)("Fagus sylvatica (lakes)")
    assert sentence.windows[0].ids == expected.input_ids
    assert sentence.windows[0].first_pieces == [expected.word_to_tokens(word).start for word in range(5)]


@given(gaps=st.tuples(*[st.integers(0, 200)] * 3))
def test_a_relation_window_holds_both_arguments(gaps):
    before, between, after = ("lakes " * gap for gap in gaps)
    [row] = TextEncoder(tokenizer("bert"), 32, relations=True)(f"{before}@ORGANISM$ {between}@QUALITY$ {after}")
    text = tokenizer("bert").decode(row).replace(" ", "")
    assert len(row) <= 32
    assert "@ORGANISM$" in text
    assert "@QUALITY$" in text


def test_a_long_text_to_screen_loses_no_piece():
    text = "wolves live in lakes " * 50
    rows = TextEncoder(tokenizer("bert"), 32, relations=False)(text)
    assert max(map(len, rows)) <= 32
    assert [piece for row in rows for piece in row[1:-1]] == tokenizer("bert").encode(text).ids[1:-1]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_a_word_broken_at_a_line_end_is_read_whole(line_end):
    encoder = WindowEncoder(tiny.tiny_tokenizer("bert").backend_tokenizer, 64)
    text = f"old for- {line_end} ests and old-growth"
    [broken], [whole] = encoder(text), encoder("old forests and old-growth")
    words = [text[start:end] for start, end in broken.words]
    assert words == ["old", f"for- {line_end} ests", "and", "old", "-", "growth"]
    assert broken.windows == whole.windows


def test_an_endless_list_goes_in_parts_that_split_no_name():
    encoder = WindowEncoder(tiny.tiny_tokenizer("bert").backend_tokenizer, 64)
    text = "Fagus sylvatica, " * 3000
    parts = [sentence.words for sentence in encoder(text)]
    assert [len(words) for words in parts] == [3999, 3999, 1002]
    assert all(text[words[-1][0]] == "," for words in parts)
