"""Teachers fill in what the labels leave open: other mentions, other pairs, whole unlabelled sentences."""

import gzip
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import sentencex

from kg_model import Extractor
from kg_model.records import ANY_RELATION, UNSURE, Example, Extraction, Mention, Triple, gap

_FLOOR = 0.05
_OPENING_SENTENCES = 8


def wikipedia_prose(folder: Path) -> Iterator[Example]:
    """The opening sentences of each article, with no labels at all."""
    for path in sorted((folder / "prose_wikipedia_en").glob("wiki_*.gz")):
        for body in re.findall(r"<doc .*\n.*\n((?s:.*?))</doc>", gzip.decompress(path.read_bytes()).decode()):
            sentences = (s.strip() for line in body.splitlines() for s in sentencex.segment("en", line))
            usable = [s for s in sentences if 40 < len(s) < 300 and "&" not in s][:_OPENING_SENTENCES]
            for text in usable:
                if len(re.findall(r" [A-Z\d]", text)) >= 2:
                    yield Example(text, (), (), frozenset(), has_all_mentions=False)


def completed(examples: Sequence[Example], teachers: Sequence[Extractor]) -> list[Example]:
    opinions = (teacher.extract((example.text for example in examples), _FLOOR) for teacher in teachers)
    return [_complete(example, _mean(found)) for example, *found in zip(examples, *opinions, strict=True)]


def _mean(opinions: Sequence[Extraction]) -> Extraction:
    """The first teacher's mentions. A triple gets the mean confidence of those who found both its ends."""
    mentions = {mention[:3]: mention for mention in opinions[0].mentions}
    seen = [{mention[:3] for mention in opinion.mentions} for opinion in opinions]
    means: dict[tuple[Mention, str, Mention], float] = defaultdict(float)
    for subject, relation, object_, confidence in (t for opinion in opinions for t in opinion.triples):
        ends = {subject[:3], object_[:3]}
        if ends <= seen[0]:
            voters = sum(ends <= spans for spans in seen)
            means[mentions[subject[:3]], relation, mentions[object_[:3]]] += confidence / voters
    return Extraction(opinions[0].mentions, tuple(Triple(*key, mean) for key, mean in means.items()))


def _complete(example: Example, found: Extraction) -> Example:
    """The teacher's confidences are soft targets, and the labels overrule them."""
    types = {mention[:3]: mention.type for mention in found.mentions}
    labelled = [m._replace(type=m.type or types.get(m[:3], "")) for m in example.mentions]
    added = (
        []
        if example.has_all_mentions
        else [m for m in found.mentions if all(gap(m, x) >= 0 for x in labelled)]
    )
    settled = (example.judged or ()) if example.negative_weight == 1 else ()
    guesses = [triple for triple in found.triples if triple.relation not in settled]
    # The teacher has said nothing of a mention that it missed.
    missed = [m for m in labelled if m[:3] not in types]
    unknown = [
        Triple(a, ANY_RELATION, b, UNSURE)
        for m in missed
        for other in (*labelled, *added)
        for a, b in ((m, other), (other, m))
    ]
    # A doubt, or a denial of a whole pair, is kept only where the teacher cannot do better.
    doubts = [t for t in example.triples if t.confidence == UNSURE and t.relation != ANY_RELATION]
    firm = [t for t in example.triples if t.confidence > 0]
    denials = [t for t in example.triples if t.confidence == 0 and not any(_same_pair(t, f) for f in firm)]
    triples = (*unknown, *doubts, *guesses, *denials, *firm)
    return Example(
        example.text, (*labelled, *added), triples, has_all_mentions=example.has_all_mentions or not missed
    )


def _same_pair(first: Triple, second: Triple) -> bool:
    return {first.subject, first.object} == {second.subject, second.object}
