import json
import os
import pickle
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from marked import marked

from biodivbert import Document, Entity, Link, Linker, UsageError
from biodivbert.cli.main import main
from biodivbert.core.name_keys import plural, stem
from biodivbert.linking.iris import iri

TEXT = "[Quercus robur|Taxon], [Q. rubra|Taxon], [Morus|Taxon] and [oak|Organism] in [Paris|Location], [Texas|Location]"
WORDS = "Quercus robur Q. C. l. Morus sp. nov. var. virus TMV strain K-12 the of Paris Texas forest"
PIECES = [*WORDS.split(), *"(),×\n'\0"]


def test_each_type_goes_to_the_vocabularies_that_suit_it(best_links):
    links = best_links("[Nice|Location] [Nice|Person] [Poa|Organism] [Poa|Location] [peatland|Habitat] [peatland|Time]")
    assert [link and link.vocabulary for link in links] == ["geonames", None, "ncbi", None, "envo", None]


def test_linking_again_replaces_only_its_own_links(linker):
    own = Link("mine:1", "oak", 0.5, "mine")
    document = linker(linker(marked("[Quercus robur|Taxon]", links={"Quercus robur": own})))
    assert [link.vocabulary for link in document.entities[0].links] == ["ncbi", "mine"]


def test_other_processes_get_the_same_links(linker):
    code = "import pickle, sys; linker, document = pickle.load(sys.stdin.buffer); print(ascii(linker(document)))"
    for seed in ("1", "2"):
        done = subprocess.run(
            [sys.executable, "-c", code],
            input=pickle.dumps((linker, marked(TEXT))),
            env=os.environ | {"PYTHONHASHSEED": seed},
            capture_output=True,
            check=True,
        )
        assert done.stdout.decode().strip() == ascii(linker(marked(TEXT)))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12).map(" ".join),
    st.lists(
        st.tuples(st.integers(0, 40), st.integers(0, 25), st.sampled_from(["Taxon", "Strain", "Location", "Habitat"]))
    ),
)
def test_any_mentions_are_kept_as_they_are(linker, text, spans):
    def entities():
        return [Entity(start, start + size, text[start : start + size], kind) for start, size, kind in spans]

    linked = linker(Document(text, entities=entities())).entities
    assert [Entity(each.start, each.end, each.text, each.type) for each in linked] == entities()
    assert all(0 < link.score <= 1 for each in linked for link in each.links)


def test_an_unknown_vocabulary_shows_how_to_build_it(linker):
    with pytest.raises(UsageError, match=r"envo, geonames, ncbi\). Build it with: biodivbert vocab add pato$"):
        Linker("pato")
    with pytest.raises(UsageError, match="cannot name a vocabulary"):
        Linker("../ncbi")


@pytest.mark.parametrize(
    ("name", "content", "flags", "texts"),
    [
        ("names.txt", "Quercus robur L.\r\n\r\nSalmon\r\n".encode("utf-16"), [], ["Quercus robur L.", "", "Salmon"]),
        (
            "a.csv",
            b"My list\n\nplot;Scientific name\n1;Quercus robur L.\n2;Salmon\n",
            [],
            ["Quercus robur L.", "Salmon"],
        ),
        ("a.csv", b"plot,tree\n1,Quercus robur\n", ["--column", "tree"], ["Quercus robur"]),
        ("a.csv", b'Quercus robur\n"Poa, 1753"\n', [], ["Quercus robur", "Poa, 1753"]),
    ],
)
def test_the_link_command_gives_a_line_a_name(linker, tmp_path, capsys, name, content, flags, texts):
    (tmp_path / name).write_bytes(content)
    assert main(["link", "--vocab", "ncbi", str(tmp_path / name), *flags]) == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [line["text"] for line in lines] == texts
    assert lines[0]["links"][0]["name"] == "Quercus robur"


def test_the_link_command_asks_which_column(linker, tmp_path, capsys):
    (tmp_path / "a.csv").write_text("plot,tree\n1,Quercus robur\n")
    assert main(["link", "--vocab", "ncbi", str(tmp_path / "a.csv")]) == 1
    assert "--column" in capsys.readouterr().err


@pytest.mark.parametrize("word", ["wolf", "butterfly", "finch", "mosquito", "monkey", "oak", "horse"])
def test_a_plural_has_its_singulars_stem(word):
    assert stem(plural(word)) == stem(word) != stem(f"{word}fish")


def test_iris():
    assert iri("NCBITaxon:9612") == "http://purl.obolibrary.org/obo/NCBITaxon_9612"
    assert iri("wikidata:Q1> <x") == "http://www.wikidata.org/entity/Q1%3E%20%3Cx"
    assert iri("my-birds:1") is None
