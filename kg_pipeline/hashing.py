"""Names made from content."""

import hashlib
from collections.abc import Iterable


def digest(parts: Iterable[str]) -> str:
    """128 bits in hex."""
    hasher = hashlib.sha256()
    for part in parts:
        encoded = part.encode("utf-8", "surrogatepass")
        hasher.update(len(encoded).to_bytes(8, "little") + encoded)
    return hasher.hexdigest()[:32]


def fraction(text: str) -> float:
    """A number from 0 to 1 that depends on the text alone."""
    return int(digest([text])[:12], 16) / 16**12


KEY_BYTES = 16


def key_of(content: bytes | memoryview) -> bytes:
    return hashlib.sha256(content).digest()[:KEY_BYTES]


def split_keys(joined: bytes) -> list[bytes]:
    return [joined[start : start + KEY_BYTES] for start in range(0, len(joined), KEY_BYTES)]
