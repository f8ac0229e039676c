import datetime
import re
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from kg_pipeline.outputs.graph_names import FIXED_KEYS, graph_names
from kg_pipeline.outputs.property_graph import PropertyGraph
from kg_pipeline.schema.definition import EntityType, Relation, Schema
from kg_pipeline.tables import TABLES
from tests.outputs.sample_graphs import ENTITIES, FACTS, ODD_SCHEMA, SCHEMA, parts_of


def test_nodes_hold_labels_and_typed_literals():
    (part,) = parts_of(ENTITIES, FACTS, SCHEMA, 1)
    batches = list(PropertyGraph(SCHEMA, "g").nodes("entities", part.tables).by_labels())
    nodes = {row["name"]: {**row, "labels": labels} for labels, rows in batches for row in rows}
    assert nodes["Microsoft"]["labels"] == ["Company", "Organization", "Entity"]
    assert nodes["Marie Curie"]["date_of_birth"] == "1867-11-07"
    assert nodes["Satya Nadella"]["date_of_birth"] == "1967"
    assert nodes["Pierre Curie"]["date_of_birth_earliest"] == datetime.date(1859, 5, 1)
    assert nodes["Microsoft"]["significant_date"] == ["1975", "1986-03-13"]
    assert nodes["Warsaw"]["population"] == 1_863_056
    assert nodes["Warsaw"]["elevation"] == [78, 115.7]
    assert "date_of_birth" not in nodes["Bill Gates"]


def test_odd_names_become_words():
    names = graph_names(ODD_SCHEMA)
    assert names.labels["3D Model"] == ["_3D_Model", "Entity"]
    assert names.labels["Document"] == ["Document_2", "Entity"]
    assert names.labels["Entity"] == ["Entity"]
    assert names.relationship_types["/people/person/place_lived"] == "PEOPLE_PERSON_PLACE_LIVED"
    assert names.relationship_types["mentions"] == "MENTIONS_2"
    assert names.properties["name"].key == "name_2"
    assert names.properties["born_earliest"].key == "born_earliest_2"


NAMES = st.text() | st.text("a_ 2") | st.sampled_from(["a_earliest", "a_2_earliest", "id", "id_2_earliest"])


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(NAMES, st.sampled_from([None, "date", "text"])))
def test_names_are_distinct_words_whatever_their_order(literals):
    def names_of(order):
        relations = {name: Relation(literal=literals[name]) for name in order}
        return graph_names(
            Schema(name="s", entity_types=dict.fromkeys(order, EntityType()), relations=relations)
        )

    names = names_of(list(literals))
    assert names == names_of(list(reversed(literals)))
    keys = [key for key, _ in names.properties.values()]
    keys += [f"{key}_earliest" for key, relation in names.properties.values() if relation.literal == "date"]
    for words in (
        [*(labels[0] for labels in names.labels.values()), "Document"],
        [*names.relationship_types.values(), "MENTIONS"],
        [*keys, *FIXED_KEYS],
    ):
        assert len(set(words)) == len(words)
        assert all(word.isidentifier() and len(word) < 255 for word in words)


def test_the_manual_lists_every_column():
    manual = (Path(__file__).parents[2] / "docs/outputs.md").read_text()
    for table, columns in TABLES.items():
        (row,) = (line for line in manual.splitlines() if line.startswith(f"| `{table}` |"))
        assert re.findall(r"`(\w+)`", row)[1:] == columns.names
