"""Accumulation, checkpointing, running out of memory, and corpora that are streamed in shards."""

from collections import Counter
from dataclasses import replace

import pytest
import torch
from safetensors.numpy import load_file

import gecp
from gecp.plugin import Checkpoint
from gecp_engine.batching import Batching
from gecp_registry import Registry
from gecp_tagger import training
from gecp_tagger.tags import TagSet
from gecp_torch.gradients import Gradients
from gecp_torch.snapshots import Snapshots

WORDS = (
    "She We I He They".split(),
    "go planted like meet came".split(),
    "home cat tree school".split(),
)
ROWS = [(f"{a} {b} {c}.", f"{a} {b} a {c}.") for a in WORDS[0] for b in WORDS[1] for c in WORDS[2]]


@pytest.fixture
def train(backbone, write):
    """All the pairs have one length, so that every way to divide a batch gives one mean."""
    data = {"train": write("train.tsv", ROWS), "dev": write("dev.tsv", ROWS[:2])}

    def run(model="seq2seq", steps=3, name=None, start=None, **options):
        settings = {"threshold": 0.5, model: {"precision": "float32", **options}}
        given = {"start": start} if start else {"backbone": backbone}
        return gecp.train(
            "en", model=model, name=name, settings=settings | {"steps": steps}, **data, **given
        )

    return run


def losses(run):
    return Registry().show(run.id)["stages"]["train"]["losses"]


@pytest.fixture
def batches(monkeypatch):
    """The items of each batch that is trained on."""
    seen, compute = [], Gradients.compute
    monkeypatch.setattr(
        Gradients, "compute", lambda g, own, n: seen.extend(own) or compute(g, own, n)
    )
    return seen


@pytest.mark.parametrize("model", ["tagger", "seq2seq", "esdesc"])
def test_checkpointing_changes_no_weight(train, model):
    plain, saving = (train(model, dropout=0.1, checkpointing=flag) for flag in (False, True))
    for file in plain.path.rglob("model.safetensors"):
        other = load_file(saving.path / file.relative_to(plain.path))
        assert all(w == pytest.approx(other[n], abs=1e-5) for n, w in load_file(file).items())


def test_accumulated_batches_train_as_one_large_batch_does(train):
    whole = train(steps=10, batch_tokens=700)
    assert losses(train(steps=10, batch_tokens=175, accumulation=4)) == pytest.approx(
        losses(whole), abs=2e-3
    )


def test_a_batch_that_runs_out_of_memory_is_halved(train, monkeypatch, capsys):
    whole, backward, room = train(steps=10, batch_tokens=700), Gradients._backward, [30]

    def limited(self, items, *rest):
        loss = backward(self, items, *rest)  # The failed pass leaves a gradient behind.
        if len(items) > room[0]:
            raise torch.OutOfMemoryError
        return loss

    monkeypatch.setattr(Gradients, "_backward", limited)
    assert losses(train(steps=10, batch_tokens=700)) == pytest.approx(losses(whole), abs=2e-3)
    assert capsys.readouterr().err.count("out of memory") == 2
    room[0] = 0
    with pytest.raises(gecp.GecpError, match="checkpointing=true"):
        train()


def test_decoding_halves_a_batch_that_runs_out_of_memory():
    def work(batch):
        if len(batch) > room:
            raise torch.OutOfMemoryError
        return batch

    batching, room = Batching(100, too_large=(torch.OutOfMemoryError,)), 2
    assert batching.map(work, [1] * 7) == list(range(7))
    room = 0
    with pytest.raises(gecp.GecpError, match="even one sentence"):
        batching.map(work, [1] * 7)


def test_shards_give_each_pair_once_in_an_epoch_and_align_it_once(train, batches, monkeypatch):
    aligned, tag = [], TagSet.tag
    monkeypatch.setattr(TagSet, "tag", lambda s, *pair: aligned.append(pair) or tag(s, *pair))
    train("tagger", steps=8, shard_pairs=25, batch_tokens=1000, draft_share=0)
    seen = Counter(tuple(item.words) for batch in batches for item in batch)
    assert (len(seen), set(seen.values()), len(aligned)) == (100, {2}, 100)
    assert len({item.words[0] for item in batches[0]}) > 2  # A shard is a random sample.


def test_a_streamed_run_resumes_in_the_middle_of_a_later_shard(train, monkeypatch):
    how = {"steps": 9, "shard_pairs": 40, "batch_tokens": 100, "snapshot_seconds": 0}
    whole, save = train("tagger", **how), Snapshots.save

    def interrupting(self, progress, schedule):
        save(self, progress, schedule)
        if progress.position == (1, 1):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Snapshots, "save", interrupting)
        train("tagger", name="cut", **how)
    assert Checkpoint.open(gecp.resume("cut").path).digest == Checkpoint.open(whole.path).digest


def test_a_task_that_cannot_stream_says_what_to_set(train, monkeypatch):
    make = training.make_task
    monkeypatch.setattr(training, "make_task", lambda job: replace(make(job), prepare=None))
    with pytest.raises(gecp.GecpError, match="shard_pairs to 0"):
        train("tagger", shard_pairs=25)
    assert train("tagger", shard_pairs=0).dev
