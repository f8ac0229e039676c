"""After training: calibrate on dev data, set thresholds, and drop the relations that stay imprecise."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np
import torch

from kg_model import Extractor
from kg_model.architectures.casrel import CasRel
from kg_model.records import Example
from kg_model.scoring import Score
from kg_model.storage import load_network, save_network
from kg_model.training.calibration import (
    Outcomes,
    calibration_error,
    fit_calibration,
    judge,
    lowest_threshold,
)

_FLOOR = 0.05
_LEAST_THRESHOLD = 0.5
# Higher where real news proves harder than the dev data: Wikipedia's labels reward guessing countries, and
# stakes and job titles have many near misses. Continents are mostly guessed, so no threshold admits them.
_LEAST_THRESHOLDS = {
    **dict.fromkeys(("P17", "P27", "P131"), 0.6),
    **dict.fromkeys(("P35", "P102", "P108", "P159", "P169", "P361", "P551", "P749"), 0.65),
    **dict.fromkeys(("P127", "P488"), 0.75),
    "P30": 1.0,
}
_PRECISION = 0.65  # expected, which leans on the confidences where dev facts are few
_LEAST_OBSERVED_PRECISION = 0.6
_N_FOLDS = 5


def calibrate(trained: Path, dev: Sequence[Example], target: Path) -> Outcomes:
    """Write the calibrated model. Returns the dev outcomes, each calibrated on the other folds alone."""
    network = load_network(trained)
    relations = network.config.relations
    raw = judge(dev, Extractor(network).extract((example.text for example in dev), _FLOOR))
    slope, biases = fit_calibration(raw, relations)
    network.config = network.config.model_copy(
        update={"calibration_slope": slope, "calibration_biases": biases}
    )
    save_network(network, target)
    folds = np.arange(len(raw.right)) // 50 % _N_FOLDS  # in runs, so that a sentence seldom straddles two
    parts = [
        fit_calibration(raw.where(folds != n), relations).apply(raw.where(folds == n))
        for n in range(_N_FOLDS)
    ]
    return Outcomes(*map(np.concatenate, zip(*parts, strict=True)))


def finish(trained: Path, dev: Sequence[Example], target: Path) -> None:
    outcomes = calibrate(trained, dev, target)
    network = load_network(target)
    config = network.config
    thresholds = {}
    for relation in config.relations:
        least = _LEAST_THRESHOLDS.get(relation, _LEAST_THRESHOLD)
        own = outcomes.where(outcomes.relations == relation)
        threshold = lowest_threshold(own, _PRECISION, least)
        if threshold and own.right[own.confidences >= threshold].mean() >= _LEAST_OBSERVED_PRECISION:
            thresholds[relation] = threshold
    rows = [config.relations.index(relation) for relation in thresholds]
    output = cast(CasRel, network).objects.relations
    output.weight, output.bias = (
        torch.nn.Parameter(output.weight[rows]),
        torch.nn.Parameter(output.bias[rows]),
    )
    biases = {relation: config.calibration_biases[relation] for relation in thresholds}
    network.config = config.model_copy(
        update={"relations": tuple(thresholds), "thresholds": thresholds, "calibration_biases": biases}
    )
    save_network(network, target)

    _report(outcomes, dev, thresholds)
    dropped = [relation for relation in config.relations if relation not in thresholds]
    print(f"{len(thresholds)} relations kept; dropped:", *dropped)
    shipped = outcomes.where(np.isin(outcomes.relations, list(thresholds)))
    for least in (0.1, _LEAST_THRESHOLD):
        error = calibration_error(shipped.where(shipped.confidences >= least))
        print(f"cross-validated calibration error, from confidence {least} up: {error:.3f}")


def _report(outcomes: Outcomes, dev: Sequence[Example], thresholds: dict[str, float]) -> None:
    """The model card's table."""
    gold = Counter(fact.relation for example in dev for fact in {t[:3]: t for t in example.facts}.values())
    print("| property | threshold | dev facts | found | precision | recall |\n|---|---|---|---|---|---|")
    for relation in sorted(thresholds, key=gold.__getitem__, reverse=True):
        kept = outcomes.right[
            (outcomes.relations == relation) & (outcomes.confidences >= thresholds[relation])
        ]
        precision, recall, _ = Score.of_counts(int(kept.sum()), len(kept), gold[relation])
        counts = f"{thresholds[relation]:.2f} | {gold[relation]} | {len(kept)}"
        print(f"| {relation} | {counts} | {100 * precision:.0f} | {100 * min(recall, 1):.0f} |")
