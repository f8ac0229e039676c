"""CopyRE's layout, which is also that of the raw NYT files."""

from collections.abc import Iterator

from pydantic import BaseModel

from kg_model.datasets.layout import Layout, Name
from kg_model.datasets.locating import NamedTriple, locate
from kg_model.records import Example

_NO_RELATION = "None"


class _Relation(BaseModel):
    model_config = Layout.model_config
    em1Text: Name
    em2Text: Name
    label: Name


class _Entity(BaseModel):
    model_config = Layout.model_config
    text: str
    label: str = ""


class CopyRe(Layout):
    sentText: str
    relationMentions: list[_Relation]
    entityMentions: tuple[_Entity, ...] = ()

    def examples(self) -> Iterator[Example]:
        types = {entity.text: entity.label for entity in self.entityMentions}
        labels = (
            NamedTriple(r.em1Text, r.label, r.em2Text, types.get(r.em1Text, ""), types.get(r.em2Text, ""))
            for r in self.relationMentions
            if r.label != _NO_RELATION
        )
        yield locate(self.sentText, labels)
