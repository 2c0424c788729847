"""Opens the corpora of a run, supplies those that are missing, and logs what it chose."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from math import ceil

from gecp.checkpoints.checkpoint import Checkpoint, CorpusNote
from gecp.checkpoints.overlap import hash_sentences, read_seen, sentence_key, warn_of_overlap
from gecp.corpora.corpus import Corpus, Example
from gecp.corpora.reading import read_corpus, read_text
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.system.seeds import derive_seed
from gecp.text.language import Language
from gecp.training.noise.pairs import Noise
from gecp.training.settings import NoiseOptions, Settings
from gecp.training.starter import Starter, starter_clean_text
from gecp.training.synthetic import noised, sample

HELD_OUT = 500  # Without --dev, a tenth of the training sources is held out, up to this many.
_MAX_CANDIDATES = 100_000  # Beyond this many, only the sources that can be held out are kept.
CLEAN_SAMPLE = 200  # Without a limit or --clean, at most this many sentences count false alarms.
BACKTRANSLATION = "backtranslation"


@dataclass(frozen=True)
class RunData:
    """The corpora of a run."""

    train: Corpus
    """The real pairs or, if there are none, the unlabelled text or else the synthetic pairs."""
    pretrain: Corpus | None
    """The synthetic pairs, unless they are `train`."""
    to_back_translate: Corpus | None
    """The clean text from which a reverse model is to make more synthetic pairs."""
    tune: Corpus | None
    dev: Corpus
    clean: Corpus
    """Correct sentences, on which false alarms are counted."""
    notes: tuple[CorpusNote, ...]
    """A note on every corpus that the run learns from."""
    fingerprints: dict[str, str]
    seen: bytes
    """The hashes of all the training sentences."""
    unlabelled: Corpus | None = None
    """Sentences that may have errors, and have no references."""
    teacher: Checkpoint | None = None
    """The checkpoint that is to correct them."""


def open_data(
    settings: Settings, language: Language, seen: bytes, teacher: Checkpoint | None
) -> RunData:
    """Open a run's corpora. `seen` has the hashes that the starting checkpoint was trained on."""
    pairs: Callable[[str], Corpus] = partial(read_corpus, **settings.reading)
    given = [pairs(data) for data in settings.train]
    texts = [read_text(path, encoding=settings.encoding) for path in settings.text]
    tune = pairs(settings.tune) if settings.tune else None
    dev = pairs(settings.dev) if settings.dev else None
    to_correct = [read_text(path, encoding=settings.encoding) for path in settings.unlabelled]
    for corpus in filter(None, [*given, *texts, *to_correct, tune]):
        if settings.licence and corpus.licence == "unknown":
            corpus.licence = settings.licence
    clean = read_text(settings.clean, encoding=settings.encoding) if settings.clean else None
    starter = _starter(settings, language)
    if starter and not (given or texts or starter.pairs):
        texts, starter = [starter.text], None
    if not given and not dev and language.starter:
        dev = Starter.open(language, earlier=not (settings.starter or settings.text)).dev
        if dev:
            size = dev.stats.sentences
            log.info(f"No --dev: selecting on the {size} model-written starter pairs.")

    added = [starter.text, *filter(None, [starter.pairs])] if starter else []
    learned = [*texts, *given, *filter(None, [tune]), *added]
    named = [*learned, *filter(None, [dev, clean])]
    fingerprints = {f"{n}:{c.name}": c.stats.fingerprint for n, c in enumerate(named)}
    fingerprints |= {f"u{n}:{c.name}": c.stats.fingerprint for n, c in enumerate(to_correct)}
    inherited = teacher.manifest.corpora if teacher else ()
    notes = tuple(dict.fromkeys([*map(CorpusNote.of, [*learned, *to_correct]), *inherited]))

    real = Corpus.joined([_trainable(corpus) for corpus in given]) if given else None
    tune = tune and _trainable(tune)
    text, kinds = Corpus.joined(texts), dict.fromkeys(settings.noise.kinds)
    if not real and (need_pairs := sorted(kinds.keys() & {"fitted", BACKTRANSLATION})):
        raise GecpError(f"The noise {need_pairs[0]!r} learns from corrected pairs. Add --train.")
    if settings.reverse and BACKTRANSLATION in kinds:
        raise GecpError("A reverse run takes no back-translation. Change noise.kinds.")
    if (
        not (texts or starter or settings.noise.in_pairs)
        and settings.noise.kinds != NoiseOptions().kinds
    ):
        log.warning("There is no --text to put noise into, so noise.kinds has no effect.")
    raw = Corpus.joined(to_correct)
    if dev is None:
        dev, held = _hold_out(real or text, settings.seed)
        text, raw = _without(text, held), _without(raw, held)
        real, tune = real and _without(real, held), tune and _without(tune, held)
        if real is None:
            options, kind = settings.noise, next(iter(kinds))
            rules = options.grammar, options.ambiguous
            noise = Noise(language.code, options.rate, kind, dev, None, *rules)
            dev = noise.pairs(dev, 1, settings.seed)
    text = sample(text, real, settings)
    seen += read_seen(teacher.path) if teacher else b""
    seen = hash_sentences(Corpus.joined([c for c in (real, text, raw, tune, *added) if c]), seen)
    for held_out in filter(None, [dev, clean]):
        warn_of_overlap(seen, held_out)
    clean = clean or _default_clean(language, dev, whole=settings.max_false_alarms is not None)
    by_rule = [kind for kind in kinds if kind != BACKTRANSLATION]
    synthetic, real = noised(text if texts else None, real, by_rule, settings)
    if starter:
        real = Corpus.joined([*filter(None, [real]), starter.training_pairs(by_rule, settings)])
    unlabelled = raw if to_correct else None
    train = real or (raw if teacher else synthetic)
    assert train
    if settings.reverse:
        train, dev = train.reversed(), dev.reversed()
        synthetic, tune = synthetic and synthetic.reversed(), tune and tune.reversed()
    reversible = text if texts and BACKTRANSLATION in kinds else None
    pretrain = synthetic if real or teacher else None
    return RunData(
        train,
        pretrain,
        reversible,
        tune,
        dev,
        clean,
        notes,
        fingerprints,
        seen,
        unlabelled,
        teacher,
    )


