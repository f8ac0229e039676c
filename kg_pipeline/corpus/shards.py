"""Shards: runs of documents, kept under a hash of their content."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from kg_pipeline import storage
from kg_pipeline.corpus.sentences import for_the_model
from kg_pipeline.hashing import fraction, key_of
from kg_pipeline.kept import read_kept
from kg_pipeline.records import Document, Sentence

SHARD_CHARACTERS = 100_000
_CHARACTERS_PER_DOCUMENT = 50  # so that empty documents end a shard too
_SENTENCE = pa.struct({"text": pa.string(), "start": pa.int64(), "page": pa.int64()})
_COLUMNS = pa.schema(dict.fromkeys(Document._fields, pa.string()) | {"sentences": pa.list_(_SENTENCE)})

Item = TypeVar("Item")


class Shard(NamedTuple):
    position: tuple[int, int]  # in the corpus: the batch of files, then the shard within it
    path: str
    text_key: str  # a hash of what the model reads, and of nothing else
    n_documents: int
    n_sentences: int

    def documents(self) -> list[Document]:
        *columns, sentences = read_kept(self.path, list(Document._fields)).columns
        flat = map(Sentence, *(field.to_pylist() for field in pc.list_flatten(sentences).flatten()))
        nested = [tuple(islice(flat, size)) for size in pc.list_value_length(sentences).to_pylist()]
        return list(map(Document, *(column.to_pylist() for column in columns), nested))

    def keys(self) -> bytes:
        """Each sentence's key, joined."""
        return b"".join(read_kept(self.path, ["keys"])["keys"].to_pylist())

    def texts(self) -> list[str]:
        return pc.list_flatten(read_kept(self.path, ["sentences"])["sentences"]).flatten()[0].to_pylist()


def write_shards(documents: Iterable[Document], batch: int, kept: str) -> Iterator[Shard]:
    for number, run in enumerate(cut_by_content(documents, _key_and_size, SHARD_CHARACTERS)):
        keys = [b"".join([key_of(for_the_model(s.text).encode()) for s in d.sentences]) for d in run]
        table = pa.table(list(zip(*run, strict=True)), schema=_COLUMNS)
        content = storage.parquet_bytes(table.append_column("keys", pa.array(keys, pa.binary())))
        path = shard_path(kept, key_of(content).hex())
        if not storage.exists(path):
            storage.write_bytes(path, content)
        n_sentences = sum(len(document.sentences) for document in run)
        yield Shard((batch, number), path, key_of(b"".join(keys)).hex(), len(run), n_sentences)


def shard_path(kept: str, name: str) -> str:
    return storage.join(kept, "documents", f"{name}.parquet")


def cut_by_content(
    items: Iterable[Item], key_and_size: Callable[[Item], tuple[str, int]], target: int
) -> Iterator[list[Item]]:
    """Runs of about `target` in size. Within bounds, an item alone decides whether it ends one."""
    run: list[Item] = []
    total = 0
    for item in items:
        run.append(item)
        key, size = key_and_size(item)
        total += size
        if total >= 4 * target or (total >= target / 4 and fraction(key) < size / (0.75 * target)):
            yield run
            run, total = [], 0
    if run:
        yield run


def _key_and_size(document: Document) -> tuple[str, int]:
    text = "".join([sentence.text for sentence in document.sentences])
    return text or document.doc_id, len(text) + len(document.metadata or "") + _CHARACTERS_PER_DOCUMENT
