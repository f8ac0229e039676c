"""Relation classification: the pairs of mentions are given, and only their relations are asked."""

from collections.abc import Sequence

import numpy as np
import torch

from kg_model.extractor import BATCH_TOKENS, Extractor
from kg_model.records import UNSURE, Example, Extraction, Mention, Triple
from kg_model.spans import Spans
from kg_model.windows import Windows


@torch.inference_mode()
def classify(
    extractor: Extractor, examples: Sequence[Example], one_label: bool, min_confidence: float | None = None
) -> list[Extraction]:
    """Score the ordered pairs that the labels name. With `one_label`, a text keeps only its best triple."""
    network, thresholds = extractor.network, extractor.thresholds(min_confidence)
    windows = network.cut_windows([example.text for example in examples])
    found: list[list[Triple]] = [[] for _ in examples]
    for rows in windows.by_token_budget(BATCH_TOKENS[extractor.device.type]):
        pairs, positions = [], []
        for row, (window, owner) in enumerate(zip(rows, windows.text_index[rows].tolist(), strict=True)):
            for pair in sorted(
                {(t.subject, t.object) for t in examples[owner].triples if t.confidence != UNSURE}
            ):
                first, second = (_covering_tokens(windows, window, mention) for mention in pair)
                if first and second:
                    pairs.append((owner, *pair))
                    positions += [(row, *first), (row, *second)]
        if not pairs:
            continue
        spans = Spans(*torch.tensor(positions, device=extractor.device).T.contiguous())
        subjects = torch.arange(0, len(positions), 2, device=extractor.device)
        batch = windows.batch(rows, extractor.device)
        scores = network.score_pairs(network.encode(batch), batch, spans, subjects, subjects + 1)
        scores = network.calibrated(scores)
        kept = scores >= thresholds
        for (index, relation), confidence in zip(kept.nonzero().tolist(), scores[kept].tolist(), strict=True):
            owner, subject, object_ = pairs[index]
            found[owner].append(Triple(subject, extractor.config.relations[relation], object_, confidence))
    ranked = (sorted(triples, key=lambda triple: -triple.confidence) for triples in found)
    return [
        Extraction(example.mentions, tuple(triples[:1] if one_label else triples))
        for example, triples in zip(examples, ranked, strict=True)
    ]


def _covering_tokens(windows: Windows, window: int, mention: Mention) -> tuple[int, int] | None:
    starts, ends = windows.starts[windows.tokens(window)], windows.ends[windows.tokens(window)]
    touched = np.flatnonzero((ends > starts) & (ends > mention.start) & (starts < mention.end))
    return (int(touched[0]), int(touched[-1])) if len(touched) else None
