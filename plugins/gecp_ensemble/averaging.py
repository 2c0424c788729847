"""Averages the weights of checkpoints that were trained from one ancestor."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from gecp import GecpError
from gecp.plugin import Checkpoint, Imported, Toolkit
from gecp.plugin.runs import copy_model_files, derive_checkpoint, open_store
from gecp_ensemble.members import find_members


def average(refs: Sequence[str | Path], *, lang: str | None = None) -> Checkpoint:
    """Average the weights of checkpoints, and register the result as a checkpoint.

    Args:
        refs: The ids, aliases or folders of checkpoints with a common ancestor, which may be one
            of them. The result has the first one's settings, and the mean of their thresholds.
        lang: The language, where an alias is ambiguous without it.

    Returns:
        The new checkpoint. It has no score yet.

    Raises:
        GecpError: The checkpoints have no common ancestor, or no weights of the same shapes.

    Example:
        ```python
        checkpoint = gecp_ensemble.average([cycle.checkpoint for cycle in run.cycles])
        ```
    """
    members = find_members(refs, lang)
    _require_common_ancestor(members)
    first, names = members[0], _weight_files(members[0])
    for member in members:
        if member.manifest.exported or not names or _weight_files(member) != names:
            raise GecpError(
                f"{member.id} has no weights that can be averaged with the others'. "
                "Use `gecp ensemble`."
            )

    def write(out: Path, toolkit: Toolkit) -> Imported:
        copy_model_files(first, out)
        for name in names:
            if len({member.manifest.files[name] for member in members}) > 1:
                (out / name).unlink()  # It is a hard link to the first member's file.
                (out / name).write_bytes(_mean_of(members, name))
        return Imported(first.manifest.model, fmean(m.manifest.threshold for m in members))

    return derive_checkpoint("average", members, write, caution=first.manifest.caution)


def _require_common_ancestor(members: Sequence[Checkpoint]) -> None:
    """Networks that were trained apart differ in their labels, and their mean is no corrector."""
    store, lines = open_store(), []
    for member in members:
        store.add_checkpoint(member)
        relatives = store.queries().lineage(member.id)
        lines.append({relative.checkpoint for relative in relatives if relative.generation <= 0})
    if not set.intersection(*lines):
        raise GecpError(
            "These checkpoints have no common ancestor, so their weights cannot be averaged. "
            "Use `gecp ensemble`, or train each of them with the same --from."
        )


def _weight_files(checkpoint: Checkpoint) -> list[str]:
    return sorted(name for name in checkpoint.manifest.files if name.endswith(".safetensors"))


def _mean_of(members: Sequence[Checkpoint], name: str) -> bytes:
    with ExitStack() as stack:
        files = [stack.enter_context(safe_open(m.path / name, "numpy")) for m in members]
        shapes = [{key: f.get_slice(key).get_shape() for key in list(f.keys())} for f in files]
        if any(other != shapes[0] for other in shapes):
            raise GecpError(
                f"The checkpoints have different tensors in {name}, as when they trained "
                "different layers. Use `gecp ensemble`."
            )
        means = {}
        for key in shapes[0]:
            tensors = [file.get_tensor(key) for file in files]
            means[key] = np.asarray(np.mean(tensors, 0, np.float64), tensors[0].dtype)
    return save(means)
