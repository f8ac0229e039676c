"""Public sets that label only some pairs or some relations of a sentence."""

import gzip
import html
import json
import re
import tarfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from kg_model.datasets.prose import Prose
from kg_model.records import ANY_RELATION, UNSURE, Example, Mention, Triple, gap, mention_at
from recipes.general.anaphors import is_anaphor
from recipes.general.corpora import read_json
from recipes.general.labels import directed, only

_MAX_CHARACTERS = 330
_FEWREL_PER_RELATION = 450
_KNOWLEDGENET = {
    "EMPLOYEE_OR_MEMBER_OF": "P108", "PLACE_OF_RESIDENCE": "P551", "SPOUSE": "P26", "PLACE_OF_BIRTH": "P19",
    "EDUCATED_AT": "P69", "HEADQUARTERS": "P159", "CHILD_OF": "P22", "DATE_OF_BIRTH": "P569",
    "FOUNDED_BY": "P112", "CEO": "P169", "NATIONALITY": "P27", "POLITICAL_AFFILIATION": "P102",
    "DATE_OF_DEATH": "P570", "SUBSIDIARY_OF": "P749", "DATE_FOUNDED": "P571",
}  # fmt: skip
_MEMBERSHIP = re.compile(r"member|play|band|signed|[Ff]ellow|team|club|[Pp]arty")
_CORE = {"acquired_by": "P749", "subsidiary_of": "P749", "brand_of": "P127", "traded_on": "P414"}
_CORE_UNRELATED = {"collaboration", "client_of", "competitor_of", "regulated_by"}
_FIRE_TYPES = {
    "Company": "Organization",
    "Person": "Person",
    "Location": "Place",
    "GeopoliticalEntity": "Place",
}


def partial_example(text: str, triples: Iterable[Triple], judged: Iterable[str] = ()) -> list[Example]:
    """The example, if it is short and says something of mentions that our tagger would find."""
    usable = tuple(
        t for t in triples if _is_taggable(t.subject) and _is_taggable(t.object) and gap(t[0], t[2]) >= 0
    )
    mentions = tuple(dict.fromkeys(end for triple in usable for end in (triple.subject, triple.object)))
    example = Example(text, mentions, usable, frozenset(judged), has_all_mentions=False)
    return [example] if len(text) <= _MAX_CHARACTERS and (usable or example.judged) else []


def _is_taggable(mention: Mention) -> bool:
    is_name = not mention.text[:1].islower() and mention.text not in (
        "",
        "I",
        "My",
        "We",
        "Our",
        "They",
        "Their",
    )
    return is_name or is_anaphor(mention)


def fewrel(folder: Path) -> Iterator[Example]:
    rows: dict[str, dict[str, tuple[Mention, Mention]]] = defaultdict(dict)
    for relation, tokens, subject, object_ in _fewrel_rows(folder):
        if len(rows[relation]) < _FEWREL_PER_RELATION:
            prose = Prose(tokens)
            rows[relation][prose.text] = prose.mention(*subject), prose.mention(*object_)
    for relation, sentences in rows.items():
        for text, ends in sentences.items():
            yield from partial_example(text, only(list(directed(ends[0], relation, ends[1]))))


def _fewrel_rows(folder: Path) -> Iterator[tuple[str, list[str], tuple[int, int], tuple[int, int]]]:
    property_of = {name: key for key, (name, _) in read_json(folder / "fewrel/pid2name.json.gz").items()}
    for name in ("fewrel/val_wiki", "fewrel_relate/dev", "fewrel_relate/test"):
        for relation, rows in read_json(folder / f"{name}.json.gz").items():
            for row in rows:
                subject, object_ = row["h"][2][0], row["t"][2][0]
                yield relation, row["tokens"], (subject[0], subject[-1] + 1), (object_[0], object_[-1] + 1)
    for name in ("dev", "train_0.1", "train_0.1.earlier"):
        for row in map(
            json.loads, gzip.decompress((folder / f"wiki80/{name}.txt.gz").read_bytes()).splitlines()
        ):
            yield property_of.get(row["relation"], ""), row["token"], row["h"]["pos"], row["t"]["pos"]
    with tarfile.open(folder / "wiki80_kshot/k-shot.tar.gz") as archive:
        for row in (
            row for file in filter(None, map(archive.extractfile, archive)) for row in json.load(file)
        ):
            ends = ((row[f"{end}_start"], row[f"{end}_end"] + 1) for end in ("subj", "obj"))
            yield property_of.get(row["relation"], ""), row["token"], next(ends), next(ends)


