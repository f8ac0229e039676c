"""Micro precision, recall and F1 over each text's set of string triples."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kg_model.records import Example, Extraction, Triple

Strings = tuple[str, str, str]


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float

    @classmethod
    def of_counts(cls, right: int, predicted: int, gold: int) -> "Score":
        return cls(right / max(predicted, 1), right / max(gold, 1), 2 * right / max(predicted + gold, 1))


class Comparison(NamedTuple):
    """One text's triples."""

    gold: set[Strings]
    found: set[Strings]


def as_strings(triples: Iterable[Triple]) -> set[Strings]:
    return {(triple.subject.text, triple.relation, triple.object.text) for triple in triples}


def compare(example: Example, extraction: Extraction) -> Comparison:
    """A triple that the labels are unsure of counts neither way, unless it spells one of the text's facts."""
    gold = as_strings(example.facts)
    judged = as_strings(triple for triple in extraction.triples if example.is_judged(triple))
    return Comparison(gold, judged | (as_strings(extraction.triples) & gold))


def micro(comparisons: Iterable[Comparison]) -> Score:
    right = predicted = wanted = 0
    for gold, found in comparisons:
        right, predicted, wanted = right + len(found & gold), predicted + len(found), wanted + len(gold)
    return Score.of_counts(right, predicted, wanted)


def score(examples: Sequence[Example], extractions: Sequence[Extraction]) -> Score:
    return micro(compare(*pair) for pair in zip(examples, extractions, strict=True))
