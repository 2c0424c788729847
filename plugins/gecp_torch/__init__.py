"""What the architectures share in torch."""

from gecp.hooks import Spec, hookimpl


@hookimpl
def gecp_transports() -> list[Spec]:
    return [Spec("torch", "gecp_torch.distributed:TorchRanks", "Ranks under torchrun")]
