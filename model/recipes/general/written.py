"""The model-labelled sentences; sentences/README.md gives their format."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

from kg_model.errors import KgError
from kg_model.records import UNSURE, Example, Mention, Triple, mention_at
from recipes.general.anaphors import find_anaphors, is_anaphor
from recipes.general.labels import directed

SENTENCES = Path(__file__).parent / "sentences"
MARK = re.compile(r"\[([a-z]\d+) ([^\]]+)\]")

_TYPES = {
    "p": "Person", "o": "Organization", "l": "Place", "c": "Place", "n": "Place",
    "d": "Date", "q": "Number", "m": "Other",
}  # fmt: skip
_PROPERTIES = {
    "employer": "P108", "ceo": "P169", "chairperson": "P488", "founded_by": "P112", "inception": "P571",
    "dissolved": "P576", "headquarters": "P159", "parent": "P749", "owned_by": "P127", "manufacturer": "P176",
    "developer": "P178", "operator": "P137", "stock_exchange": "P414", "party": "P102", "team": "P54",
    "educated_at": "P69", "member_of": "P463", "league": "P118", "birth_place": "P19", "birth_date": "P569",
    "death_place": "P20", "death_date": "P570", "residence": "P551", "citizenship": "P27", "spouse": "P26",
    "sibling": "P3373", "child": "P40", "located_in": "P131", "country": "P17", "capital": "P36",
    "head_of_state": "P35", "head_of_government": "P6", "author": "P50", "director": "P57",
    "performer": "P175", "cast_member": "P161", "publisher": "P123", "publication_date": "P577",
    "award": "P166",
}  # fmt: skip
# What a label may imply without the sentences listing it; "-" turns the pair round.
_IMPLIED = {
    "P159": "P131", "P17": "P131 P495 P1001", "P131": "P361 P706 P30", "P749": "P127 P361", "P102": "P463",
    "P35": "-P27", "P6": "-P27", "P36": "-P131 -P17", "P488": "-P108 -P463", "P108": "P241", "P112": "-P108",
    "P176": "P178", "P178": "P176", "P50": "-P800", "P57": "-P800", "P175": "-P800", "P161": "-P800",
}  # fmt: skip


class Line(NamedTuple):
    marked: str
    facts: tuple[tuple[str, ...], ...]  # subject's tag, relation, object's tag


def parse_line(line: str) -> Line:
    marked, _, facts = line.strip().partition(" || ")
    parsed = Line(marked, tuple(tuple(fact.split()) for fact in facts.split(";") if fact.strip()))
    tags = [tag for tag, _ in MARK.findall(marked)]
    sound = (len(f) == 3 and f[1] in _PROPERTIES and {f[0], f[2]} <= set(tags) for f in parsed.facts)
    if len(set(tags)) < len(tags) or not all(sound):
        raise KgError(f"a tag is repeated, or a fact is not `tag relation tag`: {line}")
    return parsed


def read_lines(dev: bool = False, files: str = "*") -> list[Line]:
    paths = sorted(path for path in SENTENCES.glob(f"{files}.txt") if path.name.startswith("dev_") == dev)
    lines = (line for path in paths for line in path.read_text(encoding="utf-8").splitlines())
    return [parse_line(line) for line in lines if line.strip() and not line.startswith("#")]


def example_of(line: Line) -> Example:
    text = MARK.sub(r"\2", line.marked)
    marked = {}
    for match in MARK.finditer(line.marked):
        start = len(MARK.sub(r"\2", line.marked[: match.start()]))
        marked[match[1]] = mention_at(text, start, start + len(match[2]), _TYPES[match[1][0]])
    for tag, mention in marked.items():  # "the [o1 company]" is the anaphor "the company"
        longer = mention_at(text, max(0, mention.start - len("the ")), mention.end, mention.type)
        if mention.text.islower() and is_anaphor(longer):
            marked[tag] = longer

    facts: list[Triple] = []
    for subject, relation, object_ in line.facts:
        facts += directed(marked[subject], _PROPERTIES[relation], marked[object_])
        if relation in ("located_in", "headquarters") and object_.startswith("c"):
            facts += directed(marked[subject], "P17", marked[object_])
    unmarked = find_anaphors(text, marked.values())
    mentions = (*marked.values(), *unmarked)
    return Example(text, mentions, (*_implied(facts), *_restated(facts, mentions), *facts))


def _implied(facts: list[Triple]) -> Iterator[Triple]:
    for subject, relation, object_, _ in facts:
        for other in _IMPLIED.get(relation, "").split():
            ends = (object_, subject) if other.startswith("-") else (subject, object_)
            yield Triple(ends[0], other.lstrip("-"), ends[1], UNSURE)


def _restated(facts: list[Triple], mentions: tuple[Mention, ...]) -> Iterator[Triple]:
    """The same fact through an anaphor, or through the name's other occurrence, may be right too."""

    def stand_ins(end: Mention) -> list[Mention]:
        kinds = (end.type,) if end.type == "Person" else (end.type, "")
        return [m for m in mentions if m.text == end.text or (is_anaphor(m) and m.type in kinds)]

    for fact in facts:
        for subject, object_ in product(stand_ins(fact.subject), stand_ins(fact.object)):
            if subject == fact.subject or object_ == fact.object:
                yield Triple(subject, fact.relation, object_, UNSURE)
