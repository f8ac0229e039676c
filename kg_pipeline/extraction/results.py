"""A shard's kept results: a Parquet row per sentence."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kg_model import Extraction, Mention, Triple
from kg_pipeline import storage
from kg_pipeline.records import Document, ExtractedDocument

_MENTION = pa.struct({"start": pa.int32(), "end": pa.int32(), "type": pa.string()})
# Subject and object index the sentence's mentions.
_TRIPLE = pa.struct(
    {"subject": pa.int32(), "relation": pa.string(), "object": pa.int32(), "confidence": pa.float64()}
)
_COLUMNS = pa.schema({"mentions": pa.list_(_MENTION), "triples": pa.list_(_TRIPLE)})
_DIGITS = 4


def write_results(path: str, extractions: Sequence[Extraction]) -> None:
    mentions, triples = [], []
    for extraction in extractions:
        index = {mention: i for i, mention in enumerate(extraction.mentions)}
        mentions.append([mention[1:] for mention in extraction.mentions])
        triples.append(
            [(index[s], r, index[o], round(score, _DIGITS)) for s, r, o, score in extraction.triples]
        )
    storage.write_parquet(path, pa.table([mentions, triples], schema=_COLUMNS))


def read_results(path: str, documents: Sequence[Document]) -> Iterator[ExtractedDocument]:
    table = storage.read_parquet(path)
    rows = zip(_lists(table["mentions"]), _lists(table["triples"]), strict=True)
    for document in documents:
        extractions = []
        for (text, _, _), (spans, triples) in zip(document.sentences, rows, strict=False):
            mentions = tuple([Mention(text[start:end], start, end, type_) for start, end, type_ in spans])
            found = [Triple(mentions[s], relation, mentions[o], score) for s, relation, o, score in triples]
            extractions.append(Extraction(mentions, tuple(found)))
        yield ExtractedDocument(document, tuple(extractions))


def count_triples(path: str) -> int:
    return len(pc.list_flatten(storage.read_parquet(path, ["triples"])["triples"]))


def _lists(column: pa.ChunkedArray) -> Iterator[list[tuple[Any, ...]]]:
    """Lists of structs as lists of tuples, without making a dictionary of each."""
    values = zip(*(field.to_pylist() for field in pc.list_flatten(column).flatten()), strict=True)
    return (list(islice(values, size)) for size in pc.list_value_length(column).to_pylist())
