"""Texts in, triples out: the one path that evaluation and the pipeline share."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch

from kg_model.devices import choose_device, choose_dtype
from kg_model.errors import KgError
from kg_model.network import Network, Prediction
from kg_model.records import Extraction, Mention, Triple
from kg_model.storage import load_network
from kg_model.windows import Windows

# A processor is fastest while a batch fits its cache, and a GPU when it is kept full.
BATCH_TOKENS = {"cpu": 2048, "cuda": 65536}
_TEXTS_AT_ONCE = 16384


class Extractor:
    """Extracts typed mentions and triples from sentences."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.config = network.config
        self.device = next(network.parameters()).device

    @classmethod
    def load(cls, model: str | Path = "general", device: str = "auto", precision: str = "auto") -> Self:
        """`model` is a bundled model's name or a folder."""
        place = choose_device(device)
        dtype = choose_dtype(precision, place)
        network = load_network(model).to(place)
        if network.encoder.adapters:
            network.encoder.adapters.merge()
        network.encoder.to(dtype)  # the small heads stay in float32, and so do confidences
        return cls(network)

    def extract(self, texts: Iterable[str], min_confidence: float | None = None) -> list[Extraction]:
        """One extraction per text. Without `min_confidence`, each relation's own threshold applies."""
        if isinstance(texts, str):
            raise TypeError("expected a list of texts, got one string")
        if self.config.given_pairs_only:
            raise KgError(
                "this model was trained with given_pairs_only, so it cannot find mentions in a text"
            )
        texts = list(texts)
        thresholds = self.thresholds(min_confidence)
        found = dict.fromkeys(texts, Extraction((), ()))
        distinct = sorted((text for text in found if text.strip()), key=len)
        for begin in range(0, len(distinct), _TEXTS_AT_ONCE):
            chunk = distinct[begin : begin + _TEXTS_AT_ONCE]
            windows = self.network.cut_windows(chunk)
            groups = windows.by_token_budget(BATCH_TOKENS[self.device.type])
            found.update(zip(chunk, self.run(chunk, windows, groups, thresholds), strict=True))
        return [found[text] for text in texts]

    def thresholds(self, min_confidence: float | None = None) -> torch.Tensor:
        own = torch.tensor(
            [self.config.threshold(name) for name in self.config.relations], device=self.device
        )
        return own if min_confidence is None else own.fill_(min_confidence)

    @torch.inference_mode()
    def run(
        self, texts: Sequence[str], windows: Windows, groups: Iterable[np.ndarray], thresholds: torch.Tensor
    ) -> list[Extraction]:
        """Run the network on each group of windows. `thresholds`: [n_relations]."""
        mentions: list[dict[tuple[int, int], Mention]] = [{} for _ in texts]
        triples: list[dict[tuple[Mention, str, Mention], float]] = [{} for _ in texts]
        for rows in groups:
            prediction = self.network.predict(windows.batch(rows, self.device), thresholds)
            owners, spans = self._mentions(prediction, texts, windows, rows)
            # Overlapping windows find some things twice: the first type and the best confidence stay.
            spans = [mentions[i].setdefault((m.start, m.end), m) for i, m in zip(owners, spans, strict=True)]
            scored = zip(prediction.triples.tolist(), prediction.confidences.tolist(), strict=True)
            for (subject, relation, object_), confidence in scored:
                seen, key = (
                    triples[owners[subject]],
                    (spans[subject], self.config.relations[relation], spans[object_]),
                )
                seen[key] = max(confidence, seen.get(key, 0.0))
        return [_in_reading_order(*parts) for parts in zip(mentions, triples, strict=True)]

    def _mentions(
        self, prediction: Prediction, texts: Sequence[str], windows: Windows, rows: np.ndarray
    ) -> tuple[list[int], list[Mention]]:
        """Each span's text index, and the span in characters."""
        row, first, last, types = torch.stack([*prediction.spans, prediction.types]).cpu().numpy()
        base = windows.first_token[rows[row]]
        owners = windows.text_index[rows[row]].tolist()
        starts, ends = windows.starts[base + first].tolist(), windows.ends[base + last].tolist()
        names = self.config.mention_types
        return owners, [
            Mention(texts[owner][start:end], start, end, names[type_])
            for owner, start, end, type_ in zip(owners, starts, ends, types.tolist(), strict=True)
        ]


def _in_reading_order(
    mentions: dict[tuple[int, int], Mention], triples: dict[tuple[Mention, str, Mention], float]
) -> Extraction:
    found = [Triple(*key, confidence) for key, confidence in triples.items()]
    found.sort(key=lambda t: (t.subject.start, t.subject.end, t.object.start, t.object.end, t.relation))
    return Extraction(tuple(mentions[span] for span in sorted(mentions)), tuple(found))
