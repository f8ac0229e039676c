import gzip
import tempfile
from pathlib import Path

import pyarrow as pa
import pyoxigraph
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import DCTERMS, OWL, RDF, RDFS

from kg_pipeline.outputs.columns import text_of
from kg_pipeline.outputs.neo4j_files import write_import_files
from kg_pipeline.outputs.ntriples import iris, lines, literals
from kg_pipeline.outputs.rdf import write_rdf
from kg_pipeline.outputs.vocabulary import expand
from kg_pipeline.schema.definition import Relation
from kg_pipeline.tables import Part
from tests.outputs.same_facts import assert_conforms_to_shapes, assert_same_facts, ntriples_of
from tests.outputs.sample_graphs import (
    ENTITIES,
    FACTS,
    ODD_SCHEMA,
    SCHEMA,
    Entity,
    Fact,
    odd_graph,
    parts_of,
    write_graph,
)


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def iri(name):
    return rdflib.URIRef(expand(name))


@pytest.mark.parametrize(
    "graph",
    [(ENTITIES, FACTS, SCHEMA), (*odd_graph(), ODD_SCHEMA), ([], [], SCHEMA)],
    ids=["plain", "odd", "empty"],
)
def test_rdf_conforms_parses_strictly_and_holds_the_tables(tmp_path, graph):
    write_graph(tmp_path, *graph, name="a graph/#?%")
    assert_conforms_to_shapes(tmp_path)
    assert_same_facts(tmp_path)
    for name in ("ontology.ttl", "shapes.ttl"):
        assert list(pyoxigraph.parse(path=tmp_path / "run/rdf" / name))


@pytest.mark.parametrize(
    "fact",
    [
        Fact("Warsaw", "employer", "Microsoft"),
        Fact("Bill Gates", "employer", "Warsaw"),
        Fact("Bill Gates", "date_of_birth", "soon", "string"),
        Fact("Marie Curie", "date_of_birth", "1900", "gYear"),
        Fact("Bill Gates", "employer", "Microsoft", confidence=1.5),
    ],
    ids=["domain", "range", "datatype", "two preferred", "confidence"],
)
def test_shapes_refuse(tmp_path, fact):
    write_graph(tmp_path, facts=[*FACTS, fact], n_parts=1)
    with pytest.raises(AssertionError, match="Conforms: False"):
        assert_conforms_to_shapes(tmp_path)


def test_relations_may_share_an_iri(tmp_path):
    narrow = Relation(iri=expand("wdt:P19"), domain=("Company",), range=("Person",), single_valued=True)
    schema = SCHEMA.model_copy(update={"relations": {**SCHEMA.relations, "origin": narrow}})
    write_graph(tmp_path, facts=[*FACTS, Fact("Microsoft", "origin", "Bill Gates")], schema=schema)
    assert_conforms_to_shapes(tmp_path)


def test_evidence_may_repeat_its_spans(tmp_path):
    graph = write_graph(tmp_path, n_parts=1)
    (part,) = parts_of(ENTITIES, [fact._replace(confidence=0.25) for fact in FACTS], SCHEMA, 1)
    write_rdf(Part(1, {"evidence": part.tables["evidence"]}), *graph)
    assert_conforms_to_shapes(tmp_path)


def test_ontology_and_links_to_outside(tmp_path):
    write_graph(tmp_path)
    owl = rdflib.Graph().parse(tmp_path / "run/rdf/ontology.ttl")
    assert (iri("schema:Corporation"), RDFS.subClassOf, iri("schema:Organization")) in owl
    assert (iri("wdt:P26"), RDF.type, OWL.SymmetricProperty) in owl
    assert (iri("wdt:P569"), RDF.type, OWL.DatatypeProperty) in owl
    assert (iri("wdt:P19"), RDFS.range, iri("schema:Place")) in owl
    assert str(owl.value(owl.value(None, OWL.inverseOf, iri("wdt:P108")), RDFS.label)) == "employee"
    assert (None, RDF.type, OWL.FunctionalProperty) not in owl

    data = rdflib.Graph().parse(data=ntriples_of(tmp_path / "run/rdf"), format="nt")
    assert [(str(data.value(s, RDFS.label)), o) for s, o in data[: OWL.sameAs]] == [
        ("Marie Curie", iri("wd:Q7186"))
    ]
    microsoft = data.value(None, DCTERMS.identifier, rdflib.Literal("C-1042"))
    assert set(data.objects(microsoft, RDF.type)) == {iri("schema:Corporation"), iri("schema:Organization")}


def test_same_input_gives_the_same_bytes(tmp_path):
    write_graph(tmp_path / "a")
    write_graph(tmp_path / "b")
    assert files_in(tmp_path / "a") == files_in(tmp_path / "b")


def test_parts_do_not_change_the_triples(tmp_path):
    found = []
    for n_parts in (1, 5):
        graph = write_graph(tmp_path / str(n_parts), n_parts=n_parts)
        found.append(sorted(ntriples_of(Path(graph.folder, "rdf")).splitlines()))
    assert found[0] == found[1]


def test_chunks_and_slices_lose_no_row_and_change_no_byte(tmp_path):
    names = [f"Place {i}" for i in range(5000)]
    facts = [Fact(name, "located_in", names[i - 1]) for i, name in enumerate(names)]
    (part,) = parts_of([Entity(name, "Place", (name.lower(),)) for name in names], facts, SCHEMA, 1)
    chunked = {name: pa.Table.from_batches(t.to_batches(777), t.schema) for name, t in part.tables.items()}
    for folder, tables in (("whole", part.tables), ("chunked", chunked)):
        write_rdf(Part(0, tables), str(tmp_path / folder), SCHEMA, "g")
        write_import_files(Part(0, tables), str(tmp_path / folder), SCHEMA, "g")
    assert files_in(tmp_path / "whole") == files_in(tmp_path / "chunked")
    triples = ntriples_of(tmp_path / "whole/rdf")
    assert triples.count(b"#Statement>") == triples.count(b"#altLabel>") == 5000
    assert gzip.decompress((tmp_path / "whole/neo4j/facts-00000.csv.gz").read_bytes()).count(b"\n") == 5000


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text() | st.text('\\"\n\r\tu0\x85\u2028'), min_size=1))
def test_any_text_survives_n_triples_on_one_line(texts):
    column = pa.array(texts)
    written = bytes(text_of(lines(iris("urn:x:", column), "rdfs:label", literals(column))))
    triples = list(pyoxigraph.parse(written, pyoxigraph.RdfFormat.N_TRIPLES))
    assert [triple.object.value for triple in triples] == texts
    assert len({triple.subject for triple in triples}) == len(set(texts))
    assert len(written.decode().splitlines()) == len(texts)


@settings(derandomize=True, deadline=None, max_examples=6)
@given(st.lists(st.text(min_size=1), min_size=2, max_size=9, unique=True))
def test_any_text_reaches_every_local_store(texts):
    with tempfile.TemporaryDirectory() as folder:
        write_graph(Path(folder), *odd_graph(texts), ODD_SCHEMA, n_parts=1)
        assert_same_facts(folder)
