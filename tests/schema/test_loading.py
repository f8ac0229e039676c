import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg_model.config import ModelConfig, find_model, read_config
from kg_model.errors import KgError
from kg_pipeline.schema.checks import inconsistencies
from kg_pipeline.schema.definition import Schema
from kg_pipeline.schema.loading import bundled_schemas, load_schema, read_schema

GENERAL = read_config(find_model("general"))
MODEL = ModelConfig(
    encoder="none",
    relations=("born", "boss", "chair"),
    mention_types=("PER", "ORG"),
    thresholds={"chair": 0.7},
)
TYPES = "name: mine\nentity_types:\n  Human: {labels: [PER]}\n  Firm: {labels: [ORG]}\n"


def load(tmp_path: Path, text: str) -> Schema:
    (tmp_path / "mine.yaml").write_text(text, encoding="utf-8")
    return load_schema(str(tmp_path / "mine.yaml"), MODEL)


def untyped(*labels: str) -> ModelConfig:
    return ModelConfig(encoder="none", relations=labels, mention_types=("Entity",))


def test_the_bundled_model_gets_the_general_schema_complete():
    schema = load_schema(None, GENERAL)
    assert schema.name == "general"
    assert all(declared.iri for declared in schema.entity_types.values())
    for relation in schema.relations.values():
        assert relation.iri == f"http://www.wikidata.org/prop/direct/{relation.labels[0]}"
        assert relation.threshold == GENERAL.threshold(relation.labels[0])
    assert Schema.model_validate(schema.model_dump(mode="json", exclude_defaults=True)) == schema


@pytest.mark.parametrize("name", bundled_schemas())
def test_bundled_schemas_are_consistent(name):
    assert read_schema(name).name == name


def test_business_narrows_and_renames_general():
    schema = load_schema("business", GENERAL)
    assert schema.lineage("Company") == ["Company", "Party"]
    assert [schema.kind(name) for name in ("Company", "Location", "Product")] == [
        "organization",
        "place",
        "other",
    ]
    assert schema.relations["founded"].inverse_labels == ("P112",)


def test_a_bundled_schema_keeps_the_relations_that_the_model_has():
    schema = load_schema("webnlg", untyped("placeOfBirth", "floorCount"))
    assert {name: r.literal for name, r in schema.relations.items()} == {
        "birth_place": None,
        "floor_count": "number",
    }
    with pytest.raises(KgError, match="schema webnlg: the model has none of its relations"):
        load_schema("webnlg", GENERAL)


def test_other_models_get_a_derived_schema():
    schema = load_schema(
        None, untyped("3D Model", "/people/person/place_lived", "出生地", "fullName", "full name", "P19")
    )
    assert list(schema.relations) == [
        "has_3d_model",
        "people_person_place_lived",
        "出生地",
        "full_name",
        "full_name_2",
        "p19",
    ]
    assert schema.relations["p19"].iri == "http://www.wikidata.org/prop/direct/P19"
    assert list(schema.entity_types) == ["Entity"]


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(
    st.lists(st.text(max_size=6) | st.sampled_from(["mentions", "Document", "a", "A", "ß", "ss"]), min_size=1)
)
def test_any_labels_give_a_consistent_schema(labels):
    model = ModelConfig(encoder="none", relations=tuple(labels), mention_types=tuple(labels))
    schema = load_schema(None, model)
    assert list(inconsistencies(schema)) == []
    assert {label for relation in schema.relations.values() for label in relation.labels} == set(labels)


def test_each_label_keeps_its_own_threshold(tmp_path):
    schema = load(
        tmp_path, TYPES + "relations:\n  leads: {labels: [boss, chair]}\n  b: {labels: [born], threshold: 0}"
    )
    assert (schema.relations["leads"].threshold, schema.relations["leads"].label_thresholds) == (
        0.5,
        {"chair": 0.7},
    )
    assert schema.relations["b"].threshold == 0
    assert schema.kind("Human") == "person"


@pytest.mark.parametrize(
    ("relations", "message"),
    [
        ("a: {lables: [boss]}", "relations.a.lables: unknown key; did you mean labels?"),
        ("a: {labels: boss}", "relations.a.labels: expected a list, such as [boss]"),
        ("a: {labels: [bos]}", "relations.a.labels: the model has no relation bos; did you mean boss?"),
        ("a: {labels: [no]}", "relations.a.labels.0: expected text, found False; put it in quotes"),
        ("a: {labels: [boss], domain: [firm]}", "relations.a.domain: no type firm; did you mean Firm?"),
        (
            "a: {labels: [boss], threshold: 70}",
            "relations.a.threshold: Input should be less than or equal to 1",
        ),
        ("a: {labels: [boss], iri: not one}", "relations.a.iri: expected an absolute IRI"),
        (
            "a: {labels: [boss]}\n  b: {inverse_labels: [boss]}",
            "relations.b: the label boss already belongs to a",
        ),
        ("a: {labels: [boss]}\n  a: {labels: [born]}", "line 7: a is repeated"),
        ("a: {labels: [boss]", "line 6: expected ',' or '}'"),
        ("a b: {labels: [boss]}", "relations.a b: a name is letters"),
        ("a:", "relations.a: expected keys and values"),
        ("a: {}", "relations.a: no labels"),
        ("name: {labels: [born], literal: text}", "relations.name: every node has a property of this name"),
        (
            "a: {labels: [born], literal: date, range: [Firm]}",
            "relations.a.range: does not apply to a literal",
        ),
        (
            "a: {labels: [born], identifying: true}",
            "relations.a.identifying: applies only to a single-valued",
        ),
        (
            "a: {labels: [boss], symmetric: true, domain: [Firm]}",
            "relations.a.symmetric: needs the same domain",
        ),
    ],
)
def test_a_fault_is_one_line_with_file_key_and_cause(tmp_path, relations, message):
    with pytest.raises(KgError) as error:
        load(tmp_path, f"{TYPES}relations:\n  {relations}")
    assert str(error.value).startswith(f"{tmp_path / 'mine.yaml'}: {message}")
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("types", "message"),
    [
        ("{A: {parent: B, labels: [PER]}, B: {parent: A}}", "a cycle, A -> B -> A"),
        ("{Person: {labels: [PER]}, B: {parent: Persn}}", "did you mean Person"),
        ("{A: {labels: [LOC]}}", "the model has no mention type LOC; expected one of PER, ORG"),
        ("{A: {}}", "no type has labels"),
    ],
)
def test_faults_in_types(tmp_path, types, message):
    with pytest.raises(KgError, match=message):
        load(tmp_path, f"name: mine\nentity_types: {types}\nrelations: {{a: {{labels: [boss]}}}}")


@pytest.mark.parametrize("content", [b"", b"- a list", b"\xff\x00\x80", b"!!python/object:os.system {}"])
def test_a_file_that_is_no_schema(tmp_path, content):
    (tmp_path / "bad.yaml").write_bytes(content)
    with pytest.raises(KgError, match=r"bad\.yaml: "):
        load_schema(str(tmp_path / "bad.yaml"), MODEL)


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(KgError, match="did you mean business"):
        load_schema("busines", GENERAL)


def test_loading_imports_neither_torch_nor_beam():
    code = "import sys; from kg_pipeline.schema.loading import read_schema; read_schema('general'); "
    subprocess.run(
        [sys.executable, "-c", code + "assert not {'torch', 'apache_beam'} & set(sys.modules)"], check=True
    )
