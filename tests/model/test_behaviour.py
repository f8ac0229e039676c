"""Kinds of sentence that the bundled model must get right, through the whole pipeline at its defaults."""

import json
from collections import defaultdict
from pathlib import Path

import pytest

from kg_model.records import Triple, mention_at
from kg_pipeline import build_graph
from recipes.general.labels import SYMMETRIC
from recipes.general.written import example_of, parse_line
from tests.graphs import rows, write_corpus


def read_suite():
    kind = None
    for line in Path(__file__).with_name("behaviour.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            kind = line[2:]
        elif line:
            yield kind, example_of(parse_line(line))


SUITE = list(read_suite())


def claim(subject, relation, object_):
    first, second = sorted([subject, object_]) if relation in SYMMETRIC else (subject, object_)
    return first, relation, second


def passes(example, found):
    """Every labelled fact is found with its exact mentions, and nothing that the labels deny."""
    stated = {claim(t.subject.text, t.relation, t.object.text) for t in example.facts}

    def is_denied(subject, relation, object_):
        ends = [
            [m for m in example.mentions if m.text == text] or [mention_at("", 0, 0)]
            for text in (subject, object_)
        ]
        return all(example.is_judged(Triple(s, relation, o)) for s in ends[0] for o in ends[1])

    return stated <= found and not any(is_denied(*extra) for extra in found - stated)


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("behaviour")
    lines = (
        json.dumps({"id": str(number), "text": example.text}) for number, (_, example) in enumerate(SUITE)
    )
    manifest = build_graph(write_corpus(folder / "in", {"suite.jsonl": "\n".join(lines)}), folder / "out")
    label_of = {name: relation["labels"][0] for name, relation in manifest.graph_schema["relations"].items()}
    relation_of = {fact["fact_id"]: fact["relation"] for fact in rows(folder / "out", "facts")}
    found = defaultdict(set)
    # A sentence on its own gives its pronouns no antecedent, so their facts end as rejections.
    unresolved = [row for row in rows(folder / "out", "rejected") if row["reason"] == "unresolved_pronoun"]
    for row in rows(folder / "out", "evidence") + unresolved:
        relation = row.get("relation") or relation_of[row["fact_id"]]
        found[row["doc_id"]].add(
            claim(row["subject_text"], label_of.get(relation, relation), row["object_text"])
        )
    outcome = defaultdict(list)
    for number, (kind, example) in enumerate(SUITE):
        outcome[kind].append(passes(example, found[str(number)]))
        if not outcome[kind][-1]:
            print(f"{kind}: {example.text} {sorted(found[str(number)])}")
    print({kind: f"{sum(results)}/{len(results)}" for kind, results in outcome.items()})
    return outcome


def test_nine_in_ten_pass(verdicts):
    results = [result for results in verdicts.values() for result in results]
    assert len(results) >= 100
    assert sum(results) / len(results) >= 0.9


def test_each_kinds_leading_example_passes(verdicts):
    assert [kind for kind, results in verdicts.items() if not results[0]] == []
