"""GECToR (Omelianchuk et al., 2020), for checkpoints that were trained with its own code."""

from gecp.plugin import Spec, hookimpl


@hookimpl
def gecp_models() -> list[Spec]:
    return [Spec("gector", "gecp_gector.model:Gector", "An imported GECToR")]


@hookimpl
def gecp_importers() -> list[Spec]:
    return [Spec("gector", "gecp_gector.importer:GectorImporter", "A checkpoint of GECToR")]
