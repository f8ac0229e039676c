"""The reader of each kind of file."""

from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from kg_pipeline.corpus.json_lines import read_json_lines
from kg_pipeline.corpus.source_file import Record, decode

Reader = Callable[[str, bytes], Iterable[Record]]

READERS: dict[str, Reader] = {
    ".txt": lambda name, content: [Record(name, decode(content))],
    ".jsonl": read_json_lines,
}


def reader_for(name: str) -> Reader | None:
    return READERS.get(PurePosixPath(name).suffix.lower())
