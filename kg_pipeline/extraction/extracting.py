"""The Beam step that runs the model, on those shards only that have no kept results."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from apache_beam.ml.inference.base import RunInference

from kg_pipeline import progress, storage
from kg_pipeline.corpus.shards import Shard
from kg_pipeline.extraction.handler import ExtractedShard, ModelChoice, ShardHandler


class ExtractTriples(beam.PTransform):
    """From `Shard` to `ExtractedShard`."""

    def __init__(self, model: ModelChoice, kept: str) -> None:
        super().__init__()
        self._model, self._kept = model, kept

    def expand(self, shards: beam.PCollection) -> beam.PCollection:
        found = shards | "Look up" >> beam.FlatMap(_look_up, self._model, self._kept).with_outputs(
            "new", main="kept"
        )
        extracted = (
            found.new | "Spread" >> beam.Reshuffle() | RunInference(ShardHandler(self._model, self._kept))
        )
        return (found.kept, extracted) | beam.Flatten()


def _look_up(shard: Shard, model: ModelChoice, kept: str) -> Iterator[Any]:
    path = model.results_path(kept, shard)
    if storage.exists(path):
        yield ExtractedShard(shard, path)
    else:
        progress.expect("extracting", shard.n_sentences)
        yield beam.TaggedOutput("new", shard)
