"""The gradient defence (Appendix D of the CSA paper), for any network."""

from collections.abc import Iterator
from contextlib import contextmanager

from torch import nn

_NOT_WORDS = ("position", "token_type", "relative")


def word_embeddings(model: nn.Module) -> list[nn.Parameter]:
    """Find the tables of word embeddings. One that an encoder and a decoder share counts once."""
    tables = {
        id(module.weight): module.weight
        for name, module in model.named_modules()
        if isinstance(module, nn.Embedding) and not any(part in name for part in _NOT_WORDS)
    }
    return [table for table in tables.values() if isinstance(table, nn.Parameter)]


@contextmanager
def with_gradients(tables: list[nn.Parameter]) -> Iterator[None]:
    """Within the block, frozen tables get a gradient too."""
    frozen = [table.requires_grad_() for table in tables if not table.requires_grad]
    try:
        yield
    finally:
        for table in frozen:
            table.requires_grad_(False)


@contextmanager
def perturbed(tables: list[nn.Parameter], size: float) -> Iterator[None]:
    """Within the block, each table is moved by `size` along its gradient."""
    originals = [table.data for table in tables]
    for table in tables:
        if table.grad is not None:
            table.data = table.data + table.grad * (size / table.grad.norm().clamp(min=1e-12))
            table.grad = table.grad if table.requires_grad else None
    try:
        yield
    finally:
        for table, original in zip(tables, originals, strict=True):
            table.data = original