def knowledgenet(folder: Path) -> Iterator[Example]:
    with zipfile.ZipFile(folder / "knowledgenet/human_readable-v10-notest.zip") as archive:
        page = archive.read("human_readable-v10-notest.html").decode()
    facts: dict[str, list[Triple]] = defaultdict(list)
    absent: dict[str, set[str]] = defaultdict(set)
    for row in re.findall(r"<tr>(<td.*?)</tr>", page, re.DOTALL):
        _, _, origin, _, *offsets, name, passage = re.findall(r"<td[^>]*>(.*?)</td>", row, re.DOTALL)
        text, relation = re.sub(r"</?(p|span|a)\b[^>]*>", "", passage)[1:], _KNOWLEDGENET[name]
        if html.unescape(text) != text:
            continue
        if offsets[0] == "-":
            absent[text].add("P40" if relation == "P22" else relation)
        elif not (relation == "P108" and _MEMBERSHIP.search(text)):  # the label does not say which it means
            edges = [int(offset) - int(origin) for offset in offsets]
            subject, object_ = mention_at(text, edges[0], edges[1]), mention_at(text, edges[2], edges[3])
            facts[text] += directed(subject, relation, object_)
            if relation == "P169":
                facts[text] += directed(object_, "P108", subject)
    for text in sorted({*facts, *absent}):
        # Around "her husband", the labels may pair a woman with her own pronoun.
        spouses = {(fact.subject, fact.object) for fact in facts[text] if fact.relation == "P26"}
        if not any((a, c) in spouses for a, b in spouses for other, c in spouses if other == b):
            yield from partial_example(text, only(facts[text]), absent[text])


def core(folder: Path) -> Iterator[Example]:
    for row in read_json(folder / "core/train.json.gz"):
        prose = Prose(row["context"])
        ends = []
        for end in ("e2", "e1") if row["invert_relation"] else ("e1", "e2"):
            last = min(row[f"{end}_end"], len(row["context"]) - 1)
            stray = last > row[f"{end}_start"] and row["context"][last] in ("'s", ".", ",", "'")
            ends.append(prose.mention(min(row[f"{end}_start"], last), last + 1 - stray))
        first, second = ends
        if row["relation"] in _CORE:
            yield from partial_example(
                prose.text, only(list(directed(first, _CORE[row["relation"]], second)))
            )
        elif row["relation"] in _CORE_UNRELATED:
            denied = [Triple(first, ANY_RELATION, second, 0.0), Triple(second, ANY_RELATION, first, 0.0)]
            yield from partial_example(prose.text, denied)


def fire(folder: Path) -> Iterator[Example]:
    for row in read_json(folder / "fire/fire_train.json.gz") + read_json(folder / "fire/fire_dev.json.gz"):
        prose = Prose(row["tokens"])
        spans = [prose.mention(e["start"], e["end"], _FIRE_TYPES.get(e["type"], "")) for e in row["entities"]]
        facts: list[Triple] = []
        related = set()
        for label in row["relations"]:
            subject, object_ = spans[label["head"]], spans[label["tail"]]
            related |= {(subject, object_), (object_, subject)}
            relation = {"Employeeof": "P108", "Subsidiaryof": "P749"}.get(label["type"])
            if label["type"] == "Locatedin" and subject.type == "Place":
                relation = "P131"
            if relation and subject.type and object_.type:
                facts += directed(subject, relation, object_)
        # Two companies that FIRE leaves unlinked merely share the sentence. A purchase may be only planned.
        companies = [span for span in spans if span.type == "Organization"]
        pairs = [
            Triple(a, ANY_RELATION, b, UNSURE if (a, b) in related else 0.0)
            for a in companies
            for b in companies
        ]
        yield from partial_example(prose.text, (*pairs, *only(facts)))
