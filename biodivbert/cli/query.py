import argparse
import sys
from pathlib import Path

from biodivbert.core.errors import UsageError
from biodivbert.core.files import user_path


def run(parser: argparse.ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("graph", metavar="GRAPH", type=user_path, help="a Turtle file, as from `extract -o graph.ttl`")
    parser.add_argument("query", metavar="QUERY", nargs="?", help="SPARQL, or a file of it (default: standard input)")
    parser.add_argument(
        "--format", choices=["table", "csv", "json"], help="default: a table on a terminal, CSV into a pipe"
    )
    parser.epilog = """The graph's prefixes (bo, bdb, dwc, dwciri, oa, prov, skos and others) are declared already.

example: biodivbert query graph.ttl 'SELECT ?name { [] a bo:Taxon ; skos:prefLabel ?name }'"""
    options = parser.parse_intermixed_args(argv)
    query = _read_query(options.query)

    from pyoxigraph import Store

    from biodivbert.output.sparql import ask, open_graph, print_answer

    ask(Store(), query)  # a mistake in the query shows before a large graph is loaded
    answer = ask(open_graph(options.graph), query)
    print_answer(answer, options.format or ("table" if sys.stdout.isatty() else "csv"))
    return 0


def _read_query(argument: str | None) -> str:
    from biodivbert.core.decoding import decode

    if argument is None and sys.stdin.isatty():
        raise UsageError("give a SPARQL query, or the name of a file that holds one")
    if argument is None or argument == "-":
        return decode(sys.stdin.buffer.read())
    is_text = "{" in argument or "<" in argument or argument.upper().startswith(("SELECT ", "DESCRIBE "))
    return argument if is_text else decode(Path(argument).read_bytes())
