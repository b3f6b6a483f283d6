"""`biodivbert dataset`"""

import argparse
import logging
from collections.abc import Sequence

from biodivbert.benchmarks.names import BUILDERS
from biodivbert.core.errors import InputError
from biodivbert.core.files import user_path

logger = logging.getLogger(__name__)


def run(parser: argparse.ArgumentParser, argv: Sequence[str]) -> int:
    parser.add_argument("name", metavar="NAME", help=f"{', '.join(BUILDERS)}; or all, each into a folder of OUT")
    parser.add_argument("-o", "--output", required=True, type=user_path, metavar="OUT", help="the data set folder")
    parser.add_argument(
        "--data-dir", metavar="DIR", help="the source files, in place of downloading them (default: $BIODIVBERT_DATA)"
    )
    parser.epilog = "example: biodivbert dataset biodivner -o datasets/biodivner"
    arguments = parser.parse_args(argv)

    from biodivbert.benchmarks.folder import write_benchmark

    is_all = arguments.name == "all"
    status = 0
    for name in BUILDERS if is_all else [arguments.name]:
        try:
            facts = write_benchmark(name, arguments.output / name if is_all else arguments.output, arguments.data_dir)
        except InputError as error:
            if not is_all:
                raise
            logger.error("failed: %s", error)
            status = 1
            continue
        for config, about in facts["configs"].items():
            sizes = ", ".join(f"{counts['rows']:,} {split}" for split, counts in about["splits"].items())
            print(f"{facts['name']} ({config}): {sizes}")
    return status
