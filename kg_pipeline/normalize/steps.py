"""The steps of `BuildGraph` as plain functions: each reads one group or bucket, and writes to others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from kg_pipeline.normalize.document.as_read import AsRead
from kg_pipeline.normalize.document.claims import Claim, read_claims
from kg_pipeline.normalize.document.entities import LocalEntity, mentions_of
from kg_pipeline.normalize.exchange import Batch, Row, bucket_of, gather, scatter, set_aside
from kg_pipeline.normalize.facts import Fact, GroupClaim, Resolved, fact_rows, judge, merge_facts
from kg_pipeline.normalize.identities import Counts, block_of, identify, meeting_place
from kg_pipeline.normalize.known_entities import Matches, keys_of, known_names, match_names
from kg_pipeline.normalize.names import parse_name
from kg_pipeline.normalize.naming import Member, name_entity
from kg_pipeline.normalize.places import DEMONYMS
from kg_pipeline.normalize.profiles import Profile, Sighting, count_forms, profiles_of
from kg_pipeline.normalize.rules import Rules
from kg_pipeline.records import Document, DocumentGroup
from kg_pipeline.schema.definition import Schema
from kg_pipeline.tables import Part, table_of

_KNOWN_NAMES_AT_ONCE = 100_000

Inbox = Mapping[str, Iterable[Batch]]  # by channel
Letter = tuple[int, tuple[str, Batch]]  # bucket, (channel, batch)


@dataclass(frozen=True)
class Job:
    schema: Schema
    n_parts: int
    scratch: str
    min_confidence: float | None = None
    refer: bool = True

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.schema, self.min_confidence)

    def send(self, channel: str, buckets: Mapping[int, Sequence[Row]]) -> list[Letter]:
        return [(number, (channel, batch)) for number, batch in scatter(self.scratch, buckets)]

    def send_by_key(self, channel: str, rows: Iterable[tuple[str, Row]]) -> list[Letter]:
        buckets = defaultdict(list)
        for key, row in rows:
            buckets[bucket_of(key, self.n_parts)].append(row)
        return self.send(channel, buckets)

    def keep(self, channel: str, number: int, rows: Iterable[Row]) -> Letter:
        """For a later step on the same group or bucket."""
        return number, (channel, set_aside(self.scratch, rows))


def list_known(job: Job, path: str) -> Iterator[Letter]:
    """Send each of the user's names to its key's bucket."""
    names = known_names(path, job.rules)
    while chunk := list(islice(names, _KNOWN_NAMES_AT_ONCE)):
        yield from job.send_by_key("known", ((row[0], row) for row in chunk))


def ask_known(job: Job, group: DocumentGroup) -> Iterator[Letter]:
    """Send each distinct mention text of a group to the buckets that may know it."""
    extractions = (found for each in group.documents() for found in AsRead(each).extracted.extractions)
    texts = {mention.text for extraction in extractions for mention in mentions_of(extraction)}
    texts |= {DEMONYMS[key] for text in texts if (key := parse_name(text, "other").key) in DEMONYMS}
    rows = ((key, (key, group.number, text)) for text in texts for key in keys_of(text))
    yield from job.send_by_key("questions", rows)


def answer_known(job: Job, _: int, inbox: Inbox) -> Iterator[Letter]:
    yield from job.send("matches", match_names(gather(inbox["questions"]), gather(inbox["known"])))


def read_group(job: Job, group: DocumentGroup, matches: Matches) -> Iterator[Letter | Part]:
    """Resolve within each document, and send each distinct profile to its block."""
    documents, claims, rejected, mentions = [], [], [], []
    tallies: dict[Profile, _Tally] = {}
    for extracted in group.documents():
        document = extracted.document
        doc_id, source, title, metadata, problem, sentences = document
        documents.append((doc_id, source, title, metadata, len(sentences), problem))
        as_read = AsRead(extracted)
        reading = read_claims(as_read.extracted, job.rules, matches, job.refer)
        numbers = {}
        for entity, profile in profiles_of(reading, doc_id, job.rules):
            tally = tallies.get(profile) or tallies.setdefault(profile, _Tally(len(tallies)))
            numbers[entity] = tally.number
            mentions.append((doc_id, tally.number, tally.add(doc_id, entity)))
        written = (claim._replace(statement=as_read.written(claim.statement)) for claim in reading.claims)
        claims += [_group_claim(document, claim, numbers) for claim in written]
        rejections = ((as_read.written(statement), reason) for statement, reason in reading.rejections)
        rejected += [
            (doc_id, sentences[sentence].text, subject.text, relation, object_.text, confidence, reason.value)
            for (sentence, subject, relation, object_, confidence), reason in rejections
        ]
    yield Part(group.number, {"documents": table_of("documents", sorted(documents, key=lambda row: row[0]))})
    for channel, rows in (("claims", claims), ("rejected", rejected), ("local mentions", mentions)):
        yield job.keep(channel, group.number, rows)
    yield from job.send_by_key(
        "profiles",
        ((meeting_place(p), (tuple(p), tuple(tally.sighting(group.number)))) for p, tally in tallies.items()),
    )
    yield from job.send_by_key(
        "definitions",
        ((block_of(key), (key, tuple(p))) for p in tallies if not p.words for key in p.short_keys),
    )


def identify_blocks(job: Job, _: int, inbox: Inbox) -> Iterator[Letter]:
    """Give each profile its entity, and send it on to that entity's bucket."""
    seen = [(Profile._make(profile), sighting) for profile, sighting in gather(inbox["profiles"])]
    counts: dict[Profile, Counts] = {}
    for profile, (_, _, documents, mentions, _, _) in seen:
        before = counts.get(profile, (0, 0))
        counts[profile] = before[0] + documents, before[1] + mentions
    identities = identify(counts, ((key, Profile._make(p)) for key, p in gather(inbox["definitions"])))
    rows = ((*identities[profile], profile.known, sighting) for profile, sighting in seen)
    yield from job.send_by_key("members", ((row[0], row) for row in rows))


