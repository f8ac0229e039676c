"""Paragraphs, headings and list items: which line breaks end a block, and which only wrap it."""

import re
from collections.abc import Iterator
from itertools import pairwise

_LINE = re.compile(r"([^\r\n\f\u2029]*)(\r\n|.|\Z)", re.DOTALL)
_MARKED_HEADING = re.compile(r"#{1,6} |[-=_*~]{3,}$")
_CLOSING_TAG = re.compile(r"</(?:p|div|h[1-6]|li|t[dh])>")
_BULLET = re.compile(r"[•◦▪⁃]|(?:[-*+]|\d{1,2}[.)])\s")
_FULL_STOP = re.compile(r"[.!?。！？]")
_UNFINISHED = re.compile(
    r"(?:[,&(，、]|\w-|\b(?:a|an|and|as|at|by|for|from|in|is|of|on|or|the|to|was|with|Mrs?\.|Dr\.|[A-Z]\.))$"
)
_OPENERS = frozenset(["A", "After", "An", "He", "In", "It", "On", "She", "The", "They", "This", "We"])
# A wrapped line and the next word fill at least this share of the width, even in a proportional font.
_FULL, _FULL_AT_THE_TOP = 0.75, 0.9
_WIDEST_WRAP = 200
_NEIGHBOURS = 3

Span = tuple[int, int]


def blocks_of(text: str) -> Iterator[Span]:
    for start, end in _blocks_by_lines(text):
        for tag in _CLOSING_TAG.finditer(text, start, end):
            yield start, tag.end()
            start = tag.end()
        yield start, end


def _blocks_by_lines(text: str) -> Iterator[Span]:
    for number, spans in enumerate(_paragraphs(text)):
        start = spans[0][0]
        if len(spans) > 1:
            for line in _last_lines([text[first:last].strip() for first, last in spans], number == 0):
                yield start, spans[line][1]
                start = spans[line + 1][0]
        yield start, spans[-1][1]


def _paragraphs(text: str) -> Iterator[list[Span]]:
    lines: list[Span] = []
    for match in _LINE.finditer(text):
        is_blank = not match[1].strip()
        if not is_blank:
            lines.append(match.span(1))
        if lines and (is_blank or match[2] in ("", "\f", "\u2029")):
            yield lines
            lines = []


def _last_lines(lines: list[str], opens_document: bool) -> Iterator[int]:
    """The lines of a paragraph after which its writer broke on purpose."""
    widths = [len(line) if " " in line or not line.isascii() else 0 for line in lines]  # not a long address
    is_list = not any(_FULL_STOP.search(line) or line[0].islower() for line in lines)
    in_item = False
    for number, (line, following) in enumerate(pairwise(lines)):
        word = following.split(None, 1)[0]
        in_item = in_item or bool(_BULLET.match(line))
        is_marked = _MARKED_HEADING.match(line) or _MARKED_HEADING.match(following)
        opens_item = _BULLET.match(following) and (in_item or line.endswith((":", ".")))
        if is_marked or opens_item:
            yield number
        elif not word.islower() and not _UNFINISHED.search(line[-8:]):
            at_the_top = opens_document and number == 0
            width = max(widths[max(0, number - _NEIGHBOURS) : number + _NEIGHBOURS + 1])
            # Chinese and Japanese wrap after any character.
            needed = len(line) + 1 + (1 if word[0] >= "\u3000" else len(word))
            has_room = needed <= width * (_FULL_AT_THE_TOP if at_the_top else _FULL)
            # A heading may be as wide as the text below it.
            is_title = number == 0 and word in _OPENERS and (at_the_top or _in_title_case(line))
            if is_list or has_room or is_title or len(line) > _WIDEST_WRAP:
                yield number


def _in_title_case(line: str) -> bool:
    return all(not word[0].islower() for word in line.split() if len(word) > 4)
