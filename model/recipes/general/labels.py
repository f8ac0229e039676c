"""The general model's labels: Wikidata properties, each learnt in one direction."""

from collections.abc import Iterable, Iterator

from kg_model.records import ANY_RELATION, UNSURE, Mention, Triple

MENTION_TYPES = ("Person", "Organization", "Place", "Date", "Number", "Other")

# DocRED's properties, less those whose objects are common nouns, plus chief executive and stock exchange.
RELATIONS = tuple(
    """P6 P17 P19 P20 P26 P27 P30 P35 P36 P37 P40 P50 P54 P57 P58 P69 P86 P102 P108 P112 P118 P123 P127 P131
    P136 P137 P140 P155 P159 P161 P162 P166 P169 P170 P171 P172 P175 P176 P178 P179 P194 P205 P206 P241 P264
    P272 P276 P361 P364 P400 P403 P414 P449 P463 P488 P495 P551 P569 P570 P571 P576 P577 P580 P582 P585 P607
    P676 P706 P710 P740 P749 P800 P937 P1001 P1365 P1412 P1441 P3373""".split()  # noqa: SIM905
)
SYMMETRIC = frozenset({"P26", "P3373"})
_INVERSE_OF = {
    "P22": "P40", "P25": "P40", "P150": "P131", "P156": "P155", "P355": "P749", "P527": "P361",
    "P674": "P1441", "P974": "P403", "P1056": "P176", "P1344": "P710", "P1366": "P1365", "P1376": "P36",
}  # fmt: skip

# Relations that often hold of one pair together, in either direction: a label of one does not deny the rest.
_FAMILIES = [
    set(family.split())
    for family in (
        "P17 P30 P36 P131 P159 P205 P206 P276 P361 P403 P495 P706 P740 P1001 P194",
        "P54 P102 P108 P112 P127 P169 P241 P361 P463 P488",
        "P127 P137 P361 P463 P749",
        "P50 P57 P58 P86 P123 P127 P161 P162 P170 P175 P176 P178 P264 P272 P449 P676 P800",
        "P6 P19 P20 P27 P35 P172 P551 P937 P1412",
        "P571 P576 P577 P580 P582 P585",
        "P179 P361 P1441",
        "P607 P710",
        "P364 P495",
    )
]
RELATED = {r: frozenset().union(*(f for f in _FAMILIES if r in f)) - {r} for r in RELATIONS}


def directed(subject: Mention, relation: str, object_: Mention, target: float = 1.0) -> Iterator[Triple]:
    """The triples that stand for a Wikidata statement; none for a property that the model lacks."""
    if relation in _INVERSE_OF:
        subject, relation, object_ = object_, _INVERSE_OF[relation], subject
    if relation in RELATED:
        yield Triple(subject, relation, object_, target)
    if relation in SYMMETRIC:
        yield Triple(object_, relation, subject, target)


def open_beside(facts: Iterable[Triple], settled: frozenset[str] = frozenset()) -> Iterator[Triple]:
    """Leave each fact's related relations out of the loss, but for those that the labels settle."""
    for subject, relation, object_, _ in facts:
        for other in sorted(RELATED[relation] - settled):
            yield Triple(subject, other, object_, UNSURE)
            yield Triple(object_, other, subject, UNSURE)


def only(facts: list[Triple]) -> tuple[Triple, ...]:
    """The facts, and that their pairs stand in no unrelated relation."""
    denied = [Triple(a, ANY_RELATION, b, 0.0) for s, _, o, _ in facts for a, b in ((s, o), (o, s))]
    return (*denied, *open_beside(facts), *facts)
