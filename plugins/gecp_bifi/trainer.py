"""The rounds of Break-It-Fix-It, for any model and any language."""

from collections.abc import Sequence
from functools import partial
from random import Random

from gecp import Corpus, Example, GecpError
from gecp.plugin import Context, Cycle, Outcome, Scored, derive_seed, log, prepare_base
from gecp_bifi.options import BifiOptions
from gecp_bifi.pairs import PairMaker

# The critic, the breaker and the fixer get these shares of a round's time. Decoding gets the rest.
CRITIC_SHARE, BREAKER_SHARE, FIXER_SHARE = 0.55, 0.15, 0.25


class BreakItFixIt:
    """Repeats: fix the bad sentences, train a breaker on those fixes, break the good sentences, and
    train the fixer on both kinds of pair."""

    options = BifiOptions
    reads_unlabelled = True

    def run(self, context: Context) -> Outcome:
        options: BifiOptions = context.options
        maker, text = PairMaker(context, _critic_name(context)), _unlabelled(context)
        current = best = base = prepare_base(context, options.base_share)
        labelled, remarks = list(context.data.train), []
        for number in range(1, options.rounds + 1):
            name, seconds = f"round-{number}", context.time_left(1 / (options.rounds - number + 1))
            sample = partial(_sample, Random(derive_seed(context.seed, name)))
            drawn = sample(text, options.sentences)
            affordable = partial(maker.affordable, drawn, seconds and seconds * CRITIC_SHARE)
            drawn = drawn[: context.decide(f"{name}/sentences", affordable)]
            real = sample(labelled, options.breaker_pairs)
            pairs = _make_pairs(maker, name, current, drawn, real, seconds)
            if not pairs:
                remarks.append(f"Round {number} made no pair that the critic accepts.")
                break
            replay = sample(labelled, round(options.labelled * len(pairs)))
            corpus = Corpus.of(f"{len(pairs):,} new and {len(replay):,} own pairs", pairs + replay)
            limit = seconds and seconds * FIXER_SHARE / (1 + options.control)
            start, current = (
                current,
                context.fit_and_score(
                    f"{name}/fixer", current.checkpoint, corpus, limit, post_training=True
                ),
            )
            value, checkpoint = current.score.value, current.checkpoint.id
            context.record(Cycle(number, "bifi", None, len(pairs), value, checkpoint))
            rivals = {"its start": start}
            if options.control:
                ordinary = sample(labelled, len(pairs + replay))
                rivals["the control"] = _control(context, name, start, ordinary)
            remarks += (_compare(context, number, current, *rival) for rival in rivals.items())
            best = max(best, current, key=lambda scored: scored.score.value)
        ending = "No round helped on dev, so the result is the base model." * (best is base)
        return Outcome(best, "\n".join(filter(None, [*remarks, ending])))


def _make_pairs(
    maker: PairMaker,
    name: str,
    fixer: Scored,
    text: Sequence[Example],
    labelled: list[Example],
    seconds: float | None,
) -> list[Example]:
    """The breaker starts from the fixer's weights, so it needs nothing but a model that trains."""
    bad, good = maker.split(f"{name}/critic", text)
    fixed, broken = maker.fixed(f"{name}/fix", fixer.checkpoint, bad), []
    if good and (examples := fixed + labelled):
        corpus = Corpus.of(f"{len(fixed):,} fixes and {len(labelled):,} own pairs", examples)
        limit = seconds and seconds * BREAKER_SHARE
        breaker = maker.context.fit(
            f"{name}/breaker", fixer.checkpoint, corpus, limit, reverse=True
        )
        broken = maker.broken(f"{name}/break", breaker, good)
    log.info(
        f"{name}: the fixer corrects {len(fixed):,} of {len(bad):,} bad sentences, and the breaker "
        f"breaks {len(broken):,} of {len(good):,} good ones."
    )
    return fixed + broken


def _control(context: Context, name: str, start: Scored, pairs: list[Example]) -> Scored:
    corpus, steps = Corpus.of("ordinary pairs", pairs), context.plan[f"{name}/fixer.steps"]
    return context.fit_and_score(
        f"{name}/control", start.checkpoint, corpus, None, post_training=True, steps=steps
    )


def _compare(context: Context, number: int, ours: Scored, title: str, theirs: Scored) -> str:
    new, old = (
        context.analyze(f"outputs/{each.checkpoint.id}", each.checkpoint) for each in (ours, theirs)
    )
    return f"Round {number} against {title}: {new.compare(old).describe()}"


def _critic_name(context: Context) -> str:
    language = context.toolkit.language
    name: str | None = context.options.critic or language.backbones.get("critic")
    if not name:
        raise GecpError(
            f"The language {language.code!r} has no default critic. Name a causal language model "
            "with --set bifi.critic=MODEL."
        )
    return name


def _unlabelled(context: Context) -> list[Example]:
    limit, words = context.options.max_words, context.toolkit.words
    everything = list(context.data.unlabelled or ())
    text = [e for e in everything if 0 < len(words(e.source, e.tokenized)) <= limit]
    if not text:
        raise GecpError(
            f"--unlabelled has no sentence of 1 to {limit} words. Raise bifi.max_words."
        )
    if left_out := len(everything) - len(text):
        log.info(
            f"Leaving out {left_out:,} unlabelled sentence(s) of over {limit} words (max_words)."
        )
    return text


def _sample(rng: Random, examples: Sequence[Example], size: int) -> list[Example]:
    return rng.sample(examples, min(size, len(examples)))
