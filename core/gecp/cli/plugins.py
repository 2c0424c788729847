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

plugins = Typer()


@plugins.callback(invoke_without_command=True)
def list_plugins(
    context: Context,
    check: Annotated[
        bool, Option("--check", help="Import every outside plugin, and exit with 1 on a fault.")
    ] = False,
    json: options.JsonFlag = False,
) -> None:
    if context.invoked_subcommand:
        return
    installed = [_checked(plugin) if check else plugin for plugin in catalog().plugins]
    if json:
        print_json([asdict(plugin) for plugin in installed])
    else:
        rows = (
            [plugin.name, kind, name, catalog().specs(kind)[name].summary]
            for plugin in installed
            for kind, names in plugin.provides.items()
            for name in names
        )
        print_table(["plugin", "kind", "name", "summary"], rows)
        _warn(installed)
    if check and any(plugin.error for plugin in installed):
        raise Exit(1)


@plugins.command()
def new(
    name: Annotated[str, Argument(help="Name the plugin. A language's name is its code.")],
    kind: Annotated[str, Option(help=f"Choose from {', '.join(scaffold.kinds())}.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Write here, not to gecp-NAME.")] = None,
) -> None:
    """Write a package with a small working plugin and its tests."""
    folder = scaffold.write_plugin(name, kind, out)
    print(folder)
    log.info(f"Next:\n  cd {shlex.quote(str(folder))}\n  gecp install -e '.[test]'\n  pytest")


def install(
    packages: Annotated[list[str], Argument(help="Give names, folders, wheels or git URLs.")],
    editable: Annotated[bool, Option("--editable", "-e", help="Link a folder in place.")] = False,
    upgrade: Annotated[bool, Option("--upgrade", "-U", help="Get the newest release.")] = False,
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


def uninstall(names: Annotated[list[str], Argument(help="Name plugins or packages.")]) -> None:
    for package in installing.uninstall(names):
        print(f"Removed {package}.")


def _checked(plugin: PluginInfo) -> PluginInfo:
    if plugin.package == GECP_PACKAGE:
        return plugin
    return replace(plugin, error=" ".join(catalog().faults(plugin)) or None)


def _warn(installed: Sequence[PluginInfo]) -> None:
    for plugin in installed:
        if plugin.error:
            log.warning(
                f"The plugin {plugin.name!r} is at fault: {plugin.error.rstrip('.')}. "
                f"`gecp uninstall {plugin.package}` removes it."
            )
