import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biodivbert.core.sentences import split_sentences

SENTENCES = [
    "Stands of Q. robur L. and Picea abies (L.) H. Karst. were felled.",
    "Smith et al. (2001) and Jones et al. 2003 described Aus bus sp. nov. from Mt. Kenya.",
    "Bacillus sp. KR-8104 grows at ca. 30 °C (Fig. 2).",
    "pH fell under Pinus nigra subsp. laricio.",
    "Does it matter?",
    "C. lupus avoids roads.",
]


def sentences(text):
    return [text[start:end] for start, end in split_sentences(text)]


@pytest.mark.parametrize("sentence", SENTENCES)
def test_abbreviations_do_not_end_a_sentence(sentence):
    assert sentences(f"It rained. {sentence}") == ["It rained.", sentence]


@pytest.mark.parametrize("width", [40, 55, 72, 100])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_hard_wrapping_changes_nothing(width, line_end):
    wrapped = line_end.join(textwrap.wrap(" ".join(SENTENCES), width, break_on_hyphens=False))
    assert [" ".join(sentence.split()) for sentence in sentences(wrapped)] == SENTENCES


def test_headings_lists_and_table_rows_stand_alone():
    assert sentences("Quercus robur\nFagus sylvatica\n\nbeech\t3\noak\t4") == [
        "Quercus robur",
        "Fagus sylvatica",
        "beech\t3",
        "oak\t4",
    ]
    assert sentences(f"Methods\n{SENTENCES[0]}") == ["Methods", SENTENCES[0]]


@given(st.lists(st.sampled_from([*SENTENCES, " ", "\n", "\r\n", "\f", ". ", "(", '"', "é😀", "\u2029"]) | st.text()))
def test_sentences_hold_all_the_text_in_order(parts):
    text = "".join(parts)
    found = sentences(text)
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(sentence and sentence == sentence.strip() for sentence in found)


def test_an_open_quote_does_not_swallow_a_chapter():
    text = "He said “look. " + "The wolf ran far away. " * 400 + "The end” came."
    assert max(end - start for start, end in split_sentences(text)) < 50


def test_a_sentence_ends_after_its_raised_reference_numbers():
    sentences = [
        "They eat algae.67,75–77",
        "Some do not (Table 2).8",
        "See Diptera morphosp.2 Smith, Fig.3 Left, approx.15 Ma.",
    ]
    text = " ".join(sentences)
    assert [text[start:end] for start, end in split_sentences(text)] == sentences
