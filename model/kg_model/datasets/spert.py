"""SpERT's layout: tokens, typed entities and relations between them."""

from collections.abc import Iterator
from typing import Self

from pydantic import BaseModel, model_validator

from kg_model.datasets.layout import Layout, Name, check_index, check_span
from kg_model.datasets.prose import Prose
from kg_model.records import Example, Triple


class _Entity(BaseModel):
    start: int
    end: int
    type: str = ""


class _Relation(BaseModel):
    head: int
    tail: int
    type: Name


class Spert(Layout):
    tokens: list[str]
    entities: list[_Entity]
    relations: list[_Relation]

    @model_validator(mode="after")
    def _in_range(self) -> Self:
        for entity in self.entities:
            check_span(entity.start, entity.end, len(self.tokens))
        for index in (end for relation in self.relations for end in (relation.head, relation.tail)):
            check_index(index, len(self.entities), "entity")
        return self

    def examples(self) -> Iterator[Example]:
        prose = Prose(self.tokens, join_unspaced=True)
        mentions = [prose.mention(entity.start, entity.end, entity.type) for entity in self.entities]
        triples = (Triple(mentions[r.head], r.type, mentions[r.tail]) for r in self.relations)
        yield Example(prose.text, tuple({m[:3]: m for m in mentions}.values()), tuple(triples))
