"""Pronouns and "the company", resolved only where one reading stands out."""

import re
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from kg_model import Mention
from kg_pipeline.normalize.document.anaphors import GENDERS, NEUTER, NOUN_KINDS, SYNONYMS, is_anaphor
from kg_pipeline.normalize.document.entities import LocalEntity, Position
from kg_pipeline.normalize.document.people import gender_of
from kg_pipeline.normalize.document.salience import objects_of, relative_at, subject_of
from kg_pipeline.normalize.names import word_set
from kg_pipeline.normalize.places import DEMONYMS

_REACH = 3  # sentences, when there is no topic to fall back on
_DUMMY_IT = re.compile(
    r" (?:(?:is|was|has been|would be|will be|may be|seems|appears|became) "
    r"(?:\w+ ){0,3}(?:that|whether|until|if)\b"
    r"|(?:is|was|would be) (?:\w+ )?"
    r"(?:\w+[ai]ble|important|hard|difficult|easy|time|necessary|clear|vital) (?:to|for)\b)"
)
_NO_COMPANIES = word_set(
    """party university school college ministry department commission committee court council government
    parliament senate congress union office agency authority exchange"""
)
_DESCRIBED = re.compile(r"\"?(?: \([^()]*\))?(?:,| is| was) (?:an?|the) (.{0,80})", re.S)
_END_OF_PHRASE = re.compile(r"[,.;(]| (?:in|of|by|from|on|at|that|which|for|with|near|based|located)\b")


class _Sentence(NamedTuple):
    subject: LocalEntity | None
    is_unclear: bool  # its subject is a pronoun that was not resolved
    entities: list[LocalEntity]
    unnamed: frozenset[str] = frozenset()  # the genders of people that it brings up without a name


