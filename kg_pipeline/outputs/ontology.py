"""The schema as OWL (`rdf/ontology.ttl`) and as SHACL (`rdf/shapes.ttl`)."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from rdflib import OWL, PROV, RDF, RDFS, SH, XSD, BNode, Graph, Literal, Namespace, URIRef
from rdflib.term import Node

from kg_pipeline import storage
from kg_pipeline.outputs.vocabulary import PREFIXES, namespace
from kg_pipeline.schema.definition import Relation, Schema

KG = Namespace(PREFIXES["kg"])

_DATATYPES = {
    "date": (XSD.date, XSD.gYearMonth, XSD.gYear),
    "number": (XSD.integer, XSD.decimal),
    "text": (XSD.string,),
}
_TERMS = {
    KG.confidence: (XSD.double, "The confidence in a fact or in one piece of evidence, from 0 to 1."),
    KG.support: (XSD.integer, "How many pieces of evidence a fact has."),
    KG.preferred: (XSD.boolean, "False for the weaker rivals of a single-valued relation."),
    KG.sentenceStart: (XSD.integer, "Where a sentence starts in its document, in code points."),
    KG.page: (XSD.integer, "The page that holds a sentence."),
    KG.source: (XSD.string, "The path of the file that holds a document."),
}

Description = dict[URIRef, Node]


class _Property(NamedTuple):
    """Relations that share an IRI are one property in RDF. No classes means any."""

    iri: URIRef
    relations: dict[str, Relation]
    subject_classes: list[URIRef]
    object_classes: list[URIRef]
    datatypes: list[URIRef]
    links_entities: bool


class _Document:
    """A graph whose blank nodes are numbered, so that it is written the same every time."""

    def __init__(self) -> None:
        self.graph = Graph(bind_namespaces="none")
        self._n_blanks = 0
        for prefix, iri in {**PREFIXES, "sh": str(SH)}.items():
            self.graph.bind(prefix, iri)

    def add(self, subject: Node, description: Description) -> Node:
        for predicate, value in description.items():
            self.graph.add((subject, predicate, value))
        return subject

    def blank(self, description: Description) -> Node:
        self._n_blanks += 1
        return self.add(BNode(f"b{self._n_blanks:06d}"), description)

    def list(self, items: Sequence[Node]) -> Node:
        return self.blank({RDF.first: items[0], RDF.rest: self.list(items[1:])}) if items else RDF.nil


def write_ontology(folder: str, schema: Schema) -> None:
    for name, document in (("ontology.ttl", _ontology(schema)), ("shapes.ttl", _shapes(schema))):
        turtle = document.graph.serialize(format="turtle", encoding="utf-8")
        storage.write_bytes(storage.join(folder, "rdf", name), turtle)


def _properties(schema: Schema) -> list[_Property]:
    def classes(choices: list[tuple[str, ...]]) -> list[URIRef]:
        iris = {URIRef(str(schema.entity_types[name].iri)) for names in choices for name in names}
        return sorted(iris) if all(choices) else []

    by_iri: dict[str, dict[str, Relation]] = defaultdict(dict)
    for name, relation in schema.relations.items():
        by_iri[str(relation.iri)][name] = relation
    properties = []
    for iri, named in by_iri.items():
        relations = list(named.values())
        links = [r for r in relations if not r.literal]
        # A symmetric fact is stored once, in either direction.
        domains = [r.domain for r in relations] + [r.range for r in links if r.symmetric]
        ranges = [r.range for r in links] + [r.domain for r in links if r.symmetric]
        datatypes = sorted({datatype for r in relations if r.literal for datatype in _DATATYPES[r.literal]})
        properties.append(
            _Property(URIRef(iri), named, classes(domains), classes(ranges), datatypes, bool(links))
        )
    return properties


def _ontology(schema: Schema) -> _Document:
    owl = _Document()
    own = namespace(schema.name, "ontology")

    def union(members: list[URIRef], kind: URIRef) -> Node:
        return (
            members[0] if len(members) == 1 else owl.blank({RDF.type: kind, OWL.unionOf: owl.list(members)})
        )

    owl.add(URIRef(own.removesuffix(":")), {RDF.type: OWL.Ontology, RDFS.label: Literal(schema.name)})
    owl.add(KG.Document, {RDF.type: OWL.Class, RDFS.subClassOf: PROV.Entity})
    for term, (datatype, comment) in _TERMS.items():
        owl.add(term, {RDF.type: OWL.DatatypeProperty, RDFS.range: datatype, RDFS.comment: Literal(comment)})
    for name, entity_type in schema.entity_types.items():
        iri = owl.add(URIRef(str(entity_type.iri)), {RDF.type: OWL.Class, RDFS.label: Literal(name)})
        if entity_type.parent:
            owl.add(iri, {RDFS.subClassOf: URIRef(str(schema.entity_types[entity_type.parent].iri))})
    # No owl:FunctionalProperty: rival values are kept, and a reasoner would conclude that they are equal.
    for p in _properties(schema):
        if p.subject_classes:
            owl.add(p.iri, {RDFS.domain: union(p.subject_classes, OWL.Class)})
        if not p.links_entities:
            owl.add(p.iri, {RDF.type: OWL.DatatypeProperty, RDFS.range: union(p.datatypes, RDFS.Datatype)})
        else:
            owl.add(p.iri, {RDF.type: RDF.Property if p.datatypes else OWL.ObjectProperty})
            if p.object_classes and not p.datatypes:
                owl.add(p.iri, {RDFS.range: union(p.object_classes, OWL.Class)})
        if all(relation.symmetric for relation in p.relations.values()):
            owl.add(p.iri, {RDF.type: OWL.SymmetricProperty})
        for name, relation in p.relations.items():
            owl.add(p.iri, {RDFS.label: Literal(name)})
            if relation.inverse:
                declared = schema.relations.get(relation.inverse)
                inverse = URIRef(str(declared.iri) if declared else own + quote(relation.inverse, safe=""))
                label = Literal(relation.inverse)
                owl.add(inverse, {RDF.type: OWL.ObjectProperty, RDFS.label: label, OWL.inverseOf: p.iri})
    return owl


def _shapes(schema: Schema) -> _Document:
    shacl = _Document()
    own = Namespace(namespace(schema.name, "shape"))

    def shape(name: str, description: Description, *properties: Description) -> None:
        shacl.add(own[name], {RDF.type: SH.NodeShape, **description})
        for constraints in properties:
            shacl.add(own[name], {SH.property: shacl.blank(constraints)})

    def any_of(choices: list[Description]) -> Description:
        return choices[0] if len(choices) == 1 else {SH["or"]: shacl.list([*map(shacl.blank, choices)])}

    def entity_of(classes: list[URIRef]) -> list[Description]:
        return [{SH["class"]: iri} for iri in classes] or [{SH.nodeKind: SH.IRI}]

    def one(path: URIRef) -> Description:
        datatype: Description = {SH.datatype: _TERMS[path][0]} if path in _TERMS else {}
        return {SH.path: path, SH.minCount: Literal(1), SH.maxCount: Literal(1), **datatype}

    def has(path: URIRef, value: Node) -> Node:
        return shacl.blank({SH.path: path, SH.hasValue: value})

    confidence = {**one(KG.confidence), SH.minInclusive: Literal(0), SH.maxInclusive: Literal(1)}
    shape(
        "fact",
        {SH.targetClass: RDF.Statement},
        *map(one, (RDF.subject, RDF.predicate, RDF.object, KG.support, KG.preferred)),
        confidence,
        {SH.path: PROV.wasDerivedFrom, SH.minCount: Literal(1)},
    )
    source = {**one(PROV.wasQuotedFrom), SH["class"]: KG.Document}
    shape("evidence", {SH.targetObjectsOf: PROV.wasDerivedFrom}, one(PROV.value), source, confidence)
    shape("entity", {}, one(RDFS.label))
    for entity_type in schema.entity_types.values():
        shacl.add(own["entity"], {SH.targetClass: URIRef(str(entity_type.iri))})
    for p in _properties(schema):
        objects = entity_of(p.object_classes) if p.links_entities else []
        objects += [{SH.datatype: datatype} for datatype in p.datatypes]
        constraints: list[Description] = [{SH.path: p.iri, **any_of(objects)}]
        if [relation.single_valued for relation in p.relations.values()] == [True]:
            # Rival values are kept, so it is the preferred one that is single.
            preferred = shacl.list([has(RDF.predicate, p.iri), has(KG.preferred, Literal(True))])
            constraints.append(
                {
                    SH.path: shacl.blank({SH.inversePath: RDF.subject}),
                    SH.qualifiedValueShape: shacl.blank({SH["and"]: preferred}),
                    SH.qualifiedMaxCount: Literal(1),
                }
            )
        subjects = {SH.targetSubjectsOf: p.iri, **any_of(entity_of(p.subject_classes))}
        shape(f"relation:{quote(min(p.relations), safe='')}", subjects, *constraints)
    return shacl
