"""Build a knowledge graph from a folder of documents. Apache Beam's own flags are accepted too."""

import argparse
import difflib
import gc
import os

from kg_model.errors import KgError
from kg_pipeline.commands.model_flags import add_model_flags

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--input", metavar="PATH", help="a folder, a file or a quoted pattern (required)")
    parser.add_argument("--output", default="kg-output", metavar="FOLDER", help="default: kg-output")
    parser.add_argument(
        "--text-field",
        action="append",
        metavar="NAME",
        help="of CSV, JSON and other records; may be repeated",
    )
    parser.add_argument("--id-field", metavar="NAME", help="of records; default: id, else the row's number")
    parser.add_argument(
        "--allow-shrink",
        action="store_true",
        help="confirms that most of the earlier corpus is gone on purpose",
    )
    parser.add_argument(
        "--schema", metavar="NAME|FILE", help="default: general, or one made from the model's labels"
    )
    parser.add_argument("--entities", metavar="FILE", help="your own entities, as CSV or Parquet")
    add_model_flags(parser)
    parser.add_argument("--neo4j-uri", metavar="URI", help="also load the graph into this Neo4j server")
    parser.add_argument("--graph-name", metavar="NAME", help="marks this graph's nodes in a shared database")
    parser.add_argument("--runner", metavar="NAME", help="a Beam runner; default: this process")


def run(args: argparse.Namespace, beam_flags: list[str]) -> None:
    settings = vars(args)
    if beam_flags:
        _refuse_unknown(beam_flags, [f"--{name.replace('_', '-')}" for name in settings])
    if not args.input:
        raise KgError("--input is required (see python -m kg_pipeline --help)")

    # Imports, the model and the graph's rows make millions of objects, and few cycles worth searching for.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from kg_pipeline.build import build_graph
    from kg_pipeline.summary import summarize

    manifest = build_graph(**settings, beam_flags=beam_flags, show_progress=True)
    print(summarize(manifest, args.output))


def _refuse_unknown(flags: list[str], ours: list[str]) -> None:
    """Beam itself only warns of a flag that it does not know."""
    from kg_pipeline.runners import unknown_flags

    if unknown := unknown_flags(flags):
        name = unknown[0].partition("=")[0]
        hint = "".join(f"; did you mean {close}?" for close in difflib.get_close_matches(name, ours, 1))
        if os.path.exists(name):
            hint = "; --input takes one folder, file or pattern, and a pattern needs quotes"
        raise KgError(f"unknown {'flag' if name.startswith('-') else 'argument'} {name}{hint}")
