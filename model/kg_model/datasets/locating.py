"""Labels that give names but no offsets, placed in their text."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import NamedTuple

from kg_model.records import NOWHERE, UNSURE, Example, Mention, Triple, gap, mention_at
from kg_model.scripts import is_unspaced

Span = tuple[int, int]


class NamedTriple(NamedTuple):
    subject: str
    relation: str
    object: str
    subject_type: str = ""
    object_type: str = ""


def locate(text: str, labels: Iterable[NamedTriple]) -> Example:
    """Every occurrence of a name is a mention. A name that the text lacks stays in its triple, at NOWHERE."""
    labels = list(dict.fromkeys(NamedTriple(*(field.strip() for field in label)) for label in labels))
    types: dict[str, str] = {}
    for label in labels:
        for name, type_ in ((label.subject, label.subject_type), (label.object, label.object_type)):
            types[name] = types.get(name) or type_
    spans = {name: _occurrences(text, name) for name in types}
    everywhere = {span for own in spans.values() for span in own}
    mentions = {
        name: [mention_at(text, *span, types[name]) for span in _outermost(own, everywhere)]
        for name, own in spans.items()
    }
    triples: list[Triple] = []
    for subject, relation, object_, *_ in labels:
        subjects, objects = (
            mentions[n] or [Mention(n, NOWHERE, NOWHERE, types[n])] for n in (subject, object_)
        )
        triples += nearest_pair_first(subjects, objects, relation)
    distinct = {(m.start, m.end): m for own in mentions.values() for m in own}
    triples.sort(key=lambda triple: triple.confidence)
    return Example(text, tuple(distinct[span] for span in sorted(distinct)), tuple(triples))


def nearest_pair_first(subjects: list[Mention], objects: list[Mention], relation: str) -> Iterator[Triple]:
    """The nearest two mentions carry a fact, and its other pairs stay out of the loss."""
    pairs = sorted(product(subjects, objects), key=lambda pair: (gap(*pair) < 0, abs(gap(*pair))))
    for rank, (subject, object_) in enumerate(pairs):
        yield Triple(subject, relation, object_, UNSURE if rank else 1.0)


def _outermost(own: list[Span], everywhere: set[Span]) -> list[Span]:
    """The "Texas" of a labelled "University of Texas" counts only if the text has no other."""
    free = [a for a in own if not any(b != a and b[0] <= a[0] and a[1] <= b[1] for b in everywhere)]
    return free or own


def _occurrences(text: str, name: str) -> list[Span]:
    """Those of the strictest kind found. Case, spacing and Unicode form give way before word edges."""
    if not name:
        return []
    exact = [match.span() for match in re.finditer(re.escape(name), text)]
    if found := _unbroken(text, exact, _cuts_compound) or _unbroken(text, exact, _cuts_word):
        return found
    spellings = (re.findall(r"\w+|\S", unicodedata.normalize(form, name)) for form in ("NFC", "NFD"))
    pattern = "|".join(r"\s*".join(map(re.escape, pieces)) for pieces in spellings)
    loose = [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]
    return _unbroken(text, loose, _cuts_word) or exact


def _unbroken(text: str, spans: list[Span], cuts: Callable[[str, int], bool]) -> list[Span]:
    return [span for span in spans if not any(cuts(text, edge) for edge in span)]


def _cuts_word(text: str, edge: int) -> bool:
    pair = text[max(edge - 1, 0) : edge + 1]
    return len(pair) == 2 and pair.isalnum() and not any(map(is_unspaced, pair))


def _cuts_compound(text: str, edge: int) -> bool:
    """As "12" does in "12.5", and "Marie" in "Anne-Marie"."""
    around = (text[max(start, 0) : start + 3] for start in (edge - 2, edge - 1))
    joined = any(re.fullmatch(r"\w[-.,/]\w", part) and not any(map(is_unspaced, part)) for part in around)
    return joined or _cuts_word(text, edge)
