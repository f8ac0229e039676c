"""Other names that a document gives a thing: defined terms, stated aliases, acronyms and shortenings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from kg_model import Mention
from kg_pipeline.normalize.document.entities import LocalEntity, Position
from kg_pipeline.normalize.names import is_acronym, parse_name, word_set
from kg_pipeline.normalize.places import COUNTRIES, DEMONYMS, LOCATIONS

_MINOR = word_set("of the and for in on at to de du des la le del di der fur")
# What a name can drop and still name the same thing. "Sony Music" is not "Sony", nor "Kent County" "Kent".
_DROPPABLE = {
    "organization": word_set(
        """group holdings holding industries international technologies systems enterprises motor motors
        partners associates records recordings party university college fc f c football club airlines airways
        bank and of the"""
    ),
    "place": word_set("river mount mountains island islands the"),
    "other": word_set("series award awards magazine"),
}
_TERM = re.compile(
    r"""\((?:(?:here(?:in)?(?:after)?|referred to as|called|the)[ ,]+)*["“‘'](?:the )?([^"“”()]{2,40})["”’']\)""",
    re.I,
)
# Between a party and its term: ", a company registered in England,".
_DESCRIPTION = re.compile(
    r"\s*|,? (?:an?|of|whose|with|having|incorporated|registered|located)\b[^;()]*(?:\([^()\"“]*\)[^;()]*)?",
    re.S,
)
_ALIAS = re.compile(
    r"""["”]?(?:,| ?\(|;)? ?(?:(?:also|better|commonly|formerly|popularly|often|usually|sometimes|simply) )*
    (?:(?:known|referred\ to)\ (?:(?:simply|professionally|locally|officially)\ )?as|abbreviated(?:\ as|\ to)?
    |a\.?k\.?a\.?|n[ée]e|trading\ as)\ (?:the\ )?["“]?""".replace("\n    ", "")
)


def join_variants(named: list[LocalEntity]) -> None:
    """A name without a legal form or a region joins the only one of its namesakes that has one."""
    variants = defaultdict(list)
    for entity in named:
        if entity.kind != "person":
            variants[entity.name.key, entity.type].append(entity)
    for alike in variants.values():
        if len(alike) == 2:
            bare, qualified = sorted(alike, key=lambda entity: entity.name.qualifier)
            if qualified.name.qualifier.startswith(bare.name.qualifier) and qualified.may_be(bare):
                qualified.absorb(bare)


def join_declared(
    texts: Sequence[str], mentions: Sequence[Sequence[Mention]], at: Mapping[Position, LocalEntity]
) -> dict[str, LocalEntity]:
    """Follows what the text says outright. Returns the defined terms, such as "company", by their keys."""
    terms = {}
    for sentence, (text, found) in enumerate(zip(texts, mentions, strict=True)):
        named = [(m, at[sentence, m.start, m.end]) for m in found if (sentence, m.start, m.end) in at]
        for (first, full), (second, other) in pairwise(named):
            between = text[first.end : second.start]
            if between in (" (", "(", " or ", ", or ") and _abbreviates(
                other, full, is_stated=between[-1] == "("
            ):
                full.absorb(other)
            elif between == " (" and _abbreviates(full, other, is_stated=True):
                other.absorb(full)
            elif 3 < len(between) < 60 and full.kind == other.kind and _ALIAS.fullmatch(between):
                full.absorb(other)
        if "(" in text:
            terms.update(_defined_terms(text, named))
    if terms:
        for entity in dict.fromkeys(at.values()):
            party = terms.get(parse_name(entity.name.text, "other").key)
            if party and party.root is not entity.root and entity.absorbed_by is None:
                is_own_name = entity.name.key in party.name.key or _abbreviates(entity, party, is_stated=True)
                entity.is_term = not is_own_name
                party.absorb(entity)
    return terms


def join_acronyms(named: list[LocalEntity]) -> None:
    for short in named:
        if short.absorbed_by is None and is_acronym(short.name.text) and short.name.words:
            candidates = {
                full.root
                for full in named
                if full.name.key[0] == short.name.key[0] and _abbreviates(short, full, is_stated=False)
            }
            if len(candidates) == 1 and (full := candidates.pop()).may_be(short):
                full.absorb(short)


def join_shortenings(named: list[LocalEntity]) -> None:
    """ "Ford" after "Ford Motor Company", "the Danube" after "the Danube River"."""
    things = [entity for entity in named if entity.kind != "person"]
    by_short_key = defaultdict(list)
    for full in things:
        if len(full.name.words) > 1:
            for key, is_plain in _shortenings(full):
                by_short_key[key].append((full, is_plain))
    for short in named:
        key = short.name.key
        if key not in by_short_key or short.absorbed_by or key in DEMONYMS or key in LOCATIONS:
            continue
        rivals = [(full, is_plain) for full, is_plain in by_short_key[key] if _may_share_type(short, full)]
        candidates = {full.root for full, is_plain in rivals if is_plain}
        if not candidates and len(rivals) == 1 and rivals[0][0].first < short.first:
            # Any first words may stand for an organization that was introduced in full.
            candidates = {full.root for full, _ in rivals if full.kind == "organization"}
        if len(candidates) == 1 and (full := candidates.pop()).may_be(short):
            full.absorb(short)


def _may_share_type(short: LocalEntity, full: LocalEntity) -> bool:
    return short.type == full.type or (len(short.forms) == 1 and short.fit(full.type) > short.fit(short.type))


def _shortenings(full: LocalEntity) -> Iterator[tuple[str, bool]]:
    """Keys, each with whether only droppable words are gone."""
    words, droppable = full.name.words, _DROPPABLE[full.kind]
    for cut in range(1, len(words)):
        if words[cut - 1] not in _MINOR and words[cut] != "of":
            yield "".join(words[:cut]), droppable.issuperset(words[cut:])
    if full.kind == "place" and words[0] in ("river", "mount"):
        yield "".join(words[1:]), True
    if full.kind == "other" and ":" in full.name.text:
        yield parse_name(full.name.text.partition(":")[0], "other").key, True


def _abbreviates(short: LocalEntity, full: LocalEntity, is_stated: bool) -> bool:
    """By the initials. Where brackets state it, any letters in their order will do."""
    text = short.name.text
    if (
        short is full
        or len(text) > 12
        or 2 * sum(map(str.isupper, text)) < max(len(text) - text.count("."), 4)
    ):
        return False
    letters, words = parse_name(text, "other").key, parse_name(full.name.text, "other").words
    if len(words) < 2 or letters[0] != words[0][0] or letters in words:
        return False
    if letters in COUNTRIES and full.kind != "place" and (not is_stated or short.kind == "place"):
        return False
    for spelt in (words, full.name.words):
        if letters in ("".join(w[0] for w in spelt), "".join(w[0] for w in spelt if w not in _MINOR)):
            return is_stated or full.kind != "person" or short.kind == "person"
    remaining = iter("".join(words))
    return is_stated and full.kind != "person" and all(letter in remaining for letter in letters)


def _defined_terms(text: str, named: list[tuple[Mention, LocalEntity]]) -> Iterator[tuple[str, LocalEntity]]:
    start = 0
    for term in _TERM.finditer(text):
        before = [(m, entity) for m, entity in named if start <= m.start and m.end <= term.start()]
        start = term.end()
        parties = [(m, entity) for m, entity in before if entity.kind in ("person", "organization")]
        for mention, entity in parties + before[-1:]:
            if _DESCRIPTION.fullmatch(text, mention.end, term.start()):
                yield parse_name(term[1], "other").key, entity
                break
