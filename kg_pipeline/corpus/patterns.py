"""An input such as `news/**/*.txt`."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

_MAGIC = re.compile(r"[*?[]")


def split_pattern(source: str, is_literal: Callable[[str], bool]) -> tuple[str, list[str]]:
    """The folder, and the parts below it. A folder that exists is no pattern, though it be named `a [1]`."""
    parts = source.split("/")
    for index, part in enumerate(parts):
        if _MAGIC.search(part) and not is_literal("/".join(parts[: index + 1])):
            return "/".join(parts[:index]) or "/", parts[index:]
    return source, []


def matches(pattern: Sequence[str], parts: Sequence[str], is_folder: bool = False) -> bool:
    """A folder that matches brings all its files. With `is_folder`: whether anything below it could match."""
    if not pattern or not parts:
        return not pattern or is_folder
    if pattern[0] == "**":
        return matches(pattern[1:], parts, is_folder) or matches(pattern, parts[1:], is_folder)
    return fnmatchcase(parts[0].lower(), pattern[0].lower()) and matches(pattern[1:], parts[1:], is_folder)