class Discourse:
    """What has been talked about so far. Feed it the sentences in order."""

    def __init__(self, topic: LocalEntity | None, definition: str, terms: Mapping[str, LocalEntity]) -> None:
        self._topic, self._terms = topic, terms
        self._defined = topic if definition else None
        self._recent: deque[_Sentence] = deque(maxlen=_REACH)  # the latest first
        self._genders: dict[LocalEntity, str] = {}
        self._nouns: dict[LocalEntity, set[str]] = {}
        if topic:  # a work may be "the title of the first single", but a lake "in the county" is no county
            later = [
                word
                for word in re.findall(r"\w+", definition)
                if NOUN_KINDS.get(word) == topic.kind == "other"
            ]
            self._nouns[topic] = _nouns_in(definition) or set(later[:1])

    def read(
        self,
        sentence: int,
        text: str,
        mentions: Sequence[Mention],
        at: dict[Position, LocalEntity],
        partners: Mapping[Position, Sequence[Position]],
    ) -> None:
        """Adds the sentence's clear anaphors to `at`. `partners` has the other ends of each triple."""
        entities = [at.get((sentence, m.start, m.end)) for m in mentions]
        kinds = [
            entity.kind if entity else "anaphor" if is_anaphor(mention.text) else None
            for mention, entity in zip(mentions, entities, strict=True)
        ]
        subject = subject_of(text, mentions, kinds)
        now = _Sentence(None, False, [])
        by_word: dict[str, LocalEntity | None] = {}
        objects: dict[int, str] = {}
        for number, (mention, entity) in enumerate(zip(mentions, entities, strict=True)):
            if kinds[number] == "anaphor":
                position = (sentence, mention.start, mention.end)
                word = mention.text.lower().split()[-1]
                if word == "it" and _DUMMY_IT.match(text, mention.end):
                    continue
                others = {at.get(partner) for partner in partners.get(position, ())}
                others.discard(
                    self._topic if word in GENDERS else None
                )  # one wrong triple does not unseat it
                sort = GENDERS.get(word, "it" if word in NEUTER else word)
                if mention.start in objects:  # "Pichai thanked her"
                    if entity := self._antecedent(sort, now, others | {now.subject}):
                        del objects[mention.start]
                elif (entity := by_word.get(sort)) is None or entity in others:
                    entity = by_word[sort] = self._antecedent(sort, now, others)
                if entity:
                    at[position] = entity
            elif entity and entity.kind != "person":
                self._note_description(entity, text, mention)
            if number == subject:
                now = _Sentence(entity, entity is None, now.entities)
                if entity and entity.kind == "person":
                    objects = objects_of(text, mention)
            if entity and entity.name.key not in DEMONYMS:
                now.entities.append(entity)
        unnamed = frozenset(objects.values())
        if subject is not None and kinds[subject] == "anaphor":
            unnamed |= relative_at(text, mentions[subject].start)
        elif subject is None or kinds[subject] != "person":
            unnamed |= relative_at(text, 0)
        self._recent.appendleft(now._replace(unnamed=unnamed))

    def _antecedent(self, sort: str, now: _Sentence, others: set[LocalEntity | None]) -> LocalEntity | None:
        if sort in ("m", "f"):
            if person := self._person(sort, now, others):
                self._genders[person] = sort
            return person
        if sort == "it":
            return self._thing(now, others)
        return self._described(sort, now, others) if sort in NOUN_KINDS else None

    def _person(self, gender: str, now: _Sentence, others: set[LocalEntity | None]) -> LocalEntity | None:
        def fits(entity: LocalEntity | None) -> bool:
            if entity is None or entity.kind != "person" or entity in others:
                return False
            return (self._genders.get(entity) or gender_of(entity) or gender) == gender

        topic = self._topic if fits(self._topic) else None
        for seen in (now, *self._recent):
            if gender in seen.unnamed:
                return None
            people = set(filter(fits, seen.entities))
            if seen.subject in people:
                if seen.subject is topic or (len(people) == 1 and (seen is now or not topic)):
                    return seen.subject
                return None
            if people and not topic:
                # Someone who is only mentioned in passing counts only where nobody else could be meant.
                is_alone = len(people) == 1 and not seen.is_unclear
                rivals = {s.subject for s in self._recent if fits(s.subject)}
                if seen is now and self._recent:
                    rivals.update(filter(fits, self._recent[0].entities))
                return people.pop() if is_alone and rivals <= people else None
            if seen.is_unclear and seen is not now and not topic:
                return None
        return topic

    def _thing(self, now: _Sentence, others: set[LocalEntity | None]) -> LocalEntity | None:
        topic = self._topic if self._topic and self._topic.kind != "person" else None
        if now.subject and now.subject.kind != "person" and now.subject not in others:
            return now.subject
        things = {entity for entity in now.entities if entity.kind != "person"} - others
        if now.is_unclear or (now.subject and now.subject.kind != "person"):
            return None
        if now.subject and things:  # "Gates founded Microsoft and led it"
            thing = _only(things)
            return thing if thing and thing.kind != "place" else None
        if last := self._recent[0] if self._recent else None:
            if last.subject and last.subject.kind != "person":
                alike = {entity for entity in last.entities if entity.kind == last.subject.kind} - others
                is_clear = last.subject is self._defined or alike <= {last.subject}
                return last.subject if is_clear and last.subject not in others else None
            if last.is_unclear:
                return None
        return None if topic in others else topic

    def _described(self, noun: str, now: _Sentence, others: set[LocalEntity | None]) -> LocalEntity | None:
        if noun in self._terms:
            return self._terms[noun].root

        def is_called_so(entity: LocalEntity) -> bool:
            nouns = self._nouns.get(entity, set()).union(entity.name.words[-1:], entity.name.words[:1])
            return entity not in others and not SYNONYMS[noun].isdisjoint(nouns)

        def fits(entity: LocalEntity) -> bool:
            if entity.kind != NOUN_KINDS[noun] or entity in others:
                return False
            # An organization that nothing describes may be "the company". Nothing else goes unsaid.
            is_plain = not self._nouns.get(entity) and _NO_COMPANIES.isdisjoint(entity.name.words)
            return is_called_so(entity) or (noun in ("company", "firm", "group", "business") and is_plain)

        if self._topic and (is_called_so(self._topic) or fits(self._topic)):
            last = self._recent[0].subject if self._recent else None
            return (
                None
                if last and last is not self._topic and (is_called_so(last) or fits(last))
                else self._topic
            )
        for seen in (now, *self._recent):
            if candidates := set(filter(fits, seen.entities)):
                if seen.subject in candidates and (len(candidates) == 1 or seen.subject is self._topic):
                    return seen.subject
                rivals = {s.subject for s in self._recent if s.subject and fits(s.subject)}
                return _only(candidates | rivals)
            if any(
                e.kind == NOUN_KINDS[noun] == "organization" and e not in self._nouns and e not in others
                for e in seen.entities
            ):
                break  # a nearer one, which might be called so too
        return None

    def _note_description(self, entity: LocalEntity, text: str, mention: Mention) -> None:
        """From "the album Blue" and "Blue, an album"."""
        before = text[max(mention.start - 16, 0) : mention.start].rstrip(' "“,').removesuffix(" of")
        nouns = {noun} if (noun := before.rpartition(" ")[2]) in NOUN_KINDS else set()
        if described := _DESCRIBED.match(text, mention.end):
            nouns |= _nouns_in(described[1])
        if nouns:
            self._nouns.setdefault(entity, set()).update(nouns)


def _nouns_in(description: str) -> set[str]:
    phrase = _END_OF_PHRASE.split(description, maxsplit=1)[0]
    return set(phrase.lower().split()) & NOUN_KINDS.keys()


def _only(entities: Iterable[LocalEntity]) -> LocalEntity | None:
    first, *rest = entities
    return None if rest else first
