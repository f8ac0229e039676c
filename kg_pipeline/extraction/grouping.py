"""Small shards suit reruns, and large files suit readers: gather shards into groups, with distinct ids."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import apache_beam as beam

from kg_pipeline import storage
from kg_pipeline.extraction.handler import ExtractedShard
from kg_pipeline.extraction.results import read_results
from kg_pipeline.hashing import digest, fraction
from kg_pipeline.records import ExtractedDocument

Position = tuple[int, ...]  # a shard's position, then the document's row in it


@dataclass(frozen=True)
class ShardGroup:
    """A `DocumentGroup` of kept shards."""

    number: int
    shards: list[ExtractedShard]
    new_ids: dict[Position, str]

    def documents(self) -> Iterator[ExtractedDocument]:
        for shard, results, _, _ in self.shards:
            documents = [
                document._replace(doc_id=self.new_ids.get((*shard.position, row), document.doc_id))
                for row, document in enumerate(shard.documents())
            ]
            yield from read_results(results, documents)


class GroupShards(beam.PTransform):
    """From `ExtractedShard` to `ShardGroup`."""

    def __init__(self, n_parts: int) -> None:
        super().__init__()
        self._n_parts = n_parts

    def expand(self, shards: beam.PCollection) -> beam.PCollection:
        numbered = shards | "Number" >> beam.Map(_numbered, self._n_parts)
        new_ids = (
            numbered | beam.FlatMapTuple(_places) | "By id" >> beam.GroupByKey() | beam.FlatMapTuple(_new_ids)
        )
        return (numbered, new_ids) | beam.CoGroupByKey() | beam.MapTuple(_group)


def _numbered(extracted: ExtractedShard, n_parts: int) -> tuple[int, ExtractedShard]:
    return int(fraction(extracted.shard.text_key) * n_parts), extracted


def _places(number: int, extracted: ExtractedShard) -> Iterator[tuple[str, tuple[int, ...]]]:
    ids = storage.read_parquet(extracted.shard.path, ["doc_id"])["doc_id"].to_pylist()
    return ((doc_id, (*extracted.shard.position, row, number)) for row, doc_id in enumerate(ids))


def _new_ids(doc_id: str, places: Iterable[tuple[int, ...]]) -> Iterator[tuple[int, tuple[Position, str]]]:
    """The first document in the corpus keeps a repeated id."""
    for repeat, place in enumerate(sorted(places)[1:], 2):
        yield place[-1], (place[:-1], f"{doc_id}~{digest([doc_id, str(repeat)])[:12]}")


def _group(
    number: int, members: tuple[Iterable[ExtractedShard], Iterable[tuple[Position, str]]]
) -> ShardGroup:
    return ShardGroup(number, sorted(members[0]), dict(members[1]))
