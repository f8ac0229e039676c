"""Labelled spans against the places where the tagger can start and end a mention."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from kg_model.network import Network
from kg_model.records import Example, Mention, mention_at
from kg_model.windows import WindowCutter

Edges = tuple[dict[int, int], dict[int, int]]

_TEXTS_AT_ONCE = 4096


class Aligned(NamedTuple):
    examples: list[Example]
    widened: list[tuple[Mention, Mention]]
    longest: int  # in tokens
    n_tokens: int


def align(examples: Sequence[Example], cut_windows: WindowCutter) -> Aligned:
    """Widen each mention that starts or ends inside a word, or a token, to the whole of it."""
    aligned, widened, longest, n_tokens = [], [], 0, 0
    for example, (edges, size) in zip(examples, _edges_per_text(examples, cut_windows), strict=True):
        starts, ends = ({offset for window in edges for offset in window[side]} for side in (0, 1))
        moved = {}
        for mention in example.mentions:
            if mention.start not in starts or mention.end not in ends:
                start = max((offset for offset in starts if offset <= mention.start), default=mention.start)
                end = min((offset for offset in ends if offset >= mention.end), default=mention.end)
                moved[mention] = mention_at(example.text, start, end, mention.type)
        if moved:
            widened += [(old, new) for old, new in moved.items() if old != new]
            example = _with_moved(example, moved)
        aligned.append(example)
        longest = max([longest, *(_size(mention, edges) or 0 for mention in example.mentions)])
        n_tokens += size
    return Aligned(aligned, widened, longest, n_tokens)


def count_unreachable(examples: Sequence[Example], network: Network) -> int:
    """How many labelled mentions the network could not tag."""
    return sum(
        not 0 < (_size(mention, edges) or 0) <= network.config.max_mention_tokens
        for example, (edges, _) in zip(examples, _edges_per_text(examples, network.cut_windows), strict=True)
        for mention in example.mentions
    )


def _with_moved(example: Example, moved: dict[Mention, Mention]) -> Example:
    mentions = {m[:3]: m for m in (moved.get(mention, mention) for mention in example.mentions)}
    triples = (
        t._replace(subject=moved.get(t.subject, t.subject), object=moved.get(t.object, t.object))
        for t in example.triples
    )
    return replace(example, mentions=tuple(mentions.values()), triples=tuple(triples))


def _size(mention: Mention, edges: list[Edges]) -> int | None:
    """Its number of tokens, if some window holds it."""
    for firsts, lasts in edges:
        if mention.start in firsts and mention.end in lasts:
            return lasts[mention.end] - firsts[mention.start] + 1
    return None


def _edges_per_text(
    examples: Sequence[Example], cut_windows: WindowCutter
) -> Iterator[tuple[list[Edges], int]]:
    """The edges of each of a text's windows, and their number of tokens."""
    for begin in range(0, len(examples), _TEXTS_AT_ONCE):
        windows = cut_windows([example.text for example in examples[begin : begin + _TEXTS_AT_ONCE]])
        for _, group in groupby(range(len(windows.lengths)), windows.text_index.__getitem__):
            own = list(group)
            yield [windows.edges(window) for window in own], int(windows.lengths[own].sum())
