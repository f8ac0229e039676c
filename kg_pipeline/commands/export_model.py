"""Write a model folder that holds its encoder too, for images and firewalled machines."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="general", metavar="NAME|DIR")
    parser.add_argument("--output", type=Path, required=True, metavar="DIR")


def run(args: argparse.Namespace) -> None:
    from kg_model.storage import export_model

    export_model(args.model, args.output)
    print(f"Wrote {args.output}; use it with --model.")
