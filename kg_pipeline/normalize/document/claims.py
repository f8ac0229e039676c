"""One document's triples as claims about its entities, or as rejections."""

import re
from collections import defaultdict
from typing import NamedTuple

from kg_model import Mention
from kg_pipeline.normalize.document.anaphors import is_anaphor, owns_a_relative
from kg_pipeline.normalize.document.entities import LocalEntity, Occurrence, Position, Roles
from kg_pipeline.normalize.document.resolution import Resolution, resolve
from kg_pipeline.normalize.known_entities import Matches, link
from kg_pipeline.normalize.literals import Value, parse_literal
from kg_pipeline.normalize.names import parse_name
from kg_pipeline.normalize.places import DEMONYMS
from kg_pipeline.normalize.rules import Reason, Role, Rule, Rules
from kg_pipeline.records import ExtractedDocument

_BOUND = re.compile(r"\b(?:before|after|around|about|by) (?:the )?$", re.I)


class Statement(NamedTuple):
    """A triple in its relation's direction."""

    sentence: int
    subject: Mention
    relation: str  # the model's label, if it is unmapped
    object: Mention
    confidence: float


class Claim(NamedTuple):
    """Domain and range are still unchecked, since the corpus may correct an entity's type."""

    statement: Statement
    subject: LocalEntity
    object: LocalEntity | Value


class Reading(NamedTuple):
    entities: list[LocalEntity]
    claims: list[Claim]
    rejections: list[tuple[Statement, Reason]]


def read_claims(extracted: ExtractedDocument, rules: Rules, matches: Matches, refer: bool = True) -> Reading:
    """`matches` has the user's entities by mention text. Without `refer`, only equal names are joined."""
    confident, rejections = _statements(extracted, rules)
    roles: Roles = defaultdict(list)
    partners: dict[Position, list[Position]] = defaultdict(list)
    for sentence, subject, relation, object_, _ in confident:
        rule = rules.relations[relation]
        first, second = (sentence, subject.start, subject.end), (sentence, object_.start, object_.end)
        roles[first].append(rule.subject)
        if not rule.relation.literal:
            roles[second].append(rule.object)
            partners[first].append(second)
            partners[second].append(first)
    ends = _Ends(resolve(extracted, roles, partners, rules, matches, refer), rules, matches)
    claims = []
    for statement in confident:
        text = extracted.document.sentences[statement.sentence].text
        claim = _claim(statement, text, rules.relations[statement.relation], ends)
        if isinstance(claim, Reason):
            rejections.append((statement, claim))
        else:
            claims.append(claim)
    return Reading(ends.entities, claims, rejections)


def _statements(
    extracted: ExtractedDocument, rules: Rules
) -> tuple[list[Statement], list[tuple[Statement, Reason]]]:
    confident, rejections = [], []
    for sentence, extraction in enumerate(extracted.extractions):
        for subject, label, object_, confidence in extraction.triples:
            if label not in rules.labels:
                rejections.append((Statement(sentence, subject, label, object_, confidence), Reason.UNMAPPED))
                continue
            rule, threshold, inverted = rules.labels[label]
            if inverted:
                subject, object_ = object_, subject
            statement = Statement(sentence, subject, rule.name, object_, confidence)
            if confidence >= threshold:
                confident.append(statement)
            else:
                rejections.append((statement, Reason.BELOW_THRESHOLD))
    return confident, rejections


class _Ends:
    """The entity at one end of a triple. Only there does a demonym get its meaning."""

    def __init__(self, resolution: Resolution, rules: Rules, matches: Matches) -> None:
        self.entities, self._at = resolution
        self._rules, self._matches = rules, matches
        self._implied: dict[tuple[str, str], LocalEntity] = {}

    def entity(self, sentence: int, mention: Mention, role: Role) -> LocalEntity | None:
        entity = self._at.get((sentence, mention.start, mention.end))
        if mention.text.count(" ") > 1 and is_anaphor(mention.text):  # "the parent company" is another
            return None
        if entity is None or entity.name.key not in DEMONYMS or entity.known:
            return entity
        rules, occurrence = self._rules, Occurrence(sentence, mention)
        if role.means_country:
            type_ = rules.type_of_kind.get("place", entity.type)
            return self._implied_entity(DEMONYMS[entity.name.key], type_, occurrence)
        # Here it is a language or a people, which is no place.
        other = rules.type_of_kind.get("other", "")
        if (
            entity.kind == "place"
            and other in role.types
            and len(role.types) < len(rules.schema.entity_types)
        ):
            return self._implied_entity(entity.name.text, other, occurrence)
        return entity

    def _implied_entity(self, text: str, type_: str, occurrence: Occurrence) -> LocalEntity:
        kind = self._rules.kinds[type_]
        entity = self._implied.get((text, type_))
        if entity is None:
            match = link(text, type_, (), self._matches, self._rules)
            entity = LocalEntity(parse_name(text, kind), type_, kind, match.entity if match else None)
            self._implied[text, type_] = entity
            self.entities.append(entity)
        if occurrence not in entity.occurrences[-2:]:
            entity.occurrences.append(occurrence)
        return entity


def _claim(statement: Statement, text: str, rule: Rule, ends: _Ends) -> Claim | Reason:
    sentence, subject_mention, _, object_mention, _ = statement
    subject = ends.entity(sentence, subject_mention, rule.subject)
    if subject is None:
        return Reason.UNRESOLVED_PRONOUN if is_anaphor(subject_mention.text) else Reason.DOMAIN
    # What is said of "her son" is not said of her, unless it is who he is.
    of_relative = owns_a_relative(text, subject_mention.start, subject_mention.end)
    if rule.relation.literal:
        if of_relative:
            return Reason.UNRESOLVED_PRONOUN
        is_one_date = rule.relation.literal == "date" and rule.relation.single_valued
        if is_one_date and _BOUND.search(text, max(object_mention.start - 12, 0), object_mention.start):
            return Reason.BAD_LITERAL
        value = parse_literal(object_mention.text, rule.relation.literal)
        return Claim(statement, subject, value) if value else Reason.BAD_LITERAL
    object_ = ends.entity(sentence, object_mention, rule.object)
    if object_ is None:
        return Reason.UNRESOLVED_PRONOUN if is_anaphor(object_mention.text) else Reason.RANGE
    if (of_relative and object_.kind != "person") or (
        subject.kind != "person" and owns_a_relative(text, object_mention.start, object_mention.end)
    ):
        return Reason.UNRESOLVED_PRONOUN
    return Claim(statement, subject, object_)
