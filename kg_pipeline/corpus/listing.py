"""The corpus's files, in batches that workers read."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from kg_model.errors import KgError
from kg_pipeline import storage
from kg_pipeline.corpus.formats import READERS, reader_for
from kg_pipeline.corpus.source_file import SourceFile
from kg_pipeline.hashing import fraction

_BATCH_BYTES = 4_000_000
_BYTES_PER_OPENING = 4_000  # so that a batch of tiny files is not a huge one

Item = TypeVar("Item")


class FileBatch(NamedTuple):
    number: int
    files: list[SourceFile]


def list_corpus(source: str, output: str) -> list[SourceFile]:
    """The file itself, or every file below the folder that is neither hidden nor our own output."""
    if storage.is_local(source) and os.path.isfile(source):
        files = [SourceFile(source, os.path.basename(source), os.path.getsize(source))]
    else:
        prefix = storage.join(source, "")
        listed = (
            SourceFile(f.path, f.path[len(prefix) :], f.size_in_bytes) for f in storage.list_files(source)
        )
        files = sorted(
            f for f in listed if "/." not in f"/{f.name}" and not f.path.startswith(storage.join(output, ""))
        )
    if not files:
        missing = storage.is_local(source) and not storage.exists(source)
        raise KgError(f"input {source}: {'no such folder' if missing else 'holds no files'}")
    if not any(reader_for(file.name) for file in files):
        raise KgError(f"input {source}: holds no file of a kind that can be read ({', '.join(READERS)})")
    return files


def cut_by_content(
    items: Iterable[Item], key_and_size: Callable[[Item], tuple[str, int]], target: int
) -> Iterator[list[Item]]:
    """Runs of about `target` in size. Whether one ends at an item depends on that item alone."""
    run: list[Item] = []
    for item in items:
        run.append(item)
        key, size = key_and_size(item)
        if fraction(key) < size / target:
            yield run
            run = []
    if run:
        yield run


def write_plan(files: list[SourceFile], path: str) -> None:
    """The listing goes by file, so that the job graph does not grow with the corpus."""
    batches = cut_by_content(files, lambda file: (file.name, file.size + _BYTES_PER_OPENING), _BATCH_BYTES)
    storage.write_bytes(path, "\n".join(map(json.dumps, batches)).encode())


def read_plan(path: str) -> Iterator[FileBatch]:
    for number, line in enumerate(storage.read_bytes(path).splitlines()):
        yield FileBatch(number, [SourceFile(*fields) for fields in json.loads(line)])
