"""The whole transform on real Beam. One corpus holds many cases, whose names keep them apart."""

from collections import Counter

import pytest

from kg_pipeline.normalize.literals import XSD
from kg_pipeline.normalize.rules import Reason
from tests.normalize.building import Tables, build, documents, facts

TEXTS = {
    "curie": [
        "[Marie Curie|P] was a [Polish|L] chemist who spoke [Polish|L].; 0 citizen 1; 0 speaks 2",
        "[She|P] married [Pierre Curie|P].; 0 spouse 1 0.8; 1 spouse 0 0.7",
        "[Curie|P] was born in [Warsaw|L], [Poland|L], [7 November 1867|D].; 0 born_in 1; 0 born 3; 1 in 2",
    ],
    "curie 2": ["[Dr. Marie Curie|P] was born on [November 7, 1867|D].; 0 born 1 0.95"],
    "curie 3": ["[MARIE CURIE|P] (born [1867|D]).; 0 born 1"],
    "acme 1": ["[Acme Inc.|O] employs [Jo Bloggs|P] and [1,200|N] others.; 0 employs 1; 0 staff 2"],
    "acme 2": ["[Acme|O] is based in [Leeds|L].; 0 based_in 1 0.6"],
    "acme 3": ["[ACME Incorporated|O] is based in [York|L].; 0 based_in 1 0.99"],
    "acme mistyped": ["[Acme|P] is based in [Leeds|L].; 0 based_in 1 0.6"],
    "jordan 1": ["[Amman|L] is in [Jordan|L].; 0 in 1", "[Jordan|L] is dry."],
    "jordan 2": ["[Jordan|P] was born in [Brooklyn|L].; 0 born_in 1"],
    "jordan 3": ["[Mr Jordan|P] was born in [Cork|L].; 0 born_in 1"],
    "jordan 4": ["[Jordan|P] was born in [Hull|L].; 0 born_in 1"],
    "smith 1": ["[John Smith|P] was born on [3 March 1950|D] in [Bath|L].; 0 born 1; 0 born_in 2"],
    "smith 2": ["[John Smith|P] was born in [1971|D] in [Ely|L].; 0 born 1; 0 born_in 2"],
    "smith 3": ["[John Smith|P] was born in [1950|D].; 0 born 1"],
    "smith 4": ["[John Smith|P] works for [Bolt|O].; 0 works_for 1"],
    "alias": ["[Nikos Aliagas|P] ([Greek|X]: [Νίκος Αλιάγας|P]) was born in [Lyon|L].; 0 born_in 3"],
    "tolkien 1": ["[J.R.R. Tolkien|P] wrote [The Hobbit|X].; 1 made_by 0"],
    "tolkien 2": ["[John Ronald Reuel Tolkien|P] wrote [the Hobbit|X].; 1 made_by 0"],
    "who 1": ["The [World Health Organization|O] ([WHO|O]) began in [1948|D].; 0 founded 2"],
    "who 2": ["[WHO|O] is based in [Geneva|L].; 0 based_in 1"],
    "merck 1": ["[Merck KGaA|O] is based in [Darmstadt|L].; 0 based_in 1"],
    "merck 2": ["[Merck & Co., Inc.|O] is based in [Rahway|L].; 0 based_in 1"],
    "paris 1": ["[Paris|L], [Texas|L], is small.; 0 in 1"],
    "paris 2": ["[Paris|L], [France|L], is large.; 0 in 1"],
    "term": ['[Zeta Ltd|O] (the "[Supplier|O]") agrees.', "The [Supplier|O] is in [Hove|L].; 0 based_in 1"],
    "rejects": [
        "[He|P] left [Oslo|L].; 0 born_in 1",
        "[Ann Lee|P] left [Oslo|L] on [03/04/1950|D].; 0 unused 1; "
        "0 born_in 1 0.2; 0 born 2; 1 born_in 0; 0 spouse 1",
        "[Oslo|L] is [Oslo|L].; 0 in 1",
        "[Vega|O] has [Ann Lee|P].; 0 owned_by 1 0.7",
    ],
    "empty": [],
}
CORPUS = documents(TEXTS)


@pytest.fixture(scope="module")
def graph() -> Tables:
    return build(CORPUS, n_parts=3)


def named(graph: Tables, name: str) -> list[dict]:
    return [row for row in graph["entities"] if name in (row["name"], *row["aliases"])]


def about(graph: Tables, entity: dict) -> set[tuple[str, str]]:
    return {
        (row["relation"], row["object"]) for row in graph["facts"] if row["subject_id"] == entity["entity_id"]
    }


def test_every_triple_is_evidence_or_rejected(graph):
    triples = sum(len(extraction.triples) for document in CORPUS for extraction in document.extractions)
    assert len(graph["evidence"]) + len(graph["rejected"]) == triples
    assert Counter(row["reason"] for row in graph["rejected"]) == Counter([*Reason, Reason.BELOW_THRESHOLD])
    assert Counter(row["fact_id"] for row in graph["evidence"]) == {
        f["fact_id"]: f["support"] for f in graph["facts"]
    }
    assert {row["doc_id"] for row in graph["documents"]} == TEXTS.keys()


