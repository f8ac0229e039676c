"""SPARQL with no server, on pyoxigraph."""

import gzip
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path

import pyoxigraph
from pyoxigraph import RdfFormat

from kg_model.errors import KgError, first_line
from kg_pipeline.outputs.run_folder import list_names, read_file
from kg_pipeline.query.answer import Answer
from kg_pipeline.query.local_store import LocalStore
from kg_pipeline.query.sparql_text import bind


class SparqlStore(LocalStore):
    cache_name = f"sparql-1-oxigraph-{pyoxigraph.__version__}"
    worker = "kg_pipeline.query.sparql_worker"

    def ask(self, query: str, parameters: Mapping[str, object], timeout: float) -> Answer:
        return self._ask_worker(timeout, query=bind(query, parameters))

    def _build(self, path: Path) -> None:
        try:
            store = pyoxigraph.Store(path)
            store.bulk_extend(_quads(f"{self._graph.folder}/rdf"))
            store.flush()
        except OSError as error:
            raise KgError(f"{path.parent}: cannot write the query store: {first_line(error)}") from error


def _quads(folder: str) -> Iterator[pyoxigraph.Quad]:
    for name in [*list_names(folder, r".*\.nt\.gz"), "ontology.ttl"]:
        content = read_file(f"{folder}/{name}")
        try:
            if name.endswith(".gz"):
                yield from pyoxigraph.parse(gzip.decompress(content), RdfFormat.N_TRIPLES)
            else:
                yield from pyoxigraph.parse(content, RdfFormat.TURTLE)
        except (OSError, EOFError, SyntaxError, zlib.error) as error:
            raise KgError(f"{folder}/{name}: damaged; build the graph again") from error
