"""Erroneous span detection and correction (Chen et al., 2020)."""

from pathlib import Path

from gecp.plugin import Spec, hookimpl

RECIPE = Path(__file__).parent / "esdesc-paper.toml"


@hookimpl
def gecp_models() -> list[Spec]:
    return [Spec("esdesc", "gecp_esdesc.model:EsdEsc", "A span detector and a span corrector")]


@hookimpl
def gecp_recipes() -> list[Spec]:
    return [Spec("esdesc-paper", "gecp_esdesc:RECIPE", "The ESD+ESC paper's settings; GPU")]
