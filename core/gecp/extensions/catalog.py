"""Finds the installed plugins, and their components by name."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import EntryPoint, entry_points, version
from pkgutil import resolve_name
from typing import Any

import pluggy

from gecp.extensions.hooks import KINDS, Hooks, Spec
from gecp.system.console import log
from gecp.system.errors import GecpError, unknown_name_error

GECP_PACKAGE = "gecp"
UNDETERMINED = "und"  # the ISO 639 code of text whose language is not known


@dataclass
class PluginInfo:
    name: str
    package: str
    """The name of the distribution that contains the plugin."""
    provides: dict[str, list[str]] = field(default_factory=dict)
    error: str | None = None


class Catalog:
    """The installed plugins and their components.

    A broken plugin or a duplicate name is recorded as that plugin's error, and the others keep
    working.
    """

    def __init__(self, entries: Iterable[EntryPoint]) -> None:
        self.plugins: list[PluginInfo] = []
        self._specs: dict[str, dict[str, Spec]] = {kind: {} for kind in KINDS}
        # Built-in plugins come first, so that no outside plugin can take their names.
        for entry in sorted(entries, key=_load_order):
            info = PluginInfo(entry.name, _package(entry))
            self.plugins.append(info)
            try:
                if info.package != GECP_PACKAGE:
                    _check_version(entry)
                with redirect_stdout(sys.stderr):  # Standard output is only for results.
                    offered = _call_hooks(entry)
            except (Exception, SystemExit) as error:
                info.error = _describe_error(error)
            else:
                self._add(info, offered)

    def specs(self, kind: str) -> dict[str, Spec]:
        """Return the specs of all components of one kind, such as `model`, by name."""
        return self._specs[kind]

    def provider(self, kind: str, name: str) -> PluginInfo | None:
        """Return the plugin that provides a component, or None."""
        return next((p for p in self.plugins if name in p.provides.get(kind, ())), None)

    def find(self, kind: str, name: str, lang: str | None = None) -> Spec:
        """Return a component's spec, if it supports `lang`. Otherwise raise `GecpError`."""
        lang = None if lang == UNDETERMINED else lang
        specs = self._specs[kind].values()
        supported = {s.name: s for s in specs if not (lang and s.languages) or lang in s.languages}
        if name in supported:
            return supported[name]
        message = str(unknown_name_error(f"{lang} {kind}" if lang else kind, name, supported))
        if broken := [plugin.name for plugin in self.plugins if plugin.error]:
            message += f" These plugins failed to load: {', '.join(broken)}; see `gecp plugins`."
        raise GecpError(message)

    def load(self, kind: str, name: str, lang: str | None = None) -> Any:
        """Import and return a component's target. Raise `GecpError` if that fails."""
        spec = self.find(kind, name, lang)
        try:
            with redirect_stdout(sys.stderr):
                return resolve_name(spec.target)
        except (Exception, SystemExit) as error:
            raise GecpError(
                f"The {kind} {name!r} cannot be loaded ({_describe_error(error)}). "
                "Reinstall its plugin with its dependencies."
            ) from error

    def load_all(self, kind: str) -> dict[str, Any]:
        """Import every component of a kind, with a warning for each that fails."""
        loaded = {}
        for name in self._specs[kind]:
            try:
                loaded[name] = self.load(kind, name)
            except GecpError as error:
                log.warning(str(error))
        return loaded

    def faults(self, plugin: PluginInfo) -> Iterator[str]:
        """Import all of a plugin's components, and yield each error message."""
        yield from filter(None, [plugin.error])
        for kind, names in plugin.provides.items():
            for name in names:
                try:
                    self.load(kind, name)
                except GecpError as error:
                    yield str(error)

    def _add(self, info: PluginInfo, offered: list[tuple[str, Spec]]) -> None:
        taken = []
        for kind, spec in offered:
            if other := self.provider(kind, spec.name):
                taken.append(f"{other.package} already provides the {kind} {spec.name!r}.")
            else:
                self._specs[kind][spec.name] = spec
                info.provides.setdefault(kind, []).append(spec.name)
        info.error = " ".join(taken) or None


def _package(entry: EntryPoint) -> str:
    return (entry.dist and entry.dist.name) or entry.name


def _load_order(entry: EntryPoint) -> tuple[bool, str, str]:
    return _package(entry) != GECP_PACKAGE, _package(entry), entry.name


def _describe_error(error: BaseException) -> str:
    return str(error) if isinstance(error, GecpError) else f"{type(error).__name__}: {error}"


def _check_version(entry: EntryPoint) -> None:
    """Refuse a plugin that requires another version of gecp. On an upgrade, pip only warns."""
    from packaging.requirements import Requirement

    current = version(GECP_PACKAGE)
    for line in (entry.dist and entry.dist.requires) or ():
        needed = Requirement(line)
        if needed.name.lower() != GECP_PACKAGE or (needed.marker and not needed.marker.evaluate()):
            continue
        if not needed.specifier.contains(current, prereleases=True):
            raise GecpError(
                f"It needs gecp{needed.specifier}, and this is {current}. Upgrade either."
            )


def _call_hooks(entry: EntryPoint) -> list[tuple[str, Spec]]:
    # Each plugin gets a separate manager, so that its errors cannot affect the others.
    manager = pluggy.PluginManager("gecp")
    manager.add_hookspecs(Hooks)
    manager.register(entry.load(), entry.name)
    manager.check_pending()
    offered = [
        (kind, spec)
        for kind, hook in KINDS.items()
        for specs in getattr(manager.hook, hook)()
        for spec in specs
    ]
    for kind, spec in offered:
        if not isinstance(spec, Spec):
            raise TypeError(f"{KINDS[kind]} must return Spec records, not {spec!r}")
        if not all(isinstance(text, str) for text in (spec.name, spec.target, spec.summary)):
            raise TypeError(f"The name, target and summary of {spec!r} must be strings")
    return offered


@cache
def catalog() -> Catalog:
    """Return the catalog of installed plugins, which is built once per process.

    Returns:
        The catalog. `specs(kind)` lists components, and `load(kind, name)` imports one.

    Example:
        >>> catalog().load("language", "en").code
        'en'
    """
    return Catalog(entry_points(group="gecp"))
