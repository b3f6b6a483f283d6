"""Every command and Python entry point on a small and a ten times larger input, beside a peer or a baseline.

    python tests/speed/interfaces.py DATA [--rows extract read ...]

DATA holds benchmarks/, documents/ and literature/. The rows that link documents need `biodivbert vocab add ncbi`.
Each cell is the wall time of one run, with imports done and inputs made beforehand, unless its row says "new process".
Peers run the same model. A ratio above 1 means that we are quicker. A baseline does less work than we do, so its
ratio shows what that work costs. Servers are on loopback. The table is Markdown.
"""

import argparse
import csv
import gc
import io
import json
import os
import pkgutil
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from dataclasses import asdict
from functools import cache, partial
from importlib import import_module
from itertools import count, islice
from pathlib import Path
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import loopback
import loopback_hub
import publishers
import tiny

import biodivbert
from biodivbert.cli.main import main as command_line
from biodivbert.core.sentences import split_sentences
from biodivbert.documents.inputs import list_inputs

ROWS = []
QUERY = "SELECT ?name (COUNT(*) AS ?n) { ?thing <http://www.w3.org/2004/02/skos/core#prefLabel> ?name . [] ?p ?thing }"
QUERY += " GROUP BY ?name"
BENCHMARKS = ("euadr", "gad")  # 355 and 5,330 rows
options, servers, names = argparse.Namespace(), ExitStack(), count()


def row(name, peer, small, unit=""):
    """Registers a function that gives our work and the peer's for a size. A model has only one size."""

    def register(prepare):
        sizes = small if isinstance(small, tuple) else (small, 10 * small)
        ROWS.append((name, peer, sizes, unit, prepare))
        return prepare

    return register


def fresh(suffix=""):
    return Path(f"file{next(names)}{suffix}")


def cli(*arguments):
    def run():
        if status := command_line(list(map(str, arguments))):
            raise RuntimeError(f"exit status {status}: {sys.stderr.getvalue().splitlines()[-1]}")

    return run


def process(*arguments, text=""):
    return partial(subprocess.run, [sys.executable, *arguments], input=text.encode(), capture_output=True, check=True)


@cache
def extractor():
    return biodivbert.from_pretrained(options.model)


@cache
def stock_folder():
    extractor().save_pretrained(folder := fresh())
    return str(folder)


def load_pipeline(folder):
    from transformers import pipeline

    return pipeline("token-classification", folder, aggregation_strategy="first", device="cpu")


@cache
def stock_pipeline():
    return load_pipeline(stock_folder())


@cache
def abstracts(size):
    return [each.text for each in islice(biodivbert.read(options.data / "literature" / "abstracts"), size)]


def sentences(size):
    return [text[start:end] for text in abstracts(size) for start, end in split_sentences(text)][:size]


@cache
def articles(size):
    (folder := fresh()).mkdir()
    for item in islice(list_inputs(options.data / "literature" / "fulltext" / "ecology-mixed.tar.xz"), size):
        (folder / fresh(".xml")).write_bytes(item.load())
    return folder


@cache
def extracted(size):
    """Twenty abstracts over and over, under new ids."""
    some = list(extractor().pipe(abstracts(20))) if size == 20 else extracted(20)
    return [biodivbert.Document.from_dict(some[index % 20].to_dict() | {"id": str(index)}) for index in range(size)]


@cache
def benchmark_folder(name):
    cli("dataset", name, "-o", folder := fresh())()
    return folder


@row("`--help`, new process", "baseline: an empty Python", (1,))
def _(size):
    return process("-m", "biodivbert", "extract", "--help"), process("-c", "")


@row("`extract -`, new process", "`pipeline`, new process", 1, "sentence")
def _(size):
    text = " ".join(sentences(size))
    stock = f"import sys, transformers; transformers.pipeline('ner', {stock_folder()!r})(sys.stdin.read()[:1500])"
    return process("-m", "biodivbert", "extract", "-", "--model", options.model, text=text), process(
        "-c", stock, text=text
    )


