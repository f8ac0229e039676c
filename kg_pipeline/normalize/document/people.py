"""Short forms of people's names: "Curie", "Mr Blair", "J. Smith", "Bill Gates"."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from nicknames import NickNamer

from kg_pipeline.normalize.document.entities import LocalEntity
from kg_pipeline.normalize.names import word_set
from kg_pipeline.normalize.places import DATA

_GENERATIONS = word_set("jr sr ii iii iv")
_WIFE = re.compile(r"(?:mrs|lady|madame|mme)\b", re.I)  # titles that go with a husband's surname
_HE_OR_SHE = re.compile(r"\b(?:[Hh]e|([Ss]he))\b")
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


def lookalikes(named: list[LocalEntity]) -> set[LocalEntity]:
    """Different full names of which one could stand for the other: "John Adams", "John Quincy Adams"."""
    by_surname: dict[str, list[LocalEntity]] = defaultdict(list)
    alike: set[LocalEntity] = set()
    for person in named:
        if person.kind == "person" and len(words := _without_generation(person)) > 1:
            for other in by_surname[words[-1]]:
                if person.name.key != other.name.key and (
                    _stands_for(person, other) or _stands_for(other, person)
                ):
                    alike |= {person, other}
            by_surname[words[-1]].append(person)
    return alike


def join_people(named: list[LocalEntity], topic: LocalEntity | None, texts: Sequence[str]) -> None:
    """Longest names first, so that each shorter one sees all that it could stand for."""
    by_word: dict[str, list[LocalEntity]] = defaultdict(list)
    people = [entity for entity in named if entity.kind == "person" and entity.name.words]
    titled = {(person.name.key, person.name.qualifier) for person in people}
    for person in sorted(people, key=lambda p: (-len(p.name.words), -len(p.name.key), not p.name.qualifier)):
        words = _without_generation(person)
        if person.absorbed_by is None and words[-1] in by_word:
            fuller = [other for other in by_word[words[-1]] if _stands_for(person, other)]
            if (gender := person.name.qualifier) and len(words) == 1:
                is_couple = {(person.name.key, "m"), (person.name.key, "f")} <= titled
                if is_couple or _WIFE.match(person.name.text):
                    fuller = [
                        other
                        for other in fuller
                        if (gender_of(other.root) or _pronoun_gender(other.root, people, texts)) == gender
                    ]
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


def _pronoun_gender(person: LocalEntity, people: list[LocalEntity], texts: Sequence[str]) -> str:
    """By a "he" or "she" that follows the name, in its sentence or the next, before anyone else is named."""
    genders = set()
    for sentence, mention in person.occurrences:
        for number in range(sentence, min(sentence + 2, len(texts))):
            if pronoun := _HE_OR_SHE.search(texts[number], mention.end if number == sentence else 0):
                rivals = (
                    o.position for other in people if other.root is not person for o in other.occurrences
                )
                if not any((sentence, 0, 0) <= rival < (number, *pronoun.span()) for rival in rivals):
                    genders.add("f" if pronoun[1] else "m")
                break
    return genders.pop() if len(genders) == 1 else ""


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
    # By position: "George W. Bush" is not "George H. W. Bush".
    return len(words) <= len(full_words) and all(map(_is_form_of, words[:-1], full_words[:-1]))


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
