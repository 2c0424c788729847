"""GECToR (Omelianchuk et al., 2020), trained from a backbone or imported from its own code."""

from pathlib import Path

from gecp.plugin import Spec, hookimpl

RECIPE = Path(__file__).parent / "csa-gector.toml"


@hookimpl
def gecp_models() -> list[Spec]:
    return [Spec("gector", "gecp_gector.model:Gector", "GECToR: one label for each word")]


@hookimpl
def gecp_importers() -> list[Spec]:
    return [Spec("gector", "gecp_gector.importer:GectorImporter", "A checkpoint of GECToR")]


@hookimpl
def gecp_recipes() -> list[Spec]:
    return [Spec("csa-gector", "gecp_gector:RECIPE", "The CSA paper's GECToR taggers; GPU")]
