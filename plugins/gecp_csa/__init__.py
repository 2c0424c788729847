"""Cycle Self-Augmenting (Tang et al.): post-training on a model's own failures."""

from gecp.hooks import Spec, hookimpl


@hookimpl
def gecp_trainers() -> list[Spec]:
    return [Spec("csa", "gecp_csa.trainer:CycleSelfAugmenting", "Cycle Self-Augmenting")]
