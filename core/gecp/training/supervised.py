"""Supervised training: on synthetic pairs, then on real pairs, then on the small tuning set."""

from gecp.checkpoints.store import Cycle
from gecp.corpora.corpus import Corpus
from gecp.system.options import Options
from gecp.training.backtranslation import back_translate
from gecp.training.context import Context, Outcome, Scored
from gecp.training.distillation import distil

_DECODING_SHARE = 0.3  # Back-translation and a teacher each take this share of the time left.


class Supervised:
    options = Options

    def run(self, context: Context) -> Outcome:
        return Outcome(train_supervised(context, share=1.0))


def train_supervised(context: Context, share: float) -> Scored:
    """Run the supervised stages, as `--method supervised` does.

    Other trainers get their base model from this function. It runs those of the stages `pretrain`,
    `train` and `tune` that have data, after any back-translation and any teacher's corrections.

    Args:
        context: The run's context.
        share: The share of the remaining budget to spend, from 0 to 1.

    Returns:
        The last stage's checkpoint and its dev score.

    Example:
        ```python
        def run(self, context):
            return Outcome(train_supervised(context, share=1.0))
        ```
    """
    data = context.data
    reserved = context.time_left(1 - share) or 0.0

    def seconds(fraction: float) -> float | None:
        left = context.time_left()
        return None if left is None else fraction * max(left - reserved, 0)

    made, train = [data.pretrain] if data.pretrain else [], data.train
    if data.to_back_translate:
        made.append(back_translate(context, data.to_back_translate, seconds(_DECODING_SHARE)))
    if data.teacher and data.unlabelled:
        taught = distil(context, data.teacher, data.unlabelled, seconds(_DECODING_SHARE))
        if train is data.unlabelled:
            train = taught
        else:
            made.append(taught)
    corpora = {"pretrain": Corpus.joined(made) if made else None, "train": train, "tune": data.tune}
    *early, last = [(name, corpus) for name, corpus in corpora.items() if corpus]
    shares = context.shares.model_dump()
    weight = sum(shares[name] for name, _ in [*early, last])
    checkpoint = context.start
    for name, corpus in early:
        allowed = seconds(shares[name] / weight)
        checkpoint = context.fit(name, checkpoint, corpus, allowed, continued=True)
        weight -= shares[name]
    name, corpus = last
    return context.fit_and_score(name, checkpoint, corpus, seconds(1), post_training=name == "tune")


def prepare_base(context: Context, share: float) -> Scored:
    """Provide the model that a post-training method starts from, and record it as cycle 0.

    Args:
        context: The run's context.
        share: The share of the remaining budget for training a base, from 0 to 1.

    Returns:
        The checkpoint of `--from`, or else a new one from `train_supervised`, with its dev score.

    Example:
        ```python
        base = prepare_base(context, share=0.7)
        tuned = context.fit_and_score("tune", base.checkpoint, corpus, context.time_left())
        ```
    """
    start = context.start
    base = context.score("base", start) if start else train_supervised(context, share)
    context.record(Cycle(0, "base", None, None, base.score.value, base.checkpoint.id))
    return base
