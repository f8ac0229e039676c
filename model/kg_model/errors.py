"""The root of every error that a user can put right."""


class KgError(Exception):
    """The message is one line that names the thing at fault and the cause."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote in one of ours."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
