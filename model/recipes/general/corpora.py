"""The public data as examples, split for training and for calibration."""

import gzip
import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from kg_model.records import Example
from recipes.general.docred import Document, sentences_of

_DEV_DOCUMENTS = 100
# DocRED's training split lists under half of its facts, so an unlisted one is weak evidence.
_DOCRED_NEGATIVE_WEIGHT = 0.25


def read_json(path: Path) -> Any:
    return json.loads(gzip.decompress(path.read_bytes()))


def sentence_key(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())


class Corpora:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._revised: list[Document] = read_json(folder / "redocred/dev_revised.json.gz")
        self.dev = [e for document in self._revised[:_DEV_DOCUMENTS] for e in sentences_of(document)]
        # The test file is read for one purpose: to keep its sentences out of training.
        held_out = read_json(folder / "redocred/test_250.json.gz") + self._revised[:_DEV_DOCUMENTS]
        self._held_out = {
            sentence_key("".join(tokens)) for document in held_out for tokens in document["sents"]
        }

    def trainable(self, examples: list[Example]) -> list[Example]:
        return [example for example in examples if sentence_key(example.text) not in self._held_out]

    @cached_property
    def redocred(self) -> list[Example]:
        return self.trainable(
            [e for document in self._revised[_DEV_DOCUMENTS:] for e in sentences_of(document)]
        )

    @cached_property
    def docred(self) -> list[Example]:
        documents = read_json(self.folder / "docred/train_annotated.json.gz")
        return self.trainable([e for d in documents for e in sentences_of(d, _DOCRED_NEGATIVE_WEIGHT)])
