"""Where the model runs, and in which number format."""

import torch

from kg_model.errors import KgError


def choose_device(name: str) -> torch.device:
    if name not in ("auto", "cpu", "cuda"):
        raise KgError(f"device: expected auto, cpu or cuda, got {name!r}")
    if name != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        raise KgError("device cuda: torch finds no usable GPU on this machine")
    return torch.device("cpu")


def choose_dtype(precision: str, device: torch.device) -> torch.dtype:
    """`auto` is 16 bits wherever the hardware multiplies them natively."""
    if precision not in ("auto", "float32"):
        raise KgError(f"precision: expected auto or float32, got {precision!r}")
    if precision == "float32":
        return torch.float32
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    features = torch.cpu.get_capabilities()
    return torch.bfloat16 if features.get("avx512_bf16") or features.get("amx_bf16") else torch.float32
