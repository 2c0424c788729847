"""Finds the installed plugins, and their components by name."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pkgutil import resolve_name
from typing import Any

import pluggy

from gecp.console import log
from gecp.errors import GecpError, unknown
from gecp.hooks import KINDS, Hooks, Spec
from gecp.language import UNDETERMINED


@dataclass
class PluginInfo:
    name: str
    provides: dict[str, list[str]] = field(default_factory=dict)
    error: str | None = None


class Catalog:
    """A broken plugin or a duplicate name is recorded, and everything else keeps working."""

    def __init__(self, entries: Iterable[EntryPoint]) -> None:
        self.plugins: list[PluginInfo] = []
        self._specs: dict[str, dict[str, Spec]] = {kind: {} for kind in KINDS}
        for entry in entries:
            info = PluginInfo(entry.name)
            self.plugins.append(info)
            try:
                offered = _offered_by(entry)
            except (Exception, SystemExit) as error:
                info.error = f"{type(error).__name__}: {error}"
            else:
                self._add(info, offered)

    def specs(self, kind: str) -> dict[str, Spec]:
        return self._specs[kind]

    def find(self, kind: str, name: str, lang: str | None = None) -> Spec:
        fitting = {
            spec.name: spec
            for spec in self._specs[kind].values()
            if lang in (None, UNDETERMINED) or not spec.languages or lang in spec.languages
        }
        if name in fitting:
            return fitting[name]
        message = str(
            unknown(kind if lang in (None, UNDETERMINED) else f"{lang} {kind}", name, fitting)
        )
        if broken := [plugin.name for plugin in self.plugins if plugin.error]:
            message += f" These plugins failed to load: {', '.join(broken)}; see `gecp plugins`."
        raise GecpError(message)

    def load(self, kind: str, name: str, lang: str | None = None) -> Any:
        """Import a component's target."""
        spec = self.find(kind, name, lang)
        try:
            return resolve_name(spec.target)
        except Exception as error:
            raise GecpError(
                f"The {kind} {name!r} cannot be loaded ({type(error).__name__}: {error}). "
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

    def _add(self, info: PluginInfo, offered: list[tuple[str, Spec]]) -> None:
        taken = []
        for kind, spec in offered:
            if self._specs[kind].setdefault(spec.name, spec) is spec:
                info.provides.setdefault(kind, []).append(spec.name)
            else:
                taken.append(f"{kind} {spec.name!r}")
        if taken:
            info.error = f"Another plugin already provides the {', '.join(taken)}."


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
    return offered


@cache
def catalog() -> Catalog:
    """The installed plugins. gecp's own come first, so that no outsider displaces their names."""

    def order(entry: EntryPoint) -> tuple[bool, str]:
        return entry.dist is None or entry.dist.name != "gecp", entry.name

    return Catalog(sorted(entry_points(group="gecp"), key=order))
