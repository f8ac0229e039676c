"""What a query gives back, whichever store was asked."""

from typing import Any, NamedTuple

from kg_model.errors import KgError


class Answer(NamedTuple):
    """A node or a relationship is a dict of its properties; a path is a list of those, in order."""

    columns: list[str]
    rows: list[list[Any]]
    warnings: tuple[str, ...] = ()

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


def out_of_time(seconds: float) -> KgError:
    return KgError(f"the query ran for more than {seconds:g} s; narrow it, or raise --timeout")


def not_read_only() -> KgError:
    return KgError("queries are read-only, and this one would change the graph")
