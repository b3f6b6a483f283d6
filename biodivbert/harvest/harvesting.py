"""Runs a harvest, or goes on with one."""

import os
from pathlib import Path

from biodivbert.core.errors import UsageError
from biodivbert.core.files import user_path
from biodivbert.documents.harvest_store import REPORT_FILES, is_harvest
from biodivbert.harvest.fetching import Fetcher
from biodivbert.harvest.ledger import writing
from biodivbert.harvest.listing import Lister
from biodivbert.harvest.report import Report, write_report
from biodivbert.harvest.request import Request


def harvest(
    folder: str | os.PathLike[str], request: Request, *, grobid: str | None = None, retry_lost: bool = False
) -> Report:
    """Adds what `request` finds to the harvest in `folder`, and asks for nothing that is there already.

    A spent quota or a failing service raises nothing: `Report.unfinished` says what is left, and why.
    """
    folder, unfinished = user_path(folder), []
    _check_usable(folder)
    with request.connected() as sources, writing(folder) as ledger:
        for source, queries in sources:
            if retry_lost:
                ledger.reopen_losses(source.name)
            lister = Lister(source, ledger)
            reasons = [lister.run(queries, list(request.dois or ()))]
            if not lister.pool.is_denied:  # articles may have a quota of their own
                reasons.append(Fetcher(source, ledger, request.full_text, grobid).run())
            unfinished += [f"{source.name}: {reason}" for reason in dict.fromkeys(reasons) if reason]
        report = write_report(folder)
    report.unfinished = unfinished
    return report


def _check_usable(folder: Path) -> None:
    if folder.is_file():
        raise UsageError(f"{folder} is a file; a harvest is a folder")
    if not is_harvest(folder) and (taken := [name for name in REPORT_FILES if (folder / name).exists()]):
        raise UsageError(f"{folder} is not a harvest, and one would overwrite its {taken[0]}; name another folder")
