"""Confidences that mean what they say, and a threshold per relation, from dev data."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from kg_model.records import Example, Extraction
from kg_model.scoring import as_strings

_N_BINS = 10
_BIAS_PENALTY = 1.5  # pulls a rare relation's bias to the common one
_PRIOR_TRIPLES = 4  # and its precision to its mean confidence


class Outcomes(NamedTuple):
    """Predicted triples that the labels judge. Every field is [triples]."""

    relations: np.ndarray
    confidences: np.ndarray
    right: np.ndarray

    def where(self, chosen: np.ndarray) -> "Outcomes":
        return Outcomes(*(field[chosen] for field in self))


class Calibration(NamedTuple):
    slope: float
    biases: dict[str, float]

    def apply(self, outcomes: Outcomes) -> Outcomes:
        biases = torch.tensor([self.biases[name] for name in outcomes.relations])
        logits = self.slope * torch.from_numpy(outcomes.confidences).logit(1e-6) + biases
        return outcomes._replace(confidences=logits.sigmoid().numpy())


def judge(examples: Sequence[Example], extractions: Sequence[Extraction]) -> Outcomes:
    rows = [
        (triple.relation, triple.confidence, as_strings([triple]) <= as_strings(example.facts))
        for example, extraction in zip(examples, extractions, strict=True)
        for triple in extraction.triples
        if example.is_judged(triple)
    ]
    return Outcomes(*map(np.array, zip(*rows, strict=True)))


def fit_calibration(outcomes: Outcomes, relations: Sequence[str]) -> Calibration:
    """Logistic regression on the score's logit, with a bias per relation."""
    logits = torch.from_numpy(outcomes.confidences).logit(1e-6)
    column = torch.tensor([relations.index(name) for name in outcomes.relations])
    right = torch.from_numpy(outcomes.right).double()
    slope, common = torch.ones((), requires_grad=True), torch.zeros((), requires_grad=True)
    own = torch.zeros(len(relations), requires_grad=True)
    optimizer = torch.optim.LBFGS([slope, common, own], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        fit = functional.binary_cross_entropy_with_logits(
            slope * logits + common + own[column], right, reduction="sum"
        )
        total = fit + _BIAS_PENALTY * own.square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    biases = {name: round(bias, 3) for name, bias in zip(relations, (common + own).tolist(), strict=True)}
    return Calibration(round(slope.item(), 3), biases)


def lowest_threshold(outcomes: Outcomes, precision: float, least: float) -> float | None:
    """The lowest threshold from `least` up that gives this precision, if there is one."""
    for threshold in np.arange(least, 0.91, 0.05).round(2):
        kept = outcomes.where(outcomes.confidences >= threshold)
        if len(kept.right):
            expected = kept.right.sum() + _PRIOR_TRIPLES * kept.confidences.mean()
            if expected / (len(kept.right) + _PRIOR_TRIPLES) >= precision:
                return float(threshold)
    return None


def calibration_error(outcomes: Outcomes) -> float:
    """Expected calibration error over bins of equal width."""
    bins = np.minimum((outcomes.confidences * _N_BINS).astype(int), _N_BINS - 1)
    return float(np.abs(np.bincount(bins, outcomes.confidences - outcomes.right)).sum() / len(bins))
