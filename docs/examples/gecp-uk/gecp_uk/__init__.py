"""Ukrainian for gecp."""

from gecp.plugin import Spec, hookimpl


@hookimpl
def gecp_languages() -> list[Spec]:
    return [Spec("uk", "gecp_uk.language:Ukrainian", "Ukrainian")]
