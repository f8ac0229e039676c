"""Starting from a trained model whose labels differ."""

import re
from collections.abc import Mapping, Sequence

import torch

from kg_model.network import Network
from kg_model.storage import trained_tensors

# Tensors with rows for each label, and the config field that lists the labels.
_LABELLED = {
    "mentions.types.": "mention_types",
    "objects.relations.": "relations",
    "object_taggers.": "relations",
    "head_": "relations",
    "tail_": "relations",
}
_TYPE_SYNONYMS = {
    "per": "person", "peop": "person", "org": "organization", "organisation": "organization",
    "company": "organization", "loc": "place", "location": "place", "gpe": "place", "time": "date",
    "num": "number", "misc": "other",
}  # fmt: skip


@torch.no_grad()
def take_over(network: Network, source: Network, synonyms: Mapping[str, str]) -> list[str]:
    """Copy every tensor that fits, and the rows of each label that both know. Returns those labels."""
    names = {"mention_types": _TYPE_SYNONYMS, "relations": {_key(a): _key(b) for a, b in synonyms.items()}}
    theirs = trained_tensors(source)
    kept = []
    for name, tensor in trained_tensors(network).items():
        if name not in theirs:
            continue
        if field := next((field for prefix, field in _LABELLED.items() if name.startswith(prefix)), None):
            own, known = getattr(network.config, field), getattr(source.config, field)
            new, old = tensor.view(len(own), -1), theirs[name].view(len(known), -1)
            if new.shape[1] == old.shape[1]:
                for row, source_row in _matches(own, known, names[field]).items():
                    new[row] = old[source_row]
                    kept.append(own[row])
        elif name == "mentions.size_bias":  # longer mentions start as the longest known one
            tensor.copy_(theirs[name][torch.arange(len(tensor)).clamp(max=len(theirs[name]) - 1)])
        elif tensor.shape == theirs[name].shape:
            tensor.copy_(theirs[name])
    return list(dict.fromkeys(kept))


def _matches(own: Sequence[str], known: Sequence[str], synonyms: Mapping[str, str]) -> dict[int, int]:
    rows = {_key(label): row for row, label in enumerate(known)}
    keys = (key if key in rows else synonyms.get(key, "") for key in map(_key, own))
    return {row: rows[key] for row, key in enumerate(keys) if key and key in rows}


def _key(label: str) -> str:
    return re.sub(r"[\W_]", "", label).casefold()
