"""Which profiles are one entity. Only names of one block are ever compared."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from kg_pipeline.normalize.entity_file import Known
from kg_pipeline.normalize.namesakes import tell_apart
from kg_pipeline.normalize.profiles import Profile, Traits
from kg_pipeline.normalize.text import content_id

# How many times commoner than its rivals a type has to be to take the doubtful mentions.
_DOMINANCE = 2

Counts = tuple[int, int]  # documents, mentions
Identity = tuple[str, str]  # entity id, type


def block_of(key: str) -> str:
    """The same for "J. R. R. Tolkien" and "John Ronald Reuel Tolkien", whatever their types."""
    return key[:1] + key[-3:]


def meeting_place(profile: Profile) -> str:
    """What to shuffle by. A profile that needs no other stays out of its block, however common its name."""
    if profile.known:
        return profile.known[0]
    is_alone = profile.scope and not (profile.better_types or profile.possible_types)
    return profile.scope if is_alone else block_of(profile.key)


def identify(
    profiles: Mapping[Profile, Counts], definitions: Iterable[tuple[str, Profile]] = ()
) -> dict[Profile, Identity]:
    """`profiles` holds whole blocks. `definitions` pairs their acronyms with what they stood for."""
    attested: dict[str, Counter[str]] = defaultdict(Counter)
    doubted = {profile.key for profile in profiles if profile.better_types or profile.possible_types}
    for profile, (_, mentions) in profiles.items():
        if profile.key in doubted and not profile.scope:
            attested[profile.key][profile.type] += mentions
    fuller = _fuller_names(profiles)
    meanings: dict[tuple[str, str], set[Identity]] = defaultdict(set)
    for acronym, meaning in definitions:
        meanings[acronym, meaning.type].add(_plain_identity(meaning))

    identities: dict[Profile, Identity] = {}
    namesakes: dict[tuple[str, str, str], list[Profile]] = defaultdict(list)
    for profile in profiles:
        if profile.known:
            identities[profile] = _plain_identity(profile)
            continue
        type_ = _corrected_type(profile, attested[profile.key]) if profile.key in attested else profile.type
        key = profile.key if profile.scope else fuller.get((profile.key, type_), profile.key)
        if profile.is_acronym and not profile.scope and len(meanings.get((key, type_), ())) == 1:
            identities[profile] = min(meanings[key, type_])
        else:
            namesakes[type_, key, profile.scope if type_ == profile.type else ""].append(profile)
    for name, alike in namesakes.items():
        documents: dict[Traits, int] = {}
        for profile in alike:
            documents[profile.traits] = documents.get(profile.traits, 0) + profiles[profile][0]
        marks = tell_apart(documents) if len(documents) > 1 else {}
        for profile in alike:
            identities[profile] = content_id(*name, *marks.get(profile.traits, ())), name[0]
    return identities


def _plain_identity(profile: Profile) -> Identity:
    if profile.known:
        known = Known._make(profile.known)
        return content_id("known", known.id), known.type or profile.type
    return content_id(profile.type, profile.key, ""), profile.type


def _corrected_type(profile: Profile, attested: Counter[str]) -> str:
    own = max(attested[profile.type], 1)
    choices = [t for t in profile.better_types if attested[t] >= own]
    choices = choices or [t for t in profile.possible_types if attested[t] >= _DOMINANCE * own]
    return max(choices, key=lambda type_: (attested[type_], type_), default=profile.type)


def _fuller_names(profiles: Iterable[Profile]) -> dict[tuple[str, str], str]:
    """(key, type) to the key of the one full name that it can stand for.

    Initials stand for the names that they begin. "John Adams" stands for "John Quincy Adams" only if a
    document used both for one person.
    """
    alike: dict[tuple[str, str, str, int], set[tuple[str, ...]]] = defaultdict(set)
    long_names = [profile for profile in profiles if profile.words]
    for profile in long_names:
        initials = "".join(word[0] for word in profile.words)
        alike[profile.type, block_of(profile.key) + initials, profile.words[-1], len(initials)].add(
            profile.words
        )
    fuller = {
        ("".join(short), type_): "".join(full)
        for (type_, *_), names in alike.items()
        if len(names) > 1
        for short, full in _expansions(names)
    }
    claimants: dict[tuple[str, str], set[str]] = defaultdict(set)
    for profile in long_names:
        for key in profile.short_keys:
            if block_of(key) == block_of(profile.key):
                claimants[key, profile.type].add(fuller.get((profile.key, profile.type), profile.key))
    return fuller | {short: min(keys) for short, keys in claimants.items() if len(keys) == 1}


def _expansions(names: set[tuple[str, ...]]) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    def expands(full: tuple[str, ...], short: tuple[str, ...]) -> bool:
        return full != short and all(b in (a, a[0]) for a, b in zip(full, short, strict=True))

    for short in (name for name in names if min(map(len, name)) == 1):
        longer = [name for name in names if expands(name, short)]
        fullest = max(longer, key=lambda name: sum(map(len, name)), default=None)
        if fullest and all(name == fullest or expands(fullest, name) for name in longer):
            yield short, fullest
