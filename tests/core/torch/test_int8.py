"""Low-rank adapters, and the lower precisions of training."""

import pytest
import torch
from torch import nn

from gecp_engine.graphs import Weights
from gecp_torch import devices
from gecp_torch.adapters import train_through_adapters
from gecp_torch.int8 import int8_products
from gecp_torch.weights import load_network, save_network


def layers():
    return nn.Sequential(nn.Linear(64, 96), nn.GELU(), nn.Linear(96, 32))


@pytest.fixture
def adapted():
    torch.manual_seed(0)
    train_through_adapters(network := layers(), rank=4)
    for layer in network[::2]:
        nn.init.normal_(layer.up, std=0.1)
    return network


def test_a_new_adapter_changes_nothing_and_is_all_that_trains():
    network, rows = layers(), torch.randn(5, 64)
    before = network(rows)
    train_through_adapters(network, rank=4)
    trained = {name for name, weight in network.named_parameters() if weight.requires_grad}
    assert trained == {"0.down", "0.up", "2.down", "2.up"}
    assert torch.equal(network(rows), before)


@pytest.mark.parametrize("bf16", [False, True])
def test_int8_gives_nearly_the_same_outputs_and_gradients(adapted, bf16):
    # The rows differ widely in size, and one is zero, as the gradients of padding are.
    rows = torch.randn(2, 3, 64) * torch.tensor([1, 30, 0])[:, None]

    def results():
        with torch.autocast("cpu", torch.bfloat16, bf16):
            output = adapted(rows)
        return [output, *torch.autograd.grad(output.square().sum(), adapted[0].down)]

    exact = results()
    with int8_products(adapted, min_width=1):
        rounded = results()
    for ours, theirs in zip(rounded, exact, strict=True):
        assert 0 < (ours - theirs).norm() / theirs.norm() < 0.04
    assert torch.equal(results()[0], exact[0])


def test_saved_adapters_load_in_torch_and_merge_for_graphs(adapted, tmp_path):
    save_network(adapted, tmp_path)
    load_network(loaded := layers(), tmp_path)
    rows, weights = torch.randn(5, 64), Weights(tmp_path)
    assert torch.equal(loaded(rows), adapted(rows))
    merged = rows.numpy() @ weights("0.weight").T + weights("0.bias")
    assert merged == pytest.approx(adapted[0](rows).detach().numpy(), abs=1e-5)


def test_attention_in_bf16_avoids_the_fused_kernel_of_the_cpu(monkeypatch):
    monkeypatch.setattr(devices, "device", lambda: torch.device("cpu"))
    heads = torch.randn(2, 2, 5, 8, requires_grad=True)

    def backward_pass(precision):
        with devices.autocast(precision):
            return nn.functional.scaled_dot_product_attention(heads, heads, heads).grad_fn.name()

    assert "FlashAttention" in backward_pass("float32")
    assert "FlashAttention" not in backward_pass("bf16")
