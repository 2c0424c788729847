"""The `gecp` command. Its modules parse arguments, call the API and print."""

import atexit
import gc
import io
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from gecp.cli.repeats import refuse_repeats
from gecp.extensions.catalog import catalog
from gecp.system.console import escape_controls
from gecp.system.errors import GecpError


def build_app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_root)
    for name, spec in catalog().specs("command").items():
        # Only the command that was asked for is imported.
        command = catalog().load("command", name) if arguments[:1] == [name] else typer.Typer()
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=spec.summary)
        else:
            app.command(name, help=spec.summary)(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        arguments = sys.argv[1:]
        # Searching the imported modules for garbage, now or at exit, is a tenth of a short command.
        gc.freeze()
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        command = typer.main.get_command(build_app(arguments))
        refuse_repeats(command)
        command(arguments, prog_name="gecp")
    except GecpError as error:
        _fail(str(error))
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        _fail(f"{where}{error.strerror or error}. Check the path, its permissions and free space.")


def _fail(message: str) -> None:
    print(f"Error: {escape_controls(message)}", file=sys.stderr)
    raise SystemExit(2)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"gecp {version('gecp')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Train, score and use grammatical error correctors.

    To start, run: gecp train --lang zh --method csa
    """
