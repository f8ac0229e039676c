"""What a query gives back, whichever store was asked."""

import json
import math
from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from kg_model.errors import KgError


class Answer(NamedTuple):
    """Its values are JSON's. A date is ISO text, a node or relationship a dict, a path a list of those."""

    columns: list[str]
    rows: list[list[Any]]
    warnings: tuple[str, ...] = ()

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


class Store(Protocol):
    def ask(self, query: str, parameters: Mapping[str, object], timeout: float) -> Answer: ...


def out_of_time(seconds: float) -> KgError:
    return KgError(f"the query ran for more than {seconds:g} s; narrow it, or raise --timeout")


def not_read_only() -> KgError:
    return KgError("queries are read-only, and this one would change the graph")


def jsonable(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)  # JSON has no NaN or Infinity, so they become strings
    if value is None or isinstance(value, str | int | float):
        return value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
