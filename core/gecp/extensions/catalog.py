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
    """The distribution that has it."""
    provides: dict[str, list[str]] = field(default_factory=dict)
    error: str | None = None


class Catalog:
    """A broken plugin or a duplicate name is recorded, and everything else keeps working."""

    def __init__(self, entries: Iterable[EntryPoint]) -> None:
        self.plugins: list[PluginInfo] = []
        self._specs: dict[str, dict[str, Spec]] = {kind: {} for kind in KINDS}
        # gecp's own come first, so that no outsider displaces their names.
        packaged = sorted((_package(entry), entry.name, entry) for entry in entries)
        for package, name, entry in sorted(packaged, key=lambda item: item[0] != GECP_PACKAGE):
            info = PluginInfo(name, package)
            self.plugins.append(info)
            try:
                if package != GECP_PACKAGE:
                    _check_version(entry)
                with redirect_stdout(sys.stderr):  # what a plugin prints is no result
                    offered = _offered_by(entry)
            except (Exception, SystemExit) as error:
                info.error = _described(error)
            else:
                self._add(info, offered)

    def specs(self, kind: str) -> dict[str, Spec]:
        return self._specs[kind]

    def provider(self, kind: str, name: str) -> PluginInfo | None:
        return next((own for own in self.plugins if name in own.provides.get(kind, ())), None)

    def find(self, kind: str, name: str, lang: str | None = None) -> Spec:
        fitting = {
            spec.name: spec
            for spec in self._specs[kind].values()
            if lang in (None, UNDETERMINED) or not spec.languages or lang in spec.languages
        }
        if name in fitting:
            return fitting[name]
        message = str(
            unknown_name_error(
                kind if lang in (None, UNDETERMINED) else f"{lang} {kind}", name, fitting
            )
        )
        if broken := [plugin.name for plugin in self.plugins if plugin.error]:
            message += f" These plugins failed to load: {', '.join(broken)}; see `gecp plugins`."
        raise GecpError(message)

    def load(self, kind: str, name: str, lang: str | None = None) -> Any:
        """Import a component's target."""
        spec = self.find(kind, name, lang)
        try:
            with redirect_stdout(sys.stderr):
                return resolve_name(spec.target)
        except (Exception, SystemExit) as error:
            raise GecpError(
                f"The {kind} {name!r} cannot be loaded ({_described(error)}). "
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
        """What is wrong with a plugin, once all that it provides is imported."""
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


def _described(error: BaseException) -> str:
    return str(error) if isinstance(error, GecpError) else f"{type(error).__name__}: {error}"


def _check_version(entry: EntryPoint) -> None:
    """pip only warns when an upgrade of gecp leaves a plugin's range."""
    from packaging.requirements import Requirement

    have = version(GECP_PACKAGE)
    for line in (entry.dist and entry.dist.requires) or ():
        wanted = Requirement(line)
        applies = wanted.name.lower() == GECP_PACKAGE and (
            not wanted.marker or wanted.marker.evaluate()
        )
        if applies and not wanted.specifier.contains(have, prereleases=True):
            raise GecpError(f"It needs gecp{wanted.specifier}, and this is {have}. Upgrade either.")


def _offered_by(entry: EntryPoint) -> list[tuple[str, Spec]]:
    # A manager of its own keeps one plugin's faults from the others.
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
    """The installed plugins."""
    return Catalog(entry_points(group="gecp"))
