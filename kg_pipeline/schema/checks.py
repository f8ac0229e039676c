"""What a well-formed schema can still get wrong. Each problem is `key: cause`."""

import difflib
import re
from collections.abc import Iterable, Iterator

from kg_model.config import ModelConfig
from kg_pipeline.schema.definition import NODE_PROPERTIES, Relation, Schema

_NAME = re.compile(r"[^\W\d]\w*")
_IRI = re.compile(r"""[A-Za-z][A-Za-z0-9+.-]*:(?:[^\x00-\x20\x7f<>"{}|\\^`%\[\]]|%[0-9A-Fa-f]{2})+""")
_SHOWN_CHOICES = 12


def is_iri(text: str) -> bool:
    return _IRI.fullmatch(text) is not None and text.count("#") < 2


def suggestion(word: str, choices: Iterable[str]) -> str:
    known = {choice.casefold(): choice for choice in choices}
    if close := difflib.get_close_matches(word.casefold(), known, n=1):
        return f"did you mean {known[close[0]]}?"
    shown = ", ".join(list(known.values())[:_SHOWN_CHOICES])
    return f"expected one of {shown}{', ...' if len(known) > _SHOWN_CHOICES else ''}"


def inconsistencies(schema: Schema) -> Iterator[str]:
    yield from _of_section("entity_types", {n: (t.iri, t.labels) for n, t in schema.entity_types.items()})
    yield from _of_section("relations", {n: (r.iri, r.all_labels) for n, r in schema.relations.items()})
    for name in schema.entity_types:
        yield from _of_type(schema, name)
    for name, relation in schema.relations.items():
        yield from (f"relations.{name}{problem}" for problem in _of_relation(schema, name, relation))


def misfits(schema: Schema, model: ModelConfig) -> Iterator[str]:
    for name, relation in schema.relations.items():
        for label in relation.all_labels:
            if label not in model.relations:
                hint = suggestion(label, model.relations)
                yield f"relations.{name}.labels: the model has no relation {label}; {hint}"
    for name, entity_type in schema.entity_types.items():
        for label in entity_type.labels:
            if label not in model.mention_types:
                hint = suggestion(label, model.mention_types)
                yield f"entity_types.{name}.labels: the model has no mention type {label}; {hint}"
    if not any(entity_type.labels for entity_type in schema.entity_types.values()):
        yield f"entity_types: no type has labels; the model's are {', '.join(model.mention_types)}"


def _of_section(section: str, entries: dict[str, tuple[str | None, tuple[str, ...]]]) -> Iterator[str]:
    if not entries:
        yield f"{section}: empty; declare at least one"
    owners: dict[tuple[str, str], str] = {}
    for name, (iri, labels) in entries.items():
        if not _NAME.fullmatch(name):
            yield f"{section}.{name}: a name is letters, digits and underscores, and starts with no digit"
        if iri is not None and not is_iri(iri):
            yield f"{section}.{name}.iri: expected an absolute IRI such as https://example.org/{name}"
        owned = [("name", name.upper()), *(("label", label) for label in labels)]
        for what, value in [*owned, ("IRI", iri)] if iri else owned:
            if (what, value) in owners:
                yield f"{section}.{name}: the {what} {value} already belongs to {owners[what, value]}"
            owners[what, value] = name


def _of_type(schema: Schema, name: str) -> Iterator[str]:
    if name == "Document":
        yield "entity_types.Document: the graph keeps this name for its sources; choose another"
    path = [name]
    while parent := schema.entity_types[path[-1]].parent:
        if parent not in schema.entity_types:
            hint = suggestion(parent, schema.entity_types)
            yield f"entity_types.{path[-1]}.parent: no type {parent}; {hint}"
            return
        if parent in path:
            yield f"entity_types.{name}.parent: a cycle, {' -> '.join([*path, parent])}"
            return
        path.append(parent)


def _of_relation(schema: Schema, name: str, relation: Relation) -> Iterator[str]:
    if not relation.all_labels:
        yield ": no labels; list the model's labels for it under labels or inverse_labels"
    for key, types in (("domain", relation.domain), ("range", relation.range)):
        for unknown in (t for t in types if t not in schema.entity_types):
            yield f".{key}: no type {unknown}; {suggestion(unknown, schema.entity_types)}"
    for label, threshold in relation.label_thresholds.items():
        if label not in relation.all_labels or not 0 <= threshold <= 1:
            yield f".label_thresholds.{label}: expected one of the relation's labels, with a value of 0 to 1"
    if relation.literal:
        for key in ("range", "symmetric", "inverse", "demonyms"):
            if getattr(relation, key):
                yield f".{key}: does not apply to a literal; remove one of the two"
        if name in NODE_PROPERTIES:
            yield f": every node has a property of this name; choose another, such as has_{name}"
    elif name.upper() == "MENTIONS":
        yield ": the graph keeps this name for links from documents; choose another"
    if relation.identifying and not (relation.literal and relation.single_valued):
        yield ".identifying: applies only to a single-valued literal"
    if relation.symmetric and (set(relation.domain) != set(relation.range) or relation.single_valued):
        yield ".symmetric: needs the same domain and range, and cannot be single-valued"
    if relation.inverse and not _NAME.fullmatch(relation.inverse):
        yield ".inverse: a name is letters, digits and underscores, and starts with no digit"
    elif relation.inverse in schema.relations:
        yield f".inverse: {relation.inverse} is a relation too; keep one, and give it inverse_labels"
