"""CasRel's layout, in which WebNLG and NYT are published."""

from collections.abc import Iterator

from kg_model.datasets.layout import Layout, Name
from kg_model.datasets.locating import NamedTriple, locate
from kg_model.records import Example


class TripleList(Layout):
    text: str
    triple_list: list[tuple[Name, Name, Name]]

    def examples(self) -> Iterator[Example]:
        yield locate(self.text, (NamedTriple(*triple) for triple in self.triple_list))
