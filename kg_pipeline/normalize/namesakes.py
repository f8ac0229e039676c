"""Entities of one name and type, told apart where their traits conflict."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kg_pipeline.normalize.literals import refines
from kg_pipeline.normalize.profiles import Traits

# How many times more documents than all its namesakes one needs to take the doubtful cases.
_DOMINANCE = 3


class _Namesake(NamedTuple):
    values: dict[str, str]
    members: list[Traits]

    def agrees_with(self, traits: Traits) -> bool:
        known = ((self.values[trait], value) for trait, value in traits if trait in self.values)
        return all(refines(first, second) or refines(second, first) for first, second in known)


def tell_apart(documents: Mapping[Traits, int]) -> dict[Traits, tuple[str, ...]]:
    """From each set of traits and its count of documents, to what its entity's id gets besides the name.

    Traits that agree with several namesakes, as no traits do, keep the plain id. So does a dominant namesake,
    which thereby takes them. Without one, they make an entity of their own.
    """
    namesakes = _namesakes(traits for traits in documents if traits)
    sizes = [sum(documents[traits] for traits in namesake.members) for namesake in namesakes]
    total = sum(sizes)
    dominant = next(
        (n for n, size in zip(namesakes, sizes, strict=True) if size >= _DOMINANCE * (total - size)), None
    )
    marks = {traits: n.members[0] for n in namesakes if n is not dominant for traits in n.members}
    if dominant:
        marks |= {t: t for t in documents if t not in marks and not dominant.agrees_with(t)}
    return {traits: tuple(f"{trait}={value}" for trait, value in mark) for traits, mark in marks.items()}


def _namesakes(all_traits: Iterable[Traits]) -> list[_Namesake]:
    """The most precise traits first, so that each vaguer one sees all that it agrees with."""
    by_coarse_value: dict[tuple[str, str], list[_Namesake]] = defaultdict(list)
    by_trait_names: dict[tuple[str, ...], list[_Namesake]] = defaultdict(list)
    for traits in sorted(all_traits, key=lambda t: (-len(t), -sum(value.count("-") for _, value in t), t)):
        coarse = [(trait, value.partition("-")[0]) for trait, value in traits]
        lacking = [n for names, found in by_trait_names.items() if traits[0][0] not in names for n in found]
        agreeing = [n for n in by_coarse_value[coarse[0]] + lacking if n.agrees_with(traits)]
        if not agreeing:
            namesake = _Namesake(dict(traits), [traits])
            by_trait_names[tuple(namesake.values)].append(namesake)
            for value in coarse:
                by_coarse_value[value].append(namesake)
        elif len(agreeing) == 1:
            agreeing[0].members.append(traits)
            agreeing[0].values.update(dict(traits) | agreeing[0].values)
    return [namesake for found in by_trait_names.values() for namesake in found]
