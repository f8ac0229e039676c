"""A published run, and where its stores are cached."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from kg_pipeline.manifest import read_manifest
from kg_pipeline.outputs.run_folder import is_local
from kg_pipeline.schema.definition import Schema


class BuiltGraph(NamedTuple):
    folder: str  # the run's, which never changes once published
    schema: Schema
    name: str

    @contextmanager
    def cached(self, name: str, build: Callable[[Path], None], rebuild: bool = False) -> Iterator[Path]:
        """The file or folder that `build` makes: kept beside the run where we may write, else temporary."""
        kept = Path(self.folder, "cache", name)
        if is_local(self.folder) and not rebuild and kept.exists():
            yield kept
            return
        scratch = self._scratch_beside(kept)
        with scratch or tempfile.TemporaryDirectory() as folder:
            built = Path(folder, name)
            build(built)
            if scratch:
                if rebuild:
                    shutil.rmtree(kept, ignore_errors=True)
                # Fails if another query has meanwhile kept a folder there; ours then serves this once.
                with suppress(OSError):
                    built = built.replace(kept)
            yield built

    def _scratch_beside(self, path: Path) -> tempfile.TemporaryDirectory[str] | None:
        if not is_local(self.folder):
            return None
        try:
            path.parent.mkdir(exist_ok=True)
            return tempfile.TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True)
        except OSError:
            return None


def open_graph(output: str) -> BuiltGraph:
    manifest = read_manifest(output)
    schema = Schema.model_validate(manifest.graph_schema)
    return BuiltGraph(f"{output.rstrip('/')}/{manifest.run}", schema, manifest.graph_name)
