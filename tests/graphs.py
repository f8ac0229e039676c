"""Writing small corpora, and reading the graphs built from them."""

from pathlib import Path

import pyarrow.dataset

from kg_pipeline.tables import TABLES

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples/corpus"


def write_corpus(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def rows(output, table):
    return pyarrow.dataset.dataset(Path(output, "parquet", table)).to_table().to_pylist()


def facts(output):
    return {(row["subject"], row["relation"], row["object"]) for row in rows(output, "facts")}


def all_rows(output):
    return {table: sorted(rows(output, table), key=repr) for table in TABLES}


def assert_same_graph(output, other, tolerance=2e-4):
    """A confidence may differ in its last digit, as its sentence's batch does."""
    for table in TABLES:
        ours, theirs = (
            sorted(
                (repr(row | {"confidence": None}), row.get("confidence", 0)) for row in rows(folder, table)
            )
            for folder in (output, other)
        )
        assert [row for row, _ in ours] == [row for row, _ in theirs], table
        assert all(abs(a - b) <= tolerance for (_, a), (_, b) in zip(ours, theirs, strict=True)), table
