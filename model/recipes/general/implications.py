"""Relations that go together in fully labelled data, carried over to data that lists only one of them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from kg_model.records import Example, Triple

_LEAST_CASES, _LEAST_SHARE = 12, 0.8

Premise = tuple[str, str, str]  # subject's type, relation, object's type
Conclusion = tuple[str, bool]  # relation, and whether the pair is turned round


class Implications:
    def __init__(self, complete: Sequence[Example]) -> None:
        cases: Counter[Premise] = Counter()
        together: Counter[tuple[Premise, Conclusion]] = Counter()
        for example in complete:
            facts = {fact[:3] for fact in example.facts}
            for subject, relation, object_ in facts:
                premise = subject.type, relation, object_.type
                cases[premise] += 1
                same_pair = [
                    (r, s != subject) for s, r, o in facts if {s, o} == {subject, object_} and r != relation
                ]
                together.update((premise, conclusion) for conclusion in same_pair)
        self.rules: dict[Premise, dict[Conclusion, float]] = defaultdict(dict)
        for (premise, conclusion), count in sorted(together.items()):
            if cases[premise] >= _LEAST_CASES and count / cases[premise] >= _LEAST_SHARE:
                self.rules[premise][conclusion] = count / (cases[premise] + 1)

    def __call__(self, example: Example) -> Example:
        """Raises the targets of what the example's triples imply."""
        types = {mention[:3]: mention.type for mention in example.mentions}
        targets = {(s[:3], relation, o[:3]): target for s, relation, o, target in example.triples}
        implied = []
        for subject, relation, object_, _ in example.triples:
            premise = types.get(subject[:3], ""), relation, types.get(object_[:3], "")
            for (other, turned), share in self.rules.get(premise, {}).items():
                first, second = (object_, subject) if turned else (subject, object_)
                target = share * targets[subject[:3], relation, object_[:3]]
                if target > max(0, targets.get((first[:3], other, second[:3]), 0)):
                    implied.append(Triple(first, other, second, target))
        return replace(example, triples=(*example.triples, *sorted(implied, key=lambda t: t.confidence)))
