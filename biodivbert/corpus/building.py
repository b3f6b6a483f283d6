"""Documents in, a clean Parquet corpus with its card out."""

import os
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from uuid import uuid4

from tqdm import tqdm
from xxhash import xxh3_128_hexdigest

from biodivbert.core.errors import BiodivbertError, InputError, UsageError
from biodivbert.core.files import filling, make_durable, user_path
from biodivbert.core.journal import Journal, open_journal
from biodivbert.core.pools import Pool, ThisProcess, open_pool
from biodivbert.core.progress import Progress
from biodivbert.core.records import Document
from biodivbert.core.worker import TIME_LIMIT
from biodivbert.corpus.cleaning import Cleaned, clean
from biodivbert.corpus.facts import FILTERS, Config, Facts, is_corpus, render_corpus_card
from biodivbert.corpus.inputs import Given, OnError, Parser, batches_of, list_items, total_work_size, work_size
from biodivbert.corpus.overlap import HeldOutIndex
from biodivbert.corpus.selection import select
from biodivbert.corpus.shards import Tally, plan_shards, write_shard
from biodivbert.dataset_scripts.corpus import CONFIGS, SPLITS
from biodivbert.documents.batches import Outcome, is_worth_a_pool, run_batches
from biodivbert.documents.inputs import Input

_CARD = "README.md"
_SPOOL = ".corpus-spool"
_JOURNAL = "journal"
_MEASURES = ("documents", "full_texts", "sentences", "words", "bytes")


def build_corpus(
    inputs: Given | Iterable[Given],
    output: str | os.PathLike[str],
    *,
    exclude: Mapping[str, Iterable[str]] | None = None,
    validation_share: float = 0.02,
    text_columns: Iterable[str] = (),
    grobid: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    time_limit: float = TIME_LIMIT,
    on_error: OnError | None = None,
) -> Facts:
    """Builds the `abs` and `abs_full` configs in `output` from harvests, files, folders, archives or documents.

    `exclude` maps a benchmark's name to its held-out texts. `on_error` is called for each input that cannot be read,
    which raises without it. An earlier corpus in `output` is replaced only once the new one is whole, and
    after a failure the same call goes on where it stopped. `scheduler` is the address of a Dask cluster.
    """
    if not 0 <= validation_share < 1:
        raise UsageError(f"the validation share must be at least 0 and under 1, not {validation_share}")
    output = user_path(output)
    inputs = [inputs] if isinstance(inputs, str | os.PathLike | Document) else inputs
    _check_replaceable(output)
    failures = 0

    def fail(error: InputError) -> None:
        nonlocal failures
        failures += 1
        if on_error is None:
            raise error
        on_error(error)

    with open_pool(workers, scheduler) as pool, _spool_in(output) as (spool, journal), filling(output) as staging:
        step = _Clean(Parser(tuple(text_columns), grobid), spool, _save_held_out(exclude, spool))
        is_worth_it, items = is_worth_a_pool(list_items(inputs, output, fail))
        runner, kept = (pool, journal) if is_worth_it or workers or scheduler else (ThisProcess(), None)
        batches = _clean_all(run_batches(step, batches_of(items), runner, kept, time_limit), inputs, fail)
        configs = _write_configs(batches, staging.absolute(), validation_share, runner)
        facts = Facts(configs, sorted(exclude or {}), failures)
        facts.save(staging)
        (staging / _CARD).write_bytes(render_corpus_card(facts).encode())
    _remove_earlier_shards(output, facts)
    return facts


def _check_replaceable(output: Path) -> None:
    if is_corpus(output):
        Facts.load(output)
    elif output.is_file():
        raise UsageError(f"{output} is a file; the output is a folder")
    elif taken := [name for name in (_CARD, *CONFIGS) if (output / name).exists()]:
        raise UsageError(f"{output} is not a corpus, and building would overwrite its {taken[0]}; name another folder")


