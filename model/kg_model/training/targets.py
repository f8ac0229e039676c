"""Labels in characters become tensors over one batch's tokens."""

from collections.abc import Sequence

import numpy as np
import torch

from kg_model.config import ModelConfig
from kg_model.network import UNTYPED, Targets
from kg_model.records import ANY_RELATION, UNSURE, Example, Mention, Triple
from kg_model.spans import Spans
from kg_model.windows import Windows


class TargetBuilder:
    def __init__(self, config: ModelConfig, device: torch.device) -> None:
        self._config = config
        self._device = device
        self._types = {name: index for index, name in enumerate(config.mention_types)}
        self._columns: dict[str, int | slice] = {name: i for i, name in enumerate(config.relations)}
        self._columns[ANY_RELATION] = slice(None)

    def __call__(self, examples: Sequence[Example], windows: Windows, rows: np.ndarray) -> Targets:
        spans: list[tuple[int, ...]] = []
        complete, per_span, per_pair = [], [], []
        for row, window in enumerate(rows):
            example = examples[windows.text_index[window]]
            located = self._locate(example, windows, window)
            values, weights = self._cells(example, list(located))
            subjects, objects = np.nonzero(weights.any(-1))
            cells = values[subjects, objects], weights[subjects, objects]
            per_pair.append((subjects + len(spans), objects + len(spans), *cells))
            is_subject = values.max((1, 2), initial=0)
            # A mention is known not to be a subject only when all of its pairs are judged.
            known = (
                weights.all(-1).sum(-1) == len(located) - (not self._config.reflexive)
            ) & example.has_all_mentions
            per_span.append((is_subject, np.maximum(is_subject, np.float32(example.negative_weight) * known)))
            backwards = sorted(enumerate(located, len(spans)), key=lambda item: -item[1].start)
            first_named = {mention.text: index for index, mention in backwards}
            spans += [
                (row, *edges, self._types.get(m.type, UNTYPED), first_named[m.text])
                for m, edges in located.items()
            ]
            complete.append(example.has_all_mentions)
        row_of, first, last, types, first_namesake = (
            torch.tensor(spans, dtype=torch.long, device=self._device).reshape(-1, 5).T.contiguous()
        )
        columns = (*zip(*per_span, strict=True), *zip(*per_pair, strict=True))
        joined = (torch.from_numpy(np.concatenate(column)).to(self._device) for column in columns)
        return Targets(
            Spans(row_of, first, last),
            types,
            first_namesake,
            torch.tensor(complete, device=self._device),
            *joined,
        )

    def _locate(self, example: Example, windows: Windows, window: int) -> dict[Mention, tuple[int, int]]:
        """The first and last token of each mention that the tagger could find in this window."""
        firsts, lasts = windows.edges(window)
        edges = (
            (m, firsts[m.start], lasts[m.end])
            for m in example.mentions
            if m.start in firsts and m.end in lasts
        )
        return {
            m: (first, last)
            for m, first, last in edges
            if 0 <= last - first < self._config.max_mention_tokens
        }

    def _cells(self, example: Example, mentions: list[Mention]) -> tuple[np.ndarray, np.ndarray]:
        """Targets and their weights, each [subjects, objects, n_relations]."""
        index = {(mention.start, mention.end): i for i, mention in enumerate(mentions)}
        values = np.zeros((len(mentions), len(mentions), len(self._config.relations)), np.float32)
        weights = np.zeros_like(values)
        judged = frozenset() if self._config.given_pairs_only else example.judged
        for relation in (ANY_RELATION,) if judged is None else judged & self._columns.keys():
            weights[:, :, self._columns[relation]] = example.negative_weight
        for subject, relation, object_, target in self._labels(example):
            ends = index.get((subject.start, subject.end)), index.get((object_.start, object_.end))
            if None not in ends and relation in self._columns:
                cell = *ends, self._columns[relation]
                values[cell], weights[cell] = max(target, 0.0), target != UNSURE
        if not self._config.reflexive:
            weights[range(len(mentions)), range(len(mentions))] = 0
        return values, weights

    def _labels(self, example: Example) -> Sequence[Triple]:
        """A given pair stands in no relation but those listed."""
        if not self._config.given_pairs_only:
            return example.triples
        return [
            *(fact._replace(relation=ANY_RELATION, confidence=0.0) for fact in example.facts),
            *example.triples,
        ]
