"""What pronouns and short forms add: python benchmarks/reference_ablation.py GOLD.json.gz FOLDER

Runs the main job on a DocRED-format file, with and without their resolution, and scores both graphs by the
gold facts. The model runs once. The graphs stay in FOLDER/with and FOLDER/without.

An end of a fact names a gold entity when its mention, or its entity's name, is one of that entity's mentions.
A short form that was resolved to a longer name is judged by that name alone, so a wrong antecedent counts.
"""

import argparse
import gzip
import json
import re
import shutil
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pyarrow.dataset

from kg_model.datasets.prose import Prose
from kg_pipeline.build import build_graph
from kg_pipeline.normalize.graph import BuildGraph

INVERSES = {
    "P150": "P131", "P527": "P361", "P156": "P155", "P1376": "P36", "P355": "P749",
    "P1366": "P1365", "P22": "P40", "P25": "P40", "P1344": "P710", "P674": "P1441",
}  # fmt: skip
SYMMETRIC = ("P26", "P3373", "P190")

Fact = tuple[str, str, str]  # an end is a gold entity's number after "#", or else a name


def folded(subject: str, relation: str, object_: str) -> Fact:
    if relation in INVERSES or (relation in SYMMETRIC and subject > object_):
        return object_, INVERSES.get(relation, relation), subject
    return subject, relation, object_


def squashed(name: str) -> str:
    return re.sub(r"\W", "", name.casefold())


def ends(mention: str, name: str, gold: dict[str, set[str]]) -> list[str]:
    mention, name = squashed(mention), squashed(name)
    found = gold[name] if gold[name] and mention in name else gold[name] | gold[mention]
    return sorted(found) or [name]


def score(documents: list[dict[str, Any]], output: Path) -> str:
    facts, rows = (
        pyarrow.dataset.dataset(output / "parquet" / t).to_table().to_pylist() for t in ("facts", "evidence")
    )
    by_id = {fact["fact_id"]: fact for fact in facts}
    evidence = defaultdict(list)
    for row in rows:
        evidence[row["doc_id"]].append((row, by_id[row["fact_id"]]))
    made = right = total = 0
    for number, document in enumerate(documents):
        entities = defaultdict(set)
        for index, mentions in enumerate(document["vertexSet"]):
            for mention in mentions:
                entities[squashed(mention["name"])].add(f"#{index}")
        gold = {folded(f"#{label['h']}", label["r"], f"#{label['t']}") for label in document["labels"]}
        found = set()
        for row, fact in evidence[f"doc-{number}"]:
            readings = [
                folded(subject, fact["relation_iri"].rpartition("/")[2], object_)
                for subject in ends(row["subject_text"], fact["subject"], entities)
                for object_ in ends(
                    row["object_text"], fact["object"] if fact["object_id"] else row["object_text"], entities
                )
            ]
            found.add(next((reading for reading in readings if reading in gold), readings[0]))
        made, right, total = made + len(found), right + len(found & gold), total + len(gold)
    return f"precision {100 * right / max(made, 1):.1f}, document recall {100 * right / total:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--documents", type=int, help="take only the first so many")
    arguments = parser.parse_args()
    documents = json.loads(gzip.decompress(arguments.gold.read_bytes()))[: arguments.documents]
    corpus, with_, without = (arguments.folder / name for name in ("corpus", "with", "without"))
    corpus.mkdir(parents=True, exist_ok=True)
    with (corpus / "documents.jsonl").open("w", encoding="utf-8") as file:
        for number, document in enumerate(documents):
            text = " ".join(Prose(tokens).text for tokens in document["sents"])
            print(json.dumps({"id": f"doc-{number}", "text": text}), file=file)

    model = build_graph(corpus, with_).model
    shutil.rmtree(without, ignore_errors=True)
    shutil.copytree(with_, without, symlinks=True)  # for the kept results
    with patch("kg_pipeline.pipeline.BuildGraph", partial(BuildGraph, refer=False)):
        if build_graph(corpus, without).model != model:
            raise SystemExit("the model changed between the two runs")
    for output in (without, with_):
        print(f"{output.name} pronouns and short forms: {score(documents, output)}")


if __name__ == "__main__":
    main()
