"""A document's mentions, gathered by name and type."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kg_model import Extraction, Mention
from kg_pipeline.normalize.document.anaphors import is_anaphor
from kg_pipeline.normalize.entity_file import Known
from kg_pipeline.normalize.known_entities import Matches, is_surname_alias, link
from kg_pipeline.normalize.literals import refines
from kg_pipeline.normalize.names import Name, is_company_name, parse_name
from kg_pipeline.normalize.places import DEMONYMS, LOCATIONS
from kg_pipeline.normalize.rules import Role, Rules

Position = tuple[int, int, int]  # sentence, start, end
Roles = dict[Position, list[Role]]  # what the confident triples ask of each mention


class Occurrence(NamedTuple):
    sentence: int
    mention: Mention

    @property
    def position(self) -> Position:
        return self.sentence, self.mention.start, self.mention.end


class LocalEntity:
    """An entity as far as one document tells. It starts as one name, and absorbs its other forms."""

    __slots__ = (
        "absorbed_by",
        "forms",
        "is_term",
        "kind",
        "known",
        "name",
        "occurrences",
        "roles",
        "type",
        "unlike",
        "values",
    )

    def __init__(self, name: Name, type_: str, kind: str, known: Known | None) -> None:
        self.name, self.type, self.kind = name, type_, kind
        self.occurrences: list[Occurrence] = []  # of this name alone
        self.roles: list[Role] = []
        self.unlike: list[LocalEntity] = []  # a triple relates them, so they are two
        self.values: dict[str, str] = {}  # by identifying relation
        self.forms = [self]
        self.absorbed_by: LocalEntity | None = None
        self.known = known
        self.is_term = False  # "the Supplier" names it here, but is no name of it

    @property
    def root(self) -> "LocalEntity":
        return self.absorbed_by or self

    @property
    def first(self) -> Occurrence:
        return self.occurrences[0]

    def may_be(self, other: "LocalEntity") -> bool:
        root, other = self.root, other.root
        shared = ((value, other.values[name]) for name, value in root.values.items() if name in other.values)
        return (
            root is not other
            and all(entity.root is not root for entity in other.unlike)
            and all(refines(first, second) or refines(second, first) for first, second in shared)
        )

    def absorb(self, other: "LocalEntity") -> None:
        """Does nothing if the user's own entities say that they are two."""
        keeper, other = self.root, other.root
        if keeper is other or (keeper.known and other.known and keeper.known.id != other.known.id):
            return
        keeper.known = keeper.known or other.known
        keeper.forms += other.forms
        keeper.roles += other.roles
        keeper.unlike += other.unlike
        keeper.values = other.values | keeper.values
        for form in other.forms:
            form.absorbed_by = keeper

    def fit(self, type_: str) -> int:
        """How many of its triples would admit that type."""
        return sum(type_ in role.types for role in self.roles)


def mentions_of(extraction: Extraction) -> Sequence[Mention]:
    """In reading order, with any end of a triple that the model did not list as a mention."""
    by_span = {mention[1:3]: mention for mention in extraction.mentions}
    for subject, _, object_, _ in extraction.triples:
        by_span.setdefault(subject[1:3], subject)
        by_span.setdefault(object_[1:3], object_)
    return [by_span[span] for span in sorted(by_span)]


def named_entities(
    texts: Sequence[str], mentions: Sequence[Sequence[Mention]], roles: Roles, rules: Rules, matches: Matches
) -> list[LocalEntity]:
    """In the order of their first mentions."""
    spellings: dict[str, dict[str, list[Occurrence]]] = defaultdict(dict)
    for sentence, found in enumerate(mentions):
        for mention in found:
            type_ = rules.type_of(mention.type)
            if type_ and not is_anaphor(mention.text):
                by_type = spellings[parse_name(mention.text, "other").key]
                by_type.setdefault(type_, []).append(Occurrence(sentence, mention))
    entities: dict[tuple[str, str, str, Known | None], LocalEntity] = {}
    for key, by_type in spellings.items():
        # "Polish" is rightly a place in one sentence and a language in the next.
        for type_, occurrences in (
            by_type.items() if key in DEMONYMS else _settled_types(key, by_type, roles, rules)
        ):
            kind = rules.kinds[type_]
            for occurrence in occurrences:
                name = parse_name(occurrence.mention.text, kind)
                if kind == "place":
                    name = _located(name, occurrence, texts, mentions)
                asked = roles.get(occurrence.position, ())
                match = link(occurrence.mention.text, type_, asked, matches, rules) if matches else None
                known = match.entity if match and not is_surname_alias(match, kind) else None
                identity = (name.key, name.qualifier, type_, known)
                if (entity := entities.get(identity)) is None:
                    entity = entities[identity] = LocalEntity(name, type_, kind, known)
                entity.occurrences.append(occurrence)
                entity.roles += asked
    for entity in entities.values():
        entity.occurrences.sort()
    return sorted(entities.values(), key=lambda entity: entity.occurrences[0])


def _settled_types(
    key: str, by_type: dict[str, list[Occurrence]], roles: Roles, rules: Rules
) -> Iterator[tuple[str, list[Occurrence]]]:
    """A name takes its commonest type, but keeps another that its triples fit better."""
    type_, occurrences = next(iter(by_type.items()))
    if len(by_type) == 1:
        if rules.kinds[type_] != "organization" and all(is_company_name(o.mention.text) for o in occurrences):
            type_ = rules.type_of_kind.get("organization", type_)
        yield type_, occurrences
        return
    asked = {t: [role for o in found for role in roles.get(o.position, ())] for t, found in by_type.items()}
    every_role = [role for found in asked.values() for role in found]
    main = max(by_type, key=lambda t: len(by_type[t]) + sum(t in role.types for role in every_role))
    for type_, occurrences in by_type.items():
        lead = sum((type_ in role.types) - (main in role.types) for role in asked[type_])
        if lead == 0 and " " not in occurrences[0].mention.text:
            # One word is often the name of two things, so a slip has to be lone, and of a vague type.
            is_lone = len(occurrences) == 1 < len(by_type[main]) and key not in LOCATIONS
            is_slip = is_lone and "other" in (rules.kinds[type_], rules.kinds[main])
            lead = not is_slip
        yield type_ if lead > 0 else main, occurrences


def _located(
    name: Name, occurrence: Occurrence, texts: Sequence[str], mentions: Sequence[Sequence[Mention]]
) -> Name:
    """A town with the region or country that follows it: "Paris, Texas"."""
    sentence, mention = occurrence
    text = texts[sentence]
    if not text.startswith(", ", mention.end) or name.key in LOCATIONS or name.key in DEMONYMS:
        return name
    for following in mentions[sentence]:
        # "Paris, Texas and Ohio" may be a list.
        if following.start == mention.end + 2 and not text.startswith((" and ", " or ", "'"), following.end):
            return name._replace(qualifier=LOCATIONS.get(parse_name(following.text, "place").key, ""))
    return name
