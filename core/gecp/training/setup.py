"""Resolves a run's settings into components and corpora, before anything is trained."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.checkpoints.lookup import find_checkpoint
from gecp.checkpoints.overlap import read_seen
from gecp.checkpoints.store import Json, open_store
from gecp.evaluation.benchmark import Benchmark
from gecp.extensions.catalog import catalog
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.system.home import home_folder
from gecp.system.options import Options, validate_options
from gecp.text.language import Language
from gecp.text.toolkit import Toolkit
from gecp.training.data import BACKTRANSLATION, RunData, open_data
from gecp.training.protocols import Model
from gecp.training.settings import Settings, absolute_data_paths
from gecp.training.teacher import find_teacher
from gecp.training.tracking import check_trackers

DEFAULT_MODEL = "tagger"
STARTER_BUDGET = 600.0  # The budget, in seconds, of a run that names neither data nor a length.
MAX_FALSE_ALARMS = 0.05  # The default limit of a run that names its clean text.
REVERSE = "reverse"  # The name of the stage that trains the model for back-translation.


@dataclass(frozen=True)
class Architecture:
    """A model plugin with its validated settings."""

    name: str
    model: Model
    options: Options
    backbone: str | None

    @classmethod
    def load(
        cls, name: str, lang: str | None, values: object, backbone: str | None
    ) -> "Architecture":
        model: Model = catalog().load("model", name, lang)()
        return cls(name, model, validate_options(model.options, values, name), backbone)

    def changed(self, settings: Mapping[str, Any], section: str = "") -> "Architecture":
        values = self.options.model_dump() | dict(settings)
        options = validate_options(self.model.options, values, section or self.name)
        return replace(self, options=options)


@dataclass(frozen=True)
class Setup:
    """Everything that a run needs: its settings, its components and its data."""

    settings: Settings
    toolkit: Toolkit
    start: Checkpoint | None
    architecture: Architecture
    by_stage: dict[str, Architecture]
    """The architecture of each stage that trains another model, or has other settings."""
    trainer_options: Options
    data: RunData
    benchmark: Benchmark

    def to_json(self) -> Json:
        """Return the settings with every default filled in. They resolve to this set-up again."""
        values = self.settings.model_dump(mode="json", by_alias=True, exclude_none=True)
        models = filter(None, [self.by_stage.get(REVERSE), self.architecture])
        sections = {model.name: model.options for model in models}
        for name, options in (sections | {self.settings.method: self.trainer_options}).items():
            values[name] = options.model_dump(mode="json", exclude_none=True)
        return values


def check_settings(values: dict[str, Any]) -> tuple[Settings, dict[str, Any]]:
    """Validate a run's settings without reading any data.

    Args:
        values: The nested settings, from `merge_settings`.

    Returns:
        The run's own settings, and the sections of models and trainers by their names.

    Raises:
        GecpError: A setting is unknown or has an invalid value.

    Example:
        >>> settings, sections = check_settings({"method": "csa", "csa": {"cycles": 2}})
        >>> settings.method, sections
        ('csa', {'csa': {'cycles': 2}})
    """
    kinds = {name: kind for kind in ("model", "trainer") for name in catalog().specs(kind)}
    sections = {key: value for key, value in values.items() if key in kinds}
    settings = validate_options(Settings, {k: v for k, v in values.items() if k not in kinds})
    catalog().find("trainer", settings.method)
    check_trackers(settings.track or ())
    for name, section in sections.items():
        validate_options(catalog().load(kinds[name], name).options, section, name)
    return settings, sections


def resolve_settings(values: dict[str, Any]) -> Setup:
    """Validate a run's settings, load its components and open its corpora. Nothing is trained.

    Args:
        values: The nested settings, from `merge_settings`.

    Returns:
        The set-up, with the run's `settings`, `toolkit`, `data` and `start` checkpoint.

    Raises:
        GecpError: `gecp.train` would refuse these settings or their data.

    Example:
        ```python
        setup = resolve_settings({"lang": "en", "train": ["train.m2"], "dev": "dev.m2"})
        print(setup.settings.model, setup.data.fingerprints)
        ```
    """
    settings, sections = check_settings(values)
    start = _find_start(settings.start, settings.lang) if settings.start else None
    settings = _with_defaults(_continuing(settings, start) if start else settings)
    toolkit = Toolkit.create(settings.lang, settings.tokenizer, settings.aligner)
    settings = _with_limit(settings, toolkit.language)

    method, trainer = settings.method, catalog().load("trainer", settings.method)()
    trainer_options = validate_options(trainer.options, sections.pop(method, {}), method)
    name = settings.model or DEFAULT_MODEL
    architecture = Architecture.load(name, settings.lang, sections.get(name, {}), settings.backbone)
    by_stage: dict[str, Architecture] = {}
    for stage, changes in settings.stages.items():
        by_stage[stage] = architecture.changed(changes, f"stages.{stage}")
    if BACKTRANSLATION in settings.noise.kinds:
        name, section = settings.noise.model, sections.get(settings.noise.model, {})
        by_stage[REVERSE] = Architecture.load(name, settings.lang, section, settings.backbone)
    for used in (architecture, *by_stage.values()):
        sections.pop(used.name, None)
    for name in sections:
        kind = "model" if name in catalog().specs("model") else "trainer"
        log.warning(f"This run does not use the {kind} {name!r}, so its settings have no effect.")

    if teacher := find_teacher(settings, trainer):
        settings = settings.model_copy(update={"teacher": _lasting_name(teacher)})
    data = open_data(settings, toolkit.language, read_seen(start.path) if start else b"", teacher)
    benchmark = Benchmark(data.dev, toolkit, settings.metric)
    return Setup(settings, toolkit, start, architecture, by_stage, trainer_options, data, benchmark)


def _find_start(ref: str, lang: str | None) -> Checkpoint:
    """Find the checkpoint of `--from`. A run's combination stands for that run's own model."""
    start = find_checkpoint(ref, lang)
    manifest = start.manifest
    if not (manifest.run and manifest.parent and manifest.other_parents):
        return start
    log.warning(f"{start.id} combines models. Only the first, {manifest.parent}, is continued.")
    return find_checkpoint(manifest.parent, lang)


def _continuing(settings: Settings, start: Checkpoint) -> Settings:
    """Give a run the language, architecture and tokenizer of the checkpoint that it continues."""
    manifest = start.manifest
    if manifest.exported:
        raise GecpError(f"An export cannot be trained. Use --from {manifest.parent}.")
    fixed = {"lang": manifest.lang, "model": manifest.model, "tokenizer": manifest.tokenizer}
    for key, value in {**fixed, "backbone": None}.items():
        if getattr(settings, key) not in (None, value):
            raise GecpError(
                f"--from takes its {key} from checkpoint {start.id}. Leave out --{key}."
            )
    inherited = {
        "aligner": settings.aligner or manifest.aligner,
        "caution": settings.caution or manifest.caution,
        "reverse": settings.reverse or manifest.reverse,
        "start": _lasting_name(start),
    }
    return settings.model_copy(update=fixed | inherited)


def _lasting_name(checkpoint: Checkpoint) -> str:
    """Return the id, which stays valid when the home folder moves, or else the path."""
    is_at_home = checkpoint.path.is_relative_to(home_folder())
    use_id = is_at_home and open_store().locate(checkpoint.id) == checkpoint.path
    return checkpoint.id if use_id else str(checkpoint.path)


def _with_defaults(settings: Settings) -> Settings:
    """Fill in the defaults, and make paths absolute so that a resume works from any folder."""
    if settings.lang is None:
        known = ", ".join(catalog().specs("language"))
        raise GecpError(f"Name the language with --lang. Choose from: {known}.")
    here = Path.cwd()
    update: dict[str, Any] = {
        "model": settings.model or DEFAULT_MODEL,
        "train": tuple(absolute_data_paths(data, here) for data in settings.train),
        "text": tuple(absolute_data_paths(data, here) for data in settings.text),
        "unlabelled": tuple(str(Path(p).expanduser().absolute()) for p in settings.unlabelled),
        "tune": settings.tune and absolute_data_paths(settings.tune, here),
        "dev": settings.dev and absolute_data_paths(settings.dev, here),
        "clean": settings.clean and str(Path(settings.clean).expanduser().absolute()),
    }
    if settings.starter is None:
        update["starter"] = not settings.has_data
    if settings.backbone and Path(settings.backbone).is_dir():
        update["backbone"] = str(Path(settings.backbone).resolve())
    if not any((settings.has_data, settings.budget, settings.steps, settings.plan)):
        update["budget"] = STARTER_BUDGET
    return settings.model_copy(update=update)


def _with_limit(settings: Settings, language: Language) -> Settings:
    """Fill in the default limit on false alarms. It applies only where a threshold is tuned."""
    is_tuned = settings.threshold is None and not settings.reverse
    if settings.max_false_alarms is not None and not is_tuned:
        log.warning(
            "This run tunes no threshold for correcting, so max_false_alarms has no effect."
        )
        return settings.model_copy(update={"max_false_alarms": None})
    if settings.max_false_alarms is not None or not is_tuned:
        return settings
    default = language.starter_false_alarms if settings.starter else None
    limit = MAX_FALSE_ALARMS if settings.clean else default
    return settings.model_copy(update={"max_false_alarms": limit})
