"""Pronouns and "the company" are always mentions. Whether one is an end of a fact is for the relations."""

import re
from collections.abc import Iterable

from kg_model.records import Mention, gap, mention_at

_PERSONAL = "he|she|his|her|him"
_KINDS = {
    "Organization": "company|firm|group|bank|business|band|club|party|school|university|organi[sz]ation|team",
    "Place": "town|village|city|district|county|municipality|river|station|airport|island",
    "Other": "album|song|single|film|book|novel|game|series|show",
}
_PHRASES = "|".join(f"(?P<{kind}>the (?:{nouns}))" for kind, nouns in _KINDS.items())
# Lower case or capitalized: "IT" and "HE" are names.
ANAPHOR = re.compile(rf"\b(?=[A-Za-z][a-z])(?i:(?P<Person>{_PERSONAL})|its?|{_PHRASES})\b(?!-| of [A-Z])")


def find_anaphors(text: str, names: Iterable[Mention]) -> list[Mention]:
    """Those that overlap none of the names."""
    names = list(names)
    found = (mention_at(text, *match.span(), match.lastgroup or "") for match in ANAPHOR.finditer(text))
    return [anaphor for anaphor in found if all(gap(anaphor, name) >= 0 for name in names)]


def is_anaphor(mention: Mention) -> bool:
    return ANAPHOR.fullmatch(mention.text) is not None
