"""`gecp.attack` and `gecp.robustness`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import regex

from gecp.checkpoints.lookup import find_checkpoint
from gecp.checkpoints.overlap import read_seen, warn_of_overlap
from gecp.checkpoints.store import open_store
from gecp.corpora.corpus import Corpus
from gecp.corpora.memory import Data, as_corpus, as_file
from gecp.corpora.scores import Score
from gecp.evaluation.api import checkpoint_for, toolkit_for
from gecp.evaluation.attacks.report import Robustness, under_attack
from gecp.evaluation.attacks.sets import AttackedSet, AttackPlan, read_attacked_set
from gecp.evaluation.benchmark import Benchmark, record_score
from gecp.evaluation.outputs import OutputCache
from gecp.extensions.catalog import catalog
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.system.options import nest_settings
from gecp.text.toolkit import Toolkit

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
    train: Data | None = None,
    settings: Mapping[str, Any] | None = None,
) -> AttackedSet:
    """Make an attacked copy of a corpus, with its gold edits carried over.

    A guided attack perturbs the words that the victim model is least sure of. No attack touches a
    gold edit or protected text, such as an address.

    Args:
        name: The attack, such as `"mapping"`, `"synonym"` or `"backtranslation"`. `"atk-N"` is the
            mapping attack with exactly N perturbations in each sentence.
        data: A corpus, a data set's name, or a file of pairs.
        lang: The language code. By default, the script of the data decides.
        victim: The checkpoint whose vulnerable words are attacked.
        count: The exact number of perturbations in each sentence. Sentences that cannot take so
            many are left out.
        seed: The seed. The same seed gives the same set.
        random: Whether to attack random positions, which needs no victim.
        train: The pairs from which the mapping and back-translation attacks learn their errors.
        settings: The attack's settings, with dotted keys, such as `{"mapping.zeta": 0.2}`.

    Returns:
        The attacked set. Its `corpus` holds the attacked examples.

    Raises:
        GecpError: The attack or a setting is unknown, the victim gives no word probabilities, or
            the attack finds nothing to change.

    Example:
        ```python
        attacked = gecp.attack("synonym", "test.m2", lang="en", count=1)
        for example in attacked.corpus:
            print(example.source)
        ```
    """
    corpus = as_corpus(data)
    toolkit = toolkit_for(corpus, lang, None, None)
    (plan,) = _plans([name], toolkit, train, settings, seed, random)
    if count is not None and (count < 1 or plan.count):
        raise GecpError("--count must be 1 or more, and atk-N has its own. Change or drop it.")
    return replace(plan, count=count or plan.count).make(corpus, victim)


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
    train: Data | None = None,
    settings: Mapping[str, Any] | None = None,
    metric: str | None = None,
    engine: str = "auto",
    decoding: Mapping[str, Any] | None = None,
    critic: str | None = None,
    reuse: bool = False,
) -> list[Robustness]:
    """Score checkpoints on clean data and on the same attacked sets, and record the results.

    Each attacked set is frozen in the home folder when it is first made, so that later calls score
    other checkpoints on exactly the same sentences.

    Args:
        refs: One or more checkpoints of one language: `"best"`, ids, aliases or folders.
        data: A corpus, a data set's name, or a file of pairs. Every sentence needs a reference.
        lang: The language code. The default is the first checkpoint's language.
        attacks: The names of the attacks. The default is the language's attacks and `atk-1` to
            `atk-3`, or none if there are `files`.
        files: Attacked sets that were made elsewhere, by name. Each file has one attacked source on
            each line, or was written by `gecp attack`.
        victim: The checkpoint whose vulnerable words are attacked. The default is the victim of the
            frozen set, or else the first checkpoint.
        seed: The seed of the attacks.
        random: Whether to attack random positions, which needs no victim.
        train: The pairs from which the mapping and back-translation attacks learn their errors.
        settings: The attacks' settings, with dotted keys, such as `{"mapping.zeta": 0.2}`.
        metric: The metric's name. The default is the data set's metric, or else the language's.
        engine: How to run the networks, as in `gecp.load`.
        decoding: Decoding settings to override in the scored checkpoints, such as `{"beam": 5}`.
            They do not change the attacked sets.
        critic: A language model, or `KIND:MODEL`. A correction is kept only if it passes.
        reuse: Whether an earlier output of the same sentences and settings may be used.

    Returns:
        One `Robustness` for each checkpoint, in order.

    Raises:
        GecpError: A checkpoint, an attack or a setting is unknown, or a sentence has no reference.

    Example:
        ```python
        (result,) = gecp.robustness(["best"], "test.m2", attacks=["mapping", "synonym"])
        print(result.clean.value, result.average, result.attacks["synonym"].sr)
        ```
    """
    if isinstance(refs, str | Path) or not refs:
        raise GecpError("Give a list of one checkpoint or more: robustness([ref], data).")
    corpus = as_corpus(data)
    _require_references(corpus)
    lang = checkpoint_for(corpus, refs[0], lang).manifest.lang
    checkpoints, toolkit = [find_checkpoint(ref, lang) for ref in refs], Toolkit.create(lang)
    benchmark = Benchmark(corpus, toolkit, metric)
    names = attacks or (() if files else (*toolkit.language.attacks, *FIXED_COUNTS))
    plans = _plans(names, toolkit, train, settings, seed, random)
    sets = [read_attacked_set(name, file, corpus, toolkit) for name, file in (files or {}).items()]
    if duplicates := {s.name for s in sets} & {plan.name for plan in plans}:
        raise GecpError(
            f"Two sets are called {min(duplicates)}. Name the file's as in --file NAME=FILE."
        )
    target = victim or checkpoints[0].path
    sets[:0] = [plan.frozen(corpus, target, named=bool(victim)) for plan in plans]
    described = {s.name: s.to_json() for s in sets}
    if victims := sorted({s.victim for s in sets if s.victim}):
        log.info(f"The sets aim at the weak spots of {', '.join(victims)}; --victim names another.")

    reports, store = [], open_store()
    for checkpoint in checkpoints:
        outputs = OutputCache(checkpoint, reuse, engine=engine, decoding=decoding, critic=critic)
        warn_of_overlap(read_seen(checkpoint.path), corpus)
        decoded = outputs.on(list(corpus), corpus.name)
        clean, threshold = benchmark.scored(decoded.outputs), checkpoint.manifest.threshold
        results = {
            s.name: under_attack(outputs.on(list(s.corpus), s.name).outputs, s, clean) for s in sets
        }
        reports.append(Robustness(checkpoint.id, clean.score, results, described, clean, threshold))
        for score in (clean.score, *_robustness_scores(reports[-1])):
            record_score(store, checkpoint, corpus, "test", score, decoded.settings)
    return reports


def check_attacks(
    lang: str | None,
    attacks: Sequence[str] | None,
    files: Mapping[str, str | Path] | None,
    train: str | Path | None,
    corpus: Corpus,
) -> list[str]:
    """Check the arguments of a later call of `gecp.robustness`, before any time is spent.

    Args:
        lang: The language code.
        attacks: The names of the attacks, or None for the default.
        files: The attacked sets that were made elsewhere, by name.
        train: The pairs from which attacks learn their errors.
        corpus: The clean corpus.

    Returns:
        The names of the attacks. The default is the language's, or none if there are `files`.

    Raises:
        GecpError: `gecp.robustness` would refuse these arguments.

    Example:
        ```python
        names = check_attacks("en", ["mapping"], None, "train.m2", gecp.read_corpus("test.m2"))
        ```
    """
    toolkit = Toolkit.create(lang)
    names = list(attacks or (() if files else toolkit.language.attacks))
    _require_references(corpus)
    _plans(names, toolkit, train, None, 0, False)
    for name, file in (files or {}).items():
        read_attacked_set(name, file, corpus, toolkit)
    return names


def attacks_without_training(lang: str, corpus: Corpus) -> list[str]:
    """Return the default attacks, less those that would have to train a model first."""
    toolkit, names = Toolkit.create(lang), []
    for plan in _plans([*toolkit.language.attacks, *FIXED_COUNTS], toolkit, None, None, 0, False):
        if plan.would_train(corpus):
            log.info(
                f"Leaving out the attack {plan.name}, which would first train a model. To add it, "
                f"run: gecp robustness RUN --data DATA --attack {plan.name}"
            )
        else:
            names.append(plan.name)
    return names


def _require_references(corpus: Corpus) -> None:
    if corpus.stats.unannotated:
        raise GecpError(
            f"{corpus.name} has {corpus.stats.unannotated:,} sentence(s) without a reference. "
            "Remove them, or give them one."
        )


def _robustness_scores(report: Robustness) -> list[Score]:
    """List the scores to record. A signature names its sets, so only like scores are ranked."""

    def signed(metric: str, value: float, names: Sequence[str]) -> Score:
        sets = ",".join(sorted(f"{name}@{report.sets[name]['fingerprint']}" for name in names))
        return Score(metric, value, None, f"{metric}|sets:{sets}|{report.clean.signature}")

    return [
        *(signed(f"robustness/{n}", r.score.value, [n]) for n, r in report.attacks.items()),
        signed("robustness-paper", report.paper_average, report.averaged),
        signed("robustness", report.average, report.averaged),
    ]


def _plans(
    names: Sequence[str],
    toolkit: Toolkit,
    train: Data | None,
    settings: Mapping[str, Any] | None,
    seed: int,
    random: bool,
) -> list[AttackPlan]:
    """Plan the attacks, so that every name and setting is checked before the first set is made."""
    sections, plans = nest_settings(settings or {}, {}), []
    pairs = None if train is None else as_file(train)
    for name in dict.fromkeys(names):
        fixed = regex.fullmatch(r"atk-([1-9]\d?)", name.lower())
        attacker = "mapping" if fixed else name
        kind = catalog().load("attacker", attacker, toolkit.language.code)
        values = sections.get(attacker, {})
        if pairs and "train" in kind.options.model_fields and isinstance(values, dict):
            values = {"train": pairs} | values
        count = int(fixed[1]) if fixed else None
        plans.append(AttackPlan(attacker, toolkit, values, count, seed, random))
    for key, values in sections.items():
        if key not in (plan.attacker for plan in plans) or not isinstance(values, dict):
            raise GecpError(
                f"The setting {key!r} belongs to none of these attacks. "
                "Write it as ATTACK.KEY=VALUE, such as mapping.zeta=0.2."
            )
    for plan in plans:
        plan.options()
    return plans
