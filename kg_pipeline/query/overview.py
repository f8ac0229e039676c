"""What a graph holds, and queries to begin with: rows of kind, name and count."""

from collections import Counter
from collections.abc import Callable

from kg_pipeline.outputs.graph_names import EARLIEST, FIXED_KEYS, MENTIONS
from kg_pipeline.outputs.vocabulary import PREFIXES
from kg_pipeline.query.answer import Answer
from kg_pipeline.query.formats import as_table, printable

Ask = Callable[[str], Answer]

_COLUMNS = ["kind", "name", "count"]


def cypher_overview(ask: Ask) -> Answer:
    labels = _counts(ask("MATCH (n) UNWIND labels(n) AS label RETURN label, count(*)"))
    types = _counts(ask("MATCH ()-[r]->() RETURN type(r), count(*)"))
    keys = _counts(ask("MATCH (n:Entity) UNWIND keys(n) AS key RETURN key, count(*)"))
    literals = {key: n for key, n in keys.items() if key not in FIXED_KEYS and not key.endswith(EARLIEST)}
    examples = ["MATCH (s:Entity)-[r]->(o:Entity) RETURN s.name, type(r), o.name, r.confidence LIMIT 20"]
    if commonest := next((name for name in types if name != MENTIONS and name.isidentifier()), None):
        examples.append(f"MATCH (s)-[r:{commonest}]->(o) RETURN s.name, o.name, r.sentence LIMIT 10")
    examples.append(
        "MATCH (d:Document)-[:MENTIONS]->(e) "
        "RETURN e.name, count(d) AS documents ORDER BY documents DESC LIMIT 10"
    )
    return _overview({"label": labels, "relationship": types, "property": literals}, examples)


def sparql_overview(ask: Ask) -> Answer:
    classes = ask("SELECT ?c (COUNT(*) AS ?n) { ?c a owl:Class . ?s a ?c } GROUP BY ?c")
    predicates = ask(
        "SELECT ?p ?n (MIN(?label) AS ?name) { "
        "{ SELECT ?p (COUNT(*) AS ?n) { ?f rdf:predicate ?p } GROUP BY ?p } "
        "?p rdfs:label ?label } GROUP BY ?p ?n"
    )
    examples = [
        "SELECT ?subject ?relation ?object { [] rdf:subject/rdfs:label ?subject ; "
        "rdf:predicate/rdfs:label ?relation ; rdf:object/rdfs:label ?object } LIMIT 20",
        "SELECT ?confidence ?sentence { [] kg:confidence ?confidence ; "
        "prov:wasDerivedFrom/prov:value ?sentence } ORDER BY DESC(?confidence) LIMIT 10",
    ]
    sections = {
        "class": _counts(Answer([], [[_prefixed(iri), n] for iri, n in classes.rows])),
        "predicate": _counts(
            Answer([], [[f"{_prefixed(iri)} ({name})", n] for iri, n, name in predicates.rows])
        ),
    }
    return _overview(sections, examples)


def as_sections(overview: Answer) -> str:
    """A table for each kind, then the examples."""
    kinds = dict.fromkeys(row[0] for row in overview.rows if row[0] != "example")
    tables = [
        as_table(Answer([k, "count"], [row[1:] for row in overview.rows if row[0] == k])) for k in kinds
    ]
    examples = "".join(f"  {printable(row[1])}\n" for row in overview.rows if row[0] == "example")
    return "\n".join([*(tables or ["The graph is empty.\n"]), f"Queries to try:\n{examples}"])


def _counts(answer: Answer) -> dict[str, int]:
    return dict(Counter(dict(sorted(map(tuple, answer.rows)))).most_common())


def _overview(sections: dict[str, dict[str, int]], examples: list[str]) -> Answer:
    rows = [[kind, name, count] for kind, counts in sections.items() for name, count in counts.items()]
    return Answer(_COLUMNS, [*rows, *(["example", query, None] for query in examples)])


def _prefixed(iri: str) -> str:
    for prefix, namespace in PREFIXES.items():
        if iri.startswith(namespace) and iri.removeprefix(namespace).isidentifier():
            return f"{prefix}:{iri.removeprefix(namespace)}"
    return f"<{iri}>"
