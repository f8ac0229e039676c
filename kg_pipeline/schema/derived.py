"""A schema for a model that comes without one: a type or a relation for each of its labels."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from kg_model.config import ModelConfig
from kg_pipeline.schema.definition import EntityType, Relation, Schema

_WIKIDATA = "http://www.wikidata.org/prop/direct/"


def derive_schema(model: ModelConfig) -> Schema:
    types = _distinct_names(model.mention_types, _type_name, taken="DOCUMENT")
    relations = _distinct_names(model.relations, _relation_name, taken="MENTIONS")
    return Schema(
        name="derived",
        entity_types={name: EntityType(labels=(label,)) for name, label in types.items()},
        relations={
            name: Relation(labels=(label,), iri=_WIKIDATA + label if re.fullmatch(r"P\d+", label) else None)
            for name, label in relations.items()
        },
    )


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", label))


def _type_name(label: str) -> str:
    name = "".join(word[0].upper() + word[1:] for word in _words(label))
    return name if name[:1].isalpha() else f"Type{name}"


def _relation_name(label: str) -> str:
    name = "_".join(_words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label))).lower()
    return name if name[:1].isalpha() else f"has_{name}"


def _distinct_names(labels: Iterable[str], name_of: Callable[[str], str], taken: str) -> dict[str, str]:
    """Name to label. Names differ in upper case too, as relationship types are written."""
    names: dict[str, str] = {}
    used = {taken}
    for label in dict.fromkeys(labels):
        name, number = name_of(label), 1
        while name.upper() in used:
            number += 1
            name = f"{name_of(label)}_{number}"
        used.add(name.upper())
        names[name] = label
    return names
