"""Cheaper forms of two operations that are slow to train through on a CPU."""

import torch
from torch import Tensor, nn

from kg_model.encoder import Encoder


class _ByteDropout(nn.Dropout):
    """Draws a random byte per element. torch's own spends a tenth of a step on random numbers."""

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        words = torch.empty(values.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        dropped = round(256 * self.p)
        keep = words.view(torch.uint8)[: values.numel()].view(values.shape) >= dropped
        return values * (keep.to(values.dtype) * (256 / (256 - dropped)))


def tune_for_processor(encoder: Encoder) -> None:
    encoder.transformer.set_attn_implementation("eager")  # the fused kernel's backward pass is slower
    for name, module in list(encoder.named_modules()):
        if type(module) is nn.Dropout:
            encoder.set_submodule(name, _ByteDropout(module.p))
