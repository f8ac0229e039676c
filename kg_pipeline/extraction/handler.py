"""Our RunInference model handler. Beam's own fall back from a missing GPU with only a warning."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from apache_beam.ml.inference.base import ModelHandler

from kg_pipeline import progress, storage
from kg_pipeline.corpus.sentences import for_the_model
from kg_pipeline.corpus.shards import Shard
from kg_pipeline.extraction.results import row_of, write_rows
from kg_pipeline.hashing import digest, split_keys

if TYPE_CHECKING:
    from kg_model import Extractor

CONFIDENCE_FLOOR = 0.1


@dataclass(frozen=True)
class ModelChoice:
    name: str  # of a bundled model, or a folder
    fingerprint: str
    device: str = "auto"
    precision: str = "auto"
    floor: float = CONFIDENCE_FLOOR

    def results_folder(self, kept: str) -> str:
        return storage.join(kept, "results", digest([self.fingerprint, self.precision, str(self.floor)]))


class Task(NamedTuple):
    """The sentences of a shard that no kept result covers, and that no other shard sees to."""

    shard: Shard
    keys: bytes


class Done(NamedTuple):
    text_key: str  # the shard's
    results: str
    n_sentences: int
    seconds: float


@lru_cache(maxsize=1)
def load_extractor(model: ModelChoice) -> "Extractor":
    """One copy a process, which the launcher's early check and a local run share."""
    from kg_model import Extractor

    return Extractor.load(model.name, model.device, model.precision)


class ShardHandler(ModelHandler):
    """Extracts a shard's new sentences. Sorting and batching by length happen inside the extractor."""

    def __init__(self, model: ModelChoice, kept: str) -> None:
        super().__init__()
        self._model, self._kept = model, kept

    def load_model(self) -> ModelChoice:
        # The weights load with the first shard, so a run with nothing new never loads them.
        return self._model

    def batch_elements_kwargs(self) -> dict[str, int]:
        return {"min_batch_size": 1, "max_batch_size": 1}

    def run_inference(
        self, batch: Sequence[Task], model: ModelChoice, inference_args: dict[str, Any] | None = None
    ) -> Iterable[Done]:
        extractor = load_extractor(model)
        for shard, keys in batch:
            started = time.perf_counter()
            wanted = set(split_keys(keys))
            pairs = zip(split_keys(shard.keys()), shard.texts(), strict=True)
            texts = {key: for_the_model(text) for key, text in pairs if key in wanted}
            extractions = extractor.extract(texts.values(), model.floor)
            path = write_rows(model.results_folder(self._kept), list(map(row_of, texts, extractions)))
            progress.advance("extracting", len(texts))
            yield Done(shard.text_key, path, len(texts), time.perf_counter() - started)
