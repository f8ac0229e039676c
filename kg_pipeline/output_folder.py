"""The output folder: kept results, a folder per run, and the switch from one run to the next."""

import os
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from kg_model.errors import KgError
from kg_pipeline import storage
from kg_pipeline.manifest import MANIFEST_FILE, Manifest

_MARKER = ".kg_pipeline"
_CURRENT = "current"
_FIXED_PATHS = (MANIFEST_FILE, "parquet", "rdf", "neo4j")


@dataclass(frozen=True)
class OutputFolder:
    root: str
    run_name: str

    @classmethod
    def for_new_run(cls, root: str) -> "OutputFolder":
        return cls(root, f"runs/{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{uuid.uuid4().hex[:8]}")

    @property
    def run(self) -> str:
        return storage.join(self.root, self.run_name)

    @property
    def scratch(self) -> str:
        return storage.join(self.run, "scratch")

    @property
    def plan(self) -> str:
        return storage.join(self.scratch, "plan.jsonl")

    @property
    def kept(self) -> str:
        return storage.join(self.root, "kept")

    def check(self) -> None:
        """Refuse a folder that holds someone else's files."""
        if storage.is_local(self.root) and os.path.isfile(self.root):
            raise KgError(f"output {self.root}: is a file, not a folder")
        if not storage.exists(storage.join(self.root, _MARKER)) and storage.list_files(self.root):
            raise KgError(
                f"output {self.root}: not empty, and not made by kg_pipeline; choose another folder"
            )

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Locally, hold a lock that dies with this process."""
        marker = storage.join(self.root, _MARKER)
        if not storage.exists(marker):
            storage.write_bytes(marker, b"kg_pipeline writes this folder.\n")
        if not storage.is_local(self.root):
            yield
            return
        lock = FileLock(f"{marker}.lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise KgError(f"output {self.root}: another run is writing it") from None
        try:
            yield
        finally:
            lock.release()

    def publish(self, manifest: Manifest) -> None:
        content = manifest.model_dump_json(indent=2).encode() + b"\n"
        storage.write_bytes(storage.join(self.run, MANIFEST_FILE), content)
        if not storage.is_local(self.root):
            storage.write_bytes(storage.join(self.root, MANIFEST_FILE), content)
            return
        # Every fixed path leads through one link, so one rename switches them all.
        for name in _FIXED_PATHS:
            with suppress(FileExistsError):
                Path(self.root, name).symlink_to(Path(_CURRENT, name))
        link = Path(self.run, _CURRENT)
        link.symlink_to(self.run_name, target_is_directory=True)
        link.replace(Path(self.root, _CURRENT))

    def tidy(self, in_use: Iterable[str]) -> None:
        """Remove other runs, this run's scratch files, and kept files that are not in use."""
        runs = storage.join(self.root, "runs", "")
        names = {file.path[len(runs) :].partition("/")[0] for file in storage.list_files(runs)}
        folders = {storage.join(runs, name, "") for name in names} - {storage.join(self.run, "")}
        unused = {file.path for file in storage.list_files(self.kept)} - set(in_use)
        storage.delete([*folders, storage.join(self.scratch, ""), *unused])
