"""DocRED's layout. Its facts are about documents, and the model reads sentences."""

from collections.abc import Iterator, Sequence
from typing import Self

from pydantic import BaseModel, model_validator

from kg_model.datasets.layout import Layout, Name, check_index, check_span
from kg_model.datasets.locating import nearest_pair_first
from kg_model.datasets.prose import Prose
from kg_model.records import UNSURE, Example, Triple


class _Mention(BaseModel):
    sent_id: int
    pos: tuple[int, int]
    type: str = ""


class _Label(BaseModel):
    h: int
    t: int
    r: Name
    evidence: list[int] = []


class DocRed(Layout):
    sents: list[list[str]]
    vertexSet: list[list[_Mention]]
    labels: list[_Label]

    @model_validator(mode="after")
    def _in_range(self) -> Self:
        for mention in (mention for entity in self.vertexSet for mention in entity):
            check_index(mention.sent_id, len(self.sents), "sentence")
            check_span(*mention.pos, len(self.sents[mention.sent_id]))
        for index in (end for label in self.labels for end in (label.h, label.t)):
            check_index(index, len(self.vertexSet), "entity")
        return self

    def examples(self) -> Iterator[Example]:
        """A fact stays open in a sentence that names both ends but is not among its evidence."""
        for number, tokens in enumerate(self.sents):
            prose = Prose(tokens, join_unspaced=True)
            entities = [
                [prose.mention(*m.pos, m.type) for m in e if m.sent_id == number] for e in self.vertexSet
            ]
            triples: list[Triple] = []
            for label in self.labels:
                pairs = nearest_pair_first(entities[label.h], entities[label.t], label.r)
                stated = not label.evidence or number in label.evidence
                triples += pairs if stated else (triple._replace(confidence=UNSURE) for triple in pairs)
            triples.sort(key=lambda triple: triple.confidence)
            mentions = {mention[:3]: mention for entity in entities for mention in entity}
            yield Example(prose.text, tuple(mentions.values()), tuple(triples))

    @classmethod
    def remarks(cls, records: Sequence[Self]) -> list[str]:
        apart = sum(not record._stated_in(label) for record in records for label in record.labels)
        return [f"{apart:,} facts are not stated within one sentence, and are left out"] if apart else []

    def _stated_in(self, label: _Label) -> set[int]:
        heads, tails = ({mention.sent_id for mention in self.vertexSet[end]} for end in (label.h, label.t))
        return heads & tails & (set(label.evidence) or heads)
