"""The cascade: tag mentions, pick subjects among them, then tag each subject's objects per relation."""

from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from kg_model.config import ModelConfig
from kg_model.encoder import Encoder
from kg_model.mention_tagger import MentionTagger
from kg_model.object_tagger import ObjectTagger
from kg_model.spans import Spans, best_spans, pairs_within_rows
from kg_model.windows import Batch, WindowCutter

UNTYPED = -1
_MENTION_THRESHOLD = 0.25
# The subject tagger only saves work: object taggers also train on wrong subjects, and have the last word.
_SUBJECT_THRESHOLD = 0.02
_PAIRS_AT_ONCE = 4096


class Targets(NamedTuple):
    spans: Spans
    types: Tensor  # [spans]
    has_all_mentions: Tensor  # [rows]
    is_subject: Tensor  # [spans]
    subject_weights: Tensor  # [spans]
    subjects: Tensor  # [pairs]
    objects: Tensor  # [pairs]
    relations: Tensor  # [pairs, n_relations]
    relation_weights: Tensor  # [pairs, n_relations]


class Prediction(NamedTuple):
    spans: Spans
    types: Tensor  # [spans]
    triples: Tensor  # [triples, 3]: subject's span, relation, object's span
    confidences: Tensor  # [triples]


class CasRel(nn.Module):
    calibration_biases: Tensor

    def __init__(self, config: ModelConfig, encoder_folder: Path) -> None:
        super().__init__()
        self.config = config
        self.encoder = Encoder(encoder_folder)
        self.cut_windows = WindowCutter(self.encoder.tokenizer.backend_tokenizer, config.window_tokens)
        width, head_width = self.encoder.width, config.head_width
        self.mentions = MentionTagger(width, head_width, len(config.mention_types), config.max_mention_tokens)
        self.subjects = nn.Linear(head_width, 1)
        self.objects = ObjectTagger(width, head_width, len(config.relations))
        biases = torch.tensor([config.calibration_biases.get(name, 0.0) for name in config.relations])
        self.register_buffer("calibration_biases", biases, persistent=False)

    def loss(self, tokens: Tensor, batch: Batch, targets: Targets) -> Tensor:
        """Summed over the batch. `tokens`: the encoder's output, [rows, length, width]."""
        span_logits = self.mentions.span_logits(tokens, batch)
        is_mention = torch.zeros_like(span_logits).index_put_(targets.spans, span_logits.new_ones(()))
        loss = _cross_entropy(
            span_logits, is_mention, is_mention.maximum(targets.has_all_mentions[:, None, None])
        )
        vectors = self.mentions.vectors(tokens, targets.spans)
        types = self.mentions.types(vectors)
        loss += 0.5 * functional.cross_entropy(types, targets.types, ignore_index=UNTYPED, reduction="sum")
        loss += 0.2 * _cross_entropy(
            self.subjects(vectors)[:, 0], targets.is_subject, targets.subject_weights
        )
        if len(targets.subjects):
            logits = self.objects(
                tokens, batch.mask, targets.spans, vectors, targets.subjects, targets.objects
            )
            loss += _cross_entropy(logits, targets.relations, targets.relation_weights)
        return loss

    def predict(self, batch: Batch, thresholds: Tensor) -> Prediction:
        """`thresholds`: [n_relations], the least confidence to return."""
        tokens = self.encoder(batch)
        span_logits = self.mentions.span_logits(tokens, batch)
        spans, certainty = best_spans(span_logits, _MENTION_THRESHOLD, self.config.nested_mentions)
        vectors = self.mentions.vectors(tokens, spans)
        is_subject = self.subjects(vectors)[:, 0].sigmoid() > _SUBJECT_THRESHOLD
        pairs = torch.stack(pairs_within_rows(spans.row))
        pairs = pairs[:, is_subject[pairs[0]]]

        triples, confidences = [pairs.new_zeros(0, 3)], [tokens.new_zeros(0)]
        for begin in range(0, pairs.shape[1], _PAIRS_AT_ONCE):
            subjects, objects = pairs[:, begin : begin + _PAIRS_AT_ONCE]
            scores = self.objects(tokens, batch.mask, spans, vectors, subjects, objects).sigmoid()
            scores *= (certainty[subjects] * certainty[objects]).sqrt()[:, None]
            scores = (self.config.calibration_slope * scores.logit(1e-6) + self.calibration_biases).sigmoid()
            pair, relation = (scores >= thresholds).nonzero(as_tuple=True)
            triples.append(torch.stack([subjects[pair], relation, objects[pair]], dim=1))
            confidences.append(scores[pair, relation])
        types = self.mentions.types(vectors).argmax(-1)
        return Prediction(spans, types, torch.cat(triples), torch.cat(confidences))


def _cross_entropy(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")
