"""SemEval-2010 Task 8's measures. Each text has one label: `Other`, or one such as `Cause-Effect(e2,e1)`."""

from collections.abc import Sequence
from statistics import fmean

from kg_model.records import Example, Triple
from kg_model.scoring import Score

OTHER = "Other"


def label_of(example: Example, triples: Sequence[Triple]) -> str:
    if not triples:
        return OTHER
    return triples[0].relation + ("(e1,e2)" if triples[0].subject == example.mentions[0] else "(e2,e1)")


def official_macro_f1(key: Sequence[str], answers: Sequence[str]) -> float:
    """The mean F1 of the key's relations, leaving out Other. A wrong direction is a wrong answer."""
    gold, given = ([label.partition("(")[0] for label in labels] for labels in (key, answers))
    right = [name for name, label, answer in zip(gold, key, answers, strict=True) if label == answer]
    names = set(gold) - {OTHER}
    scores = [Score.of_counts(right.count(name), given.count(name), gold.count(name)).f1 for name in names]
    return fmean(scores or [0.0])


def micro_f1_without_other(key: Sequence[str], answers: Sequence[str]) -> float:
    """The REDN paper's measure. It skips the texts labelled Other, so false alarms there cost nothing."""
    pairs = [(label, answer) for label, answer in zip(key, answers, strict=True) if label != OTHER]
    right, predicted = sum(a == b for a, b in pairs), sum(answer != OTHER for _, answer in pairs)
    return Score.of_counts(right, predicted, len(pairs)).f1
