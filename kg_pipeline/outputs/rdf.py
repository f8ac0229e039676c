"""The tables as gzipped N-Triples, one file for each table and part."""

import hashlib
from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph

from kg_pipeline import storage
from kg_pipeline.outputs.columns import concatenate, gzipped, map_distinct, slices, text_of
from kg_pipeline.outputs.ntriples import iris, lines, literals, term
from kg_pipeline.outputs.vocabulary import expand, namespace
from kg_pipeline.schema.definition import Schema
from kg_pipeline.tables import Part


def write_rdf(part: Part, folder: str, schema: Schema, graph_name: str) -> None:
    for name, table in part.tables.items():
        if triples := _TRIPLES.get(name):
            columns = (column for rows in slices(table) for column in triples(rows, schema, graph_name))
            path = storage.join(folder, "rdf", f"{name}-{part.number:05d}.nt.gz")
            storage.write_bytes(path, gzipped(map(text_of, columns)))


def _documents(rows: pa.RecordBatch, schema: Schema, graph_name: str) -> Iterator[pa.Array]:
    document = iris(namespace(graph_name, "document"), _document_keys(rows))
    yield lines(document, "rdf:type", term("kg:Document"))
    yield lines(document, "dcterms:identifier", literals(rows["doc_id"]))
    yield lines(document, "dcterms:title", literals(rows["title"]))
    yield lines(document, "kg:source", literals(rows["source"]))


def _entities(rows: pa.RecordBatch, schema: Schema, graph_name: str) -> Iterator[pa.Array]:
    entity = iris(namespace(graph_name, "entity"), rows["entity_id"])
    for entity_type in pc.unique(rows["type"]).to_pylist():
        members = entity.filter(pc.equal(rows["type"], entity_type))
        # Ancestors are spelt out, so that queries and SHACL need no reasoner.
        for ancestor in schema.lineage(entity_type):
            yield lines(members, "rdf:type", f"<{schema.entity_types[ancestor].iri}>")
    yield lines(entity, "rdfs:label", literals(rows["name"]))
    owners = entity.take(pc.list_parent_indices(rows["aliases"]))
    yield lines(owners, "skos:altLabel", literals(pc.list_flatten(rows["aliases"])))
    external = rows["external_iri"]
    is_iri = pa.array([text is not None and _is_iri(text) for text in external.to_pylist()])
    yield lines(entity.filter(is_iri), "owl:sameAs", concatenate("<", external.filter(is_iri), ">"))
    # A master-data key such as `C-1042` is no IRI.
    yield lines(entity, "dcterms:identifier", literals(pc.if_else(is_iri, None, external)))


def _facts(rows: pa.RecordBatch, schema: Schema, graph_name: str) -> Iterator[pa.Array]:
    fact = iris(namespace(graph_name, "fact"), rows["fact_id"])
    subject = iris(namespace(graph_name, "entity"), rows["subject_id"])
    predicate = concatenate("<", rows["relation_iri"], ">")
    datatype = map_distinct(rows["object_datatype"], _datatype_suffix)
    object_ = pc.coalesce(
        iris(namespace(graph_name, "entity"), rows["object_id"]),
        concatenate(literals(rows["object"]), datatype),
    )
    yield concatenate(subject, " ", predicate, " ", object_, " .\n")
    yield lines(fact, "rdf:type", term("rdf:Statement"))
    yield lines(fact, "rdf:subject", subject)
    yield lines(fact, "rdf:predicate", predicate)
    yield lines(fact, "rdf:object", object_)
    for column in ("confidence", "support", "preferred"):
        yield lines(fact, f"kg:{column}", literals(rows[column]))


def _evidence(rows: pa.RecordBatch, schema: Schema, graph_name: str) -> Iterator[pa.Array]:
    document_keys = _document_keys(rows)
    details = [rows[column].cast(pa.string()) for column in _EVIDENCE_KEY]
    keys = pc.binary_join_element_wise(rows["fact_id"], document_keys, *details, ":")
    evidence = iris(namespace(graph_name, "evidence"), keys)
    yield lines(iris(namespace(graph_name, "fact"), rows["fact_id"]), "prov:wasDerivedFrom", evidence)
    yield lines(evidence, "prov:wasQuotedFrom", iris(namespace(graph_name, "document"), document_keys))
    yield lines(evidence, "prov:value", literals(rows["sentence"]))
    yield lines(evidence, "kg:sentenceStart", literals(rows["sentence_start"]))
    yield lines(evidence, "kg:page", literals(rows["page"]))
    yield lines(evidence, "kg:confidence", literals(rows["confidence"]))


def _mentions(rows: pa.RecordBatch, schema: Schema, graph_name: str) -> Iterator[pa.Array]:
    document = iris(namespace(graph_name, "document"), _document_keys(rows))
    yield lines(document, "dcterms:references", iris(namespace(graph_name, "entity"), rows["entity_id"]))


# Two of the model's labels can give one fact from the same spans, each with its own confidence.
_EVIDENCE_KEY = ("subject_start", "subject_end", "object_start", "object_end", "confidence")
_TRIPLES: dict[str, Callable[[pa.RecordBatch, Schema, str], Iterator[pa.Array]]] = {
    "documents": _documents,
    "entities": _entities,
    "facts": _facts,
    "evidence": _evidence,
    "mentions": _mentions,
}


def _document_keys(rows: pa.RecordBatch) -> pa.Array:
    return map_distinct(
        rows["doc_id"], lambda text: hashlib.blake2b(text.encode(), digest_size=12).hexdigest()
    )


def _datatype_suffix(datatype: str) -> str:
    # rdflib holds "a" and "a"^^xsd:string apart, and users write the first.
    return "" if datatype == expand("xsd:string") else f"^^<{datatype}>"


def _is_iri(text: str) -> bool:
    try:
        pyoxigraph.NamedNode(text)
    except ValueError:
        return False
    return True
