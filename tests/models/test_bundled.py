import json
import subprocess
import sys

import pytest
import transformers

from biodivbert.cli.main import main
from biodivbert.models.folder import BUNDLED_PATH


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    assert main(["export", "biodivbert", str(folder)]) == 0
    return folder


def test_it_is_small():
    assert sum(path.stat().st_size for path in BUNDLED_PATH.iterdir()) < 40_000_000


@pytest.mark.parametrize("kind", ["AutoModel", "AutoModelForMaskedLM", "AutoModelForTokenClassification"])
def test_every_stock_head_finds_its_weights(exported, kind):
    assert not getattr(transformers, kind).from_pretrained(exported, output_loading_info=True)[1]["missing_keys"]


def test_the_stock_pipelines_run_it(exported):
    tagger = transformers.pipeline("token-classification", exported, aggregation_strategy="first")
    found = {(each["word"], each["entity_group"]) for each in tagger("We found Fagus sylvatica in Germany.")}
    assert found == {("Fagus sylvatica", "Taxon"), ("Germany", "Location")}
    fillers = transformers.pipeline("fill-mask", exported)("We describe a new [MASK] of the genus from China.")
    assert fillers[0]["token_str"] == "species"


def test_it_fills_masks_without_torch_as_the_stock_pipeline_does(exported):
    text = "We describe a new [MASK] of the genus from [MASK]."
    code = "import sys; sys.modules['torch'] = None; from biodivbert.cli.main import main; main(sys.argv[1:])"
    done = subprocess.run([sys.executable, "-c", code, "fill-mask", text, "--json"], capture_output=True, check=True)
    stock = transformers.pipeline("fill-mask", exported, top_k=50)(text)
    for ours, theirs in zip(json.loads(done.stdout)["masks"], stock, strict=True):
        expected = {each["token_str"]: each["score"] for each in theirs}
        assert [each["probability"] for each in ours] == pytest.approx(
            [expected[each["text"]] for each in ours], abs=0.04
        )
