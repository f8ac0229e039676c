"""A schema's parts."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class EntityType(_Strict):
    iri: str | None = None
    parent: str | None = None
    labels: tuple[str, ...] = ()  # the model's mention types


class Relation(_Strict):
    iri: str | None = None
    labels: tuple[str, ...] = ()
    inverse_labels: tuple[str, ...] = ()  # model labels that say this with subject and object swapped
    domain: tuple[str, ...] = ()  # empty allows any entity type
    range: tuple[str, ...] = ()
    literal: Literal["date", "number", "text"] | None = None  # in place of a range
    inverse: str | None = None  # the name of the opposite direction, for the ontology
    symmetric: bool = False
    single_valued: bool = False
    threshold: float | None = Field(None, ge=0, le=1)  # without one, the model's


class Schema(_Strict):
    name: str
    entity_types: dict[str, EntityType]
    relations: dict[str, Relation]

    def lineage(self, entity_type: str) -> list[str]:
        """The type, then its ancestors."""
        parent = self.entity_types[entity_type].parent
        return [entity_type, *(self.lineage(parent) if parent else ())]
