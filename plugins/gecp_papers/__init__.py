"""Repeats the main tables of the two papers, with the user's data and budget."""

from gecp.plugin import Spec, hookimpl


@hookimpl
def gecp_commands() -> list[Spec]:
    return [Spec("reproduce", "gecp_papers.cli:reproduce", "Repeat a paper's main tables.")]
