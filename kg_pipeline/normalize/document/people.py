"""Short forms of people's names: "Curie", "Mr Blair", "J. Smith", "Bill Gates"."""

from collections import defaultdict
from functools import cache

from nicknames import NickNamer

from kg_pipeline.normalize.document.entities import LocalEntity
from kg_pipeline.normalize.names import word_set
from kg_pipeline.normalize.places import DATA

_GENERATIONS = word_set("jr sr ii iii iv")
_GIVEN_NAMES = {
    name: gender
    for line in (DATA / "given_names.txt").read_text(encoding="utf-8").splitlines()
    if not line.startswith("#")
    for gender, *names in [line.split()]
    for name in names
}


def gender_of(person: LocalEntity) -> str:
    """By a title, else by a common given name. Empty when neither tells."""
    titled = next(
        (form.name.qualifier for form in person.forms if form.kind == "person" and form.name.qualifier), ""
    )
    return titled or (_GIVEN_NAMES.get(person.name.words[0], "") if len(person.name.words) > 1 else "")


def join_people(named: list[LocalEntity], topic: LocalEntity | None) -> None:
    """Longest names first, so that each shorter one sees all that it could stand for."""
    by_word: dict[str, list[LocalEntity]] = defaultdict(list)
    people = [entity for entity in named if entity.kind == "person" and entity.name.words]
    for person in sorted(people, key=lambda p: (-len(p.name.words), -len(p.name.key), not p.name.qualifier)):
        words = _without_generation(person)
        if person.absorbed_by is None and words[-1] in by_word:
            fuller = [other for other in by_word[words[-1]] if _stands_for(person, other)]
            if antecedent := _clear_choice(person, fuller, topic):
                antecedent.absorb(person)
        for word in set(words):
            by_word[word].append(person)
    # The model often mistypes a surname that stands alone.
    for entity in named:
        if entity.kind != "person" and entity.absorbed_by is None and entity.name.key in by_word:
            fuller = [
                person
                for person in by_word[entity.name.key]
                if len(person.name.words) > 1
                and person.name.words[-1] == entity.name.key
                and entity.fit(person.type) > entity.fit(entity.type)
            ]
            if antecedent := _clear_choice(entity, fuller, topic):
                antecedent.absorb(entity)


def _clear_choice(
    short: LocalEntity, fuller: list[LocalEntity], topic: LocalEntity | None
) -> LocalEntity | None:
    candidates = {other.root for other in fuller if other.root.may_be(short)}
    if len(candidates) > 1 and len(short.name.words) == 1:
        # A surname before a given name, and among relatives the one whom the document is about.
        surnamed = {other.root for other in fuller if _without_generation(other)[-1] == short.name.words[0]}
        candidates = candidates & surnamed or candidates
        if topic and topic.root in candidates and not short.name.qualifier:
            return topic.root
        introduced = {other for other in candidates if other.first < short.occurrences[-1]}
        candidates = introduced or candidates
    return candidates.pop() if len(candidates) == 1 else None


def _without_generation(person: LocalEntity) -> tuple[str, ...]:
    words = person.name.words
    return words[:-1] if len(words) > 1 and words[-1] in _GENERATIONS else words


def _stands_for(short: LocalEntity, full: LocalEntity) -> bool:
    if short.name.qualifier and gender_of(full.root) not in ("", short.name.qualifier):
        return False
    if short.name.key == full.name.key:
        return True
    words, full_words = _without_generation(short), _without_generation(full)
    if words != short.name.words and short.name.words[-1] != full.name.words[-1]:
        return False
    if len(words) == 1:
        return True
    if words == short.name.words and full.name.words[-1] == "jr":  # without it, that is the father's name
        return False
    if words[-1] != full_words[-1]:  # "Gabriel García" for "Gabriel García Márquez"
        return words == full_words[: len(words)]
    if len(words) < len(full_words) and words == full_words[-len(words) :]:  # "van Gogh"
        return True
    later = iter(full_words[1:-1])
    return _is_form_of(words[0], full_words[0]) and all(
        any(_is_form_of(word, other) for other in later) for word in words[1:-1]
    )


def _is_form_of(given: str, other: str) -> bool:
    if given == other or other[0] == given or given[0] == other:
        return True
    genders = {_GIVEN_NAMES.get(given), _GIVEN_NAMES.get(other)}
    return genders != {"m", "f"} and (
        given in _nicknames().nicknames_of(other) or other in _nicknames().nicknames_of(given)
    )


@cache
def _nicknames() -> NickNamer:
    return NickNamer()
