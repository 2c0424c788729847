"""Cycle Self-Augmenting (Tang et al.), which post-trains a model on its own failures.

`study` and `unlearned` are the public API. They are imported on first use, since every command
imports this module for its hooks.
"""

from typing import TYPE_CHECKING

import lazy_loader

from gecp.plugin import Spec, hookimpl

if TYPE_CHECKING:
    from gecp_csa.review import unlearned
    from gecp_csa.studies.running import study

__all__ = ["study", "unlearned"]
_LAZY = {"review": ["unlearned"], "studies.running": ["study"]}
__getattr__, _, _ = lazy_loader.attach(__name__, submod_attrs=_LAZY)


@hookimpl
def gecp_trainers() -> list[Spec]:
    return [
        Spec("csa", "gecp_csa.trainer:CycleSelfAugmenting", "Cycle Self-Augmenting"),
        Spec("csa-paper", "gecp_csa.trainer:Published", "Cycle Self-Augmenting as published"),
    ]


@hookimpl
def gecp_commands() -> list[Spec]:
    return [
        Spec("study", "gecp_csa.studies.cli:study", "Compare methods over seeds, from one base."),
        Spec("unlearned", "gecp_csa.review:command", "Write the pairs that CSA never learned."),
    ]
