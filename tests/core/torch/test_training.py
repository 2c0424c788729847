"""The training loop: budgets, interruptions and failures, with a tiny tagger."""

import os
import signal
import socket
import tomllib
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

import gecp
from gecp.plugin import Checkpoint
from gecp_torch.batching import shuffled_batches
from gecp_torch.pairs import subsample_clean
from gecp_torch.schedule import Schedule
from support import python
from support.forking import Child


@pytest.fixture
def command(backbone, pairs):
    settings = "tagger.snapshot_seconds=0", "tagger.dropout=0.1", "tagger.batch_tokens=16"
    return [
        *("train", "--lang", "en", "--method", "csa", "--backbone", backbone),
        *("--train", pairs["en"], "--dev", pairs["en"]),
        *(part for setting in settings for part in ("--set", setting)),
    ]


def digests(cli, run):
    found = cli("registry", "checkpoints", "--json").json
    return [Checkpoint.open(Path(c["path"])).digest for c in found if c["run"] == run]


@pytest.mark.slow
def test_a_run_killed_again_and_again_ends_with_the_same_weights(cli, command):
    command += ["--set", "steps=8"]
    whole = cli(*command, "--json").json
    deaths = [
        ("SIGKILL", "gecp_torch.schedule:Schedule.rate", 14),  # in the middle of the base
        ("SIGKILL", "gecp_registry.store:SqlStore.add_stage", 1),  # published, but not recorded
        ("SIGINT", "gecp_torch.snapshots:Snapshots.save", 3),
        ("SIGKILL", "gecp.training.context.correct_examples", 1),  # finding failures
        ("SIGKILL", "gecp.system.atomic._sync", 30),  # between a write and its rename
        ("SIGINT", "gecp.training.scoring.tune_threshold", 1),
    ]
    for name, target, call in deaths:
        result = Child("support.dying", name, target, call, *command).wait()
        assert result.returncode == {"SIGKILL": -signal.SIGKILL, "SIGINT": 130}[name], result.stderr
        assert "Traceback" not in result.stderr
        stopped = cli("registry", "runs", "--json").json[-1]
        assert stopped["status"] == "interrupted"
        command = ["resume", stopped["run"]]
    resumed = cli(*command, "--json").json
    assert len(digests(cli, whole["run"])) == 3
    assert digests(cli, resumed["run"]) == digests(cli, whole["run"])


@pytest.mark.parametrize("model", ["seq2seq", "esdesc"])
def test_a_killed_decoder_ends_with_the_same_weights(cli, backbone, pairs, model):
    settings = "snapshot_seconds=0", "dropout=0.1", "network=transformer", "size=tiny"
    command = ["train", "--lang", "en", "--model", model, "--backbone", backbone]
    command += ["--train", pairs["en"], "--dev", pairs["en"], "--set", "steps=6"]
    command += [part for setting in settings for part in ("--set", f"{model}.{setting}")]
    whole = cli(*command, "--json").json
    death = "SIGKILL", "gecp_torch.snapshots:Snapshots.save", 4
    assert Child("support.dying", *death, *command).wait().returncode == -signal.SIGKILL
    resumed = cli("resume", cli("registry", "runs", "--json").json[-1]["run"], "--json").json
    assert resumed["run"] != whole["run"]
    assert digests(cli, resumed["run"]) == digests(cli, whole["run"])


def test_a_stage_can_end_between_its_start_and_its_result(taggers, pairs):
    def weights(share):
        """With a reserving rate of 0, a cycle of the second phase has only its tuning stage."""
        csa = {"augment_cycles": 0, "reserve": 0, "attack": "none", "noise": 0.5}
        settings = {
            "steps": 3,
            "tagger.post_average": share,
            "csa": csa | {"cycles": 1, "select": "last"},
        }
        data = {"train": pairs["en"], "dev": pairs["en"], "settings": settings}
        run = gecp.train(method="csa", start=taggers["en"], **data)
        return load_file(run.path / "model.safetensors")

    start = load_file(taggers["en"] / "model.safetensors")
    whole, averaged = weights(0), weights(0.75)
    assert any((whole[name] != start[name]).any() for name in start)
    for name, first in start.items():
        assert averaged[name] == pytest.approx(0.75 * first + 0.25 * whole[name], abs=1e-6)


def test_the_inverse_square_root_peaks_after_the_warm_up():
    schedule = Schedule(1000, 1000, 4, inverse_sqrt=True)
    assert [schedule.rate(step) for step in (0, 3, 15, 399)] == [0.25, 1, 0.5, 0.1]


@pytest.mark.parametrize(("early_decay", "early"), [(True, 0.5), (False, 1)])
def test_without_early_decay_only_the_last_stage_lowers_its_rate(
    backbone, pairs, monkeypatch, early_decay, early
):
    rates, rate = {}, Schedule.rate

    def recorded(self, step):
        rates[id(self)] = self, rate(self, step)
        return rate(self, step)

    monkeypatch.setattr(Schedule, "rate", recorded)
    settings = {"steps": 4, "tagger.warmup_steps": 0, "tagger.early_decay": early_decay}
    data = dict.fromkeys(("train", "tune", "dev"), pairs["en"])
    gecp.train("en", backbone=backbone, settings=settings, **data)
    assert [last for _, last in rates.values()] == [early, 0.5]


