"""The Beam step that reads a planned corpus."""

import apache_beam as beam

from kg_pipeline.corpus.listing import read_plan
from kg_pipeline.corpus.shards import read_shards


class ReadCorpus(beam.PTransform):
    """Emits a `Shard` for each run of documents. The text itself stays in files below `kept`."""

    def __init__(self, plan: str, kept: str) -> None:
        super().__init__()
        self._plan, self._kept = plan, kept

    def expand(self, pipeline: beam.Pipeline) -> beam.PCollection:
        return (
            pipeline
            | beam.Create([self._plan])
            | "Batches" >> beam.FlatMap(read_plan)
            | "Spread" >> beam.Reshuffle()
            | "Shards" >> beam.FlatMap(read_shards, self._kept)
        )
