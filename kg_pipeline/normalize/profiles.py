"""What the corpus needs to know of a document's entity to tell which entity it is."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kg_pipeline.normalize.document.anaphors import is_role
from kg_pipeline.normalize.document.claims import Reading
from kg_pipeline.normalize.document.entities import LocalEntity
from kg_pipeline.normalize.literals import Value
from kg_pipeline.normalize.names import Name, is_acronym, is_bare, parse_name
from kg_pipeline.normalize.places import COUNTRIES, DEMONYMS
from kg_pipeline.normalize.rules import Rules

Traits = tuple[tuple[str, str], ...]  # values that namesakes are told apart by: (date_of_birth, 1950-03-03)


class Profile(NamedTuple):
    """Entities with equal profiles resolve alike, so a group of documents sends each profile once."""

    key: str
    type: str
    scope: str = ""  # the document, for a name that means nothing outside it
    traits: Traits = ()
    better_types: tuple[str, ...] = ()  # its triples fit these better than its own type
    possible_types: tuple[str, ...] = ()  # its one mention could as well have these
    words: tuple[str, ...] = ()  # of a person's name that has a middle name or initial
    short_keys: tuple[str, ...] = ()  # its acronyms, or that person's name without the middle
    is_acronym: bool = False
    known: tuple[str, ...] = ()  # the user's entity: a `Known`


class Sighting(NamedTuple):
    """A profile as one group of documents saw it."""

    group: int
    number: int  # among that group's profiles
    documents: int
    mentions: int
    names: dict[str, int]  # the forms that could be its name, with their counts
    aliases: tuple[str, ...]  # the forms that could not


def profiles_of(reading: Reading, doc_id: str, rules: Rules) -> Iterator[tuple[LocalEntity, Profile]]:
    traits = _identifying_values(reading, rules)
    for entity in reading.entities:
        if entity.known:
            acronyms = _short_keys(entity) if entity.kind != "person" else ()
            yield entity, Profile("", entity.type, short_keys=acronyms, known=tuple(entity.known))
            continue
        name, is_person = entity.name, entity.kind == "person"
        own_traits = traits.get(entity, ())
        if name.qualifier and not is_person:
            own_traits += (("", name.qualifier),)
        scope = ""
        if entity.is_term or is_role(name) or (is_person and is_bare(name)):
            scope = f"{doc_id}\n{name.qualifier}"
        yield (
            entity,
            Profile(
                name.key,
                entity.type,
                scope,
                own_traits,
                *_other_types(entity, rules),
                name.words if is_person and len(name.words) > 2 else (),
                _short_keys(entity) if len(entity.forms) > 1 else (),
                entity.kind == "organization" and len(entity.forms) == 1 and is_acronym(name.text),
            ),
        )


def count_forms(entity: LocalEntity, names: dict[str, int], aliases: set[str]) -> int:
    """Adds its written forms to the two collections, and returns the number of its mentions."""
    mentions = 0
    for form in entity.forms:
        mentions += len(form.occurrences)
        if form.is_term and form is not entity:
            continue
        for _, mention in form.occurrences:
            name = parse_name(mention.text, form.kind)
            if name.key == entity.name.key or (entity.kind == "person" and _is_full_form(name, entity.name)):
                names[name.text] = names.get(name.text, 0) + 1
            elif name.key not in DEMONYMS:
                aliases.add(name.text)
    if entity.kind == "place" and entity.name.key in COUNTRIES:
        names.setdefault(COUNTRIES[entity.name.key], 0)
    else:
        names.setdefault(entity.name.text, 0)
    return mentions


def _is_full_form(name: Name, fullest: Name) -> bool:
    """As "Bill Gates" is of "William Henry Gates III", and a stage name or a transliteration is not."""
    return not is_bare(name) and name.words[-1:] in (fullest.words[-1:], fullest.words[-2:-1])


def _short_keys(entity: LocalEntity) -> tuple[str, ...]:
    words = entity.name.words
    if entity.kind == "person":
        keys = {
            form.name.key
            for form in entity.forms
            if len(words) > 2 and form.name.words == (words[0], words[-1])
        }
    else:
        keys = {form.name.key for form in entity.forms[1:] if is_acronym(form.name.text) and not form.is_term}
    return tuple(sorted(keys - {entity.name.key}))


def _identifying_values(reading: Reading, rules: Rules) -> dict[LocalEntity, Traits]:
    best: dict[LocalEntity, dict[str, tuple[float, str]]] = defaultdict(dict)
    for statement, subject, value in reading.claims:
        rule = rules.relations[statement.relation]
        if rule.relation.identifying and isinstance(value, Value):
            found = (statement.confidence, value.text)
            best[subject][rule.name] = max(found, best[subject].get(rule.name, found))
    return {
        entity: tuple((relation, value) for relation, (_, value) in sorted(values.items()))
        for entity, values in best.items()
    }


def _other_types(entity: LocalEntity, rules: Rules) -> tuple[tuple[str, ...], tuple[str, ...]]:
    if entity.name.key in DEMONYMS:
        return (), ()
    is_single = len(entity.forms) == 1 and len(entity.occurrences) == 1
    return rules.other_types(entity.type, frozenset(entity.roles), is_single, len(entity.name.words) > 1)
