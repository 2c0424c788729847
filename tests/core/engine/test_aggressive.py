"""Aggressive decoding gives greedy decoding's output, in fewer passes."""

from functools import cache
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gecp
from gecp.plugin import Toolkit
from gecp_csa.sets import find_failures
from gecp_engine.decoding.aggressive import aggressive_decode
from gecp_engine.decoding.protocols import until_mismatch
from gecp_engine.decoding.runner import _screened
from gecp_engine.decoding.values import Source
from gecp_torch.encoder_decoder.loading import load_rewriter
from support import NETWORKS

WORDS = (
    "She He I We go goes have a cat to school in Monday like very it much three tree . Zq".split()
)
SENTENCES = st.lists(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=20), min_size=1, max_size=5
)


@cache
def rewriter(folder, engine):
    return load_rewriter(folder, Toolkit.create("en"), engine)


@pytest.mark.parametrize(
    ("name", "engine"),
    [(n, e) for n in NETWORKS for e in ("float32", "torch")],
)
@settings(max_examples=12)
@given(sentences=SENTENCES)
def test_in_float32_it_equals_greedy_decoding(seq2seqs, monkeypatch, name, engine, sentences):
    monkeypatch.setattr("gecp_torch.devices.has_fast_bf16", lambda: False)
    plain, drafting = (rewriter(seq2seqs(name), each) for each in ("reference", engine))
    if engine == "torch":  # as on a GPU, where the rows of a batch drift apart
        monkeypatch.setattr(drafting._runner, "lookahead", lambda rows: 5)
    sources = [plain.codec.encode_source(words) for words in sentences]
    for (ours,), (greedy,) in zip(drafting.generate(sources), plain.generate(sources), strict=True):
        assert ours.ids == greedy.ids
        assert ours.log_probs == pytest.approx(greedy.log_probs, abs=2e-3)


class Scripted:
    """A network that writes a given output, and nonsense once it has read anything else."""

    def __init__(self, outputs, window):
        self.outputs, self.window, self.passes = outputs, window, 0

    def lookahead(self, rows):
        return self.window

    def start(self, sources):
        self.rows = [([9, *output], []) for output in self.outputs]
        return self

    def check(self, tokens, expected):
        self.passes, self.latest = self.passes + 1, tokens
        found = []
        for (script, seen), new, own in zip(self.rows, tokens, expected, strict=True):
            prefixes = ([*seen, *new[: n + 1]] for n in range(len(new)))
            choices = [(script[len(p)] if script[: len(p)] == p else -1, 0.0) for p in prefixes]
            found.append(until_mismatch(choices, own))
        return found

    def keep(self, rows, accepted):
        self.rows = [
            (self.rows[row][0], [*self.rows[row][1], *self.latest[row][:count]])
            for row, count in zip(rows, accepted, strict=True)
        ]


def decode(drafts, outputs, window=50, limit=99, targets=None):
    runner = Scripted([[*output, 0] for output in outputs], window)
    sources = [Source((*draft, 0), tuple(range(len(draft) + 1))) for draft in drafts]
    targets = targets and [[*target, 0] for target in targets]
    found = aggressive_decode(runner, sources, [9], 0, [limit] * len(sources), targets)
    return [best and list(best.ids) for best in found], runner.passes


TOKENS = st.lists(st.integers(1, 6), max_size=15)


@given(
    st.lists(st.tuples(TOKENS, TOKENS), min_size=1, max_size=4),
    st.integers(1, 9),
    st.integers(1, 20),
)
def test_no_draft_changes_the_output(rows, window, limit):
    drafts, outputs = zip(*rows, strict=True)
    assert decode(drafts, outputs, window, limit)[0] == [[*o, 0][:limit] for o in outputs]


@pytest.mark.parametrize(
    ("output", "passes"),
    [("abcdefgh", 1), ("abcXefgh", 2), ("abcefgh", 2), ("abcXdefgh", 3), ("aXcdefYh", 3)],
)
def test_the_draft_is_rejoined_after_an_edit(output, passes):
    assert decode([b"abcdefgh"], [output.encode()])[1] == passes


@pytest.mark.parametrize(
    ("output", "found", "passes"),
    [("abXd", "abXd\0", 1), ("abcd", None, 1), ("abYd", None, 1), ("ZbXd", "ZbXd\0", 3)],
)
def test_with_a_target_it_stops_at_an_edit_that_is_left_out(output, found, passes):
    expected = [found and list(found.encode())]
    assert decode([b"abcd"], [output.encode()], targets=[b"abXd"]) == (expected, passes)


def test_the_screen_spares_the_full_head_only_where_it_is_sure_or_moot():
    sure, torn, other = [0.99, 0.005, 0.005], [0.5, 0.4, 0.1], [0.05, 0.9, 0.05]
    # Two rows. 7 is a rare subword, and in the first row the fourth is beaten.
    common, expected = np.log([sure, torn, sure, other, torn, torn]), np.array([0, 0, 7, 0, 0, 0])
    values, unsure = _screened(common, expected, [5, 1])
    assert unsure.tolist() == [False, True, True, True, False, True]
    assert values[0] == pytest.approx(np.log(0.99))


@pytest.mark.parametrize("name", ["bert", "bart"])
def test_stopping_early_finds_the_same_failures(seq2seqs, pairs, name):
    examples = list(gecp.read_corpus(pairs["en"]))
    rng = Random(0)
    for example in examples * 4:
        words = example.references[0].split()
        words[rng.randrange(len(words))] = rng.choice(WORDS)
        examples.append(gecp.Example("", example.source, (" ".join(words),)))
    whole, early = (
        gecp.load(seq2seqs(name)).outputs(examples, None, flag) for flag in (False, True)
    )
    failed = [
        [failure.position for failure in find_failures(examples, own, Toolkit.create("en").words)]
        for own in (whole, early)
    ]
    assert failed[0] == failed[1]
    assert 0 < len(failed[0]) < len(examples)
    assert whole != early
