"""The Beam transform from kept results to the graph's tables."""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import apache_beam as beam

from kg_pipeline.normalize import steps
from kg_pipeline.normalize.exchange import Batch, gather, park, unpark
from kg_pipeline.normalize.known_entities import matches_of
from kg_pipeline.normalize.steps import Inbox, Job, Letter
from kg_pipeline.records import DocumentGroup
from kg_pipeline.schema.definition import Schema
from kg_pipeline.tables import Part

Step = Callable[[Job, int, Inbox], Iterable[Letter | Part]]

# Where each channel's letters are opened.
_DESTINATIONS = {
    channel: destination
    for destination, channels in {
        "match": ("known", "questions"),
        "resolve": ("matches",),
        "identify": ("profiles", "definitions"),
        "name": ("members",),
        "judge": ("claims", "rejected", "local mentions", "answers"),
        "merge": ("entities", "facts", "objects", "mentions"),
    }.items()
    for channel in channels
}


class BuildGraph(beam.PTransform):
    """From `DocumentGroup`s to the `Part`s of all tables.

    The rows are the same however the documents are ordered or grouped. `scratch` is a folder that all workers
    reach, and that the caller deletes afterwards. `min_confidence` replaces every threshold. `entities` is
    the user's CSV or Parquet file. Without `refer`, pronouns and short forms stay unresolved.
    """

    def __init__(
        self,
        schema: Schema,
        *,
        n_parts: int,
        scratch: str,
        min_confidence: float | None = None,
        entities: str | None = None,
        refer: bool = True,
    ) -> None:
        super().__init__()
        self._job = Job(schema, max(n_parts, 1), scratch, min_confidence, refer)
        self._entities = entities

    def expand(self, groups: beam.PCollection) -> beam.PCollection:
        read = (
            {"group": groups | "Number" >> beam.Map(_numbered), "letters": self._matches(groups)}
            | "Join matches" >> beam.CoGroupByKey()
            | "Resolve in documents" >> _routed(_read_matched, self._job, to="parts identify judge")
            if self._entities
            else groups | "Resolve in documents" >> _routed(_read, self._job, to="parts identify judge")
        )
        identified = self._step("Identify", steps.identify_blocks, [read.identify], to="name")
        named = self._step("Name", steps.name_entities, [identified.name], to="judge merge")
        judged = self._step("Apply schema", steps.judge_group, [read.judge, named.judge], to="parts merge")
        merged = self._step("Merge facts", steps.merge_bucket, [named.merge, judged.merge], to="parts")
        parked = (read.parts, judged.parts, merged.parts) | "All parts" >> beam.Flatten()
        return parked | "Load parts" >> beam.Map(_load)

    def _matches(self, groups: beam.PCollection) -> beam.PCollection:
        known = (
            groups.pipeline
            | "Entities file" >> beam.Create([self._entities])
            | "List entities" >> _routed(steps.list_known, self._job, to="match")
        )
        asked = groups | "List mentions" >> _routed(steps.ask_known, self._job, to="match")
        return self._step("Match", steps.answer_known, [known.match, asked.match], to="resolve").resolve

    def _step(self, label: str, step: Step, letters: list[beam.PCollection], to: str) -> Any:
        return (
            letters
            | f"{label}: collect" >> beam.Flatten()
            | f"{label}: deliver" >> beam.GroupByKey()
            | label >> _routed(_open, self._job, step, to=to)
        )


def _routed(
    function: Callable[..., Iterable[Letter | Part]], job: Job, *arguments: object, to: str
) -> beam.PTransform:
    """Each output goes to the tag of its destination."""

    def route(element: Any) -> Iterator[Any]:
        with _rare_collections():
            for output in function(job, *arguments, element):
                if isinstance(output, Part):
                    yield beam.pvalue.TaggedOutput("parts", park(job.scratch, output))
                else:
                    yield beam.pvalue.TaggedOutput(_DESTINATIONS[output[1][0]], output)

    return beam.FlatMap(route).with_outputs(*to.split())


@contextmanager
def _rare_collections() -> Iterator[None]:
    """A step makes millions of small objects. At the usual pace, collecting takes half of its time."""
    usual = gc.get_threshold()
    gc.set_threshold(max(usual[0], 500_000), *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _load(parked: Any) -> Any:
    return unpark(parked)


def _numbered(group: Any) -> Any:
    return group.number, group


def _read_matched(job: Job, joined: tuple[int, dict[str, list[Any]]]) -> Iterator[Letter | Part]:
    matches = matches_of(gather(batch for _, batch in joined[1]["letters"]))
    for group in joined[1]["group"]:
        yield from steps.read_group(job, group, matches)


def _read(job: Job, group: DocumentGroup) -> Iterable[Letter | Part]:
    return steps.read_group(job, group, {})


def _open(job: Job, step: Step, delivery: tuple[int, Iterable[tuple[str, Batch]]]) -> Iterable[Letter | Part]:
    number, letters = delivery
    inbox: dict[str, list[Batch]] = defaultdict(list)
    for channel, batch in letters:
        inbox[channel].append(batch)
    return step(job, number, inbox)
