"""Cycle Self-Augmenting (Tang et al.): post-training on a model's own failures.

`study` and `unlearned` are its public API.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gecp.plugin import Spec, hookimpl

if TYPE_CHECKING:
    from gecp_csa.review import unlearned
    from gecp_csa.studies.running import study

__all__ = ["study", "unlearned"]


def __getattr__(name: str) -> Any:
    # Every command imports this module for its hooks.
    modules = {"study": "gecp_csa.studies.running", "unlearned": "gecp_csa.review"}
    if name in modules:
        return getattr(import_module(modules[name]), name)
    raise AttributeError(name)


@hookimpl
def gecp_trainers() -> list[Spec]:
    return [Spec("csa", "gecp_csa.trainer:CycleSelfAugmenting", "Cycle Self-Augmenting")]


@hookimpl
def gecp_commands() -> list[Spec]:
    return [
        Spec("study", "gecp_csa.studies.cli:study", "Compare methods over seeds, from one base."),
        Spec(
            "unlearned", "gecp_csa.review:command", "Write the pairs that a CSA run never learned."
        ),
    ]