def name_entities(job: Job, bucket: int, inbox: Inbox) -> Iterator[Letter]:
    """Name each entity, and tell every group what became of its profiles."""
    members = defaultdict(list)
    for entity_id, type_, known, sighting in gather(inbox["members"]):
        members[entity_id].append(Member(type_, known, Sighting._make(sighting)))
    kinds = {name: job.rules.kinds[name] for name in job.schema.entity_types}
    entities = [name_entity(entity_id, found, kinds) for entity_id, found in members.items()]
    answers = defaultdict(list)
    for entity in entities:
        resolved = (entity.entity_id, entity.type, entity.name)
        for _, _, sighting in members[entity.entity_id]:
            answers[sighting.group].append((sighting.number, resolved))
    yield job.keep("entities", bucket, entities)
    yield from job.send("answers", answers)


def judge_group(job: Job, number: int, inbox: Inbox) -> Iterator[Letter | Part]:
    """Write a group's evidence where it lies, and send one row for each of its facts to their subjects."""
    entities: dict[int, Resolved] = dict(gather(inbox["answers"]))
    evidence, rejected, facts = judge(gather(inbox["claims"]), entities, job.rules)
    evidence.sort(key=lambda row: (row[1], row[6], row[9], row[0], row[7], row[10], row[11]))
    rejected = sorted([*rejected, *gather(inbox["rejected"])])
    yield Part(
        number, {"evidence": table_of("evidence", evidence), "rejected": table_of("rejected", rejected)}
    )
    yield from job.send_by_key("facts", ((fact.subject_id, fact) for fact in facts))
    objects = {fact.object_id for fact in facts if fact.object_id}
    yield from job.send_by_key("objects", ((entity_id, (entity_id,)) for entity_id in objects))
    mentions: dict[str, dict[str, int]] = defaultdict(dict)
    for doc_id, profile, count in gather(inbox["local mentions"]):
        by_document = mentions[entities[profile][0]]
        by_document[doc_id] = by_document.get(doc_id, 0) + count
    yield from job.send_by_key("mentions", ((row[0], row) for row in mentions.items()))


def merge_bucket(job: Job, bucket: int, inbox: Inbox) -> Iterator[Part]:
    """Merge the facts of a bucket's entities, and drop the entities that are in none."""
    facts = merge_facts(map(Fact._make, gather(inbox["facts"])))
    used = {fact.subject_id for fact in facts}.union(entity_id for (entity_id,) in gather(inbox["objects"]))
    entities = sorted(row for row in gather(inbox["entities"]) if row[0] in used)
    mentions = sorted(
        (doc_id, entity_id, count)
        for entity_id, by_document in gather(inbox["mentions"])
        if entity_id in used
        for doc_id, count in by_document.items()
    )
    names = {row[0]: row[1] for row in entities}
    tables = {"entities": entities, "facts": fact_rows(facts, names, job.rules), "mentions": mentions}
    yield Part(bucket, {name: table_of(name, rows) for name, rows in tables.items()})


class _Tally:
    __slots__ = ("aliases", "documents", "last_doc_id", "mentions", "names", "number")

    def __init__(self, number: int) -> None:
        self.number, self.documents, self.mentions = number, 0, 0
        self.last_doc_id: str | None = None
        self.names: dict[str, int] = {}
        self.aliases: set[str] = set()

    def add(self, doc_id: str, entity: LocalEntity) -> int:
        mentions = count_forms(entity, self.names, self.aliases)
        self.documents += doc_id != self.last_doc_id
        self.mentions += mentions
        self.last_doc_id = doc_id
        return mentions

    def sighting(self, group: int) -> Sighting:
        return Sighting(group, self.number, self.documents, self.mentions, self.names, tuple(self.aliases))


def _group_claim(document: Document, claim: Claim, numbers: dict[LocalEntity, int]) -> GroupClaim:
    (sentence, subject, relation, object_, confidence), subject_entity, target = claim
    text, start, page = document.sentences[sentence]
    return GroupClaim(
        *(document.doc_id, page, text, start),
        (subject.text, start + subject.start, start + subject.end),
        (object_.text, start + object_.start, start + object_.end),
        *(confidence, relation, numbers[subject_entity]),
        numbers[target] if isinstance(target, LocalEntity) else (target.text, target.datatype),
    )
