"""Which sentences are English prose.

Function words decide, because language identifiers take a sentence full of Latin names for Italian or Latin.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from biodivbert.corpus.words import Words, word_heads

_VERBS = "are can could did does had has have is should showed was were will would"
_ENGLISH = """about above absent after all along also although among an and any as at be because been before behind
being below between both but by during each except few for found from here how however if in into it its less long many
more most much near new not of often on one only or other our over present same several short shown since small some
species such than that the their them then there these they this those three through to two under up upon used using
usually very we what when where which while who whose wide with within without"""

# None of these is common in English papers, whether as a word, a symbol or an abbreviation.
_FOREIGN = {
    "Dutch": "aan bij deze dat een het niet ook te voor werd wordt zijn",
    "French": "au aux avec ces cette chez dans du est été leur les mais nous ont pas plus pour qui sont sur une",
    "German": "auch auf aus bei das dem den der des die durch ein eine einer für im ist mit nach nicht sich sind und"
    " von werden wird wir wurde wurden zu zum zur",
    "Indonesian": "adalah dalam dan dari dengan ini pada untuk yang",
    "Italian": "alla che degli dei della delle di gli il nel nella sono",
    "Latin": "ab atque cum differt foliis sed vel",
    "Nordic": "att av det eller för från har ikke inte ja joka och og oli ovat på som sekä til är että",
    "Other": "az bir egy hogy için ile olarak és ve şi și în",
    "Portuguese": "ao com da das dos em foi foram não nas nos os pela pelo são um uma é",
    "Shared": "de en la le que se un",
    "Slavic": "dla jest jsou na oraz pro przez się są ze że",
    "Spanish": "como con del el entre es esta este fue fueron las los más para por sin sobre su sus una y",
}
_VERB_HEADS = word_heads(_VERBS.split())
_ENGLISH_HEADS = np.concatenate([_VERB_HEADS, word_heads(_ENGLISH.split())])
_HEADS = np.concatenate([_ENGLISH_HEADS, word_heads(" ".join(_FOREIGN.values()).split())])

_LAST_LATIN_LEAD = 0xC9  # the UTF-8 lead bytes after it start Greek, Cyrillic, Chinese and so on
_LONGEST_WORD = 40  # in bytes; beyond it lie DNA sequences and file names
_ENOUGH_WORDS = 16  # English of this length has function words
_LEAST_ENGLISH_SHARE = 0.05
_CLEAR_ENGLISH_SHARE = 0.2
_LONGEST_LIST = 30  # words in one sentence, without a single English one
_HEADING_WORDS = 4
_LABEL_WORDS = 2  # a heading with a stop: "Type locality."
_ENDS_AS_SENTENCE = r"""[.!?]["”’')\]]*$"""


def is_english_prose(
    sentences: pa.Array, words: Words, paragraphs: np.ndarray, documents: np.ndarray, is_title: np.ndarray
) -> np.ndarray:
    """A sentence that is too terse to judge ("Legs brown.") goes with its paragraph, and that with its document.

    `paragraphs` and `documents` number each sentence's own.
    """
    found = pc.index_in(pa.array(words.heads), pa.array(_HEADS)).fill_null(-1).to_numpy()
    foreign = words.per_sentence(found >= len(_ENGLISH_HEADS))
    english = words.per_sentence(found >= 0) - foreign
    has_verb = words.per_sentence((found >= 0) & (found < len(_VERB_HEADS))) > 0
    first_bytes = words.heads.astype(np.uint8)
    is_latin = (first_bytes >= ord("a")) & (first_bytes <= _LAST_LATIN_LEAD) & (words.lengths <= _LONGEST_WORD)
    letters = words.per_sentence(words.lengths * is_latin) / np.maximum(words.per_sentence(words.lengths), 1)

    def within(groups: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each sentence: its group's words, whether it holds enough English, and whether it is mostly foreign."""
        size, ours, theirs = (np.bincount(groups, values)[groups] for values in (words.counts, english, foreign))
        return size, ours >= _LEAST_ENGLISH_SHARE * size, theirs > ours

    paragraph_size, paragraph_english, paragraph_foreign = within(paragraphs)
    document_size, document_english, document_foreign = within(documents)
    is_whole = pc.match_substring_regex(sentences, _ENDS_AS_SENTENCE).to_numpy(zero_copy_only=False)

    # A verb tells a result that is full of numbers or names from a list of specimens.
    clear = (english >= 2) & (english > 2 * foreign) & (has_verb | (english >= _CLEAR_ENGLISH_SHARE * words.counts))
    in_english_document = ~document_foreign & (document_english | (document_size < _ENOUGH_WORDS))
    by_context = ~paragraph_foreign & np.where(
        paragraph_size >= _ENOUGH_WORDS,
        paragraph_english,
        in_english_document & (paragraph_english | is_whole | is_title),
    )
    rejected = (
        (letters < np.where(clear, 0.25, 0.5))
        | ((foreign >= 2) & (foreign > 2 * english))
        | ((foreign >= 4) & (foreign > english))  # German and Dutch have "in" too
        | ((english == 0) & (words.counts >= _LONGEST_LIST))
        | ((paragraph_size <= np.where(is_whole, _LABEL_WORDS, _HEADING_WORDS)) & ~is_title)
    )
    return (clear | by_context) & ~rejected