def test_a_run_under_a_budget_can_be_repeated_exactly(cli, command, home):
    first = cli(*command, "--budget", "8s", "--set", "tagger.epochs=100000", "--json").json
    recipe = home / "runs" / first["run"] / "repeat.toml"
    assert 0 < tomllib.loads(recipe.read_text())["plan"]["train.steps"] < 100_000
    second = cli("train", "--recipe", recipe, "--json").json
    assert digests(cli, second["run"]) == digests(cli, first["run"])


def test_another_seed_gives_other_weights(cli, command):
    runs = [cli(*command, "--set", "steps=2", "--seed", seed, "--json").json for seed in (1, 2)]
    assert digests(cli, runs[0]["run"])[0] != digests(cli, runs[1]["run"])[0]


@given(st.integers(2, 300), st.lists(st.floats(0.2, 5), min_size=1))
def test_the_rates_under_a_deadline_follow_from_two_numbers(seconds, durations):
    live, rates, now = Schedule(10_000, 10_000, 5), [], 0.0
    while len(rates) < live.steps:
        rates.append(live.rate(len(rates)))
        now += durations[len(rates) % len(durations)]
        live.fit(len(rates), (seconds - now) * len(rates) / now)
    assert now <= seconds + 5
    replay = Schedule(live.horizon, live.steps, 5)
    assert rates == [replay.rate(step) for step in range(replay.steps)]


@given(st.lists(st.integers(1, 50), min_size=1), st.integers(0, 9))
def test_an_epoch_holds_each_item_once_within_the_batch_size(lengths, seed):
    batches = shuffled_batches(lengths, 40, seed)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(b) == 1 or len(b) * max(lengths[i] for i in b) <= 40 for b in batches)
    assert len(batches) == len(shuffled_batches(lengths, 40, 0))


@given(st.lists(st.booleans(), max_size=30), st.sampled_from([0, 0.2, 0.5, 1]))
def test_error_free_sentences_are_left_out_with_a_notice_and_only_then(has_edits, share):
    options = SimpleNamespace(clean_share=share)
    job = SimpleNamespace(name="train", options=options, post_training=False, seed=0)
    with mock.patch("gecp_torch.pairs.log") as log:
        kept = subsample_clean(has_edits, bool, job)
    assert sum(kept) == sum(has_edits)
    assert log.info.called == (len(kept) < len(has_edits))
    assert kept.count(False) <= share * len(kept) + 0.5 or not any(has_edits)


def test_weights_that_cannot_be_written_give_a_clear_error(cli, taggers, pairs):
    before = Checkpoint.open(taggers["en"])
    cli("registry", "runs")
    limit = (before.path / "model.safetensors").stat().st_size - 1
    train = "train", "--from", before.path, "--train", pairs["en"], "--set", "steps=1"
    result = Child("gecp", *train, max_file_size=limit).wait()
    assert result.returncode == 2
    assert "Could not save under" in result.stderr
    assert "Traceback" not in result.stderr
    before.verify()


@pytest.mark.parametrize("model", ["tagger", "seq2seq"])
def test_a_backbone_without_a_masked_word_head_brings_a_warning(
    backbone, pairs, tmp_path, capsys, model
):
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(backbone)
    sizes = {"hidden_size": 32, "embedding_size": 16, "intermediate_size": 32}
    config = transformers.ElectraConfig(
        vocab_size=len(tokenizer), num_hidden_layers=1, num_attention_heads=2, **sizes
    )
    transformers.ElectraForPreTraining(config).save_pretrained(tmp_path / "electra")
    tokenizer.save_pretrained(tmp_path / "electra")
    for folder, warns in ((backbone, False), (tmp_path / "electra", True)):
        data = {"train": pairs["en"], "dev": pairs["en"], "settings": {"steps": 1}}
        gecp.train("en", model=model, backbone=folder, **data)
        assert ("has no masked-word head" in capsys.readouterr().err) == warns


def test_a_folder_that_is_no_backbone_gives_a_clear_error(pairs, tmp_path):
    with pytest.raises(gecp.GecpError, match=r"Cannot load the backbone.*--backbone"):
        gecp.train("en", backbone=tmp_path, train=pairs["en"])


def test_no_network_gives_a_clear_error(pairs, tmp_path):
    with socket.socket() as closed:  # bound, but not listening
        closed.bind(("127.0.0.1", 0))
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "HF_HOME": str(tmp_path),
        }
        arguments = "train", "--lang", "en", "--train", pairs["en"]
        impatient = "import time, gecp.cli; time.sleep = lambda _: None; gecp.cli.main()"
        result = python("-c", impatient, *arguments, env=os.environ | hub)
    assert result.returncode == 2
    assert "Cannot load the backbone 'distilbert/distilroberta-base'" in result.stderr
    assert "Traceback" not in result.stderr
