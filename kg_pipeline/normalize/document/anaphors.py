"""The words that point at an entity without naming it."""

from kg_pipeline.normalize.names import word_set

GENDERS = {"he": "m", "him": "m", "his": "m", "she": "f", "her": "f"}
NEUTER = word_set("it its")
# Nouns that may describe one and the same thing, by the kind of entity that it is.
_SYNONYMS = {
    "organization": "company firm business group bank | band group | club team | party | school | university"
    " | organization organisation group",
    "place": "town village city municipality | district | county | river | station | airport | island",
    "other": "album | song single | film | book novel | game | series show",
}
NOUN_KINDS = {noun: kind for kind, nouns in _SYNONYMS.items() for noun in nouns.replace("|", "").split()}
SYNONYMS = {
    noun: word_set(" ".join(group for group in _SYNONYMS[kind].split("|") if noun in group.split()))
    for noun, kind in NOUN_KINDS.items()
}
# Never resolved, and never a name.
_OTHERS = word_set(
    "they them their we us our you your this that these those who which himself herself itself"
)
_ANAPHORS = frozenset(GENDERS) | NEUTER | _OTHERS | {f"the {noun}" for noun in NOUN_KINDS}
_LONGEST = max(map(len, _ANAPHORS)) + 8  # room for a line break and its indent


def is_anaphor(text: str) -> bool:
    """In lower case or capitalized: "IT", "US" and "WHO" are names."""
    return len(text) <= _LONGEST and " ".join(text.lower().split()) in _ANAPHORS and not text.isupper()
