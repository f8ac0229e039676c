"""SPARQL on pyoxigraph. It has no time limit of its own, so each query runs in a process that can be stopped."""

import gzip
import json
import re
import subprocess
import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import pyoxigraph
from pyoxigraph import Literal, RdfFormat, Store

from kg_model.errors import KgError, first_line
from kg_pipeline.outputs.run_folder import list_names, read_file
from kg_pipeline.outputs.vocabulary import PREFIXES
from kg_pipeline.query import sparql_worker
from kg_pipeline.query.answer import Answer, not_read_only, out_of_time
from kg_pipeline.query.built_graph import BuiltGraph

_CACHE_NAME = f"sparql-1-oxigraph-{pyoxigraph.__version__}"
# Strings, IRIs and comments, in which `$name` is text; then a variable.
_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"""|\'\'\'(?:\\.|[^\\])*?\'\'\'|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\''''
    r"""|<[^<>"{}|^`\\\x00-\x20]*>|\\.|#[^\r\n]*|\$(?P<variable>\w+)""",
    re.DOTALL,
)


class SparqlStore:
    def __init__(self, path: Path) -> None:
        self._path = path

    def ask(self, query: str, parameters: Mapping[str, object], timeout: float) -> Answer:
        query = _bind(query, parameters)
        _refuse_other_sources(query)
        request = {"store": str(self._path), "query": query, "prefixes": PREFIXES}
        # -P: the worker's neighbours must not shadow the standard library.
        command = [sys.executable, "-P", sparql_worker.__file__]
        try:
            worker = subprocess.run(
                command, input=json.dumps(request), capture_output=True, text=True, timeout=timeout
            )
        except subprocess.TimeoutExpired:
            raise out_of_time(timeout) from None
        if worker.returncode:
            raise KgError(
                f"the SPARQL engine stopped with status {worker.returncode}; is the answer too large?"
            )
        reply = json.loads(worker.stdout)
        if "error" in reply:
            raise KgError(f"SPARQL: {first_line(Exception(reply['error']))}")
        return Answer(reply["columns"], reply["rows"])


@contextmanager
def open_sparql(graph: BuiltGraph) -> Iterator[SparqlStore]:
    build = partial(_build_store, f"{graph.folder}/rdf")
    with ExitStack() as stack:
        path = stack.enter_context(graph.cached(_CACHE_NAME, build))
        try:
            Store.read_only(str(path))
        except (OSError, RuntimeError):
            path = stack.enter_context(graph.cached(_CACHE_NAME, build, rebuild=True))
        yield SparqlStore(path)


def _build_store(folder: str, path: Path) -> None:
    def quads() -> Iterator[pyoxigraph.Quad]:
        for name in list_names(folder, r".*\.nt\.gz"):
            try:
                yield from pyoxigraph.parse(
                    gzip.decompress(read_file(f"{folder}/{name}")), RdfFormat.N_TRIPLES
                )
            except (OSError, EOFError, SyntaxError, zlib.error) as error:
                raise KgError(f"{folder}/{name}: damaged; build the graph again") from error
        yield from pyoxigraph.parse(read_file(f"{folder}/ontology.ttl"), RdfFormat.TURTLE)

    try:
        store = Store(path)
        store.bulk_extend(quads())
        store.flush()
    except OSError as error:
        raise KgError(f"{path.parent}: cannot write the query store: {first_line(error)}") from error


def _bind(query: str, parameters: Mapping[str, object]) -> str:
    """pyoxigraph binds only variables that are selected, so `$name` is replaced by an escaped literal."""
    unused = set(parameters)

    def replace(token: re.Match[str]) -> str:
        name = token["variable"]
        if name not in parameters:
            return token[0]
        unused.discard(name)
        if not isinstance(value := parameters[name], str | int | float):
            raise KgError(f"--param {name}: a SPARQL parameter is text, a number, true or false")
        return f" {Literal(value)} "

    bound = _TOKEN.sub(replace, query)
    if unused:
        raise KgError(f"--param {min(unused)}: the query has no ${min(unused)}")
    return bound


def _refuse_other_sources(query: str) -> None:
    """Misspelling every `service` harms no name or string, so only a query with the keyword stops parsing.

    That leaves the reading of the query to the parser that will run it. Updates, LOAD among them, do not
    parse as queries at all.
    """
    misspelt = re.sub("(?i)(?<=ser)v(?=ice)", lambda v: "Q" if v[0] == "V" else "q", query)
    try:
        Store().query(misspelt, prefixes=PREFIXES)
    except SyntaxError as error:
        bare = _TOKEN.sub(" ", query)
        if re.search(r"(?i)(?<![?:\w])SERVICE\b", bare):
            raise KgError("SERVICE is not allowed: a query reads the graph and nothing else") from error
        if re.search(r"(?i)(?<![?:\w])(INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|COPY|MOVE|ADD)\s", bare):
            raise not_read_only() from error
        raise KgError(f"SPARQL syntax {first_line(error)}") from error
    except RuntimeError as error:
        raise KgError(f"SPARQL: {first_line(error)}") from error
