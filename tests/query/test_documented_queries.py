import re
from pathlib import Path

import pytest

from kg_pipeline.outputs.neo4j_loader import load_neo4j
from kg_pipeline.query.embedded import EmbeddedStore
from kg_pipeline.query.overview import cypher_overview, sparql_overview
from kg_pipeline.query.server import open_server
from kg_pipeline.query.sparql import SparqlStore
from tests.outputs.sample_graphs import ODD_SCHEMA, odd_graph, write_graph

DOCS = Path(__file__).parents[2] / "docs"
PARAMETERS = {"name": "Marie Curie", "graph": "sample"}


def blocks(language):
    text = "".join((DOCS / name).read_text() for name in ("querying.md", "neo4j.md", "outputs.md"))
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert found
    return found


def test_cypher_answers_alike_on_neo4j_and_the_embedded_store(tmp_path, empty_neo4j):
    graph = write_graph(tmp_path)
    load_neo4j(*graph, empty_neo4j)
    whole_elements = "MATCH p = (a {name: $name})-[r:SPOUSE]->(b) RETURN p, a, r, {nested: [b]} AS map"
    with EmbeddedStore(graph) as embedded, open_server(empty_neo4j) as server:
        for query in [*blocks("cypher"), whole_elements]:
            ours, theirs = (store.ask(query, PARAMETERS, 60) for store in (embedded, server))
            assert ours.rows, query
            assert ours.records() == theirs.records(), query
            assert ours.columns == theirs.columns
        overview = cypher_overview(lambda query: embedded.ask(query, {}, 60))
        assert overview == cypher_overview(lambda query: server.ask(query, {}, 60))
        for query in (row[1] for row in overview.rows if row[0] == "example"):
            assert embedded.ask(query, {}, 60).rows and server.ask(query, {}, 60).rows


def test_names_beyond_ascii_answer_alike(tmp_path, empty_neo4j):
    graph = write_graph(tmp_path, *odd_graph(), ODD_SCHEMA)
    load_neo4j(*graph, empty_neo4j)
    with EmbeddedStore(graph) as embedded, open_server(empty_neo4j) as server:
        for query in (
            "MATCH (n:人物) RETURN count(n) AS número, ':人物' AS text",
            "MATCH (:Document)-[:MENTIONS]->(n:`人物`) WHERE n:人物 RETURN count(n) AS n",
        ):
            assert embedded.ask(query, {}, 60).records() == server.ask(query, {}, 60).records()


def test_documented_cypher_runs_on_an_empty_graph(tmp_path):
    with EmbeddedStore(write_graph(tmp_path, [], [])) as store:
        for query in blocks("cypher"):
            assert store.ask(query, PARAMETERS, 60).rows == [], query


def test_documented_sparql(tmp_path):
    with SparqlStore(write_graph(tmp_path)) as store:
        queries = blocks("sparql")
        births, about, dates = (
            store.ask(q, {"name": "Marie Curie"} if "$name" in q else {}, 60) for q in queries
        )
        assert births.rows == [["Marie Curie", "Warsaw"], ["Pierre Curie", "Paris"]]
        assert ["spouse", "Pierre Curie", "Marie Curie has Pierre Curie.", "curie.txt"] in about.rows
        assert [row[1] for row in dates.rows] == ["1867-11-07", "1859-05", "1967"]
        overview = sparql_overview(lambda query: store.ask(query, {}, 60))
        assert ["predicate", "wdt:P108 (employer)", 3] in overview.rows
        assert ["class", "schema:Person", 4] in overview.rows
        for query in (row[1] for row in overview.rows if row[0] == "example"):
            assert store.ask(query, {}, 60).rows


@pytest.mark.parametrize("code", blocks("python"))
def test_documented_python(tmp_path, monkeypatch, capsys, code):
    (tmp_path / "kg-output").symlink_to(write_graph(tmp_path / "out").folder)
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert "sentence" in capsys.readouterr().out
