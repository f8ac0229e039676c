"""The root of every error that a user can put right."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class KgError(Exception):
    """The message is one line that names the thing at fault and the cause."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote in one of ours."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


def first_problem(error: "ValidationError") -> str:
    problem = error.errors()[0]
    field, cause = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
    return f"{field}: {cause}" if field else cause
