"""Installs and removes plugins in the environment that gecp runs in, whichever pip is on PATH."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from packaging.utils import canonicalize_name

from gecp.extensions.catalog import GECP_PACKAGE, PluginInfo, catalog
from gecp.system.errors import GecpError, unknown_name_error


def install(packages: Sequence[str], editable: bool, upgrade: bool) -> list[PluginInfo]:
    """Install packages. Return all outside plugins, each checked by importing its components."""
    if flags := [package for package in packages if package.startswith("-")]:
        raise GecpError(f"{flags[0]} is no package. Give a name, a folder, a wheel or a git URL.")
    arguments = ["--upgrade"] * upgrade
    for package in packages:
        # pip would look for a bare folder's name in the index, where anyone may have taken it.
        local = Path(package.partition("[")[0])
        is_local = (local / "pyproject.toml").is_file() or (local / "setup.py").is_file()
        arguments += ["--editable"] * editable
        arguments.append(str(Path.cwd() / package) if is_local else package)
    with tempfile.TemporaryDirectory() as folder:
        pin = Path(folder, "constraints.txt")  # so that no plugin replaces the running gecp
        pin.write_text(f"{GECP_PACKAGE}=={version(GECP_PACKAGE)}\n", "ascii")
        _run_installer("install", "--constraint", str(pin), *arguments)
    # Only a new process sees what an editable install has added to the path.
    command = [sys.executable, "-m", "gecp", "plugins", "--check", "--json"]
    listed = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
    if not listed:
        raise GecpError("gecp no longer starts. Remove the new packages with `pip uninstall`.")
    plugins = (PluginInfo(**fields) for fields in json.loads(listed))
    return [plugin for plugin in plugins if plugin.package != GECP_PACKAGE]


def uninstall(names: Sequence[str]) -> list[str]:
    """Remove plugins, given by plugin name or package name. Return the removed packages."""
    plugins = catalog().plugins
    owners = {canonicalize_name(name): p.package for p in plugins for name in (p.name, p.package)}
    for name in names:
        if (package := owners.get(canonicalize_name(name))) is None:
            raise unknown_name_error("plugin", name, set(owners.values()) - {GECP_PACKAGE})
        if package == GECP_PACKAGE:
            raise GecpError(f"{name} is part of gecp. To remove it all, use `pip uninstall gecp`.")
    packages = sorted({owners[canonicalize_name(name)] for name in names})
    _run_installer("uninstall", *packages)
    return packages


def _run_installer(action: str, *arguments: str) -> None:
    if find_spec("pip"):
        command = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", action]
        command += ["--yes"] * (action == "uninstall")
    elif uv := shutil.which("uv"):
        command = [uv, "pip", action, "--python", sys.executable]
    else:
        raise GecpError(f"This environment has no pip. Run `{sys.executable} -m ensurepip`.")
    result = subprocess.run([*command, *arguments], capture_output=True, check=False)
    sys.stderr.write((result.stdout + result.stderr).decode(errors="replace"))
    if result.returncode:
        raise GecpError(f"The {action} failed, for the reason above. Fix that, and try again.")
