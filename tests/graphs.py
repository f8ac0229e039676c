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
