"""Our RunInference model handler. Beam's own fall back from a missing GPU with only a warning."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from apache_beam.ml.inference.base import ModelHandler

from kg_pipeline import progress, storage
from kg_pipeline.corpus.shards import Shard, model_texts
from kg_pipeline.extraction.results import write_results
from kg_pipeline.hashing import digest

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

    def results_path(self, kept: str, shard: Shard) -> str:
        return storage.join(self.results_folder(kept), f"{shard.text_key}.parquet")


class ExtractedShard(NamedTuple):
    shard: Shard
    results: str
    model_sentences: int = 0  # how many reached the model in this run
    model_seconds: float = 0.0


@lru_cache(maxsize=1)
def load_extractor(model: ModelChoice) -> "Extractor":
    """One copy a process, which the launcher's early check and a local run share."""
    from kg_model import Extractor

    return Extractor.load(model.name, model.device, model.precision)


class ShardHandler(ModelHandler):
    """Extracts whole shards. Sorting and batching by length happen inside the extractor."""

    def __init__(self, model: ModelChoice, kept: str) -> None:
        super().__init__()
        self._model, self._kept = model, kept

    def load_model(self) -> ModelChoice:
        # The weights load with the first shard, so a run with nothing new never imports torch.
        return self._model

    def batch_elements_kwargs(self) -> dict[str, int]:
        return {"min_batch_size": 1, "max_batch_size": 1}

    def run_inference(
        self, batch: Sequence[Shard], model: ModelChoice, inference_args: dict[str, Any] | None = None
    ) -> Iterable[ExtractedShard]:
        extractor = load_extractor(model)
        for shard in batch:
            started = time.perf_counter()
            texts = model_texts(shard.documents())
            path = model.results_path(self._kept, shard)
            write_results(path, extractor.extract(texts, model.floor))
            progress.advance("extracting", shard.n_sentences)
            yield ExtractedShard(shard, path, len(set(texts)), time.perf_counter() - started)
