"""An entity's type, display name and aliases, from all that was seen of it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kg_pipeline.normalize.names import is_acronym, parse_name
from kg_pipeline.normalize.places import COUNTRIES
from kg_pipeline.normalize.profiles import Sighting


class Entity(NamedTuple):
    """A row of `entities`."""

    entity_id: str
    name: str
    type: str
    aliases: list[str]
    external_iri: str | None
    mentions: int


class Member(NamedTuple):
    """A sighting that was found to be of an entity."""

    type: str
    known: tuple[str, ...]
    sighting: Sighting


def name_entity(entity_id: str, members: Sequence[Member], kinds: Mapping[str, str]) -> Entity:
    names: dict[str, int] = {}
    aliases: set[str] = set()
    types: dict[str, int] = {}  # several only for a user's entity that was given none
    for type_, _, sighting in members:
        types[type_] = types.get(type_, 0) + sighting.mentions
        aliases.update(sighting.aliases)
        for name, count in sighting.names.items():
            names[name] = names.get(name, 0) + count
    type_ = max(types, key=lambda t: (t in kinds, types[t], t)) if len(types) > 1 else members[0].type
    iri = None
    if known := min(member.known for member in members):
        _, name, _, iri = known
    else:
        name = _best_name(names, kinds.get(type_, "other")) if len(names) > 1 else next(iter(names))
    return Entity(entity_id, name, type_, sorted(aliases.union(names) - {name}), iri, sum(types.values()))


def _best_name(names: dict[str, int], kind: str) -> str:
    """The fullest form that is well written. For a person, the commonest of the full ones."""

    by_key: Counter[str] = Counter()
    for text, count in names.items():
        by_key[parse_name(text, kind).key] += count

    def merit(text: str) -> tuple[object, ...]:
        name = parse_name(text, kind)
        is_country = kind == "place" and COUNTRIES.get(name.key) == text
        is_cased = not (text.isupper() or text.islower())
        # "Acme's" beside "Acme" is a possessive, and "The Acme" the start of a sentence.
        is_padded = text[:-2] in names or (text.startswith("The ") and names.get(text[4:], 0) >= names[text])
        has_legal_form = kind == "organization" and bool(name.qualifier)
        return (
            *(is_country, not is_padded, is_cased or not is_acronym(text), is_cased, has_legal_form),
            *(
                by_key[name.key],
                not text.isascii(),
                names[text],
                -sum(map(str.isupper, text)),
                len(text),
                text,
            ),
        )

    return max(names, key=merit)
