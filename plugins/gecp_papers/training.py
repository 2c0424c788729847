"""Trains a paper's systems. A run that has finished is reused, and an interrupted one resumes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import gecp
from gecp.plugin import Checkpoint, atomic_write, find_checkpoint, log
from gecp.plugin.runs import check_settings, flatten_settings, merge_settings, train_once
from gecp_papers.papers import BASE, Settings, System

POST_SHARE = 0.5  # Post-training gets this share of a base's budget, on top of it.
_BASE_ONLY = "backbone", "text"


class Trained(NamedTuple):
    system: System
    variant: str
    title: str
    checkpoint: Checkpoint


@dataclass(frozen=True)
class Plan:
    common: Settings
    """The language, the data, the budget and the user's other settings."""
    variants: Mapping[str, Settings]
    full_size: bool
    out: Path

    def base_settings(self, system: System, backbone: str | None) -> Settings:
        own = dict(system.full_size if self.full_size and system.full_size else system.settings)
        recipe, own = own.pop("recipe", None), own | ({"backbone": backbone} if backbone else {})
        merged = merge_settings(recipe, {}, {"method": "supervised"} | self.common | own)
        check_settings(merged)
        return flatten_settings(merged)

    def train(self, system: System, base: Settings | Checkpoint) -> Iterator[Trained]:
        """Yield the base, which may be given, and then each variant."""
        if not isinstance(base, Checkpoint):
            log.info(f"Reproducing: {system.title}.")
            settings = self._unlabelled(base) if system.unsupervised else base
            base = find_checkpoint(train_once("reproduce", settings).path)
        yield Trained(system, BASE, system.title, base)
        budget = check_settings({"budget": self.common["budget"]})[0].budget or 0
        shared = {key: value for key, value in self.common.items() if key not in _BASE_ONLY}
        shared |= {"from": str(base.path), "budget": POST_SHARE * budget}
        for name, variant in self.variants.items():
            log.info(f"Reproducing: {system.title}, {name}.")
            run = train_once("reproduce", shared | variant)
            cycle = next(c.cycle for c in run.cycles if c.checkpoint == run.checkpoint)
            title = f"{system.title} + {name}, cycle {cycle} of {len(run.cycles) - 1}"
            yield Trained(system, name, title, find_checkpoint(run.path))

    def _unlabelled(self, settings: Settings) -> Settings:
        """Replace the training pairs by their sources."""
        file, names = self.out / "unlabelled.txt", settings["train"]
        with atomic_write(file) as draft, draft.open("w", encoding="utf-8") as lines:
            lines.writelines(f"{e.source}\n" for name in names for e in gecp.read_corpus(name))
        return {k: v for k, v in settings.items() if k != "train"} | {"unlabelled": [str(file)]}
