"""A language pack's starter corpus, from which a run learns when the user has no data.

Its folder has `text.txt`, and may have `pairs.tsv`, `dev.tsv` and `clean.txt`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from gecp.corpora.corpus import Corpus, Example
from gecp.corpora.reading import read_corpus, read_text
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.system.seeds import derive_seed
from gecp.text.language import Language
from gecp.training.noise.pairs import Noise, with_added_noise
from gecp.training.settings import Settings

LICENCE = "MIT"
EARLIER = "earlier"
"""The subfolder in which a pack keeps its former starter corpus, so that old runs can resume."""

# Beside pairs, a run takes this many sentences of the text, and puts noise into a third of them.
TEXT_SENTENCES, NOISED_EVERY = 2400, 3
NOISE_RATE = 0.025  # Pairs have errors already, so they get fewer for each token than text does.


@dataclass(frozen=True)
class Starter:
    text: Corpus
    """Correct sentences, for synthetic errors."""
    pairs: Corpus | None
    dev: Corpus | None

    @classmethod
    def open(cls, language: Language, earlier: bool = False) -> "Starter":
        if (folder := language.starter) is None:
            raise GecpError(
                f"The language {language.code!r} has no starter corpus. "
                "Give corrected pairs with --train, or clean text with --text."
            )
        if earlier and (folder / EARLIER).is_dir():
            folder /= EARLIER
        text = _named(read_text(folder / "text.txt"), language, "text")
        return cls(text, *(_read(folder / file, language) for file in ("pairs.tsv", "dev.tsv")))

    def training_pairs(self, kinds: Sequence[str], settings: Settings) -> Corpus:
        """Return the pairs with added noise, and a sample of the text that mostly stays correct.

        They train in one stage, since a model that ends on learners' pairs alone forgets to leave
        other kinds of text alone.
        """
        assert settings.lang
        options, seed = settings.noise, derive_seed(settings.seed, "starter")
        text = [Example(e.id, e.source, (e.source,), e.tokenized) for e in self.text]
        text = Random(seed).sample(text, min(len(text), options.sentences or TEXT_SENTENCES))
        pairs = [*(self.pairs or ())]
        if options.sentences and options.sentences < len(pairs):
            log.info(f"Taking {options.sentences:,} of the starter's pairs (noise.sentences).")
            pairs = Random(seed).sample(pairs, options.sentences)
        correct = [example for n, example in enumerate(text) if n % NOISED_EVERY]
        wrong = Corpus.of("starter", [*pairs, *text[::NOISED_EVERY]])
        rate = options.rate or NOISE_RATE
        noises = [
            Noise(
                settings.lang, rate, kind, self.text, self.pairs, options.grammar, ambiguous=False
            )
            for kind in kinds
        ]
        examples = [*(with_added_noise(wrong, noises, seed) if noises else wrong), *correct]
        return Corpus(f"{settings.lang}-starter", lambda: examples, LICENCE)


def starter_clean_text(language: Language) -> Corpus | None:
    """Return the pack's correct sentences for counting false alarms, if it has any."""
    return _read(language.starter / "clean.txt", language) if language.starter else None


def _read(file: Path, language: Language) -> Corpus | None:
    if not file.is_file():
        return None
    corpus = read_text(file) if file.suffix == ".txt" else read_corpus(file)
    return _named(corpus, language, file.stem)


def _named(corpus: Corpus, language: Language, part: str) -> Corpus:
    return Corpus(f"{language.code}-starter-{part}", corpus.__iter__, LICENCE)