def _starter(settings: Settings, language: Language) -> Starter | None:
    is_alone = not settings.has_data
    if not (settings.starter or is_alone):
        return None
    starter = Starter.open(language, earlier=not settings.starter)
    size = (
        f"{starter.pairs.stats.sentences:,} model-written pairs and some correct text"
        if starter.pairs
        else f"{starter.text.stats.sentences:,} model-written sentences with synthetic errors"
    )
    log.info(
        f"No --train or --text: using the starter corpus, {size}. It teaches everyday errors "
        "only.\nFor a real corrector, add a real corpus: --train train.tsv --dev dev.tsv "
        "(source<TAB>correction lines, M2, CSV or JSON Lines)."
        if is_alone
        else f"Adding the starter corpus: {size}."
    )
    return starter


def _default_clean(language: Language, dev: Corpus, whole: bool) -> Corpus:
    """Return the language's clean text or else the dev set's references, or a sample of them."""
    if (clean := starter_clean_text(language)) is None:
        references = ((e, e.references[0]) for e in dev if any(e.references[:1]))
        examples = (Example(e.id, text, (text,), e.tokenized) for e, text in references)
        clean = Corpus.of(f"the references of {dev.name}", examples)
    step = 1 if whole else ceil(clean.stats.sentences / CLEAN_SAMPLE) or 1
    return Corpus(clean.name, lambda: islice(clean, 0, None, step), clean.licence)


def _trainable(corpus: Corpus) -> Corpus:
    def read() -> Iterator[Example]:
        for example in corpus:
            references = tuple(filter(None, example.references))
            if example.source and references:
                yield Example(example.id, example.source, references, example.tokenized)

    kept = sum(1 for _ in read())
    if not kept:
        raise GecpError(f"{corpus.name} has no pair with both a source and a target to train on.")
    if left_out := corpus.stats.sentences - kept:
        log.warning(
            f"{corpus.name}: leaving out {left_out:,} pair(s) with an empty source or target."
        )
    return Corpus(corpus.name, read, corpus.licence)


def _hold_out(corpus: Corpus, seed: int) -> tuple[Corpus, set[str]]:
    """Draw a dev set by source text, so that no copy of its sentences stays in training."""
    rank, sources = partial(derive_seed, seed), set[str]()
    for example in corpus:
        sources.add(sentence_key(example.source))
        if len(sources) > _MAX_CANDIDATES:
            sources = set(heapq.nsmallest(10 * HELD_OUT, sources, key=rank))
    if len(sources) < 2:
        raise GecpError(f"{corpus.name} has too few sentences to hold any out. Add --dev.")
    held = set(heapq.nsmallest(min(HELD_OUT, ceil(len(sources) / 10)), sources, key=rank))
    examples = (example for example in corpus if sentence_key(example.source) in held)
    dev = Corpus.of(f"{corpus.name} (held out)", examples)
    log.info(f"No --dev: holding out {dev.stats.sentences:,} training sentence(s) to select on.")
    return dev, held


def _without(corpus: Corpus, held: set[str]) -> Corpus:
    return corpus.where(lambda example: sentence_key(example.source) not in held)
