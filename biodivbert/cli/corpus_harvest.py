"""`biodivbert corpus harvest`"""

import argparse
import logging
import re
from typing import Any

from biodivbert.core.errors import UsageError
from biodivbert.core.files import user_path

logger = logging.getLogger(__name__)

_EPILOG = """\
examples:
  biodivbert corpus harvest --dry-run
  biodivbert corpus harvest --keyword "dead wood" --keyword saproxylic --years 2015-2020 -o harvest/
  biodivbert corpus harvest --source elsevier springer --dois dois.txt -o harvest/

Keys come from ELSEVIER_API_KEY and SPRINGER_API_KEY. The same command goes on where an earlier run stopped."""


def run(parser: argparse.ArgumentParser, argv: list[str]) -> int:
    parser.epilog = _EPILOG
    several: dict[str, Any] = {"action": "extend", "nargs": "+"}
    add = parser.add_argument
    add("-o", "--output", type=user_path, metavar="DIR", help="the folder of the harvest")
    add("--source", type=str.lower, choices=["europepmc", "elsevier", "springer"], help="default: europepmc", **several)
    add("--keyword", action="append", metavar="PHRASE", help="repeatable; default: the paper's ten")
    add("--years", type=_years, metavar="FIRST-LAST", help="of the keyword search; default: 1990-2020")
    add("--dois", type=user_path, metavar="FILE", help="one DOI a line, or a table with a doi column")
    add("--abstracts-only", action="store_true", help="fetch no full texts")
    add("--dry-run", action="store_true", help="only count the hits, and the days that the quota will need")
    add("--grobid", metavar="URL", help="read Springer's PDFs with this GROBID server")
    add("--springer-premium", action="store_true", help="use the limits of Springer's Premium plan")
    add("--retry-lost", action="store_true", help="try again what earlier runs counted as lost")
    add("--set", action="append", default=[], metavar="[SOURCE.]NAME=VALUE", help="url, page_size, fetch_rate, ...")
    options = parser.parse_args(argv)
    if not (options.output or options.dry_run):
        parser.error("give the folder of the harvest with -o, or --dry-run")
    if options.years and options.dois and not options.keyword:
        parser.error("--years limits a keyword search, and would do nothing to --dois")

    from biodivbert.documents.harvest_store import LOSSES_FILE, PLOT_FILE
    from biodivbert.harvest.dois import read_dois
    from biodivbert.harvest.estimate import estimate
    from biodivbert.harvest.harvesting import harvest
    from biodivbert.harvest.queries import PAPER_YEARS
    from biodivbert.harvest.request import Request
    from biodivbert.harvest.springer import PREMIUM

    dois, errors = read_dois(options.dois) if options.dois else (None, [])
    for error in errors:
        logger.error("%s", error)
    sources = options.source or ["europepmc"]
    settings = _settings(options.set, sources)
    if options.springer_premium:
        settings["springer"] = PREMIUM | settings.get("springer", {})
    request = Request(
        sources, options.keyword, options.years or PAPER_YEARS, dois, not options.abstracts_only, settings
    )
    if options.dry_run:
        print(*estimate(request), sep="\n\n")
        return 1 if errors else 0
    report = harvest(options.output, request, grobid=options.grobid, retry_lost=options.retry_lost)
    print(report)
    logger.info("The plot is %s, and %s beside it names each loss.", options.output / PLOT_FILE, LOSSES_FILE)
    for reason in report.unfinished:
        logger.error("Not finished: %s", reason)
    return 1 if errors or report.unfinished else 0


def _years(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{4})(?:\s*[-–:]\s*(\d{4}))?", text.strip())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a year or a range such as 1990-2020")
    return int(match[1]), int(match[2] or match[1])


def _settings(assignments: list[str], sources: list[str]) -> dict[str, dict[str, Any]]:
    settings: dict[str, dict[str, Any]] = {}
    for assignment in assignments:
        target, equals, value = assignment.partition("=")
        source, _, name = target.rpartition(".")
        if not equals:
            raise UsageError("--set takes NAME=VALUE or SOURCE.NAME=VALUE, such as springer.page_size=20")
        if source and source not in sources:
            raise UsageError(f"--set {target} needs --source {source}")
        if name == "url" and not source and len(set(sources)) > 1:  # it would get every source's key
            raise UsageError(f"say whose address it is, as in --set {sources[0]}.url=...")
        for each in [source] if source else sources:
            settings.setdefault(each, {})[name] = value
    return settings
