"""Which entity each mention of a document means."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kg_pipeline.normalize.document import short_forms
from kg_pipeline.normalize.document.entities import LocalEntity, Position, Roles, mentions_of, named_entities
from kg_pipeline.normalize.document.people import join_people, lookalikes
from kg_pipeline.normalize.document.pronouns import Discourse
from kg_pipeline.normalize.document.salience import topic_of
from kg_pipeline.normalize.document.stated_names import join_stated
from kg_pipeline.normalize.known_entities import Matches, link
from kg_pipeline.normalize.literals import parse_literal
from kg_pipeline.normalize.rules import Rules
from kg_pipeline.records import ExtractedDocument

Partners = Mapping[Position, Sequence[Position]]  # the other ends of a mention's confident triples


class Resolution(NamedTuple):
    entities: list[LocalEntity]
    at: dict[Position, LocalEntity]  # a date, a number or an unclear pronoun has no entry


def resolve(
    extracted: ExtractedDocument,
    roles: Roles,
    partners: Partners,
    rules: Rules,
    matches: Matches,
    refer: bool,
) -> Resolution:
    texts = [sentence.text for sentence in extracted.document.sentences]
    mentions = [mentions_of(extraction) for extraction in extracted.extractions]
    named = named_entities(texts, mentions, roles, rules, matches)
    at = {occurrence.position: entity for entity in named for occurrence in entity.occurrences}
    if refer:
        topic, definition = topic_of(extracted.document.title, texts, mentions, at)
        told = at
        if alike := lookalikes(named):  # what tells them apart may be said of a pronoun: "his son"
            draft, discourse = dict(at), Discourse(topic, definition, {})
            for sentence, text in enumerate(texts):
                discourse.read(sentence, text, mentions[sentence], draft, partners)
            told = {position: entity for position, entity in draft.items() if entity in alike} | at
        for position, others in partners.items():
            for other in others:
                if position in told and other in told:
                    first, second = told[position], told[other]
                    if (position in at and other in at) or {first, second} <= alike:
                        first.unlike.append(second)
        _note_identifying_values(extracted, told, rules)
        short_forms.join_variants(named)
        terms = join_stated(texts, mentions, at, topic)
        short_forms.join_acronyms(named)
        join_people(named, topic, texts)
        short_forms.join_shortenings(named, texts)
        at = {position: entity.root for position, entity in at.items()}
        # Following the discourse is the dearest step, and matters only up to the last anaphor in a triple.
        last = max((position[0] for position in roles if position not in at), default=-1)
        discourse = Discourse(topic and topic.root, definition, terms)
        for sentence in range(last + 1):
            discourse.read(sentence, texts[sentence], mentions[sentence], at, partners)
    entities = [entity for entity in named if entity.absorbed_by is None]
    for entity in entities if matches else ():
        if entity.known is None and entity.kind == "person":  # a surname that the document left open
            match = link(entity.first.mention.text, entity.type, entity.roles, matches, rules)
            entity.known = match and match.entity
    return Resolution(entities, at)


def _note_identifying_values(
    extracted: ExtractedDocument, at: Mapping[Position, LocalEntity], rules: Rules
) -> None:
    """Each name keeps its most confident value of each identifying relation."""
    found = []
    for sentence, extraction in enumerate(extracted.extractions):
        for subject, label, object_, confidence in extraction.triples:
            if label not in rules.labels:
                continue
            rule, threshold, inverted = rules.labels[label]
            if rule.relation.identifying and rule.relation.literal and confidence >= threshold:
                if inverted:
                    subject, object_ = object_, subject
                position = (sentence, subject.start, subject.end)
                if position in at and (value := parse_literal(object_.text, rule.relation.literal)):
                    found.append((confidence, position, rule.name, value.text))
    for _, position, relation, text in sorted(found):
        at[position].values[relation] = text
