"""Ordinary training: on synthetic pairs, then on real ones, then on the small tuning set."""

from gecp.corpora.corpus import Corpus
from gecp.system.options import Options
from gecp.training.backtranslation import back_translate
from gecp.training.context import Context, Outcome, Scored

_BACKTRANSLATION_SHARE = 0.3  # of the time, taken first


class Supervised:
    options = Options

    def run(self, context: Context) -> Outcome:
        return Outcome(train_supervised(context, share=1.0))


def train_supervised(context: Context, share: float) -> Scored:
    """Train in a share of the time that is left. Other trainers get their base model from this."""
    data = context.data
    kept = context.time_left(1 - share) or 0.0

    def seconds(fraction: float) -> float | None:
        left = context.time_left()
        return None if left is None else fraction * max(left - kept, 0)

    pretrain = data.pretrain
    if data.to_back_translate:
        made = back_translate(context, data.to_back_translate, seconds(_BACKTRANSLATION_SHARE))
        pretrain = Corpus.joined([pretrain, made]) if pretrain else made
    corpora = {"pretrain": pretrain, "train": data.train, "tune": data.tune}
    *early, last = [(name, corpus) for name, corpus in corpora.items() if corpus]
    shares = context.shares.model_dump()
    weight = sum(shares[name] for name, _ in [*early, last])
    checkpoint = context.start
    for name, corpus in early:
        own = seconds(shares[name] / weight)
        checkpoint = context.fit(name, checkpoint, corpus, own, continued=True)
        weight -= shares[name]
    name, corpus = last
    return context.fit_and_score(name, checkpoint, corpus, seconds(1), post_training=name == "tune")
