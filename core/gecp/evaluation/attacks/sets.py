"""Attacked sets: made by an attacker and frozen, or made elsewhere and aligned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from gecp.checkpoints.checkpoint import sha256_of
from gecp.checkpoints.lookup import find_checkpoint
from gecp.corpora.corpus import Corpus, Example
from gecp.corpora.formats.hypotheses import read_output
from gecp.corpora.reading import read_corpus
from gecp.correction.corrector import Corrector
from gecp.evaluation.attacks.perturbation import (
    Perturbations,
    apply_perturbations,
    perturb,
    splitter,
    tokens_of,
)
from gecp.extensions.catalog import catalog
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.system.home import home_folder
from gecp.system.jsonfiles import read_json, write_json
from gecp.system.options import validate_options
from gecp.system.seeds import derive_seed
from gecp.text.edits import TokenEdit
from gecp.text.toolkit import Toolkit

_CORPUS_SUFFIXES = (".m2", ".jsonl")


@dataclass(frozen=True)
class AttackedSet:
    name: str
    clean: Corpus
    toolkit: Toolkit
    perturbations: dict[int, Perturbations]
    """By a sentence's place in the clean corpus. One that is left out has no entry."""
    victim: str | None = None

    @cached_property
    def corpus(self) -> Corpus:
        clean, pairs = list(self.clean), self.perturbations.items()
        held = [apply_perturbations(clean[number], own, self.toolkit) for number, own in pairs]
        name = f"{self.clean.name} under {self.name}"
        return Corpus(name, lambda: held, self.clean.licence, self.clean.metric)

    def to_json(self) -> dict[str, Any]:
        return {
            "sentences": len(self.perturbations),
            "perturbations": sum(map(len, self.perturbations.values())),
            "left_out": self.clean.stats.sentences - len(self.perturbations),
            "victim": self.victim,
            "fingerprint": self.corpus.stats.fingerprint,
        }


@dataclass(frozen=True)
class _Frozen:
    """The file of a frozen set."""

    victim: str | None
    edits: dict[int, list[tuple[int, int, tuple[str, ...]]]]


@dataclass(frozen=True)
class AttackPlan:
    """How to make a set."""

    attacker: str
    settings: Mapping[str, Any]
    count: int | None = None
    seed: int = 0
    random: bool = False

    @property
    def name(self) -> str:
        if self.count and self.attacker == "mapping":
            return f"atk-{self.count}"
        return f"{self.attacker}-{self.count}" if self.count else self.attacker

    def options(self, kit: Toolkit) -> Any:
        kind = catalog().load("attacker", self.attacker, kit.language.code)
        values = {**kit.language.attacks.get(self.attacker, {}), **self.settings}
        return validate_options(kind.options, values, self.attacker)

    def make(self, data: Corpus, kit: Toolkit, victim: str | Path) -> AttackedSet:
        attacker = catalog().load("attacker", self.attacker)(self.options(kit), kit)
        is_guided = attacker.guided and not self.random
        checkpoint = find_checkpoint(victim, kit.language.code) if is_guided else None
        load = partial(Corrector.open, checkpoint) if checkpoint else None
        found = perturb(list(data), attacker, kit, load, self.count, self.seed)
        kept = {n: own for n, own in enumerate(found) if self.count in (None, len(own))}
        if not any(kept.values()):
            raise GecpError(
                f"The attack {self.name} finds nothing to change in {data.name}. "
                "Give other data, or a smaller --count."
            )
        if left_out := len(found) - len(kept):
            log.info(
                f"{self.name}: leaving out {left_out:,} sentence(s) that cannot take {self.count}."
            )
        return AttackedSet(self.name, data, kit, kept, checkpoint.id if checkpoint else None)

    def frozen(self, data: Corpus, kit: Toolkit, victim: str | Path, named: bool) -> AttackedSet:
        """The set that was made before, if there is one: for any victim, unless one is `named`."""
        settings = [_content(value) for value in self.options(kit).model_dump().values()]
        own = find_checkpoint(victim, kit.language.code).digest if named else None
        key = data.stats.fingerprint, kit.language.code, self.name, self.seed, self.random, own
        file = (
            home_folder() / "attacks" / f"{self.name}-{derive_seed(repr((key, settings))):x}.json"
        )
        if not file.is_file():
            made = self.make(data, kit, victim)
            edits = {
                n: [[e.start, e.end, e.words] for e in own] for n, own in made.perturbations.items()
            }
            file.parent.mkdir(parents=True, exist_ok=True)
            write_json(file, {"victim": made.victim, "edits": edits})
        stored = read_json(file, _Frozen, "Delete it, and it is made again.")
        found = {n: [TokenEdit(*edit) for edit in own] for n, own in stored.edits.items()}
        return AttackedSet(self.name, data, kit, found, stored.victim)


def read_attacked_set(name: str, file: str | Path, data: Corpus, kit: Toolkit) -> AttackedSet:
    """A set from a file: one attacked source a line, or what `gecp attack` wrote."""
    clean = list(data)
    if Path(file).suffix.lower() in _CORPUS_SUFFIXES:
        sources = _matched(read_corpus(file), clean, data.name)
    else:
        sources = dict(enumerate(read_output(file, clean, data.name)))
    split, found = splitter(clean, kit), {}
    for number, text in sources.items():
        words = [token.text for token in tokens_of(clean[number], kit)]
        new = split(text) if clean[number].tokenized else kit.words(text)
        found[number] = kit.aligner.align(words, new)
    if not any(found.values()):
        raise GecpError(f"{file} does not differ from {data.name}. Give the attacked sentences.")
    return AttackedSet(name, data, kit, found)


def _matched(given: Corpus, clean: Sequence[Example], name: str) -> dict[int, str]:
    """An attack keeps the references and the order, but may leave sentences out."""

    def bare(example: Example) -> list[str]:
        return ["".join(reference.split()) for reference in dict.fromkeys(example.references)]

    remaining, found = iter(enumerate(clean)), {}
    for example in given:
        number = next((n for n, own in remaining if bare(own) == bare(example)), None)
        if number is None:
            raise GecpError(
                f"{example.id} has references that {name} lacks at that place. "
                "Give the --data that it was made from."
            )
        found[number] = example.source
    return found


def _content(setting: Any) -> Any:
    """A setting that names a file stands for what is in it."""
    if isinstance(setting, str) and (path := Path(setting).expanduser()).is_file():
        return sha256_of(path)
    return setting
