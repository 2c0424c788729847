"""Low-rank adapters (LoRA, Hu et al. 2021), which train a layer while its weights stay frozen.

A frozen weight needs no gradient and no optimizer state, can be multiplied in int8, and is stored
once for all the checkpoints of a run.
"""

import torch
from torch import Tensor, nn


class AdaptedLinear(nn.Linear):
    """A linear layer whose effective weight is `weight + up @ down`. It starts as `layer`."""

    def __init__(self, layer: nn.Linear, rank: int) -> None:
        super().__init__(layer.in_features, layer.out_features, device="meta")
        self.weight, self.bias = layer.weight, layer.bias
        bound = layer.in_features**-0.5
        self.down = nn.Parameter(torch.empty(rank, layer.in_features).uniform_(-bound, bound))
        self.up = nn.Parameter(torch.zeros(layer.out_features, rank))

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input) + input @ self.down.T @ self.up.T


def add_adapter(module: nn.Module, name: str, rank: int) -> AdaptedLinear:
    """Return the linear layer `name` with an adapter. A layer that has one keeps it."""
    layer = module.get_submodule(name)
    assert isinstance(layer, nn.Linear)
    if not isinstance(layer, AdaptedLinear):
        layer = AdaptedLinear(layer, rank)
        module.set_submodule(name, layer)
    return layer


def train_through_adapters(module: nn.Module, rank: int) -> None:
    """Freeze a module, and let an adapter train in place of each linear layer that was trained.

    A module stays as it is if its layers are so narrow that an adapter would not be smaller.
    """
    layers = (pair for pair in module.named_modules() if isinstance(pair[1], nn.Linear))
    trained = {name: layer for name, layer in layers if layer.weight.requires_grad}
    if any(rank * sum(own.weight.shape) >= own.weight.numel() for own in trained.values()):
        return
    module.requires_grad_(False)
    for name in trained:
        adapted = add_adapter(module, name, rank)
        adapted.down.requires_grad = adapted.up.requires_grad = True