@row("`extract FOLDER`", "`write(pipe(read()))` in one process", 1, "article")
def _(size):
    documents = extractor().pipe(biodivbert.read(articles(size)))
    ours = cli("extract", articles(size), "--model", options.model, "-o", fresh(".jsonl"))
    return ours, partial(biodivbert.write, documents, fresh(".jsonl"))


@row("`from_pretrained`", "`pipeline(...)`", (1,))
def _(size):
    return partial(biodivbert.from_pretrained, options.model), partial(load_pipeline, stock_folder())


@row("`extractor(text)`", "`pipeline`", 10, "sentences")
def _(size):
    texts, ours, stock = sentences(size), extractor(), stock_pipeline()
    return lambda: list(map(ours, texts)), lambda: list(map(stock, texts))


@row("`extractor.pipe`", "`pipeline`, sorted, batches of 8", 20, "sentences")
def _(size):
    texts = sentences(size)
    return partial(list, extractor().pipe(texts)), partial(stock_pipeline(), sorted(texts, key=len), batch_size=8)


@row("`datasets.map(num_proc=2)`", "`extractor.pipe`", 6, "abstracts")
def _(size):
    import datasets

    rows, ours = datasets.Dataset.from_dict({"text": abstracts(size)}), extractor()

    def count_entities(batch):
        return {"entities": [len(each.entities) for each in ours.pipe(batch["text"])]}

    return partial(rows.map, count_entities, batched=True, num_proc=2), partial(list, ours.pipe(abstracts(size)))


@row("`read`, JATS", "baseline: lxml's `itertext`", 10, "articles")
def _(size):
    from lxml import etree

    paths = sorted(articles(size).iterdir())
    parser = etree.XMLParser(resolve_entities=False)
    return partial(list, biodivbert.read(paths)), lambda: [
        "".join(etree.parse(p, parser).getroot().itertext()) for p in paths
    ]


@row("`read`, PDF", "baseline: PDFium's raw text", 1, "paper")
def _(size):
    from pypdfium2 import PdfDocument

    paths = [options.data / "documents" / "pdf" / "ecolevol-gray-wolf.pdf"] * size
    pages = (page.get_textpage().get_text_range() for path in paths for page in PdfDocument(path))
    return partial(list, biodivbert.read(paths)), partial(list, pages)


