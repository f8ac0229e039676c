"""The main job: check everything that can be checked early, then run the pipeline."""

import math
import os
import socket
import time
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike

from kg_model.config import BUNDLED, find_model, fingerprint, read_config
from kg_model.errors import KgError, first_line
from kg_pipeline import progress, storage
from kg_pipeline.corpus.listing import list_corpus, write_plan
from kg_pipeline.extraction.handler import CONFIDENCE_FLOOR, ModelChoice, load_extractor
from kg_pipeline.hashing import digest
from kg_pipeline.job import Job
from kg_pipeline.manifest import MANIFEST_FILE, Manifest, read_manifest
from kg_pipeline.normalize.known_entities import check_entities
from kg_pipeline.output_folder import OutputFolder
from kg_pipeline.outputs.neo4j_loader import check_neo4j
from kg_pipeline.pipeline import add_job
from kg_pipeline.runners import LOCAL_RUNNER, new_pipeline, run_to_the_end, runner_name
from kg_pipeline.schema.loading import load_schema
from kg_pipeline.tables import TABLES

_PART_BYTES = 4_000_000

Location = str | PathLike[str]


def build_graph(
    input: Location,
    output: Location = "kg-output",
    *,
    model: Location = "general",
    schema: Location | None = None,
    entities: Location | None = None,
    min_confidence: float | None = None,
    device: str = "auto",
    precision: str = "auto",
    neo4j_uri: str | None = None,
    graph_name: str | None = None,
    runner: str | None = None,
    beam_flags: Sequence[str] = (),
    show_progress: bool = False,
) -> Manifest:
    """Build and publish a graph. The arguments are the command's flags; what a user can fix is a `KgError`."""
    started = time.time()
    source, folder, runner = (
        _absolute(input),
        OutputFolder.for_new_run(_absolute(output)),
        runner_name(runner),
    )
    entities = _absolute(entities) if entities else None
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise KgError(f"min_confidence: expected a number from 0 to 1, got {min_confidence}")
    if "dataflow" in runner.lower() and any(map(storage.is_local, (source, folder.root))):
        raise KgError(
            f"runner {runner}: its workers cannot see this disk, so --input and --output must be gs:// paths"
        )
    try:
        files = list_corpus(source, folder.root)
        folder.check()
        model_folder = find_model(os.fspath(model))
        config = read_config(model_folder)
        graph_schema = load_schema(os.fspath(schema) if schema else None, config)
        if entities:
            check_entities(entities, graph_schema)
        if neo4j_uri:
            check_neo4j(neo4j_uri)
        pipeline = new_pipeline(runner, beam_flags)

        thresholds = [relation.threshold or 0.0 for relation in graph_schema.relations.values()]
        choice = ModelChoice(
            name=model_folder.name if model_folder.parent == BUNDLED else _absolute(model_folder),
            fingerprint=fingerprint(model_folder),
            device=device,
            precision=precision,
            floor=min([CONFIDENCE_FLOOR, *(thresholds if min_confidence is None else [min_confidence])]),
        )
        _check_model(choice, folder, runner)
        manifest = Manifest(
            run=folder.run_name,
            graph_name=_graph_name(graph_name, source, folder.root),
            settings={
                "input": source,
                "entities": entities,
                "min_confidence": min_confidence,
                "confidence_floor": choice.floor,
                "device": device,
                "precision": precision,
                "runner": runner,
            },
            model={"name": choice.name, "fingerprint": choice.fingerprint}
            | config.model_dump(include={"architecture", "encoder", "encoder_revision"}),
            graph_schema=graph_schema.model_dump(mode="json", exclude_defaults=True),
        )
        n_bytes = sum(file.size for file in files)
        n_parts = max(1, math.ceil(n_bytes / _PART_BYTES))
        add_job(
            pipeline,
            Job(
                folder, choice, graph_schema, min_confidence, entities, neo4j_uri, n_parts, manifest, started
            ),
        )

        with folder.claimed(), progress.shown(show_progress and runner == LOCAL_RUNNER):
            progress.expect("reading", n_bytes)
            progress.expect("writing", n_parts * len(TABLES))
            write_plan(files, folder.plan)
            run_to_the_end(pipeline)
            return read_manifest(folder.root)
    except (KgError, OSError) as error:
        # Beam appends the name of the failing step.
        raise KgError(first_line(error).partition(" [while running")[0]) from error


def _absolute(location: Location) -> str:
    path = os.fspath(location)
    return os.path.abspath(path) if storage.is_local(path) else path.rstrip("/")


def _check_model(choice: ModelChoice, folder: OutputFolder, runner: str) -> None:
    """Loading takes seconds, so a model that has results here already is taken on trust."""
    if runner != LOCAL_RUNNER:
        choice = replace(choice, device="cpu")  # the GPUs are the workers'
    if choice.device not in ("auto", "cpu") or not storage.exists(choice.results_folder(folder.kept)):
        load_extractor(choice)


def _graph_name(given: str | None, source: str, output: str) -> str:
    """By default a name that no other corpus has, and that an output keeps from run to run."""
    earlier = read_manifest(output) if storage.exists(storage.join(output, MANIFEST_FILE)) else None
    if given:
        return given
    if earlier and earlier.settings["input"] == source:
        return earlier.graph_name
    machine = socket.gethostname() if storage.is_local(source) else ""
    return f"{os.path.basename(source)}-{digest([machine, source])[:10]}"
