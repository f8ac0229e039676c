"""Reading `--entities`: CSV or Parquet with the columns id or iri, name, and optionally type and aliases."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import quote

import chardet
import pyarrow as pa
import pyarrow.parquet as pq

from kg_model.errors import KgError, first_line
from kg_pipeline import storage
from kg_pipeline.schema.checks import is_iri, suggestion
from kg_pipeline.schema.definition import Schema

_COLUMNS = ("id", "iri", "name", "type", "aliases")
_OTHER_HEADINGS = {"entity_id": "id", "external_iri": "iri", "uri": "iri", "alias": "aliases"}
_HEADER_WITHIN = 20  # lines; a spreadsheet may have a title above it
_EXPECTED = "expected a header with name, id or iri, and optionally type and aliases"

Rows = Iterator[tuple[str, Sequence[Any]]]  # where in the file, and the cells


class Known(NamedTuple):
    id: str
    name: str
    type: str  # empty leaves it to the mentions
    iri: str


def read_entities(path: str, schema: Schema) -> Iterator[tuple[Known, list[str]]]:
    """Each row with its aliases, streamed."""
    if not storage.exists(path):
        raise KgError(f"{path}: no such file of entities")
    types = {label.casefold(): name for name, t in schema.entity_types.items() for label in t.labels}
    types |= {name.casefold(): name for name in schema.entity_types} | {"": ""}
    try:
        with storage.open_file(path) as file:
            start = file.read(1 << 20)
            file.seek(0)
            rows = _parquet_rows(file) if start.startswith(b"PAR1") else _csv_rows(file, start)
            places = _column_places(next(rows)[1])
            for where, cells in rows:
                values = [cells[n] if n is not None and n < len(cells) else None for n in places]
                try:
                    yield _entity(values, types)
                except ValueError as error:
                    raise ValueError(f"{where}: {error}") from error
    except UnicodeError as error:
        raise KgError(f"{path}: its encoding is mixed or unclear; save it as UTF-8") from error
    except (OSError, ValueError, csv.Error, pa.ArrowException) as error:
        raise KgError(f"{path}: {first_line(error)}") from error


def _column(heading: str) -> str:
    name = "_".join(heading.casefold().split())
    return _OTHER_HEADINGS.get(name, name)


def _is_header(cells: Sequence[str]) -> bool:
    columns = set(map(_column, cells))
    return "name" in columns and not columns.isdisjoint(("id", "iri"))


def _column_places(header: Sequence[str]) -> list[int | None]:
    columns = list(map(_column, header))
    for column in _COLUMNS:
        if columns.count(column) > 1:
            raise ValueError(f"the column {column} is there twice")
    return [columns.index(column) if column in columns else None for column in _COLUMNS]


def _parquet_rows(file: BinaryIO) -> Rows:
    parquet = pq.ParquetFile(file)
    header = [name for name in parquet.schema_arrow.names if _column(name) in _COLUMNS]
    if not _is_header(header):
        raise ValueError(f"{_EXPECTED}; found {', '.join(parquet.schema_arrow.names)}")
    yield "header", header
    batches = parquet.iter_batches(columns=header)
    rows = (row for batch in batches for row in zip(*batch.to_pydict().values(), strict=True))
    yield from ((f"row {number}", row) for number, row in enumerate(rows, 1))


def _csv_rows(file: BinaryIO, start: bytes) -> Rows:
    detected = chardet.detect(start)["encoding"]
    text = io.TextIOWrapper(file, "utf-8" if detected in (None, "ascii") else detected, newline="")
    # The delimiter is the one that makes a header, which is surer than sniffing.
    for above, line in enumerate(islice(text, _HEADER_WITHIN), 1):
        for delimiter in ",;\t|":
            header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if not _is_header(header):
                continue
            yield "header", header
            reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
            where = f"line {above + 1}"
            try:
                for cells in reader:
                    if "".join(cells[len(header) :]).strip():
                        raise csv.Error(
                            f"more cells than the header has; quote those that hold {delimiter!r}"
                        )
                    if cells != header and "".join(cells).strip():
                        yield where, cells
                    where = f"line {above + reader.line_num + 1}"
            except csv.Error as error:
                raise ValueError(f"{where}: {error}") from error
            return
    raise ValueError(_EXPECTED)


def _entity(values: list[Any], types: dict[str, str]) -> tuple[Known, list[str]]:
    id_, iri, name, type_ = (_text(value) for value in values[:4])
    aliases = values[4] if isinstance(values[4], list) else re.split("[|;]", _text(values[4]))
    if not name or not (id_ or iri):
        raise ValueError("no name" if not name else f"{name} has no id or iri")
    if type_.casefold() not in types:
        raise ValueError(f"the schema has no type {type_}; {suggestion(type_, filter(None, types.values()))}")
    external = _iri_of(iri or id_)
    if iri and external != iri and not external.startswith("http"):
        raise ValueError(f"{iri} is not an absolute IRI; a plain identifier goes in the column id")
    return Known(id_ or external, name, types[type_.casefold()], external), list(
        filter(None, map(_text, aliases))
    )


def _text(value: object) -> str:
    return "" if value is None else " ".join(str(value).replace("\0", "").split())


def _iri_of(identifier: str) -> str:
    if re.fullmatch(r"Q[1-9][0-9]*", identifier):
        return f"http://www.wikidata.org/entity/{identifier}"
    if ":" in identifier and is_iri(identifier):
        return identifier
    return f"urn:kg-pipeline:id:{quote(identifier, safe='')}"
