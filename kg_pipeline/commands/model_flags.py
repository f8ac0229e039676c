"""The flags of every command that runs the model."""

import argparse


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", default="general", metavar="NAME|DIR", help="default: general, which is bundled"
    )
    parser.add_argument("--device", default="auto", choices=["auto", "cpu", "cuda"])
    parser.add_argument(
        "--precision",
        default="auto",
        choices=["auto", "float32"],
        help="auto is 16 bits where the hardware has them",
    )
    parser.add_argument(
        "--min-confidence", type=probability, metavar="P", help="in place of each relation's own threshold"
    )


def probability(text: str) -> float:
    if not 0 <= (value := float(text)) <= 1:
        raise argparse.ArgumentTypeError(f"expected a number from 0 to 1, got {text}")
    return value
