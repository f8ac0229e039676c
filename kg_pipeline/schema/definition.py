"""A schema's parts."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Kind = Literal["person", "organization", "place", "other"]

# A literal relation becomes a property of its subject's node, which has these already.
NODE_PROPERTIES = frozenset({"id", "graph", "name", "aliases", "title", "type", "label"})

_USUAL_NAMES: dict[Kind, tuple[str, ...]] = {
    "person": ("person", "per", "peop", "people", "human", "人物"),
    "organization": ("organization", "organisation", "org", "company", "企业", "机构"),
    "place": ("place", "location", "loc", "gpe", "country", "city", "地点", "国家", "城市"),
}


def kind_of_name(name: str) -> Kind:
    """What a type's usual names, such as `PER` or `Location`, say about it."""
    return next((kind for kind, names in _USUAL_NAMES.items() if name.casefold() in names), "other")


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class EntityType(_Strict):
    iri: str | None = None
    parent: str | None = None
    labels: tuple[str, ...] = ()  # the model's mention types
    kind: Kind | None = None  # which naming rules apply; without one, the parent's or what its name says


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
    identifying: bool = False  # namesakes with different values are different entities
    demonyms: bool | None = None  # whether the object "Polish" means Poland; without it, if only places fit
    threshold: float | None = Field(default=None, ge=0, le=1)  # without one, the model's
    label_thresholds: dict[str, float] = {}  # exceptions to `threshold`

    @property
    def all_labels(self) -> tuple[str, ...]:
        return self.labels + self.inverse_labels


class Schema(_Strict):
    name: str
    entity_types: dict[str, EntityType]
    relations: dict[str, Relation]

    def lineage(self, entity_type: str) -> list[str]:
        """The type, then its ancestors."""
        parent = self.entity_types[entity_type].parent
        return [entity_type, *(self.lineage(parent) if parent else ())]

    def kind(self, entity_type: str) -> Kind:
        for name in self.lineage(entity_type):
            declared = self.entity_types[name]
            if declared.kind:
                return declared.kind
            for kind in map(kind_of_name, (name, *declared.labels)):
                if kind != "other":
                    return kind
        return "other"
