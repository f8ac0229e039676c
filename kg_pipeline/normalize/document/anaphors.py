"""The words that point at an entity without naming it."""

import re

from kg_pipeline.normalize.names import Name, word_set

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
_DESCRIPTION = re.compile(r"[Tt]he(?:\s+[a-z][a-z'’-]*)+")
_ROLE_NOUNS = frozenset(NOUN_KINDS) | word_set(
    """academy administration agency agent airline army assembly association authority board borrower bureau
    buyer cabinet center centre charity church client college commission committee consultant contractor
    corporation council court customer defendant department distributor employee employer federation
    foundation fund government hospital institute insurer issuer landlord league lender lessee lessor library
    licensee licensor manufacturer ministry museum navy office operator owner parliament partnership
    plaintiff provider purchaser retailer seller senate service society state subsidiary supplier tenant
    tribunal trust trustee union vendor"""
)
_RELATIVE = re.compile(
    r""" (?:(?!(?:and|or|as|to|for|with|by|an?|the|his|her) )[\w-]+ )?(?:step|(?:great-)?grand)?"""
    r"(?:son|daughter|child|children|baby|father|mother|parent|brother|sister|sibling|twin|husband|wife|wives"
    r"|spouse|widow|widower|fianc[eé]e?|uncle|aunt|nephew|niece|cousin|ancestor|(?:boy|girl)?friend|partner"
    r"|colleague|boss|assistant|deputy|teacher|mentor|student|pupil|successor|predecessor|rival|lawyer"
    r"|neighbou?r|(?:ex|half|step)-\w+)s?\b"
)


def is_anaphor(text: str) -> bool:
    """In lower case or capitalized: "IT", "US" and "WHO" are names. "The retailer" is none."""
    if text[1:3] == "he" and _DESCRIPTION.fullmatch(text):
        return True
    return len(text) <= _LONGEST and " ".join(text.lower().split()) in _ANAPHORS and not text.isupper()


def is_role(name: Name) -> bool:
    """As "the Bank" or "the Supplier", which each document uses for one of its own."""
    return name.key in _ROLE_NOUNS and name.text.lower().removeprefix("the ") == name.key


def owns_a_relative(text: str, start: int, end: int) -> bool:
    """Whether that span of a sentence is the "her" of "her eldest son"."""
    return text[start:end].lower() in ("his", "her") and _RELATIVE.match(text, end) is not None