@contextmanager
def _spool_in(output: Path) -> Iterator[tuple[Path, Journal]]:
    """Beside the output, because the system's temporary folder is often small. It stays for as long as its journal."""
    spool = (output / _SPOOL).absolute()
    spool.mkdir(parents=True, exist_ok=True)
    try:
        with open_journal(spool / _JOURNAL) as journal:
            for leftover in output.glob(".[0-9]*.partial"):  # of a build that was killed
                shutil.rmtree(leftover, ignore_errors=True)
            yield spool, journal
    finally:
        if not (spool / _JOURNAL).exists():
            shutil.rmtree(spool, ignore_errors=True)


def _save_held_out(exclude: Mapping[str, Iterable[str]] | None, spool: Path) -> Path | None:
    """In a folder named after the texts, so that a build with others cannot go on from this one."""
    if not exclude:
        return None
    texts = list(chain(*exclude.values()))
    folder = spool / xxh3_128_hexdigest(ascii(texts).encode())
    folder.mkdir(exist_ok=True)
    HeldOutIndex.from_texts(texts).save(folder)
    return folder


@dataclass(frozen=True)
class _Clean:
    parser: Parser
    spool: Path
    held_out: Path | None

    def __call__(self, items: list[Input | Document]) -> tuple[list[Cleaned], list[InputError]]:
        if not self.spool.is_dir():
            raise BiodivbertError(f"a worker cannot see {self.spool.parent}: build in a folder that all workers share")
        errors: list[InputError] = []
        # In batches again, since one item can be a table of any length.
        batches = batches_of(self.parser.documents(items, errors.append))
        cleaned = [clean(batch, self.spool / f"{uuid4().hex}.arrow", self.held_out) for batch in batches]
        for batch in cleaned:
            make_durable(batch.file)  # before the journal names it
        return cleaned, errors


def _clean_all(outcomes: Iterable[Outcome], inputs: Iterable[Given], on_error: OnError) -> list[Cleaned]:
    batches: list[Cleaned] = []
    with closing(Progress(lambda: total_work_size(inputs))) as progress:
        for outcome in outcomes:
            for error in outcome.errors:
                on_error(error)
            batches += outcome.results
            documents = sum(len(batch.documents) for batch in outcome.results)
            progress.advance(sum(map(work_size, outcome.items)), documents, outcome.resumed)
    if not batches:
        raise BiodivbertError("the inputs hold no document that could be read")
    return batches


def _write_configs(batches: list[Cleaned], folder: Path, validation_share: float, pool: Pool) -> dict[str, Config]:
    selection = select(batches, validation_share)
    removed = sum((batch.counts for batch in batches), selection.counts)
    calls = [
        partial(write_shard, pieces, folder, number) for number, pieces in enumerate(plan_shards(batches, selection))
    ]
    written = tqdm(pool.results(calls), "writing", len(calls), unit=" shards", disable=None)
    tally: Tally = sum(written, Counter())
    if not tally:
        causes = [f"{FILTERS[name].lower()}: {count}" for name in FILTERS if (count := removed["abs_full", name])]
        raise BiodivbertError(f"no text is left after cleaning (sentences removed, {'; '.join(causes) or 'none'})")
    configs = {name: _describe(name, folder, tally, removed) for name in CONFIGS}
    return {name: config for name, config in configs.items() if config.splits}


def _describe(config: str, folder: Path, tally: Tally, removed: Counter[tuple[str, str]]) -> Config:
    splits = [split for split in SPLITS if tally[config, split, "documents"]]
    licenses = {key[2]: count for key, count in tally.most_common() if key[:2] == (config, "licenses")}
    return Config(
        {split: {measure: tally[config, split, measure] for measure in _MEASURES} for split in splits},
        {split: sorted(f"{config}/{path.name}" for path in folder.glob(f"{config}/{split}-*")) for split in splits},
        {
            name: {"documents": removed[config, f"{name}_documents"], "sentences": removed[config, name]}
            for name in FILTERS
        },
        removed[config, "links"],
        licenses,
    )


def _remove_earlier_shards(output: Path, facts: Facts) -> None:
    current = {output / name for name in facts.files}
    for config in CONFIGS:
        for path in {path for split in SPLITS for path in output.glob(f"{config}/{split}-*.parquet")} - current:
            path.unlink()
        if (output / config).is_dir() and not any((output / config).iterdir()):
            (output / config).rmdir()
