"""The namespaces of our RDF. Queries may use these prefixes without declaring them."""

from urllib.parse import quote

PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "prov": "http://www.w3.org/ns/prov#",
    "dcterms": "http://purl.org/dc/terms/",
    "schema": "https://schema.org/",
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "kg": "urn:kg-pipeline:terms#",
}


def expand(prefixed_name: str) -> str:
    prefix, _, name = prefixed_name.partition(":")
    return PREFIXES[prefix] + name


def namespace(graph_name: str, kind: str) -> str:
    """Where a graph's entities, facts, evidence or documents are named, so that graphs can share a store."""
    return f"urn:kg:{quote(graph_name, safe='')}:{kind}:"
