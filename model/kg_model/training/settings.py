"""How long and how fast to train."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TrainingSettings:
    epochs: int = 10
    batch_tokens: int = 512
    encoder_rate: float = 2e-4
    head_rate: float = 1.5e-3
    evaluations: int = 10
    seed: int = 0
    patience: int | None = None  # stop after this many evaluations without a better dev F1
    constant_rate: bool = False  # in place of warm-up and linear decay
