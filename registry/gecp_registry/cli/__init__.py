"""The command `gecp registry`."""

from typer import Typer

from gecp_registry.cli import describing, listing, upkeep

app = Typer(no_args_is_help=True)
for module in (listing, describing, upkeep):
    app.add_typer(module.app)
