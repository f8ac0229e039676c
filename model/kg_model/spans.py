"""Token spans and pairs of them, as tensors: the decoding that needs no weights."""

from typing import NamedTuple

import torch
from torch import Tensor


class Spans(NamedTuple):
    """Every field is [spans], ordered by row. `last` is inclusive."""

    row: Tensor
    first: Tensor
    last: Tensor

    def take(self, index: Tensor) -> "Spans":
        return Spans(self.row[index], self.first[index], self.last[index])


def pairs_within_rows(row: Tensor, reflexive: bool = False) -> tuple[Tensor, Tensor]:
    """Indices of every ordered pair of two spans in one row. `row`: [spans], sorted."""
    begin = torch.searchsorted(row, row)
    counts = torch.searchsorted(row, row, right=True) - begin
    left = torch.repeat_interleave(counts)
    right = torch.arange(len(left), device=row.device) - (counts.cumsum(0) - counts - begin)[left]
    distinct = (left != right) | reflexive
    return left[distinct], right[distinct]


def best_spans(logits: Tensor, threshold: float, nested: bool) -> tuple[Spans, Tensor]:
    """Spans above the threshold that no likelier span overlaps, with their probabilities [spans].

    `logits`: [rows, first, last]. With `nested`, a span may lie wholly inside another.
    """
    length = logits.shape[1]
    # At most a span a token, which bounds the pairs below even for an untrained model.
    top = logits.flatten(1).topk(length, dim=1)
    row, rank = (top.values.sigmoid() > threshold).nonzero(as_tuple=True)
    cell = top.indices[row, rank]
    spans = Spans(row, cell // length, cell % length)
    weaker, stronger = pairs_within_rows(row)
    a, b = spans.take(weaker), spans.take(stronger)
    beaten = (stronger < weaker) & (a.first <= b.last) & (b.first <= a.last)
    if nested:
        beaten &= (a.first - b.first) * (a.last - b.last) > 0
    keep = torch.ones_like(row, dtype=torch.bool).index_fill_(0, weaker[beaten], False)
    return spans.take(keep), top.values[row, rank][keep].sigmoid()


def nearest_ends(starts: Tensor, ends: Tensor) -> Spans:
    """Each start with the nearest end at or after it, if there is one. Both are [rows, length], boolean."""
    row, first = starts.nonzero(as_tuple=True)
    later = ends[row] & (torch.arange(ends.shape[1], device=row.device) >= first[:, None])
    return Spans(row, first, later.byte().argmax(1)).take(later.any(1))
