"""Micro precision, recall and F1 over each text's set of string triples."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kg_model.records import Example, Extraction, Triple


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float

    @classmethod
    def of_counts(cls, right: int, predicted: int, gold: int) -> "Score":
        return cls(right / max(predicted, 1), right / max(gold, 1), 2 * right / max(predicted + gold, 1))


def as_strings(triples: Iterable[Triple]) -> set[tuple[str, str, str]]:
    return {(triple.subject.text, triple.relation, triple.object.text) for triple in triples}


def score(examples: Sequence[Example], extractions: Sequence[Extraction]) -> Score:
    """A triple that the labels are unsure of counts neither way."""
    right = predicted = gold = 0
    for example, extraction in zip(examples, extractions, strict=True):
        facts = as_strings(example.facts)
        found = as_strings(t for t in extraction.triples if example.is_judged(t))
        right, predicted, gold = right + len(found & facts), predicted + len(found), gold + len(facts)
    return Score.of_counts(right, predicted, gold)
