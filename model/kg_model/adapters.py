"""Low-rank adapters (Hu et al., 2021): a large encoder stays frozen, so its model folder stays small."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Adapters(nn.Module):
    """Adds `up @ down` to each linear layer's weight, and leaves the layer itself as it is."""

    def __init__(self, layers: list[nn.Linear], rank: int) -> None:
        super().__init__()
        self.downs = nn.ParameterList(torch.randn(rank, x.in_features) / x.in_features**0.5 for x in layers)
        self.ups = nn.ParameterList(torch.zeros(x.out_features, rank) for x in layers)
        self._index: dict[nn.Module, int] = {layer: index for index, layer in enumerate(layers)}
        self._hooks = [layer.register_forward_hook(self._add) for layer in layers]

    def _add(self, layer: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> Tensor:
        """`inputs[0]`: [..., in_features]. `output`: [..., out_features]."""
        index = self._index[layer]
        return output + functional.linear(functional.linear(inputs[0], self.downs[index]), self.ups[index])

    @torch.no_grad()
    def merge(self) -> None:
        """For inference only: the same outputs at no extra cost."""
        for layer, index in self._index.items():
            layer.get_parameter("weight").add_(self.ups[index] @ self.downs[index])
        for hook in self._hooks:
            hook.remove()
        self._index.clear()
