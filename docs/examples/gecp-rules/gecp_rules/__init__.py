"""A model for gecp that learns rules of replacement. It needs no network."""

from gecp.plugin import Spec, hookimpl


@hookimpl
def gecp_models() -> list[Spec]:
    return [Spec("rules", "gecp_rules.model:Rules", "Replacements, by the neighbouring words")]