@row("`read`, CSV", "baseline: `pandas.read_csv`", 2000, "rows")
def _(size):
    import pandas

    with (path := fresh(".csv")).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "abstract"), *enumerate(abstracts(200) * (size // 200))])
    return partial(list, biodivbert.read(path)), partial(pandas.read_csv, path)


def flat_mentions(documents):
    import pandas

    return pandas.json_normalize([asdict(each) for each in documents], "entities", ["id"])


def dump_json(documents):
    fresh().write_text("\n".join(json.dumps(asdict(each)) for each in documents))


def dump_parquet(documents):
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([asdict(each) for each in documents]), fresh())


WRITERS = dict.fromkeys(["jsonl", "table", "brat", "conll", "ttl", "html"], ("`json.dumps(asdict())`", dump_json))
WRITERS["csv"] = ("pandas, mentions only", lambda documents: flat_mentions(documents).to_csv(fresh()))
WRITERS["parquet"] = ("pyarrow on `asdict()`", dump_parquet)
for kind, (baseline, dump) in WRITERS.items():

    @row(f"`write`, {kind}", f"baseline: {baseline}", 40, "abstracts")
    def _(size, kind=kind, dump=dump):
        return partial(biodivbert.write, extracted(size), fresh(), kind), partial(dump, extracted(size))


@row("`to_pandas`", "baseline: `json_normalize`", 40, "abstracts")
def _(size):
    return partial(biodivbert.to_pandas, extracted(size)), partial(flat_mentions, extracted(size))


@row("`query`", "rdflib", 4, "abstracts")
def _(size):
    import rdflib

    biodivbert.write(extracted(size), path := fresh(".ttl"))
    return cli("query", path, QUERY), lambda: list(rdflib.Graph().parse(path).query(QUERY))


@cache
def taxonomy(size):
    """An NCBI dump of made-up species, ten to a genus."""
    draw, folder = random.Random(0), fresh()
    folder.mkdir()
    words = ("".join(draw.choice("bcdglmnprst") + draw.choice("aeiou") for _ in range(4)) for _ in count())
    taxa = [(1, 1, "no rank", "root")]
    for genus in map(str.capitalize, islice(words, size // 10)):
        taxa.append((number := len(taxa) + 1, 1, "genus", genus))
        taxa += [(number + index, number, "species", f"{genus} {next(words)}") for index in range(1, 11)]
    (folder / "nodes.dmp").write_text("".join("{}\t|\t{}\t|\t{}\t|\n".format(*taxon) for taxon in taxa))
    (folder / "names.dmp").write_text(
        "".join("{0}\t|\t{3}\t|\t\t|\tscientific name\t|\n".format(*each) for each in taxa)
    )
    return folder


def name_table(dump):
    return {cells[1]: cells[0] for line in (dump / "names.dmp").open() for cells in [line.split("\t|\t")]}


def in_own_home(work):
    return patch.dict(os.environ, BIODIVBERT_HOME="home")(work)


@row("`vocab add`", "baseline: the names into a dict", 5000, "taxa")
def _(size):
    return in_own_home(cli("vocab", "add", f"taxa{size}", taxonomy(size))), partial(name_table, taxonomy(size))


@row("`vocab list`", "baseline: listing the folder", (1,))
def _(size):
    return in_own_home(cli("vocab", "list")), partial(os.listdir, ".")


@row("`link`, 5% misspelt, 50,000 taxa", "a dict, then a rapidfuzz scan", 1000, "names")
def _(size):
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extractOne

    dump = taxonomy(50_000)
    if not Path("home/vocabularies/taxa50000.sqlite").exists():
        in_own_home(cli("vocab", "add", "taxa50000", dump))()
    asked = random.Random(0).sample([name for name in name_table(dump) if " " in name], size)
    asked[::20] = [f"{name[:-3]}{name[-2:]}" for name in asked[::20]]
    (path := fresh(".txt")).write_text("\n".join(asked))

    def scan():
        known = list(ids := name_table(dump))
        return [ids.get(name) or extractOne(name, known, scorer=OSA.distance, score_cutoff=2) for name in asked]

    return in_own_home(cli("link", "--vocab", "taxa50000", path)), scan


@row("`Linker.pipe`, NCBI", "baseline: extracting them", 6, "abstracts")
def _(size):
    documents = list(extractor().pipe(abstracts(size)))
    return lambda: list(biodivbert.Linker("ncbi").pipe(documents)), partial(list, extractor().pipe(abstracts(size)))


@row("`corpus harvest`", "baseline: its requests in a loop", 60, "articles")
def _(size):
    import httpx2

    server = servers.enter_context(loopback.serve(publishers.EuropePmc(publishers.papers(size))))
    settings = [f"--set={each}" for each in (f"url={server.url}", "search_rate=100000", "fetch_rate=100000")]

    def repeat():
        with httpx2.Client(base_url=server.url) as client:
            return [client.get(request.path, params=request.query) for request in list(server.requests)]

    return cli("corpus", "harvest", "--keyword", "species diversity", *settings, "-o", fresh()), repeat


@row("`corpus build`", "baseline: `read` into Parquet, uncleaned", 10, "articles")
def _(size):
    folder = articles(size)
    return cli("corpus", "build", folder, "-o", fresh()), partial(
        biodivbert.write, biodivbert.read(folder), fresh(".parquet")
    )


@row("`dataset`", "baseline: `load_dataset` of the result", BENCHMARKS)
def _(name):
    from datasets import load_dataset

    return cli("dataset", name, "-o", folder := fresh()), partial(load_dataset, str(folder), cache_dir=fresh())


@row("`benchmark`, word list", "baseline: the majority class", BENCHMARKS)
def _(name):
    return [cli("benchmark", "--model", model, "--dataset", name, "-o", fresh()) for model in ("wordlist", "majority")]


@row("`publish`, a data set", "`upload_folder`", BENCHMARKS)
def _(name):
    folder = benchmark_folder(name)
    ours = cli("publish", folder, f"{loopback_hub.USER}/{name}", "--license", "other")
    return ours, partial(upload, folder, "dataset")


@row("`push_to_hub`", "baseline: `upload_folder`, already saved", (1,))
def _(size):
    return partial(extractor().push_to_hub, f"{loopback_hub.USER}/ours"), partial(upload, stock_folder(), "model")


def upload(folder, kind):
    from huggingface_hub import create_repo, upload_folder

    name = create_repo(f"{loopback_hub.USER}/{fresh()}", repo_type=kind).repo_id
    upload_folder(repo_id=name, folder_path=folder, repo_type=kind)


@row("`export`, `save_pretrained`", "transformers: load and save", (1,))
def _(size):
    folder = stock_folder()
    return cli("export", options.model, fresh()), lambda: load_pipeline(folder).save_pretrained(fresh())


@row("`fill-mask`", "`pipeline`", 1, "mask")
def _(size):
    from transformers import pipeline

    cli("export", options.lm, folder := fresh())()
    text = "Beech forests host many [MASK]. " * size
    return cli("fill-mask", text, "--model", options.lm), lambda: pipeline("fill-mask", str(folder), device="cpu")(text)


def labelled(task, size):
    """Real sentences with the model's own labels, or arbitrary ones: only the time counts."""
    if task == "ner":
        return [each.to_dict() for each in extractor().pipe(sentences(size))]
    masks = "@ORGANISM$ in @ENVIRONMENT$: " * (task == "re")
    return [{"text": masks + text, "label": ("NA", "have")[index % 2]} for index, text in enumerate(sentences(size))]


@row("`evaluate`", "baseline: `pipeline`, without scoring", 10, "sentences")
def _(size):
    path, texts, folder = tiny.write_jsonl(fresh(".jsonl"), labelled("ner", size)), sentences(size), stock_folder()
    return cli("evaluate", "--model", options.model, "--dataset", path), lambda: load_pipeline(folder)(texts)


def stock_training(folder, head, texts, held_out, batch):
    """As transformers' example scripts do it: an epoch with dynamic padding, an evaluation, and saving."""
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    collators = {"TokenClassification": "ForTokenClassification", "MaskedLM": "ForLanguageModeling"}
    collator = getattr(transformers, f"DataCollator{collators.get(head, 'WithPadding')}")(tokenizer)

    def encode(some):
        if head == "MaskedLM":
            ids = tokenizer(" ".join(some), verbose=False)["input_ids"]
            return [{"input_ids": ids[start : start + 128]} for start in range(0, len(ids), 128)]
        rows = tokenizer(some, truncation=True, max_length=128)["input_ids"]
        return [{"input_ids": ids, "labels": [0] * len(ids) if head == "TokenClassification" else 0} for ids in rows]

    model = getattr(transformers, f"AutoModelFor{head}").from_pretrained(folder, ignore_mismatched_sizes=True)
    settings = {"num_train_epochs": 1, "per_device_train_batch_size": batch, "save_strategy": "no", "use_cpu": True}
    arguments = transformers.TrainingArguments(str(fresh()), **settings)
    trainer = transformers.Trainer(model, arguments, collator, encode(texts), encode(held_out))
    trainer.train()
    trainer.evaluate()
    trainer.save_model()


def training(task, head, size):
    rows = labelled(task, size + 8)
    files = [tiny.write_jsonl(fresh(".jsonl"), part) for part in (rows[8:], rows[:8])]
    command, model, batch = (["pretrain"], options.lm, 4) if task == "mlm" else (["finetune", task], options.model, 16)
    flags = {"model_name_or_path": model, "train_file": files[0], "validation_file": files[1], "output_dir": fresh()}
    flags |= {"num_train_epochs": 1, "per_device_train_batch_size": batch, "max_seq_length": 128}
    flags["gradient_accumulation_steps"] = 1
    texts = [each["text"] for each in rows]
    ours = cli(*command, *(f"--{name}={value}" for name, value in flags.items()))
    return ours, partial(stock_training, stock_folder(), head, texts[8:], texts[:8], batch)


# Last, because training changes how the process allocates memory.
for name, task, head in [
    ("finetune ner", "ner", "TokenClassification"),
    ("finetune re", "re", "SequenceClassification"),
    ("finetune classify", "classify", "SequenceClassification"),
    ("pretrain", "mlm", "MaskedLM"),
]:
    row(f"`{name}`", "stock `Trainer`", 16, "sentences")(partial(training, task, head))


def import_everything():
    import transformers

    for module in pkgutil.walk_packages(biodivbert.__path__, "biodivbert."):
        import_module(module.name)
    for name in ("pipeline", "Trainer", "BertForMaskedLM", "BertTokenizer"):
        getattr(transformers, name)
    transformers.logging.set_verbosity_error()


def seconds(work):
    gc.collect()  # or a full collection over torch's objects lands in some short row
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(name, peer, sizes, unit, prepare):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        times = [list(map(seconds, prepare(size))) for size in sizes[: 1 if options.small_only else 2]]
    ours, theirs = ([f"{pair[side]:.3f}" for pair in times] + ["–"] * (2 - len(times)) for side in (0, 1))
    size = f"{sizes[0]:,} {unit}" if unit else " and ".join(sizes) if sizes == BENCHMARKS else "–"
    return [name, size, *ours, peer, *theirs, f"{times[-1][1] / times[-1][0]:.2f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=lambda name: Path(name).resolve(), metavar="DATA")
    parser.add_argument("--rows", nargs="+", default=[""], metavar="WORD", help="only the rows with one of these words")
    parser.add_argument("--model", default="biodivbert", help="an absolute path, if it is a folder")
    parser.add_argument("--lm", default="biodivbert", help="the model for fill-mask and pretrain")
    parser.add_argument("--small-only", action="store_true", help="to try the rows quickly")
    parser.parse_args(namespace=options)
    start, failed, folder = time.perf_counter(), False, tempfile.mkdtemp()
    with servers:
        servers.callback(shutil.rmtree, folder)
        servers.enter_context(chdir(folder))
        hub = servers.enter_context(loopback.serve(loopback_hub.Hub()))
        os.environ.update(HF_ENDPOINT=hub.url, HF_TOKEN=loopback_hub.TOKEN, HF_HOME=str(Path(folder, "hub")))
        os.environ.update(HF_HUB_DISABLE_XET="1", HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_OFFLINE="0")
        os.environ["BIODIVBERT_DATA"] = str(options.data / "benchmarks")
        import_everything()
        print("| Interface | Small input | Small, s | ×10, s | Peer or baseline | Small, s | ×10, s | Ratio |")
        print("|---|---|--:|--:|---|--:|--:|--:|")
        for each in ROWS:
            if any(word in each[0] for word in options.rows):
                try:
                    print("|", " | ".join(measure(*each)), "|", flush=True)
                except Exception as error:  # one row must not cost the others
                    failed = True
                    print(f"{each[0]} failed: {error!r}", file=sys.stderr, flush=True)
    print(f"\nThe whole took {time.perf_counter() - start:.0f} s.")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
