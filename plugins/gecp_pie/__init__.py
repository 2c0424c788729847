"""PIE (Awasthi et al., 2019): parallel iterative edits, with factorised logits."""

from gecp.plugin import Spec, hookimpl


@hookimpl
def gecp_models() -> list[Spec]:
    return [Spec("pie", "gecp_pie.model:Pie", "PIE: parallel iterative edits")]
