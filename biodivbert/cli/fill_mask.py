import argparse
import json
from dataclasses import asdict
from itertools import zip_longest

_EPILOG = """\
example:
  biodivbert fill-mask "Diversification and [MASK] in brood pollination mutualisms." \\
      --model google-bert/bert-base-cased --model biodivbert"""


def run(parser: argparse.ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("text", metavar="TEXT", help="with [MASK] for each word to fill")
    parser.add_argument(
        "--model",
        action="append",
        metavar="M",
        help="a folder or Hub id; repeat it to compare (default: biodivbert, the bundled model)",
    )
    parser.add_argument("--top", type=int, default=5, metavar="N", help="fillers for each model (default: 5)")
    parser.add_argument("--json", action="store_true", help="a JSON line for each model, in place of the table")
    parser.epilog = _EPILOG
    options = parser.parse_args(argv)
    if options.top < 1:
        parser.error("--top must be at least 1")

    from biodivbert.models.filling import fill_mask
    from biodivbert.models.folder import find_model

    names = options.model or ["biodivbert"]
    results = [fill_mask(folder, options.text, options.top) for folder in [find_model(name) for name in names]]
    if options.json:
        for name, gaps in zip(names, results, strict=True):
            masks = [[asdict(filler) for filler in gap] for gap in gaps]
            print(json.dumps({"model": name, "masks": masks}, ensure_ascii=False))
        return 0
    tables = [
        _table(
            [
                [name, *(f"{each.probability:.2f} {each.text}" for each in gap)]
                for name, gap in zip(names, gaps, strict=True)
            ]
        )
        for gaps in zip(*results, strict=True)
    ]
    print("\n\n".join(tables))
    return 0


def _table(columns: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in columns]
    rows = zip_longest(*columns, fillvalue="")
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
