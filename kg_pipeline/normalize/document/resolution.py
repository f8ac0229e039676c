"""Which entity each mention of a document means."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kg_model import Mention
from kg_pipeline.normalize.document.entities import LocalEntity, Position, Roles, mentions_of, named_entities
from kg_pipeline.normalize.known_entities import Match
from kg_pipeline.normalize.rules import Rules
from kg_pipeline.records import ExtractedDocument


class Resolution(NamedTuple):
    entities: list[LocalEntity]
    at: dict[Position, LocalEntity]  # a date, a number or an unclear pronoun has no entry


def resolve(
    extracted: ExtractedDocument,
    roles: Roles,
    rules: Rules,
    matches: Mapping[str, Sequence[Match]],
    refer: bool,
) -> Resolution:
    texts = [sentence.text for sentence in extracted.document.sentences]
    mentions: list[Sequence[Mention]] = [mentions_of(extraction) for extraction in extracted.extractions]
    named = named_entities(texts, mentions, roles, rules)
    at = {occurrence.position: entity.root for entity in named for occurrence in entity.occurrences}
    return Resolution([entity for entity in named if entity.absorbed_by is None], at)