def test_offsets_count_from_the_document(graph):
    texts = {d.doc_id: " ".join(sentence.text for sentence in d.sentences) for d, _ in CORPUS}
    for row in graph["evidence"]:
        text = texts[row["doc_id"]]
        assert text.startswith(row["sentence"], row["sentence_start"])
        for end in ("subject", "object"):
            assert text[row[f"{end}_start"] : row[f"{end}_end"]] == row[f"{end}_text"]


def test_entities_are_exactly_the_ends_of_facts(graph):
    ends = {row[end] for row in graph["facts"] for end in ("subject_id", "object_id")} - {None}
    assert sorted(row["entity_id"] for row in graph["entities"]) == sorted(ends)
    mentions = Counter()
    for row in graph["mentions"]:
        mentions[row["entity_id"]] += row["mentions"]
    assert mentions == {row["entity_id"]: row["mentions"] for row in graph["entities"]}


def test_forms_of_a_name_are_one_entity_even_when_one_is_mistyped(graph):
    (acme,) = named(graph, "Acme")
    assert (acme["name"], acme["type"], acme["aliases"]) == (
        "Acme Inc.",
        "Organization",
        ["ACME Incorporated", "Acme"],
    )
    assert about(graph, acme) == {("based_in", "Leeds"), ("based_in", "York"), ("staff", "1200")}
    assert [row["name"] for row in named(graph, "J.R.R. Tolkien")] == ["John Ronald Reuel Tolkien"]
    (who,) = named(graph, "WHO")
    assert (who["name"], about(graph, who)) == (
        "World Health Organization",
        {("founded", "1948"), ("based_in", "Geneva")},
    )


def test_a_transliteration_is_only_an_alias(graph):
    assert [row["name"] for row in named(graph, "Νίκος Αλιάγας")] == ["Nikos Aliagas"]


def test_a_defined_term_is_no_alias(graph):
    assert ("Zeta Ltd", "based_in", "Hove") in facts(graph)
    assert named(graph, "Supplier") == []


def test_namesakes_stay_apart(graph):
    assert Counter(row["type"] for row in named(graph, "Jordan") + named(graph, "Mr Jordan")) == {
        "Person": 3,
        "Place": 1,
    }
    assert len(named(graph, "Paris")) == 2
    assert (
        len(named(graph, "Merck KGaA") + named(graph, "Merck & Co., Inc."))
        == len({row["subject_id"] for row in graph["facts"] if row["subject"].startswith("Merck")})
        == 2
    )


def test_dates_of_birth_tell_people_apart(graph):
    assert sorted(sorted(about(graph, smith)) for smith in named(graph, "John Smith")) == [
        [("born", "1950"), ("born", "1950-03-03"), ("born_in", "Bath")],
        [("born", "1971"), ("born_in", "Ely")],
        [("works_for", "Bolt")],
    ]


def test_a_demonym_is_its_country_only_where_a_place_is_meant(graph):
    assert {("Marie Curie", "citizen", "Poland"), ("Marie Curie", "speaks", "Polish")} <= facts(graph)
    assert [(row["type"], row["aliases"]) for row in named(graph, "Poland") + named(graph, "Polish")] == [
        ("Place", []),
        ("Other", []),
    ]


def test_evidence_follows_its_fact(graph):
    (job,) = (row for row in graph["facts"] if row["subject"] == "Jo Bloggs")
    assert [e["subject_text"] for e in graph["evidence"] if e["fact_id"] == job["fact_id"]] == ["Jo Bloggs"]
    (marriage,) = (row for row in graph["facts"] if row["relation"] == "spouse")
    subject = {"Marie Curie": "She"}.get(marriage["subject"], marriage["subject"])
    assert [e["subject_text"] for e in graph["evidence"] if e["fact_id"] == marriage["fact_id"]] == [subject]
    assert (marriage["confidence"], marriage["support"]) == (0.8, 1)
    assert [row["relation"] for row in graph["rejected"] if row["reason"] == "duplicate"] == ["spouse"]


def test_rival_values_are_kept_and_the_best_is_marked(graph):
    rows = [
        row
        for row in graph["facts"]
        if (row["subject"], row["relation"]) in {("Acme Inc.", "based_in"), ("Marie Curie", "born")}
    ]
    assert {
        (r["object"], r["object_datatype"], r["support"], r["preferred"], r["best_doc_id"]) for r in rows
    } == {
        ("Leeds", None, 2, True, "acme 2"),
        ("York", None, 1, False, "acme 3"),
        ("1867-11-07", XSD + "date", 2, True, "curie 2"),
        ("1867", XSD + "gYear", 1, False, "curie 3"),
    }


def test_ids_survive_unrelated_documents(graph):
    smaller = build(
        [document for document in CORPUS if document.document.doc_id.startswith(("smith", "acme"))]
    )
    for table in ("entities", "facts"):
        assert smaller[table] and all(row in graph[table] for row in smaller[table])


def test_min_confidence_replaces_every_threshold():
    graph = build(documents({"rejects": TEXTS["rejects"]}), min_confidence=0.15)
    assert facts(graph) == {("Ann Lee", "born_in", "Oslo"), ("Vega", "owned_by", "Ann Lee")}


def test_no_documents_give_no_rows():
    assert not any(build([]).values())


def test_replayed_bundles_change_nothing(graph):
    assert build(CORPUS, n_parts=3, options={"direct_runner_bundle_repeat": 1}) == graph
