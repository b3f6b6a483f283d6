from hypothesis import given
from hypothesis import strategies as st

from biodivbert.core.records import Document, Entity, Relation
from biodivbert.models.consistency import complete_dates, revise, settle_doubts, spread_names


def document_with(text, *mentions):
    """Each mention is its text, its type and which occurrence it is."""
    entities = []
    for name, kind, number in mentions:
        start = -1
        for _ in range(number + 1):
            start = text.index(name, start + 1)
        entities.append(Entity(start, start + len(name), name, kind, 0.95))
    return Document(text, entities=sorted(entities, key=lambda entity: entity.start))


def spread(document):
    spread_names(document, ["Taxon", "Location"])
    return [(entity.text, entity.type) for entity in document.entities]


def test_a_missed_a_halved_and_a_mistyped_name_take_the_usual_label():
    text = "Aus bus. Aus bus. Aus bus. Aus bus. Aus bus. Ausa bus."
    sure = [("Aus bus", "Taxon", number) for number in (0, 1)]
    document = document_with(text, *sure, ("Aus", "Taxon", 2), ("Aus bus", "Location", 3))
    assert spread(document) == [("Aus bus", "Taxon")] * 5


def test_a_word_that_was_mostly_left_alone_is_not_spread():
    assert spread(document_with("Turkey, Turkey, Turkey, Turkey.", ("Turkey", "Location", 0))) == [
        ("Turkey", "Location")
    ]


def test_a_defined_abbreviation_is_a_name_but_a_code_is_not():
    text = "Tobacco mosaic virus \r\n(TMV) and Aus bus (USNM). TMV, TMV, USNM."
    document = document_with(text, ("Tobacco mosaic virus", "Taxon", 0), ("Aus bus", "Taxon", 0))
    assert [name for name, _ in spread(document)] == ["Tobacco mosaic virus", "TMV", "Aus bus", "TMV", "TMV"]


def test_initials_make_a_short_form_and_an_author_does_not():
    text = "Xanthomonas oryzae pv. oryzae (Xoo) on Lamium album (Lam). Xoo, Lam."
    document = document_with(text, ("Xanthomonas oryzae pv. oryzae", "Taxon", 0), ("Lamium album", "Taxon", 0))
    assert [name for name, _ in spread(document)] == ["Xanthomonas oryzae pv. oryzae", "Xoo", "Lamium album", "Xoo"]


def test_only_a_doubtful_mention_changes_its_type():
    document = document_with("soil, soil, soil", *(("soil", kind, number) for number, kind in enumerate("ABC")))
    document.entities[2].score = 0.4
    settle_doubts(document)
    assert [entity.type for entity in document.entities] == ["A", "B", "A"]


def test_dates_are_made_whole_but_take_nothing_from_another_type():
    text = "1958.VIII.26; 3 May 2001; 4 June 1990 and 5 July 1991; 9 April 1900; in 2010; "
    text += "(May 1973); Li, X. 2015; 10 x 2000 m; from 1800 to 2000 trees"
    mentions = ("1958", "Time", 0), ("VIII", "Time", 0), ("1990 and 5", "Time", 0), ("April", "Person", 0)
    complete_dates(document := document_with(text, *mentions), "Time")
    expected = ["1958.VIII.26", "3 May 2001", "4 June 1990 and 5 July 1991", "April"]
    assert [entity.text for entity in document.entities] == expected


def test_relations_follow_their_entities():
    document = document_with("Aus is rare. Aus lives in Peru.", ("Aus", "Taxon", 1), ("Peru", "Location", 0))
    document.relations = [Relation(0, 1, "occur_in")]
    assert len(spread(document)) == 3
    assert document.relations == [Relation(1, 2, "occur_in")]


WORDS = st.sampled_from(["Aus", "Aus bus", "bus", "Cus", "bus Cus", "(AB)", "May", "2001", "2001 3", "3 May", "to"])


@given(st.lists(st.tuples(WORDS, st.sampled_from([None, "Taxon", "Time"]), st.sampled_from([0.4, 1])), max_size=12))
def test_entities_stay_ordered_apart_and_true_to_the_text(words):
    document = Document("")
    for word, kind, score in words:
        if kind:
            document.entities.append(Entity(len(document.text), len(document.text) + len(word), word, kind, score))
        document.text += f"{word} "
    revise(document, {"name_types": ["Taxon"], "date_type": "Time"})
    ends = [end for entity in document.entities for end in (entity.start, entity.end)]
    assert ends == sorted(ends)
    assert all(document.text[entity.start : entity.end] == entity.text for entity in document.entities)
