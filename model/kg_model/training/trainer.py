"""The training loop. It works in rounds, each seeded by its number, so a resumed run repeats a whole one."""

import hashlib
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from kg_model.casrel import CasRel
from kg_model.devices import choose_device, choose_dtype
from kg_model.extractor import Extractor
from kg_model.records import Example
from kg_model.scoring import score
from kg_model.storage import save_network
from kg_model.training.checkpoint import CHECKPOINT_FILE, resume, save_checkpoint
from kg_model.training.dropout import use_byte_dropout
from kg_model.training.targets import TargetBuilder

_ROUND_EXAMPLES = 4096
_WARM_UP = 0.05


@dataclass(frozen=True)
class TrainingSettings:
    epochs: int = 10
    batch_tokens: int = 512
    encoder_rate: float = 2e-4
    head_rate: float = 1.5e-3
    evaluations: int = 10
    seed: int = 0


def train(
    network: CasRel,
    examples: Sequence[Example],
    dev: Sequence[Example],
    folder: Path,
    settings: TrainingSettings,
    device: str = "auto",
) -> float:
    """Leave the model with the best dev F1 in `folder`, and return that F1."""
    step = _Step(network.to(choose_device(device)), settings)
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = folder / CHECKPOINT_FILE
    progress = resume(checkpoint, network, step.optimizer, _run_hash(network, examples, settings))
    rounds = list(_rounds(len(examples), settings))
    evaluated = {math.ceil(len(rounds) * (n + 1) / settings.evaluations) for n in range(settings.evaluations)}

    with tqdm(desc="training", total=len(rounds), initial=progress.rounds_done, unit="round") as bar:
        saved_at = time.monotonic()
        for number in range(progress.rounds_done, len(rounds)):
            loss = step.run_round([examples[i] for i in rounds[number]], number, len(rounds))
            progress.rounds_done = number + 1
            bar.set_postfix(loss=f"{loss:.2f}", refresh=False)
            bar.update()
            if progress.rounds_done in evaluated:
                result = score(dev, Extractor(network.eval()).extract(example.text for example in dev))
                bar.write("dev precision {:.3f}, recall {:.3f}, F1 {:.3f}".format(*result), file=bar.fp)
                if result.f1 >= progress.best_f1:
                    progress.best_f1 = result.f1
                    save_network(network, folder)
            if progress.rounds_done in evaluated or time.monotonic() - saved_at > 120:
                save_checkpoint(checkpoint, network, step.optimizer, progress)
                saved_at = time.monotonic()
    checkpoint.unlink()
    return progress.best_f1


class _Step:
    """The optimizer, its schedule and mixed precision."""

    def __init__(self, network: CasRel, settings: TrainingSettings) -> None:
        self.network, self.settings = network, settings
        self.device = next(network.parameters()).device
        self.dtype = choose_dtype("auto", self.device)
        self.targets = TargetBuilder(network.config, self.device)
        self.scaler = torch.GradScaler(self.device.type, enabled=self.dtype == torch.float16)
        pretrained = set(network.encoder.transformer.parameters())
        self.trained = [tensor for tensor in network.parameters() if tensor.requires_grad]
        groups = [
            {"params": [t for t in self.trained if t in pretrained], "peak": settings.encoder_rate},
            {"params": [t for t in self.trained if t not in pretrained], "peak": settings.head_rate},
        ]
        self.optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
        if self.device.type == "cpu":
            # There the fused attention kernel's backward pass is the slower one.
            network.encoder.transformer.set_attn_implementation("eager")
            use_byte_dropout(network.encoder)

    def run_round(self, examples: Sequence[Example], number: int, n_rounds: int) -> float:
        """Returns the mean loss per example."""
        random = np.random.default_rng([self.settings.seed, 1, number])
        torch.manual_seed(random.integers(2**62))
        self.network.train()
        windows = self.network.cut_windows([example.text for example in examples])
        groups = windows.by_token_budget(self.settings.batch_tokens)
        total = torch.zeros((), device=self.device)
        for position, group in enumerate(random.permutation(len(groups))):
            done = (number + (position + 0.5) / len(groups)) / n_rounds
            for parameters in self.optimizer.param_groups:
                parameters["lr"] = parameters["peak"] * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            batch = windows.batch(groups[group], self.device)
            with torch.autocast(self.device.type, self.dtype, enabled=self.dtype != torch.float32):
                tokens = self.network.encoder(batch)
            loss = self.network.loss(tokens, batch, self.targets(examples, windows, groups[group]))
            self.scaler.scale(loss / self.settings.batch_tokens).backward()
            self.scaler.unscale_(self.optimizer)
            torch.nn.utils.clip_grad_norm_(self.trained, 1.0, foreach=True)
            self.scaler.step(self.optimizer)
            self.scaler.update()
            self.optimizer.zero_grad()
            total += loss.detach()
        return total.item() / len(examples)


def _rounds(n_examples: int, settings: TrainingSettings) -> Iterator[np.ndarray]:
    for epoch in range(settings.epochs):
        order = np.random.default_rng([settings.seed, 0, epoch]).permutation(n_examples)
        yield from np.array_split(order, math.ceil(n_examples / _ROUND_EXAMPLES))


def _run_hash(network: CasRel, examples: Sequence[Example], settings: TrainingSettings) -> str:
    digest = hashlib.sha256(f"{settings}{network.config}".encode())
    for example in examples:
        digest.update(f"{example.text}{len(example.triples)}".encode())
    return digest.hexdigest()
