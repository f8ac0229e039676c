"""SemEval-2010 Task 8: a sentence with two marked mentions, then their relation and its direction."""

import re
from collections.abc import Iterator
from typing import ClassVar

from pydantic import field_validator

from kg_model.datasets.layout import Layout
from kg_model.records import ANY_RELATION, Example, Triple, mention_at

_SENTENCE = re.compile(r'\s*\d+\s+"(.*<e[12]>.*)"\s*')
_LABEL = re.compile(r"Other|(.+)\(e([12]), ?e(?!\2)[12]\)")
_TAG = re.compile(r"</?e[12]>")


def is_semeval(text: str) -> bool:
    return bool(_SENTENCE.fullmatch(text.lstrip().partition("\n")[0]))


def semeval_records(text: str) -> Iterator[tuple[str, object]]:
    numbered = enumerate(text.split("\n"), 1)
    lines = ((number, line) for number, line in numbered if line.strip() and not line.startswith("Comment"))
    for number, line in lines:
        if not (sentence := _SENTENCE.fullmatch(line)):
            raise ValueError(f'line {number}: expected a number and a "sentence" with <e1> and <e2> marked')
        yield f"line {number}", {"marked_sentence": sentence[1], "label": next(lines, (0, ""))[1].strip()}


class SemEval(Layout):
    given_pairs: ClassVar[bool] = True

    marked_sentence: str
    label: str

    @field_validator("marked_sentence")
    @classmethod
    def _has_both_mentions(cls, sentence: str) -> str:
        if len(_TAG.findall(sentence)) != 4 or not all(re.search(f"<e{n}>.+</e{n}>", sentence) for n in "12"):
            raise ValueError("expected one <e1>...</e1> and one <e2>...</e2>")
        return sentence

    @field_validator("label")
    @classmethod
    def _has_direction(cls, label: str) -> str:
        if not _LABEL.fullmatch(label):
            raise ValueError(f"expected Other, Name(e1,e2) or Name(e2,e1), got {label[:40]!r}")
        return label

    def examples(self) -> Iterator[Example]:
        marked = self.marked_sentence
        text = _TAG.sub("", marked)
        offsets = {tag[0]: len(_TAG.sub("", marked[: tag.start()])) for tag in _TAG.finditer(marked)}
        first, second = (mention_at(text, offsets[f"<e{n}>"], offsets[f"</e{n}>"]) for n in "12")
        triples = [Triple(first, ANY_RELATION, second, 0.0), Triple(second, ANY_RELATION, first, 0.0)]
        if (label := _LABEL.fullmatch(self.label)) and label[1]:
            triples.append(
                Triple(first, label[1], second) if label[2] == "1" else Triple(second, label[1], first)
            )
        yield Example(text, (first, second), tuple(triples))
