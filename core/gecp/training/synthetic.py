"""Samples a run's clean text, and adds the noise that the run's settings ask for."""

from collections.abc import Sequence
from heapq import nsmallest
from math import ceil
from random import Random

from gecp.corpora.corpus import Corpus
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.system.seeds import derive_seed
from gecp.text.toolkit import Toolkit
from gecp.training.noise.pairs import Noise, with_added_noise
from gecp.training.settings import Settings


def sample(text: Corpus, real: Corpus | None, settings: Settings) -> Corpus:
    size, rng = settings.noise.sentences, Random(settings.seed)
    if size is None or (total := text.stats.sentences) <= size:
        return text
    if real and settings.noise.familiar:
        how, unknown = "in the pairs' own words", _unknown_shares(text, real, settings.lang)
        chosen = set(nsmallest(size, range(total), key=lambda n: (unknown[n], rng.random())))
    else:
        how, chosen = "at random", set(rng.sample(range(total), size))
    log.info(f"{text.name}: taking {size:,} of its {total:,} sentences, {how} (noise.sentences).")
    kept = [example for number, example in enumerate(text) if number in chosen]
    return Corpus(text.name, lambda: kept, text.licence)


def _unknown_shares(text: Corpus, real: Corpus, lang: str | None) -> list[float]:
    """Return, for each sentence, the share of its words that occur in no reference."""
    words = Toolkit.create(lang).words
    known = {w for pair in real for ref in pair.references for w in words(ref, pair.tokenized)}
    sentences = (words(example.source, example.tokenized) for example in text)
    return [sum(word not in known for word in tokens) / max(len(tokens), 1) for tokens in sentences]


def noised(
    text: Corpus | None, real: Corpus | None, kinds: Sequence[str], settings: Settings
) -> tuple[Corpus | None, Corpus | None]:
    """Return the synthetic pairs from the text, and the real pairs with any added noise."""
    options, seed = settings.noise, derive_seed(settings.seed, "noise")
    if options.in_pairs and not kinds:
        raise GecpError("noise.in_pairs cannot back-translate. Add another kind to noise.kinds.")
    if not (kinds and (text or options.in_pairs)):
        return None, real
    assert settings.lang
    lang, rules = settings.lang, (options.grammar, options.ambiguous)
    noises = [Noise(lang, options.rate, kind, text or real, real, *rules) for kind in kinds]
    if real and options.in_pairs:
        real = with_added_noise(real, noises, derive_seed(seed, "pairs"))
    if text is None:
        return None, real
    copies = ceil(options.pairs / len(kinds) / max(text.stats.sentences, 1))
    return Corpus.joined([noise.pairs(text, copies, seed) for noise in noises]), real
