"""A schema's names as Cypher labels, relationship types and property keys.

Every name comes out as one word, so it can be typed without backticks and can break no statement or header.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import count
from typing import NamedTuple

from kg_pipeline.schema.definition import Relation, Schema

ENTITY, DOCUMENT, MENTIONS = "Entity", "Document", "MENTIONS"
EARLIEST = "_earliest"

# What Neo4j alone holds, so that a later load can tell our data from a user's.
LOAD, OWN_LABELS, OWN_PROPERTIES, RETIRED = "kg_load", "kg_labels", "kg_properties", "kg_retired"

_NODE_KEYS = ("id", "graph", "name", "type", "aliases", "external_iri", "mentions")
_KGLITE_KEYS = ("title", "label", "node_type")  # it answers these itself
FIXED_KEYS = (*_NODE_KEYS, *_KGLITE_KEYS, LOAD, OWN_LABELS, OWN_PROPERTIES, RETIRED)
_MAX_LENGTH = 200


class LiteralProperty(NamedTuple):
    key: str
    relation: Relation


class GraphNames(NamedTuple):
    labels: dict[str, list[str]]  # by entity type: its own, its ancestors', then `Entity`
    relationship_types: dict[str, str]  # by relation
    properties: dict[str, LiteralProperty]  # by relation


def graph_names(schema: Schema) -> GraphNames:
    label = _distinct(schema.entity_types, _word, reserved=[DOCUMENT])
    literals = {name: relation for name, relation in schema.relations.items() if relation.literal}
    # No relation may have the name of a date's companion.
    reserved = [*FIXED_KEYS, *(word for word in map(_word, literals) if word.endswith(EARLIEST))]
    return GraphNames(
        {
            name: list(dict.fromkeys([*map(label.__getitem__, schema.lineage(name)), ENTITY]))
            for name in label
        },
        _distinct(schema.relations.keys() - literals.keys(), _upper_snake, reserved=[MENTIONS]),
        {
            name: LiteralProperty(key, literals[name])
            for name, key in _distinct(literals, _word, reserved).items()
        },
    )


def _word(name: str) -> str:
    letters = (c if f"_{c}".isidentifier() else " " for c in unicodedata.normalize("NFKC", name))
    word = "_".join("".join(letters).split())[:_MAX_LENGTH]
    return word if word.isidentifier() else f"_{word}"


def _upper_snake(name: str) -> str:
    return _word(re.sub("(?<=[a-z])(?=[A-Z])", "_", name).upper())


def _distinct(names: Iterable[str], spell: Callable[[str], str], reserved: Iterable[str]) -> dict[str, str]:
    """Names that would be spelt alike get a number; one that needs no respelling has first claim."""
    taken, spelt = set(reserved), {}
    for name in sorted(names, key=lambda name: (_word(name) != name, name)):
        word = spell(name)
        spelt[name] = next(c for n in count(1) if (c := f"{word}_{n}" if n > 1 else word) not in taken)
        taken.add(spelt[name])
    return spelt
