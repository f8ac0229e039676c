"""The optimizer, its schedule and mixed precision."""

from collections.abc import Callable, Sequence

import numpy as np
import torch

from kg_model.devices import choose_dtype
from kg_model.network import Network
from kg_model.records import Example
from kg_model.training.dropout import use_byte_dropout
from kg_model.training.settings import TrainingSettings
from kg_model.training.targets import TargetBuilder

_WARM_UP = 0.05


class Stepper:
    def __init__(self, network: Network, settings: TrainingSettings) -> None:
        self.network, self.settings = network, settings
        self.device = next(network.parameters()).device
        self.dtype = choose_dtype("auto", self.device)
        self.targets = TargetBuilder(network.config, self.device)
        self.scaler = torch.GradScaler(self.device.type, enabled=self.dtype == torch.float16)
        pretrained = set(network.encoder.body())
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

    def run_round(
        self, examples: Sequence[Example], number: int, n_rounds: int, advance: Callable[[float], object]
    ) -> float:
        """Returns the mean loss per example. `advance` is told each batch's share of the round."""
        random = np.random.default_rng([self.settings.seed, 1, number])
        torch.manual_seed(random.integers(2**62))
        self.network.train()
        windows = self.network.cut_windows([example.text for example in examples])
        groups = windows.by_token_budget(self.settings.batch_tokens)
        total = torch.zeros((), device=self.device)
        for position, group in enumerate(random.permutation(len(groups))):
            done = (number + (position + 0.5) / len(groups)) / n_rounds
            share = min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            for parameters in self.optimizer.param_groups:
                parameters["lr"] = parameters["peak"] * (1 if self.settings.constant_rate else share)
            batch = windows.batch(groups[group], self.device)
            with torch.autocast(self.device.type, self.dtype, enabled=self.dtype != torch.float32):
                tokens = self.network.encode(batch)
            loss = self.network.loss(tokens, batch, self.targets(examples, windows, groups[group]))
            self.scaler.scale(loss / self.settings.batch_tokens).backward()
            self.scaler.unscale_(self.optimizer)
            torch.nn.utils.clip_grad_norm_(self.trained, 1.0, foreach=True)
            self.scaler.step(self.optimizer)
            self.scaler.update()
            self.optimizer.zero_grad()
            total += loss.detach()
            advance(1 / len(groups))
        return total.item() / len(examples)
