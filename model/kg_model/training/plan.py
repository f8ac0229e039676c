"""From labelled examples to a network and its settings, with nothing for the user to tune."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

from pydantic import ValidationError

from kg_model.config import ModelConfig, find_model, read_config
from kg_model.errors import KgError, first_problem
from kg_model.network import Network
from kg_model.records import NOWHERE, Example, gap
from kg_model.scripts import has_many_ideographs, is_english
from kg_model.storage import load_network, new_network, trained_tensors
from kg_model.training.alignment import Aligned, align
from kg_model.training.settings import TrainingSettings
from kg_model.training.transfer import take_over

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
UNTYPED_NAME = "Entity"
NO_START = "none"

_LARGE_ENCODER = 50_000_000  # trained parameters
_ADAPTER_RANK = 32
_KERNEL_PARAMETERS = 4_000_000
_WORTH_A_FEATURE = 0.005  # the share of texts that must need it


@dataclass(frozen=True)
class Choices:
    """What the user asked for. All else follows from the data."""

    architecture: str = "casrel"
    encoder: str | None = None
    start_from: str | None = None  # a model, or NO_START; the default is `general` wherever it fits
    config: Mapping[str, Any] = field(default_factory=dict)  # fields of ModelConfig
    settings: Mapping[str, Any] = field(default_factory=dict)  # fields of TrainingSettings
    synonyms: Mapping[str, str] = field(default_factory=dict)  # other names of the start model's labels


class Plan(NamedTuple):
    network: Network
    examples: list[Example]
    settings: TrainingSettings
    remarks: list[str]


def make_plan(examples: Sequence[Example], choices: Choices) -> Plan:
    start = _start_model(examples, choices)
    source = load_network(start) if start else None
    fields = {
        "architecture": choices.architecture,
        **_labels(examples),
        **_encoder(examples, choices, source),
    }
    # A draft, to learn how its encoder splits the text and how large it is.
    draft = new_network(_config(fields | dict(choices.config) | {"relations": ["any"]}))
    aligned = align(examples, draft.cut_windows)
    config = _config(fields | _shape(aligned, draft, len(fields["relations"]), source) | dict(choices.config))
    settings = TrainingSettings(**_pace(len(examples), config, draft.encoder.width) | dict(choices.settings))
    network = new_network(config, settings.seed)

    remarks = [
        f"{config.architecture} on {config.encoder}, {settings.epochs} epochs of {aligned.n_tokens:,} tokens"
    ]
    if source:
        kept = take_over(network, source, choices.synonyms)
        remarks.append(f"starting from {start}" + (f", which knows {', '.join(kept)}" if kept else ""))
    if aligned.widened:
        old, new = aligned.widened[0]
        remarks.append(
            f"{len(aligned.widened):,} mentions were widened to whole words, as {old.text!r} to {new.text!r}"
        )
    return Plan(network, aligned.examples, settings, remarks)


def _start_model(examples: Sequence[Example], choices: Choices) -> str | None:
    if choices.start_from is None:
        fits = (
            choices.architecture == "casrel"
            and not choices.encoder
            and not choices.config.get("adapter_rank")
        )
        return "general" if fits and is_english([example.text for example in examples]) else None
    if choices.start_from == NO_START:
        return None
    own = read_config(find_model(choices.start_from)).encoder
    if choices.encoder not in (None, own):
        raise KgError(f"model {choices.start_from} is built on {own}, so it cannot start {choices.encoder}")
    return choices.start_from


def _encoder(examples: Sequence[Example], choices: Choices, source: Network | None) -> dict[str, Any]:
    texts = [example.text for example in examples]
    if source:
        inherited = {"encoder", "encoder_revision", "head_width", "adapter_rank", "split_ideographs"}
        return source.config.model_dump(include=inherited)
    default = ENGLISH_ENCODER if is_english(texts) else MULTILINGUAL_ENCODER
    return {"encoder": choices.encoder or default, "split_ideographs": has_many_ideographs(texts)}


def _labels(examples: Sequence[Example]) -> dict[str, Any]:
    facts = (f for e in examples for f in e.facts if NOWHERE not in (f.subject.start, f.object.start))
    types = {mention.type for example in examples for mention in example.mentions} - {""}
    return {
        "relations": sorted({fact.relation for fact in facts}),
        "mention_types": sorted(types) or [UNTYPED_NAME],
    }


def _shape(aligned: Aligned, draft: Network, n_relations: int, source: Network | None) -> dict[str, Any]:
    """What the labels call for, and what keeps the model's folder small."""
    config, width, enough = draft.config, draft.encoder.width, _WORTH_A_FEATURE * len(aligned.examples)
    nested = sum(any(gap(a, b) < 0 for a, b in combinations(e.mentions, 2)) for e in aligned.examples)
    reflexive = sum(any(f.subject == f.object for f in e.facts) for e in aligned.examples)
    shape: dict[str, Any] = {
        "nested_mentions": nested > enough,
        "reflexive": reflexive > enough,
        "max_mention_tokens": max(config.max_mention_tokens, aligned.longest),
    }
    if not draft.has_types:
        shape["mention_types"] = [UNTYPED_NAME]
    size = sum(
        tensor.numel() for name, tensor in trained_tensors(draft).items() if name.startswith("encoder.")
    )
    if size > _LARGE_ENCODER and config.encoder_variant == "pretrained" and not source:
        shape["adapter_rank"] = _ADAPTER_RANK
    if config.architecture == "redn" and (rank := _KERNEL_PARAMETERS // (2 * width * n_relations)) < width:
        shape["kernel_rank"] = max(rank, 16)
    return shape


def _pace(n_examples: int, config: ModelConfig, width: int) -> dict[str, Any]:
    """Four times the data gets twice the steps. Wider encoders need lower rates, and adapters higher ones."""
    rate = 2e-4 if width <= 512 else 5e-5 if width <= 768 else 2e-5
    return {
        "epochs": min(40, max(3, round(12 * (1000 / n_examples) ** 0.5))),
        "batch_tokens": 256 if n_examples < 500 else 512 if n_examples < 20_000 else 2048,
        "encoder_rate": 1e-3 if config.encoder_variant == "bilstm" else 4e-4 if config.adapter_rank else rate,
        "head_rate": 3e-4 if config.architecture == "redn" else 1.5e-3,
        "evaluations": 6,
    }


def _config(fields: Mapping[str, Any]) -> ModelConfig:
    try:
        return ModelConfig.model_validate(fields)
    except ValidationError as error:
        raise KgError(first_problem(error)) from error
