"""`gecp plugins`."""

from dataclasses import asdict

from typer import Typer

from gecp.catalog import catalog
from gecp.cli import options
from gecp.cli.output import print_json, print_table
from gecp.console import log

app = Typer()


@app.callback(invoke_without_command=True)
def plugins(json: options.Json = False) -> None:
    """List the installed plugins and what they provide."""
    found = catalog().plugins
    if json:
        print_json([asdict(plugin) for plugin in found])
        return
    print_table(
        ["plugin", "kind", "name", "summary"],
        (
            [plugin.name, kind, name, catalog().specs(kind)[name].summary]
            for plugin in found
            for kind, names in plugin.provides.items()
            for name in names
        ),
    )
    for plugin in found:
        if plugin.error:
            log.warning(f"The plugin {plugin.name!r} is at fault: {plugin.error}")
