"""The lower precisions of training."""

import pytest
import torch
from torch import nn

from gecp_torch import devices
from gecp_torch.int8 import int8_products


@pytest.mark.parametrize("bf16", [False, True])
def test_int8_gives_nearly_the_same_outputs_and_gradients(bf16):
    torch.manual_seed(0)
    frozen = nn.Sequential(nn.Linear(64, 96), nn.GELU(), nn.Linear(96, 32)).requires_grad_(False)
    # The rows differ widely in size, and one is zero, as the gradients of padding are.
    rows = (torch.randn(2, 3, 64) * torch.tensor([1, 30, 0])[:, None]).requires_grad_()

    def results():
        with torch.autocast("cpu", torch.bfloat16, bf16):
            output = frozen(rows)
        return [output, *torch.autograd.grad(output.square().sum(), rows)]

    exact = results()
    with int8_products(frozen, min_width=1):
        rounded = results()
    for ours, theirs in zip(rounded, exact, strict=True):
        assert 0 < (ours - theirs).norm() / theirs.norm() < 0.04
    assert torch.equal(results()[0], exact[0])


def test_attention_in_bf16_avoids_the_fused_kernel_of_the_cpu(monkeypatch):
    monkeypatch.setattr(devices, "device", lambda: torch.device("cpu"))
    heads = torch.randn(2, 2, 5, 8, requires_grad=True)

    def backward_pass(precision):
        with devices.autocast(precision), devices.attention(precision):
            return nn.functional.scaled_dot_product_attention(heads, heads, heads).grad_fn.name()

    assert "FlashAttention" in backward_pass("float32")
    assert "FlashAttention" not in backward_pass("bf16")
