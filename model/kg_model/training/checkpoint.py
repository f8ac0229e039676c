"""All that a killed run needs to go on, in one safetensors file."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save

from kg_model.casrel import CasRel
from kg_model.errors import KgError
from kg_model.storage import replace_file, trained_tensors

CHECKPOINT_FILE = "checkpoint.safetensors"
_OPTIMIZER = "optimizer"


@dataclass
class Progress:
    run: str  # a hash of the data and settings
    rounds_done: int = 0
    best_f1: float = -1.0


def save_checkpoint(
    path: Path, network: CasRel, optimizer: torch.optim.Optimizer, progress: Progress
) -> None:
    tensors = trained_tensors(network)
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{_OPTIMIZER}/{index}/{name}": tensor for name, tensor in state.items()}
    replace_file(path, save(tensors, {"progress": json.dumps(asdict(progress))}))


def resume(path: Path, network: CasRel, optimizer: torch.optim.Optimizer, run: str) -> Progress:
    """Restore the checkpoint, if there is one."""
    if not path.exists():
        return Progress(run)
    with safe_open(path, "pt") as file:
        progress = Progress(**json.loads(file.metadata()["progress"]))
    if progress.run != run:
        raise KgError(
            f"{path}: left by a run with other data or settings; delete it or choose another folder"
        )
    tensors, state = load_file(path), optimizer.state_dict()
    for key in [key for key in tensors if key.startswith(_OPTIMIZER)]:
        _, index, name = key.split("/")
        state["state"].setdefault(int(index), {})[name] = tensors.pop(key)
    network.load_state_dict(tensors, strict=False)
    optimizer.load_state_dict(state)
    return progress
