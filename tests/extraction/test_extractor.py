import multiprocessing
import pickle
import random
from concurrent.futures import ProcessPoolExecutor
from itertools import count, islice
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModel, pipeline

import biodivbert

EXAMPLE = (Path(__file__).parents[2] / "examples" / "beech-forest.txt").read_text(encoding="utf-8")
SENTENCE = "Woodpeckers nested mainly in old forests, and drought reduced the biomass of earthworms."


@pytest.fixture(scope="module")
def extractor():
    return biodivbert.from_pretrained("biodivbert")


def triples(document):
    return {(document.entities[r.head].text, r.type, document.entities[r.tail].text) for r in document.relations}


def test_the_bundled_model_finds_entities_and_directed_relations(extractor):
    document = extractor("The biomass of earthworms was highest in the forest.")
    assert [(entity.text, entity.type) for entity in document.entities] == [
        ("biomass", "Quality"),
        ("earthworms", "Organism"),
        ("forest", "Environment"),
    ]
    assert ("earthworms", "have", "biomass") in triples(document)


@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_a_document_gives_the_same_result_alone_and_in_any_batch(backend):
    extractor = biodivbert.from_pretrained("biodivbert", backend=backend)
    texts = [*EXAMPLE.split("\n\n"), "", SENTENCE, "soil pH ; " * 120]

    def result(document):
        spans = [(entity.start, entity.end, entity.type) for entity in document.entities], triples(document)
        return (document.entities, document.relations) if backend == "onnx" else spans

    alone = {text: result(extractor(text)) for text in texts}
    for seed in range(2):
        batch = random.Random(seed).choices(texts, k=12)
        assert [result(document) for document in extractor.pipe(batch)] == [alone[text] for text in batch]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["beetles", "😀 forest", "\r\n", "é", "soil\u00a0pH", "[SEP]", ". "]) | st.text()))
def test_offsets_slice_the_text(extractor, parts):
    document = extractor(" ".join(parts))
    assert document.text == " ".join(parts)
    assert all(entity.text == document.text[entity.start : entity.end] != "" for entity in document.entities)
    assert all(max(relation.head, relation.tail) < len(document.entities) for relation in document.relations)


def test_an_endless_sentence_is_read_to_its_end(extractor):
    text = "we counted beetles in the forest and " * 150
    found = {entity.start for entity in extractor(text).entities if entity.text == "beetles"}
    assert len(found) == 150


def test_pipe_is_lazy_and_leaves_its_input_alone(extractor):
    source = biodivbert.Document(SENTENCE, id="mine")
    first, second = islice(extractor.pipe(source if index == 0 else "" for index in count()), 2)
    assert (first.id, second.id, source.entities) == ("mine", "1", [])
    assert first.entities


def test_filters_keep_relations_pointing_at_their_entities(extractor):
    whole, part = extractor(EXAMPLE), extractor(EXAMPLE, types=["matter", "Quality"], min_score=0.6)
    assert {entity.type for entity in part.entities} == {"Matter", "Quality"}
    assert min(each.score for each in [*part.entities, *part.relations]) >= 0.6
    assert set() < triples(part) < triples(whole)
    with pytest.raises(biodivbert.UsageError, match="Species"):
        extractor.pipe([], types=["Species"])


def test_the_extractor_and_its_results_cross_processes(extractor):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(extractor, SENTENCE).result() == pickle.loads(pickle.dumps(extractor(SENTENCE)))


def test_the_saved_folder_runs_in_stock_transformers_and_in_ours(extractor, tmp_path):
    extractor.save_pretrained(tmp_path)
    expected = extractor(SENTENCE)
    stock = pipeline("token-classification", tmp_path, aggregation_strategy="first")(SENTENCE)
    assert [(each["start"], each["end"], each["entity_group"]) for each in stock] == [
        (entity.start, entity.end, entity.type) for entity in expected.entities
    ]
    assert not AutoModel.from_pretrained(tmp_path, output_loading_info=True)[1]["missing_keys"]
    again = biodivbert.from_pretrained(tmp_path, device="cpu")(SENTENCE)
    assert (again.entities, again.relations) == (expected.entities, expected.relations)
