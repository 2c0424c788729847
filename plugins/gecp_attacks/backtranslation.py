"""The continuous attack (section 4.2 of the paper): a reverse model with a noisy beam."""

from collections.abc import Sequence
from contextlib import suppress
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
    checkpoint: str | None = None
    """A model that was trained with `reverse`. Without one, such a run is made, once."""
    train: str | None = None
    """That run's corrected pairs. By default, the language's starter data."""
    budget: str = "10m"
    recipe: str | None = None
    """More settings for that run."""
    beam: int = Field(5, ge=1, le=MAX_BEAM)
    beta: float = Field(6, ge=0)


def is_writable(edit: TokenEdit, words: Sequence[str], kit: Toolkit) -> bool:
    """Noise also glues subwords into what nobody writes, such as `Genrogen` or `,,`,
    and puts capitals in mid-sentence."""
    old = "".join(words[edit.start : edit.end])

    def fits(word: str) -> bool:
        is_typo = kit.language.spaced and OSA.distance(word, old) <= min(2, len(old) // 3)
        is_known = not word.isalpha() or word in words or kit.language.is_common(word)
        is_stray_capital = edit.start and word != word.lower() and old == old.lower()
        return (is_typo or is_known) and not (is_stray_capital and word not in words)

    tokens = [token for word in edit.words for token in kit.words(word)]
    return all(map(fits, tokens)) and (not kit.language.spaced or len(tokens) == len(edit.words))


class BackTranslation:
    options = BackTranslationOptions
    guided = False

    def __init__(self, options: BackTranslationOptions, toolkit: Toolkit) -> None:
        self._options, self._kit = options, toolkit
        lang = toolkit.language.code
        self._model = find_checkpoint(options.checkpoint or self._trained(lang), lang)
        if not self._model.manifest.reverse:
            raise gecp.GecpError(
                f"Checkpoint {self._model.id} corrects mistakes, and does not make them. Train one "
                "with --set reverse=true, or leave backtranslation.checkpoint out."
            )

    def attack(self, targets: Sequence[Target]) -> list[list[TokenEdit]]:
        seed = derive_seed(*(target.rng.getrandbits(32) for target in targets[:1]))
        decoding = {"beam": self._options.beam, "noise": self._options.beta, "seed": seed}
        model, joiner = gecp.Corrector.open(self._model, decoding=decoding), " " * self._spaced
        sources = [gecp.Example("", joiner.join(t.words), (), self._spaced) for t in targets]
        outputs = correct_examples(model, sources, "backtranslation", None, threshold=0)
        model.warn_of_faults()
        found = []
        for target, text in zip(targets, outputs, strict=True):
            edits = self._kit.aligner.align(target.words, target.split(text))
            kept = [
                e for e in edits if target.allows(e) and is_writable(e, target.words, self._kit)
            ]
            found.append(kept[: target.count])
        return found

    @property
    def _spaced(self) -> bool:
        return self._kit.language.spaced

    def _trained(self, lang: str) -> str:
        """The checkpoint of a finished run on the same data and budget, or of a new one."""
        options = self._options
        data = [gecp.read_corpus(options.train).stats.fingerprint] if options.train else []
        arguments: dict[str, Any] = {"budget": options.budget, "recipe": options.recipe}
        note = home_folder() / "attacks" / f"reverse-{derive_seed(lang, *data, repr(arguments)):x}"
        known = note.read_text("utf-8") if note.is_file() else None
        with suppress(gecp.GecpError):  # It may have been removed.
            if known:
                return find_checkpoint(known).id
        log.info(f"backtranslation: training a reverse model, once, for up to {options.budget}.")
        arguments |= {"train": options.train or (), "settings": {"reverse": True}}
        run = gecp.train(lang, model="seq2seq", **arguments)
        note.parent.mkdir(exist_ok=True)
        note.write_text(run.checkpoint, "utf-8")
        return run.checkpoint
