"""A document's text as sentences, each at its offset."""

import re
from collections.abc import Iterator

import sentencex

from kg_pipeline.records import Sentence

_PARAGRAPH = re.compile(r"\S(?:[^\n]|\n(?![^\S\n]*\n))*+")
_LINE_BREAKS = str.maketrans("\r\n", "  ")


def split_sentences(text: str) -> Iterator[Sentence]:
    """A blank line ends a sentence; a single line break does not."""
    for paragraph in _PARAGRAPH.finditer(text):
        for found in sentencex.get_sentence_boundaries("en", paragraph[0].translate(_LINE_BREAKS)):
            start, end = paragraph.start() + found["start_index"], paragraph.start() + found["end_index"]
            if sentence := text[start:end].lstrip():
                yield Sentence(sentence.rstrip(), end - len(sentence))


def for_the_model(sentence: str) -> str:
    """The same characters at the same offsets, however the text was wrapped."""
    return sentence.translate(_LINE_BREAKS)
