"""What the model needs to know of writing systems and languages."""

import re
from collections.abc import Sequence

_FIRST_UNSPACED_SCRIPT = 0x2E80
_IDEOGRAPHIC = re.compile("[\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]")
# Common in English, and rare as words of its neighbours.
_ENGLISH = re.compile(
    r"\b(the|of|and|to|with|by|for|from|that|is|was|were|has|have|are|at|it|its|his|her|she|who|which|born)\b",
    re.I,
)
_SAMPLE = 2000


def is_unspaced(character: str) -> bool:
    """Whether it is Chinese, Japanese or Korean, where a name need not end at a space."""
    return ord(character) >= _FIRST_UNSPACED_SCRIPT


def is_ideographic(character: str) -> bool:
    """Whether it is Chinese or Japanese, which put no spaces between words."""
    return bool(_IDEOGRAPHIC.match(character))


def has_many_ideographs(texts: Sequence[str]) -> bool:
    sample = _sample(texts)
    return len(_IDEOGRAPHIC.findall(sample)) > 0.02 * len(sample)


def is_english(texts: Sequence[str]) -> bool:
    sample = _sample(texts)
    return not has_many_ideographs(texts) and len(_ENGLISH.findall(sample)) > 0.07 * len(sample.split())


def _sample(texts: Sequence[str]) -> str:
    return " ".join(texts[:: len(texts) // _SAMPLE + 1])
