"""DocRED's facts are about whole documents. Keep what each sentence states, and doubt the rest."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from kg_model.datasets.prose import Prose
from kg_model.records import UNSURE, Example, Mention, Triple, gap
from recipes.general.anaphors import find_anaphors
from recipes.general.labels import RELATIONS, directed

Document = dict[str, Any]

_TYPES = {
    "PER": "Person",
    "ORG": "Organization",
    "LOC": "Place",
    "TIME": "Date",
    "NUM": "Number",
    "MISC": "Other",
}
_JUDGED = frozenset(RELATIONS) - {"P169", "P414"}
# The labels often infer these from elsewhere in the document, or from knowledge of the world.
_OFTEN_INFERRED = {"P17", "P27", "P30", "P131", "P150", "P495", "P1001"}
_NEAR_CHARACTERS = 60


def sentences_of(document: Document, negative_weight: float = 1.0) -> Iterator[Example]:
    for number, tokens in enumerate(document["sents"]):
        prose = Prose(tokens)
        entities = [
            sorted(
                {
                    prose.mention(m["pos"][0], m["pos"][1], _TYPES[m["type"]])
                    for m in entity
                    if m["sent_id"] == number
                }
            )
            for entity in document["vertexSet"]
        ]
        names = list({(m.start, m.end): m for entity in entities for m in entity}.values())
        anaphors = find_anaphors(prose.text, names)
        topic = [] if entities[0] else _topic_anaphor(document, anaphors)
        triples: list[Triple] = []
        for label in document["labels"]:
            subjects, objects = entities[label["h"]], entities[label["t"]]
            if subjects and objects:
                triples += _between_names(label, number, subjects, objects)
            elif topic and (subjects or objects) and _is_about_topic(document, label, number):
                triples += _between_names(label, number, subjects or topic, objects or topic)
            # Anaphors are not labelled, so any of them may stand for either end.
            for subject, object_ in (*product(anaphors, objects), *product(subjects, anaphors)):
                triples += directed(subject, label["r"], object_, UNSURE)
        triples.sort(key=lambda triple: triple.confidence)
        yield Example(prose.text, (*names, *anaphors), tuple(triples), _JUDGED, negative_weight)


def _topic_anaphor(document: Document, anaphors: list[Mention]) -> list[Mention]:
    """An introduction is about its first entity, so an early anaphor of that kind stands for it."""
    kind = _TYPES[document["vertexSet"][0][0]["type"]]
    fitting = (a for a in anaphors if a.type == kind or (not a.type and kind != "Person" and a.start == 0))
    return [anaphor for anaphor in fitting if anaphor.start < _NEAR_CHARACTERS][:1]


def _is_about_topic(document: Document, label: dict[str, Any], sentence: int) -> bool:
    """Whether the fact links the first entity to another, and this sentence is what says so."""
    if 0 not in (label["h"], label["t"]):
        return False
    other = document["vertexSet"][label["h"] or label["t"]]
    named_once = len(other) == 1 and label["r"] not in _OFTEN_INFERRED
    return sentence in label["evidence"] if label["evidence"] else named_once


def _between_names(
    label: dict[str, Any], sentence: int, subjects: list[Mention], objects: list[Mention]
) -> Iterator[Triple]:
    """The nearest two mentions carry the fact."""
    nearest, *others = sorted(product(subjects, objects), key=lambda pair: gap(*pair))
    evidence = label["evidence"]
    stated = not evidence or sentence in evidence
    if label["r"] in _OFTEN_INFERRED and evidence != [sentence]:
        places = nearest[0].type == nearest[1].type == "Place"
        stated &= gap(*nearest) <= _NEAR_CHARACTERS * (1 + places)
    yield from directed(nearest[0], label["r"], nearest[1], 1.0 if stated else UNSURE)
    for subject, object_ in others:
        yield from directed(subject, label["r"], object_, UNSURE)
