"""What a sentence, or a whole document, is about. Word order is the only evidence: there is no parser."""

import re
from collections.abc import Mapping, Sequence

from kg_model import Mention
from kg_pipeline.normalize.document.anaphors import GENDERS, is_anaphor
from kg_pipeline.normalize.document.entities import LocalEntity, Position
from kg_pipeline.normalize.names import parse_name, word_set
from kg_pipeline.normalize.places import DEMONYMS

_PREPOSITIONS = word_set(
    """of in on at by to for from with as into near under between against among through about like including
    alongside via over within without towards than and or"""
)
_FINITE_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|will|would|can|could|said|says)\b")
_DEFINITION = re.compile(r"\b(?:is|was|are|were) (?:an?|the|one)\b")
_APPOSITION = re.compile(r"(?: [a-z-]+){1,2},? ")
_WORD = re.compile(r"[\w'’]+")
_MOST_BEFORE_SUBJECT = 8  # mentions
_LONGEST_LEAD = 5  # words before a subject's name: "The former Labour home secretary"

_PERSON_NOUNS = {
    noun: frozenset(genders)
    for genders, nouns in {
        "m": "father son brother husband uncle nephew boyfriend widower",
        "f": "mother daughter sister wife aunt niece girlfriend widow",
        "mf": """child cousin sibling spouse partner friend colleague successor predecessor deputy assistant
            boss teacher mentor student pupil rival opponent lawyer doctor coach manager neighbour
            neighbor""",
    }.items()
    for noun in nouns.split()
}
_RELATIVE = re.compile(rf"(?:[Hh]is|[Hh]er) (?:[a-z]+[ -])??(?:step|grand|god)?({'|'.join(_PERSON_NOUNS)})\b")
# "her" is an object where no noun can follow.
_OBJECT = re.compile(
    rf"\b(?:him\b|her(?= ?[.,;:!?]| ?$| (?:an?|the|that|{'|'.join(sorted(_PREPOSITIONS))})(?![\w-])))"
)
_NEW_CLAUSE = re.compile(
    r"^['’]s?\s|[,;:\"“]|\b(?:that|who|which|when|where|while|after|before|until|because|since|if|and|but|to"
    r"|said|says|claimed|believed|thought)\b(?! $)"
)


def relative_at(text: str, start: int) -> frozenset[str]:
    """The possible genders of "her daughter" or "his successor", if such words start there."""
    relative = _RELATIVE.match(text, start)
    return _PERSON_NOUNS[relative[1]] if relative else frozenset()


def objects_of(text: str, subject: Mention) -> dict[int, str]:
    """The start and gender of each "him" or "her" in the subject's own clause, which is someone else."""
    if subject.text.lower() in ("his", "her") or subject.text.endswith(("'s", "’s")):  # only an owner
        return {}
    return {
        pronoun.start(): GENDERS[pronoun[0]]
        for pronoun in _OBJECT.finditer(text, subject.end)
        if not _NEW_CLAUSE.search(text[subject.end : pronoun.start()])
    }


def subject_of(text: str, mentions: Sequence[Mention], kinds: Sequence[str | None]) -> int | None:
    """The mention that is the sentence's subject, or its owner ("Her father"). A kind is None for a value."""
    for number, mention in enumerate(mentions[:_MOST_BEFORE_SUBJECT]):
        kind = kinds[number]
        if kind is None:
            continue
        before = text[: mention.start]
        if _FINITE_VERB.search(before):
            return None
        if mention.text.lower() in ("he", "she", "it"):
            return number
        previous = mentions[number - 1] if number else None
        clause = before.rpartition(",")[2]
        if previous and kinds[number - 1] is None and len(before) - len(clause) <= previous.start:
            clause = before[previous.end :]  # "In 1891 Curie moved"
        lead = [word for word in _WORD.findall(clause.lower()) if word != "the"]
        if not _PREPOSITIONS.isdisjoint(lead) or len(lead) > _LONGEST_LEAD:
            continue
        if (
            kind == "place"
            and previous
            and kinds[number - 1] == "place"
            and previous.end + 2 == mention.start
        ):
            continue  # "In Paris, France, ..."
        if _is_modifier(text, mentions, kinds, number):
            continue
        return number
    return None


def _is_modifier(text: str, mentions: Sequence[Mention], kinds: Sequence[str | None], number: int) -> bool:
    """ "Polish" in "The Polish army", "Acme" in "Acme chairman Jo Smith"."""
    mention = mentions[number]
    if is_anaphor(mention.text):  # "His" in "His father, Hans,"
        is_before_person = number + 1 < len(mentions) and kinds[number + 1] == "person"
        return (
            is_before_person
            and mention.text.lower() in ("his", "her")
            and bool(_APPOSITION.fullmatch(text, mention.end, mentions[number + 1].start))
        )
    if parse_name(mention.text, "other").key in DEMONYMS:
        return True
    if number + 1 == len(mentions) or kinds[number + 1] is None:
        return False
    between = text[mention.end : mentions[number + 1].start]
    return (between == " " and not is_anaphor(mentions[number + 1].text)) or _ROLE.fullmatch(
        between
    ) is not None


_ROLE = re.compile(
    r"(?:['’]s)? (?:[a-z]+ ){0,2}(?:chairman|chairwoman|executive|boss|chief|leader|president"
    r"|minister|secretary|spokesman|spokeswoman|director|founder|analyst|economist"
    r"|manager|ceo|mp|firm|giant|maker|group),? ",
    re.I,
)


def topic_of(
    title: str | None,
    texts: Sequence[str],
    mentions: Sequence[Sequence[Mention]],
    at: Mapping[Position, LocalEntity],
) -> tuple[LocalEntity | None, str]:
    """The entity that an article opens by defining or by naming as its title does, and its definition."""
    title_key = parse_name(title, "other").key if title else None
    for sentence, (text, found) in enumerate(zip(texts[:2], mentions, strict=False)):
        if not found or found[0].start > len('The "Dr. '):
            continue
        first = found[0]
        entity = at.get((sentence, first.start, first.end))
        if entity is None or entity.name.key in DEMONYMS or text.startswith(("In ", "On ", "At ", "A ")):
            continue
        rest = text[first.end :]
        if rest.startswith(("'s", "’s")) or not rest.strip(" .\n"):  # an owner, or a heading
            continue
        definition = _DEFINITION.search(rest)
        if definition and not _FINITE_VERB.search(re.sub(r"\(.*?\)", "", rest[: definition.start()])):
            return entity, rest[definition.end() :]
        if entity.name.key == title_key or re.match(r"(?: \([^()]*\))? was born\b", rest):
            return entity, ""
    return None, ""
