import argparse
import logging

from biodivbert.core.files import user_path


def run(parser: argparse.ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "example: biodivbert export biodivbert my-biodivbert"
    parser.add_argument("model", help="biodivbert, a folder or a Hub id")
    parser.add_argument("folder", type=user_path, help="where to write it")
    options = parser.parse_args(argv)

    from biodivbert.models.export import export_model
    from biodivbert.models.folder import find_model

    export_model(find_model(options.model), options.folder)
    logging.getLogger(__name__).info("Saved %s to %s.", options.model, options.folder)
    return 0
