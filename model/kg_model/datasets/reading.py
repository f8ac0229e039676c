"""A labelled file as examples, whatever its layout."""

from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from kg_model.datasets.copyre import CopyRe
from kg_model.datasets.docred import DocRed
from kg_model.datasets.duie import Duie
from kg_model.datasets.files import read_records
from kg_model.datasets.layout import Layout
from kg_model.datasets.semeval import SemEval
from kg_model.datasets.spert import Spert
from kg_model.datasets.table import Row
from kg_model.datasets.triple_list import TripleList
from kg_model.errors import KgError, first_problem
from kg_model.records import NOWHERE, Example

LAYOUTS: dict[str, type[Layout]] = {
    "CasRel": TripleList,
    "CopyRE": CopyRe,
    "DuIE": Duie,
    "SpERT": Spert,
    "DocRED": DocRed,
    "SemEval": SemEval,
    "table": Row,
}


class LabelledData(NamedTuple):
    path: Path
    layout: str
    examples: list[Example]
    remarks: list[str]

    @property
    def given_pairs(self) -> bool:
        return LAYOUTS[self.layout].given_pairs

    def describe(self) -> str:
        facts = [fact for example in self.examples for fact in example.facts]
        n_relations = len({fact.relation for fact in facts})
        counts = f"{len(self.examples):,} texts, {len(facts):,} triples, {n_relations} relations"
        return "\n".join(
            f"{self.path}: {line}" for line in (f"{self.layout} layout, {counts}", *self.remarks)
        )


def read_labelled(path: Path) -> LabelledData:
    name, records = "", []
    for place, fields in read_records(path):
        name = name or _recognize(fields, f"{path}: {place}")
        try:
            records.append(LAYOUTS[name].model_validate(fields))
        except ValidationError as error:
            raise KgError(f"{path}: {place}: {first_problem(error)}") from error
    everything = LAYOUTS[name].read(records) if records else []
    examples = [example for example in everything if example.text.strip()]
    if not examples:
        raise KgError(f"{path}: holds no labelled text")
    remarks = LAYOUTS[name].remarks(records) + _unfound(examples)
    if blank := len(everything) - len(examples):
        remarks.append(f"{blank:,} texts are blank, and are left out")
    return LabelledData(path, name, examples, remarks)


def _recognize(record: object, place: str) -> str:
    if not isinstance(record, dict):
        raise KgError(f"{place}: expected a JSON object, got {type(record).__name__}")
    required = {
        name: [key for key, field in layout.model_fields.items() if field.is_required()]
        for name, layout in LAYOUTS.items()
    }
    for name, keys in required.items():
        if record.keys() >= set(keys):
            return name
    nearest = max(required, key=lambda name: len(record.keys() & required[name]))
    raise KgError(
        f"{place}: the fields {', '.join(list(record)[:8]) or '(none)'} fit no layout; "
        f"the nearest, {nearest}, has {', '.join(required[nearest])}"
    )


def _unfound(examples: list[Example]) -> list[str]:
    lost = [
        f"{(fact.subject if fact.subject.start == NOWHERE else fact.object).text!r} "
        f"is not in {example.text[:80]!r}"
        for example in examples
        for fact in example.facts
        if NOWHERE in (fact.subject.start, fact.object.start)
    ]
    summary = f"{len(lost):,} triples name something that their text lacks, so no model can find them:"
    return [summary, *(f"  {line}" for line in lost[:5])] if lost else []
