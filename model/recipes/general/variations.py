"""More sentences from the written ones, so that the model learns wording and not names."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from kg_model.records import Example
from recipes.general.anaphors import ANAPHOR
from recipes.general.written import MARK, Line

_HONORIFIC = re.compile(r"(?:(?:Mr|Mrs|Ms|Miss|Dr|Sir|Lord|Lady|Dame)\.? )?")
# A name that was ever the object of one of these is swapped only for its like: a party for a party.
_TELLING = ("party", "educated_at", "team", "league", "stock_exchange", "member_of", "award", "located_in")
_JOINS = (" and ", " and ", ", and ", "; ", ", while ", ", but ", ", whereas ")
_SHORT_CHARACTERS = 110

Kind = tuple[str, str, bool]


class NameSwapper:
    def __init__(self, lines: Sequence[Line], public: Sequence[Example], seed: int) -> None:
        self._random = random.Random(seed)
        self._roles = {
            dict(MARK.findall(line.marked))[object_]: relation
            for line in lines
            for _, relation, object_ in line.facts
            if relation in _TELLING
        }
        pools: dict[Kind, set[str]] = defaultdict(set)
        for match in (match for line in lines for match in MARK.finditer(line.marked)):
            if _is_name(match[2]):
                pools[self._kind(match)].add(match[2])
        people = pools["p", "", False]
        for example in public:
            people |= {m.text for m in example.mentions if m.type == "Person" and m.text.count(" ") == 1}
            for subject, relation, _, _ in example.facts:
                if (
                    relation in ("P159", "P112", "P749")
                    and subject.type == "Organization"
                    and _is_name(subject.text)
                ):
                    pools["o", "", example.text[: subject.start].lower().endswith("the ")].add(subject.text)
        self._pools = {kind: sorted(names) for kind, names in pools.items()}
        full_names = [name.split() for name in sorted(people) if " " in name and not _title(name)]
        self._full_names = [words for words in full_names if all(word.istitle() for word in words)]

    def __call__(self, line: Line) -> Line:
        chosen: dict[str, str] = {}

        def swap(match: re.Match[str]) -> str:
            return f"[{match[1]} {chosen.setdefault(match[2], self._other_name(match))}]"

        return line._replace(marked=MARK.sub(swap, line.marked))

    def _other_name(self, match: re.Match[str]) -> str:
        name, letter = match[2], match[1][0]
        if not _is_name(name) or letter in "dq" or self._random.random() > (0.85 if letter == "p" else 0.5):
            return name
        if letter != "p":
            return self._random.choice(self._pools[self._kind(match)])
        given, family = (self._random.choice(self._full_names) for _ in range(2))
        return _title(name) + " ".join(
            [*given[:-1], family[-1]] if " " in name[len(_title(name)) :] else family[-1:]
        )

    def _kind(self, match: re.Match[str]) -> Kind:
        has_article = match.string[: match.start()].lower().endswith("the ") and match[1][0] in "oclm"
        return match[1][0], self._roles.get(match[2], "") if match[1][0] in "olm" else "", has_article


def joined_clauses(lines: Sequence[Line], count: int, seed: int) -> Iterator[Line]:
    """Two short sentences as one. Half share a relation, so only word order tells whose object is whose."""
    generator = random.Random(seed)
    short = [line for line in lines if _stands_alone(line)]
    by_relation = defaultdict(list)
    for line in short:
        by_relation[_first_relation(line)].append(line)
    for _ in range(count if short else 0):
        first = generator.choice(short)
        second = generator.choice(generator.choice([short, by_relation[_first_relation(first)]]))
        if {name for _, name in MARK.findall(first.marked)} & {
            name for _, name in MARK.findall(second.marked)
        }:
            continue
        renumbered = MARK.sub(r"[\g<1>00 \2]", second.marked)
        marked = first.marked[:-1] + generator.choice(_JOINS) + renumbered[0].lower() + renumbered[1:]
        yield Line(
            marked, (*first.facts, *((f"{s}00", relation, f"{o}00") for s, relation, o in second.facts))
        )


def _stands_alone(line: Line) -> bool:
    text = MARK.sub(r"\2", line.marked)
    return (
        len(text) < _SHORT_CHARACTERS
        and line.marked.endswith(".")
        and '"' not in text
        and not ANAPHOR.search(text)
    )


def _first_relation(line: Line) -> str:
    return line.facts[0][1] if line.facts else ""


def _title(name: str) -> str:
    return match[0] if (match := _HONORIFIC.match(name)) else ""


def _is_name(text: str) -> bool:
    return text[0].isupper() and not re.match(
        r"(?i)(he|she|his|her|him|its?|they|their|we|our|my|i|the .*)$", text
    )
