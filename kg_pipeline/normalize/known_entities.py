"""The user's own entities."""

from collections.abc import Sequence
from typing import NamedTuple

from kg_model.errors import KgError
from kg_pipeline.normalize.rules import Rules
from kg_pipeline.schema.definition import Schema


class Known(NamedTuple):
    id: str
    name: str
    type: str
    iri: str


class Match(NamedTuple):
    entity: Known


def best_match(matches: Sequence[Match], type_: str, rules: Rules) -> Match | None:
    return None


def check_entities(path: str, schema: Schema) -> None:
    raise KgError("--entities is not ready")
