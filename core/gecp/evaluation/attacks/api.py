"""`attack` and `robustness`, as the package exports them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import regex

from gecp.checkpoints.lookup import find_checkpoint
from gecp.checkpoints.overlap import read_seen, warn_of_overlap
from gecp.checkpoints.store import open_store
from gecp.corpora.corpus import Corpus
from gecp.corpora.reading import Data, as_corpus
from gecp.corpora.scores import Score
from gecp.evaluation.api import toolkit_for
from gecp.evaluation.attacks.outputs import OutputCache
from gecp.evaluation.attacks.report import Robustness, under_attack
from gecp.evaluation.attacks.sets import AttackedSet, AttackPlan, read_attacked_set
from gecp.evaluation.benchmark import Benchmark
from gecp.extensions.catalog import catalog
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.system.options import nest_settings
from gecp.text.toolkit import Toolkit, guess_language

FIXED_COUNTS = ("atk-1", "atk-2", "atk-3")


def attack(
    name: str,
    data: Data,
    *,
    lang: str | None = None,
    victim: str | Path = "best",
    count: int | None = None,
    seed: int = 0,
    random: bool = False,
    train: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
) -> AttackedSet:
    """Attack a corpus where the victim is least sure, or with `random`, anywhere."""
    corpus = as_corpus(data)
    kit = toolkit_for(corpus, lang, None, None)
    (plan,) = _plans([name], kit, train, settings, seed, random)
    if count is not None and (count < 1 or plan.count):
        raise GecpError("--count must be 1 or more, and atk-N has its own. Change or drop it.")
    return replace(plan, count=count or plan.count).make(corpus, kit, victim)


def robustness(
    refs: Sequence[str | Path],
    data: Data,
    *,
    lang: str | None = None,
    attacks: Sequence[str] | None = None,
    files: Mapping[str, str | Path] | None = None,
    victim: str | Path | None = None,
    seed: int = 0,
    random: bool = False,
    train: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    metric: str | None = None,
    engine: str = "auto",
    critic: str | None = None,
    reuse: bool = False,
) -> list[Robustness]:
    """Score checkpoints on the same frozen sets, and record the results.

    `attacks` are by default the language's, or none if there are `files` of attacked sentences.
    With `reuse`, outputs are kept, and those that were kept are not made again.
    """
    if isinstance(refs, str | Path) or not refs:
        raise GecpError("Give a list of one checkpoint or more: robustness([ref], data).")
    corpus = as_corpus(data)
    _require_references(corpus)
    guess = guess_language(example.source for example in corpus) if refs[0] == "best" else None
    lang = find_checkpoint(refs[0], lang or guess).manifest.lang
    checkpoints, kit = [find_checkpoint(ref, lang) for ref in refs], Toolkit.create(lang)
    benchmark = Benchmark(corpus, kit, metric)
    names = attacks or (() if files else (*kit.language.attacks, *FIXED_COUNTS))
    plans = _plans(names, kit, train, settings, seed, random)
    sets = [read_attacked_set(name, file, corpus, kit) for name, file in (files or {}).items()]
    if twice := {own.name for own in sets} & {plan.name for plan in plans}:
        raise GecpError(
            f"Two sets are called {min(twice)}. Name the file's as in --file NAME=FILE."
        )
    target = victim or checkpoints[0].path
    sets[:0] = [plan.frozen(corpus, kit, target, named=bool(victim)) for plan in plans]
    described = {own.name: own.to_json() for own in sets}
    if victims := sorted({own.victim for own in sets if own.victim}):
        log.info(f"The sets aim at the weak spots of {', '.join(victims)}; --victim names another.")

    reports = []
    for checkpoint in checkpoints:
        outputs = OutputCache(checkpoint, engine, critic, reuse)
        warn_of_overlap(read_seen(checkpoint.path), corpus)
        clean = benchmark.scored(outputs.on(corpus, checkpoint.id))
        found = {
            s.name: under_attack(
                outputs.on(s.corpus, s.name), s, clean.score.metric, clean.hypotheses
            )
            for s in sets
        }
        reports.append(Robustness(checkpoint.id, clean.score, found, described, clean))
        store = open_store()
        store.add_checkpoint(checkpoint)
        for score in (clean.score, *_recorded(reports[-1])):
            store.add_score(checkpoint.id, corpus, "test", score, outputs.contestant)
    return reports


def check_attacks(
    lang: str | None,
    attacks: Sequence[str] | None,
    files: Mapping[str, str | Path] | None,
    train: str | Path | None,
    corpus: Corpus,
) -> list[str]:
    """Refuse now what `robustness` would later. Return the attacks: by default, the language's."""
    kit = Toolkit.create(lang)
    names = list(attacks or (() if files else kit.language.attacks))
    _require_references(corpus)
    _plans(names, kit, train, None, 0, False)
    for name, file in (files or {}).items():
        read_attacked_set(name, file, corpus, kit)
    return names


def _require_references(corpus: Corpus) -> None:
    if corpus.stats.unannotated:
        raise GecpError(
            f"{corpus.name} has {corpus.stats.unannotated:,} sentence(s) without a reference. "
            "Remove them, or give them one."
        )


def _recorded(report: Robustness) -> list[Score]:
    """Each signature names its sets, so only scores on the same ones are ranked together."""

    def signed(metric: str, value: float, names: Sequence[str]) -> Score:
        sets = ",".join(sorted(f"{name}@{report.sets[name]['fingerprint']}" for name in names))
        return Score(metric, value, None, f"{metric}|sets:{sets}|{report.clean.signature}")

    return [
        *(signed(f"robustness/{n}", own.score.value, [n]) for n, own in report.attacks.items()),
        signed("robustness-paper", report.paper_average, report.averaged),
        signed("robustness", report.average, report.averaged),
    ]


def _plans(
    names: Sequence[str],
    kit: Toolkit,
    train: str | Path | None,
    settings: Mapping[str, Any] | None,
    seed: int,
    random: bool,
) -> list[AttackPlan]:
    """Every name and setting is checked before the first set is made."""
    sections, plans = nest_settings(settings or {}, {}), []
    for name in dict.fromkeys(names):
        fixed = regex.fullmatch(r"atk-([1-9]\d?)", name.lower())
        attacker = "mapping" if fixed else name
        kind = catalog().load("attacker", attacker, kit.language.code)
        own = sections.get(attacker, {})
        if train and "train" in kind.options.model_fields and isinstance(own, dict):
            own = {"train": str(train)} | own
        plans.append(AttackPlan(attacker, own, int(fixed[1]) if fixed else None, seed, random))
    for key, own in sections.items():
        if key not in (plan.attacker for plan in plans) or not isinstance(own, dict):
            raise GecpError(
                f"The setting {key!r} belongs to none of these attacks. "
                "Write it as ATTACK.KEY=VALUE, such as mapping.zeta=0.2."
            )
    for plan in plans:
        plan.options(kit)
    return plans
