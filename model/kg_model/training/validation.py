"""Ways to score a model on dev data, each with the thresholds that the score holds at."""

from collections.abc import Callable, Sequence

from kg_model.config import DEFAULT_THRESHOLD
from kg_model.extractor import Extractor
from kg_model.given_pairs import classify
from kg_model.records import Example, Extraction
from kg_model.scoring import Score, score

Validation = tuple[Score, dict[str, float]]
Validate = Callable[[Extractor, Sequence[Example]], Validation]

_THRESHOLDS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7)


def at_own_thresholds(extractor: Extractor, dev: Sequence[Example]) -> Validation:
    return score(dev, extractor.extract(example.text for example in dev)), extractor.config.thresholds


def at_best_threshold(extractor: Extractor, dev: Sequence[Example]) -> Validation:
    return _best(extractor, dev, extractor.extract((example.text for example in dev), _THRESHOLDS[0]))


def on_given_pairs(extractor: Extractor, dev: Sequence[Example], one_label: bool) -> Validation:
    return _best(extractor, dev, classify(extractor, dev, one_label, _THRESHOLDS[0]))


def _best(extractor: Extractor, dev: Sequence[Example], found: Sequence[Extraction]) -> Validation:
    """One threshold for all relations: dev data seldom has enough of each. Ties go to the default."""
    scores = {
        threshold: score(
            dev, [e._replace(triples=tuple(t for t in e.triples if t.confidence >= threshold)) for e in found]
        )
        for threshold in _THRESHOLDS
    }
    best = max(scores, key=lambda threshold: (scores[threshold].f1, -abs(threshold - DEFAULT_THRESHOLD)))
    return scores[best], dict.fromkeys(extractor.config.relations, best)
