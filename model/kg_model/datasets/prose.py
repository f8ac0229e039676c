"""Pre-tokenized data as the prose that the model will meet in use."""

import re
from collections.abc import Sequence

from kg_model.records import Mention, mention_at
from kg_model.scripts import is_ideographic

_SPELLINGS = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"}
_JOINS_LEFT = re.compile(r"[,.;:!?%)\]”’]|['’](s|re|ve|ll|d|m)?|n['’]t|[-/]")
_JOINS_RIGHT = re.compile(r"[(\[$£€“‘]|[-/]")


class Prose:
    """Tokens joined with natural spacing."""

    def __init__(self, tokens: Sequence[str], join_unspaced: bool = False) -> None:
        """With `join_unspaced`, no space goes beside a Chinese or Japanese character."""
        self.text = ""
        self._offsets = []
        joined, in_quote = True, False
        for token in tokens:
            token = _SPELLINGS.get(token, token.strip())
            is_quote = token == '"'
            joined |= join_unspaced and any(map(is_ideographic, self.text[-1:] + token[:1]))
            if token and not (joined or _JOINS_LEFT.fullmatch(token) or (is_quote and in_quote)):
                self.text += " "
            self._offsets.append((len(self.text), len(self.text) + len(token)))
            self.text += token
            in_quote ^= is_quote
            if token:
                joined = bool(_JOINS_RIGHT.fullmatch(token)) or (is_quote and in_quote)

    def mention(self, first_token: int, end_token: int, type_: str = "") -> Mention:
        """`end_token` is exclusive."""
        start, end = self._offsets[first_token][0], self._offsets[end_token - 1][1]
        return mention_at(self.text, end - len(self.text[start:end].lstrip()), end, type_)
