"""`gecp plugins`, `gecp install` and `gecp uninstall`."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option, Typer

from gecp.cli import options
from gecp.cli.output import print_json, print_table
from gecp.extensions import installing, scaffold
from gecp.extensions.catalog import GECP_PACKAGE, PluginInfo, catalog
from gecp.system.console import log

app = Typer()


@app.callback(invoke_without_command=True)
def plugins(
    context: Context,
    check: Annotated[
        bool, Option("--check", help="Import all that outside plugins provide. A fault exits 1.")
    ] = False,
    json: options.JsonFlag = False,
) -> None:
    if context.invoked_subcommand:
        return
    found = catalog().plugins
    if check:
        found = [
            own
            if own.package == GECP_PACKAGE
            else replace(own, error=" ".join(catalog().faults(own)) or None)
            for own in found
        ]
    if json:
        print_json([asdict(plugin) for plugin in found])
    else:
        print_table(
            ["plugin", "kind", "name", "summary"],
            (
                [plugin.name, kind, name, catalog().specs(kind)[name].summary]
                for plugin in found
                for kind, names in plugin.provides.items()
                for name in names
            ),
        )
        _warn(found)
    if check and any(plugin.error for plugin in found):
        raise Exit(1)


@app.command()
def new(
    name: Annotated[str, Argument(help="What users will call it. For a language, its code.")],
    kind: Annotated[str, Option(help=f"One of {', '.join(scaffold.kinds())}.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: gecp-NAME.")] = None,
) -> None:
    """Write a package with a small working plugin and its tests."""
    folder = scaffold.write_plugin(name, kind, out)
    print(folder)
    log.info(f"Next:\n  cd {shlex.quote(str(folder))}\n  gecp install -e '.[test]'\n  pytest")


def install(
    packages: Annotated[list[str], Argument(help="Names, folders, wheels or git URLs.")],
    editable: Annotated[bool, Option("--editable", "-e", help="Link a folder.")] = False,
    upgrade: Annotated[bool, Option("--upgrade", "-U", help="Take the newest release.")] = False,
) -> None:
    before = catalog().plugins
    after = installing.install(packages, editable, upgrade)
    changed = [plugin for plugin in after if plugin not in before]
    for plugin in changed:
        parts = (f"{kind} {', '.join(names)}" for kind, names in plugin.provides.items())
        print(f"{plugin.package}: {'; '.join(parts) or 'nothing'}")
    if not changed:
        log.info("Installed. That added nothing to what `gecp plugins` lists.")
    _warn(changed)


def uninstall(names: Annotated[list[str], Argument(help="Plugins, or their packages.")]) -> None:
    for package in installing.uninstall(names):
        print(f"Removed {package}.")


def _warn(plugins: Sequence[PluginInfo]) -> None:
    for plugin in plugins:
        if plugin.error:
            log.warning(
                f"The plugin {plugin.name!r} is at fault: {plugin.error.rstrip('.')}. "
                f"`gecp uninstall {plugin.package}` removes it."
            )
