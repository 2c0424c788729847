"""Serves correctors over HTTP: a JSON API, LanguageTool's API, and a web page."""

from gecp.plugin import Spec, hookimpl


@hookimpl
def gecp_commands() -> list[Spec]:
    summary = "Serve correctors to a browser, editors and scripts."
    return [Spec("serve", "gecp_server.cli:serve", summary)]
