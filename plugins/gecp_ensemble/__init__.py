"""Combines correctors: their edits, their output files or their weights.

`ensemble`, `combine` and `average` are the public API. They are imported on first use, since every
command imports this module for its hooks.
"""

from typing import TYPE_CHECKING

import lazy_loader

from gecp.plugin import Spec, hookimpl

if TYPE_CHECKING:
    from gecp_ensemble.averaging import average
    from gecp_ensemble.building import ensemble
    from gecp_ensemble.outputs import combine

__all__ = ["average", "combine", "ensemble"]
_LAZY = {"averaging": ["average"], "building": ["ensemble"], "outputs": ["combine"]}
__getattr__, _, _ = lazy_loader.attach(__name__, submod_attrs=_LAZY)


@hookimpl
def gecp_models() -> list[Spec]:
    return [
        Spec("ensemble", "gecp_ensemble.model:Ensemble", "Checkpoints whose edits are combined")
    ]


@hookimpl
def gecp_trainers() -> list[Spec]:
    summary = "Several models in turn, and then their ensemble"
    return [Spec("ensemble", "gecp_ensemble.trainer:EnsembleTrainer", summary)]


@hookimpl
def gecp_commands() -> list[Spec]:
    return [
        Spec("ensemble", "gecp_ensemble.cli:ensemble", "Combine checkpoints into one."),
        Spec(
            "combine", "gecp_ensemble.cli:combine", "Combine the output files of several systems."
        ),
        Spec("average", "gecp_ensemble.cli:average", "Average the weights of related checkpoints."),
    ]
