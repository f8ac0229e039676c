"""DuIE 1 and 2. Each further slot of a DuIE 2 object becomes a relation, such as `饰演_inWork`."""

from collections.abc import Iterator

from pydantic import BaseModel

from kg_model.datasets.layout import Layout, Name
from kg_model.datasets.locating import NamedTriple, locate
from kg_model.records import Example

_MAIN_SLOT = "@value"


class _Statement(BaseModel):
    model_config = Layout.model_config
    subject: str
    predicate: Name
    object: str | dict[str, str]
    subject_type: str = ""
    object_type: str | dict[str, str] = ""

    def triples(self) -> Iterator[NamedTriple]:
        objects, types = (
            x if isinstance(x, dict) else {_MAIN_SLOT: x} for x in (self.object, self.object_type)
        )
        for slot, name in objects.items():
            relation = self.predicate if slot == _MAIN_SLOT else f"{self.predicate}_{slot}"
            yield NamedTriple(self.subject, relation, name, self.subject_type, types.get(slot, ""))


class Duie(Layout):
    text: str
    spo_list: list[_Statement | tuple[Name, Name, Name]]

    def examples(self) -> Iterator[Example]:
        labels = (s.triples() if isinstance(s, _Statement) else [NamedTriple(*s)] for s in self.spo_list)
        yield locate(self.text, (triple for triples in labels for triple in triples))
