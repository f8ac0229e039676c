"""What every figure's recipe does: train, choose on dev, then score the test split once."""

import argparse
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from kg_model import Extractor, KgError
from kg_model.config import CONFIG_FILE
from kg_model.datasets.reading import LabelledData, read_labelled
from kg_model.evaluation.report import evaluate
from kg_model.training.checkpoint import CHECKPOINT_FILE
from kg_model.training.fitting import fit
from kg_model.training.plan import Choices

MINILM_L6 = "sentence-transformers/all-MiniLM-L6-v2"
MINILM_L12 = "sentence-transformers/all-MiniLM-L12-v2"
BERT_BASE = "google-bert/bert-base-cased"


@dataclass(frozen=True)
class Recipe:
    train: str  # paths below the data folder, each of which may also be gzipped
    dev: str | None  # None holds some of `train` out
    test: str
    sizes: dict[str, Choices]  # the first is the default
    train_texts: int | None = None  # only the first so many

    def main(self, description: str | None) -> None:
        parser = argparse.ArgumentParser(description=description, allow_abbrev=False)
        parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
        parser.add_argument("--output", type=Path, required=True, help="the model's folder; a rerun resumes")
        parser.add_argument("--size", choices=self.sizes, default=next(iter(self.sizes)))
        parser.add_argument(
            "--split", choices=["dev", "test"][not self.dev :], default="test", help="to score"
        )
        parser.add_argument("--train-texts", type=int, default=self.train_texts, help="use only the first N")
        parser.add_argument("--epochs", type=int, help="in place of the size's own")
        parser.add_argument("--threads", type=int, default=torch.get_num_threads())
        args = parser.parse_args()
        torch.set_num_threads(args.threads)
        choices = self.sizes[args.size]
        if args.epochs:
            choices = replace(choices, settings={**choices.settings, "epochs": args.epochs})
        recipe = replace(self, sizes={args.size: choices}, train_texts=args.train_texts)
        try:
            print(recipe.run(args.data, args.output, args.size, args.split))
        except KgError as error:
            sys.exit(f"error: {error}")

    def run(self, data: Path, output: Path, size: str, split: str = "test") -> str:
        scored = _read(data / getattr(self, split))
        if (output / CHECKPOINT_FILE).exists() or not (output / CONFIG_FILE).exists():
            train = _read(data / self.train)
            train = train._replace(examples=train.examples[: self.train_texts])
            fit(train, _read(data / self.dev) if self.dev else None, output, self.sizes[size])
        else:
            print(f"{output} already holds a model, which is scored as it is", file=sys.stderr)
        return evaluate(Extractor.load(output), scored).as_table()


def on_bert_base(architecture: str, epochs: int, **config: object) -> Choices:
    """The whole encoder trains, as in the papers."""
    settings = {"epochs": epochs, "evaluations": epochs, "batch_tokens": 1024, "head_rate": 5e-4}
    return Choices(architecture, BERT_BASE, config={"adapter_rank": 0, **config}, settings=settings)


def published_casrel_sizes(cpu_epochs: int) -> dict[str, Choices]:
    """The paper's schedule: 1e-5 throughout, about six sentences a batch, 100 epochs with patience 7."""
    schedule = {"epochs": 100, "evaluations": 100, "patience": 7, "batch_tokens": 256, "constant_rate": True}

    def paper(variant: str, rate: float) -> Choices:
        base = on_bert_base("casrel-paper", 100, encoder_variant=variant)
        return replace(base, settings=schedule | {"encoder_rate": rate, "head_rate": rate})

    return {
        "cpu": Choices(
            "casrel-paper", MINILM_L6, settings={"epochs": cpu_epochs, "evaluations": 4, "head_rate": 4e-3}
        ),
        "paper": paper("pretrained", 1e-5),
        "paper-random": paper("random", 1e-5),
        "paper-bilstm": paper("bilstm", 1e-3),
    }


def _read(path: Path) -> LabelledData:
    zipped = path.with_name(f"{path.name}.gz")
    return read_labelled(zipped if zipped.exists() else path)
