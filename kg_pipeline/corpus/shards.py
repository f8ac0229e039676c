"""Shards: runs of documents, kept under a hash of their content."""

from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa

from kg_pipeline import progress, storage
from kg_pipeline.corpus.formats import reader_for
from kg_pipeline.corpus.listing import FileBatch, cut_by_content
from kg_pipeline.corpus.sentences import for_the_model, split_sentences
from kg_pipeline.corpus.source_file import Record, SourceFile, Unreadable
from kg_pipeline.hashing import digest
from kg_pipeline.records import Document, Sentence

SHARD_CHARACTERS = 100_000
_CHARACTERS_PER_DOCUMENT = 50  # so that empty documents end a shard too
_COLUMNS = pa.schema(
    dict.fromkeys(Document._fields, pa.string())
    | {"sentences": pa.list_(pa.struct({"text": pa.string(), "start": pa.int64(), "page": pa.int64()}))}
)


class Shard(NamedTuple):
    position: tuple[int, int]  # in the corpus: the batch of files, then the shard within it
    path: str
    text_key: str  # a hash of what the model reads, and of nothing else
    n_sentences: int

    def documents(self) -> list[Document]:
        columns = [column.to_pylist() for column in storage.read_parquet(self.path).columns]
        columns[-1] = [tuple(Sentence(**fields) for fields in sentences) for sentences in columns[-1]]
        return [Document(*fields) for fields in zip(*columns, strict=True)]


def read_shards(batch: FileBatch, kept: str, target: int = SHARD_CHARACTERS) -> Iterator[Shard]:
    documents = (document for file in batch.files for document in _read_file(file))
    for number, run in enumerate(cut_by_content(documents, _key_and_size, target)):
        path = storage.join(kept, "documents", f"{digest(map(repr, run))}.parquet")
        if not storage.exists(path):
            storage.write_parquet(path, pa.table(list(zip(*run, strict=True)), schema=_COLUMNS))
        texts = model_texts(run)
        yield Shard((batch.number, number), path, digest(texts), len(texts))


def model_texts(documents: list[Document]) -> list[str]:
    return [for_the_model(sentence.text) for document in documents for sentence in document.sentences]


def _read_file(file: SourceFile) -> Iterator[Document]:
    try:
        reader = reader_for(file.name)
        if reader is None:
            raise Unreadable("unsupported kind of file")
        records = list(reader(file.name, storage.read_bytes(file.path)))
    except Unreadable as error:
        records = [Record(file.name, problem=str(error))]
    for doc_id, text, title, metadata, problem in records:
        yield Document(doc_id, file.path, title, metadata, problem, tuple(split_sentences(text)))
    progress.advance("reading", file.size)


def _key_and_size(document: Document) -> tuple[str, int]:
    text = "".join(sentence.text for sentence in document.sentences)
    return text or document.doc_id, len(text) + _CHARACTERS_PER_DOCUMENT
