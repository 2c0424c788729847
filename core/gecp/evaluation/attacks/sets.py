"""Attacked sets, which an attacker makes and the core freezes, or which are read from files."""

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
from gecp.evaluation.protocols import Trains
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
    """A corpus and the perturbations that an attack made in it, from `gecp.attack`.

    Example:
        ```python
        attacked = gecp.attack("mapping", "test.m2", lang="en")
        print(gecp.evaluate("best", attacked.corpus).value)
        ```
    """

    name: str
    """The name of the attack, with any fixed count, such as `synonym` or `atk-2`."""
    clean: Corpus
    """The corpus that was attacked."""
    toolkit: Toolkit
    """The language, tokenizer and aligner that the perturbations were made with."""
    perturbations: dict[int, Perturbations]
    """The token edits of each sentence, by its index in `clean`. A sentence that was left out has
    no entry."""
    victim: str | None = None
    """The id of the checkpoint that guided the attack, if any."""

    @cached_property
    def corpus(self) -> Corpus:
        """The attacked examples, with their references and their gold edits carried over."""
        clean, pairs = list(self.clean), self.perturbations.items()
        examples = [apply_perturbations(clean[n], edits, self.toolkit) for n, edits in pairs]
        name = f"{self.clean.name} under {self.name}"
        return Corpus(name, lambda: examples, self.clean.licence, self.clean.metric)

    def to_json(self) -> dict[str, Any]:
        """Return the set's size, victim and fingerprint, as `gecp attack --json` prints them."""
        return {
            "sentences": len(self.perturbations),
            "perturbations": sum(map(len, self.perturbations.values())),
            "left_out": self.clean.stats.sentences - len(self.perturbations),
            "victim": self.victim,
            "fingerprint": self.corpus.stats.fingerprint,
        }


@dataclass(frozen=True)
class _FrozenSet:
    """The content of a frozen set's file."""

    victim: str | None
    edits: dict[int, list[tuple[int, int, tuple[str, ...]]]]


@dataclass(frozen=True)
class AttackPlan:
    """An attacker with the settings that decide which set it makes."""

    attacker: str
    toolkit: Toolkit
    settings: Mapping[str, Any]
    count: int | None = None
    seed: int = 0
    random: bool = False

    @property
    def name(self) -> str:
        if self.count and self.attacker == "mapping":
            return f"atk-{self.count}"
        return f"{self.attacker}-{self.count}" if self.count else self.attacker

    def options(self) -> Any:
        language = self.toolkit.language
        kind = catalog().load("attacker", self.attacker, language.code)
        values = {**language.attacks.get(self.attacker, {}), **self.settings}
        return validate_options(kind.options, values, self.attacker)

    def make(self, data: Corpus, victim: str | Path) -> AttackedSet:
        toolkit, count = self.toolkit, self.count
        attacker = catalog().load("attacker", self.attacker)(self.options(), toolkit)
        is_guided = attacker.guided and not self.random
        checkpoint = find_checkpoint(victim, toolkit.language.code) if is_guided else None
        load = partial(Corrector.open, checkpoint) if checkpoint else None
        perturbations = perturb(list(data), attacker, toolkit, load, count, self.seed)
        kept = {n: edits for n, edits in enumerate(perturbations) if count in (None, len(edits))}
        if not any(kept.values()):
            raise GecpError(
                f"The attack {self.name} finds nothing to change in {data.name}. "
                "Give other data, or a smaller --count."
            )
        if left_out := len(perturbations) - len(kept):
            log.info(f"{self.name}: leaving out {left_out:,} sentence(s) that cannot take {count}.")
        return AttackedSet(self.name, data, toolkit, kept, checkpoint.id if checkpoint else None)

    def frozen(self, data: Corpus, victim: str | Path, named: bool) -> AttackedSet:
        """Read the frozen set, or make and freeze it. Unless `named`, any victim's set will do."""
        weights = find_checkpoint(victim, self.toolkit.language.code).digest if named else None
        file = self._file(data, weights)
        if not file.is_file():
            made = self.make(data, victim)
            pairs = made.perturbations.items()
            rows = {n: [[e.start, e.end, e.words] for e in edits] for n, edits in pairs}
            file.parent.mkdir(parents=True, exist_ok=True)
            write_json(file, {"victim": made.victim, "edits": rows})
        stored = read_json(file, _FrozenSet, "Delete it, and it is made again.")
        restored = {n: [TokenEdit(*row) for row in edits] for n, edits in stored.edits.items()}
        return AttackedSet(self.name, data, self.toolkit, restored, stored.victim)

    def would_train(self, data: Corpus) -> bool:
        """Tell whether the set is not frozen yet, and its attacker must first train a model."""
        kind = catalog().load("attacker", self.attacker)
        if self._file(data, None).is_file() or not isinstance(kind, Trains):
            return False
        return kind.would_train(self.options(), self.toolkit)

    def _file(self, data: Corpus, weights: str | None) -> Path:
        name, lang = self.name, self.toolkit.language.code
        settings = [_content(value) for value in self.options().model_dump().values()]
        key = data.stats.fingerprint, lang, name, self.seed, self.random, weights
        return home_folder() / "attacks" / f"{name}-{derive_seed(repr((key, settings))):x}.json"


def read_attacked_set(name: str, file: str | Path, data: Corpus, toolkit: Toolkit) -> AttackedSet:
    """Read a set from a file with one attacked source a line, or from what `gecp attack` wrote."""
    clean = list(data)
    if Path(file).suffix.lower() in _CORPUS_SUFFIXES:
        sources = _matched(read_corpus(file), clean, data.name)
    else:
        sources = dict(enumerate(read_output(file, clean, data.name)))
    split, perturbations = splitter(clean, toolkit), {}
    for number, text in sources.items():
        words = [token.text for token in tokens_of(clean[number], toolkit)]
        new = split(text) if clean[number].tokenized else toolkit.words(text)
        perturbations[number] = toolkit.aligner.align(words, new)
    if not any(perturbations.values()):
        raise GecpError(f"{file} does not differ from {data.name}. Give the attacked sentences.")
    return AttackedSet(name, data, toolkit, perturbations)


def _matched(given: Corpus, clean: Sequence[Example], name: str) -> dict[int, str]:
    """Match attacked examples to clean ones by their references. Some may have been left out."""

    def bare(example: Example) -> list[str]:
        return ["".join(reference.split()) for reference in dict.fromkeys(example.references)]

    remaining, sources = iter(enumerate(clean)), {}
    for example in given:
        number = next((n for n, e in remaining if bare(e) == bare(example)), None)
        if number is None:
            raise GecpError(
                f"{example.id} has references that {name} lacks at that place. "
                "Give the --data that it was made from."
            )
        sources[number] = example.source
    return sources


def _content(setting: Any) -> Any:
    """Replace a setting that names a file by the checksum of that file."""
    if isinstance(setting, str) and (path := Path(setting).expanduser()).is_file():
        return sha256_of(path)
    return setting
