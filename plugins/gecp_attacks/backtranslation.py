"""The continuous attack (section 4.2 of the paper): a reverse model with a noisy beam."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import Field
from rapidfuzz.distance import OSA

import gecp
from gecp.plugin import (
    Options,
    Target,
    TokenEdit,
    Toolkit,
    derive_seed,
    find_checkpoint,
    home_folder,
    log,
)
from gecp.plugin.attacks import MAX_BEAM, correct_examples


class BackTranslationOptions(Options):
    """The settings of the `backtranslation` attack."""

    checkpoint: str | None = None
    """This names a checkpoint that was trained with `reverse=true`. Without one, the attack trains
    a reverse model once and reuses it."""
    train: str | None = None
    """The reverse model trains on these corrected pairs. The default is the language's starter
    data."""
    budget: str = "10m"
    """The reverse model trains for at most this long."""
    recipe: str | None = None
    """This recipe gives further settings for training the reverse model."""
    beam: int = Field(5, ge=1, le=MAX_BEAM)
    """The noisy beam search keeps this many hypotheses."""
    beta: float = Field(6, ge=0)
    """This is the paper's beta, the scale of the random penalty in the beam search."""


def is_plausible(edit: TokenEdit, words: Sequence[str], toolkit: Toolkit) -> bool:
    """Tell whether a person could have made this error. The noisy beam also joins subwords into
    tokens that nobody writes, such as `Genrogen` or `,,`, and capitalises words in mid-sentence."""
    old = "".join(words[edit.start : edit.end])

    def fits(word: str) -> bool:
        is_typo = toolkit.language.spaced and OSA.distance(word, old) <= min(2, len(old) // 3)
        is_known = not word.isalpha() or word in words or toolkit.language.is_common(word)
        is_stray_capital = edit.start and word != word.lower() and old == old.lower()
        return (is_typo or is_known) and not (is_stray_capital and word not in words)

    tokens = [token for word in edit.words for token in toolkit.words(word)]
    keeps_words = not toolkit.language.spaced or len(tokens) == len(edit.words)
    return all(map(fits, tokens)) and keeps_words


class BackTranslation:
    """Corrupts sentences with a seq2seq model that was trained from corrections to sources."""

    options = BackTranslationOptions
    guided = False

    def __init__(self, options: BackTranslationOptions, toolkit: Toolkit) -> None:
        self._options, self._toolkit = options, toolkit
        lang = toolkit.language.code
        self._model = find_checkpoint(options.checkpoint or _reverse_model(options, lang), lang)
        if not self._model.manifest.reverse:
            raise gecp.GecpError(
                f"Checkpoint {self._model.id} corrects mistakes, and does not make them. Train one "
                "with --set reverse=true, or leave backtranslation.checkpoint out."
            )

    @staticmethod
    def would_train(options: BackTranslationOptions, toolkit: Toolkit) -> bool:
        return not (options.checkpoint or _trained_before(options, toolkit.language.code))

    def attack(self, targets: Sequence[Target]) -> list[list[TokenEdit]]:
        seed = derive_seed(*(target.rng.getrandbits(32) for target in targets[:1]))
        decoding = {"beam": self._options.beam, "noise": self._options.beta, "seed": seed}
        model = gecp.Corrector.open(self._model, decoding=decoding)
        spaced = self._toolkit.language.spaced
        sources = [gecp.Example("", (" " * spaced).join(t.words), (), spaced) for t in targets]
        outputs = correct_examples(model, sources, "backtranslation", None, threshold=0)
        model.warn_of_faults()
        return list(map(self._perturbations, targets, outputs))

    def _perturbations(self, target: Target, output: str) -> list[TokenEdit]:
        words, toolkit = target.words, self._toolkit
        edits = filter(target.allows, toolkit.aligner.align(words, target.split(output)))
        return [edit for edit in edits if is_plausible(edit, words, toolkit)][: target.count]


def _reverse_model(options: BackTranslationOptions, lang: str) -> str:
    """Return the id of a reverse model for this data and budget, training one if there is none."""
    if checkpoint := _trained_before(options, lang):
        return checkpoint
    log.info(f"backtranslation: training a reverse model, once, for up to {options.budget}.")
    arguments = _limits(options)
    arguments |= {"train": options.train or (), "settings": {"reverse": True}}
    run, id_file = gecp.train(lang, model="seq2seq", **arguments), _id_file(options, lang)
    id_file.parent.mkdir(exist_ok=True)
    id_file.write_text(run.checkpoint, "utf-8")
    return run.checkpoint


def _trained_before(options: BackTranslationOptions, lang: str) -> str | None:
    id_file = _id_file(options, lang)
    with suppress(gecp.GecpError):  # The checkpoint may have been removed.
        if id_file.is_file() and (checkpoint := id_file.read_text("utf-8")):
            return find_checkpoint(checkpoint).id
    return None


def _id_file(options: BackTranslationOptions, lang: str) -> Path:
    data = [gecp.read_corpus(options.train).stats.fingerprint] if options.train else []
    key = derive_seed(lang, *data, repr(_limits(options)))
    return home_folder() / "attacks" / f"reverse-{key:x}"


def _limits(options: BackTranslationOptions) -> dict[str, Any]:
    return {"budget": options.budget, "recipe": options.recipe}
