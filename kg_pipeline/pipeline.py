"""The one Beam graph that serves every runner."""

import apache_beam as beam

from kg_pipeline.corpus.reading import ReadCorpus
from kg_pipeline.extraction.extracting import ExtractTriples
from kg_pipeline.extraction.grouping import GroupShards
from kg_pipeline.job import Job
from kg_pipeline.normalize.graph import BuildGraph
from kg_pipeline.outputs.writing import write_part
from kg_pipeline.publishing import Publish


def add_job(pipeline: beam.Pipeline, job: Job) -> None:
    folder = job.folder
    shards = pipeline | ReadCorpus(folder.plan, folder.kept) | ExtractTriples(job.model, folder.kept)
    written = (
        shards
        | GroupShards(job.n_parts)
        | BuildGraph(
            job.schema,
            n_parts=job.n_parts,
            scratch=folder.scratch,
            min_confidence=job.min_confidence,
            entities=job.entities,
        )
        | "Write" >> beam.Map(write_part, folder.run, job.schema, job.manifest.graph_name)
    )
    (shards, written) | Publish(job)
