"""The last step of the job graph: count, switch to the new run, tidy, and load Neo4j."""

import time
from collections import Counter
from collections.abc import Iterable
from typing import Any

import apache_beam as beam

from kg_model.errors import KgError
from kg_pipeline.extraction.handler import ExtractedShard
from kg_pipeline.extraction.results import count_triples
from kg_pipeline.job import Job
from kg_pipeline.outputs.neo4j_loader import load_neo4j
from kg_pipeline.outputs.writing import write_the_rest
from kg_pipeline.tables import TABLES

_COUNTS = ("unread_documents", "sentences", "model_sentences", "triples", *TABLES)


class Publish(beam.PTransform):
    """Takes the extracted shards and the counts of the written parts, and so waits for both."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job

    def expand(self, inputs: Any) -> beam.PCollection:
        shards, written = inputs
        in_use = shards | "Kept files" >> beam.FlatMap(
            lambda extracted: (extracted.shard.path, extracted.results)
        )
        return (
            (shards | beam.Map(_shard_counts), written)
            | beam.Flatten()
            | beam.CombineGlobally(_total)
            | beam.Map(_publish, self._job, beam.pvalue.AsIter(in_use))
        )


def _shard_counts(extracted: ExtractedShard) -> Counter[str]:
    return Counter(
        sentences=extracted.shard.n_sentences,
        model_sentences=extracted.model_sentences,
        model_milliseconds=round(1000 * extracted.model_seconds),
        triples=count_triples(extracted.results),
    )


def _total(counts: Iterable[dict[str, int]]) -> dict[str, int]:
    """Beam's coder hands a `Counter` on as a plain dictionary."""
    return sum(map(Counter, counts), Counter[str]())


def _publish(total: dict[str, int], job: Job, in_use: Iterable[str]) -> None:
    counts = Counter(total)
    if counts["unread_documents"] == counts["documents"]:
        raise KgError(f"input {job.manifest.settings['input']}: no document could be read")
    graph_name = job.manifest.graph_name
    write_the_rest(job.folder.run, job.schema, graph_name)
    timings = {
        "model_seconds": counts["model_milliseconds"] / 1000,
        "seconds": round(time.time() - job.started, 3),
    }
    reasons = sorted(name for name in counts if name.startswith("rejected."))
    totals = {name: counts[name] for name in (*_COUNTS, *reasons)}
    job.folder.publish(job.manifest.model_copy(update={"counts": totals, "timings": timings}))
    job.folder.tidy(in_use)
    if job.neo4j_uri:
        load_neo4j(job.folder.run, job.schema, graph_name, job.neo4j_uri)
