"""Dropout that is cheap on a CPU."""

import torch
from torch import Tensor, nn


class _ByteDropout(nn.Dropout):
    """Draws a random byte per element. torch's own spends a tenth of a step on random numbers."""

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        words = torch.empty(values.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        dropped = round(256 * self.p)
        keep = words.view(torch.uint8)[: values.numel()].view(values.shape) >= dropped
        return values * (keep.to(values.dtype) * (256 / (256 - dropped)))


def use_byte_dropout(encoder: nn.Module) -> None:
    for name, module in list(encoder.named_modules()):
        if type(module) is nn.Dropout:
            encoder.set_submodule(name, _ByteDropout(module.p))
