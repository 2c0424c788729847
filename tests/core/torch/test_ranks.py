"""Two ranks on loopback."""

import json
import os
import subprocess
import sys

import pytest
from safetensors.numpy import load_file

import gecp
from gecp_registry import Registry
from support import by_heart
from support.dictionary import read_state
from support.forking import LOOPBACK, free_port, launch


def torchrun(*arguments):
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", 2]
    command += ["--max-restarts", 1, "--master-addr", "127.0.0.1", "--master-port", free_port()]
    options = {"env": os.environ | LOOPBACK, "timeout": 240, "capture_output": True, "text": True}
    done = subprocess.run([*map(str, [*command, "-m", *arguments])], **options)
    assert done.returncode == 0, done.stderr[-3000:]
    return json.loads(done.stdout), done.stderr


def flags(settings):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]


def weights(run, cycle):
    return gecp.plugin.find_checkpoint(run["cycles"][cycle]["checkpoint"]).digest


@pytest.mark.slow
def test_two_ranks_find_one_ranks_failures_and_resume_after_one_is_killed(
    taggers, write, pairs, home
):
    words = "She We go planted three tree cat a home to school in Monday".split()
    rows = [(f"{a} {b} {c}.", f"{a} {b} a {c}.") for a in words[:2] for b in words for c in words]
    data = write("train.tsv", rows[:301])
    settings = {
        "steps": 8,
        "csa.cycles": 1,
        "tagger.snapshot_seconds": 0,
        "tagger.batch_tokens": 60,
    }
    train = ["train", "--method", "csa", "--from", taggers["en"], "--train", data, "--json"]
    train += ["--dev", pairs["en"], *flags(settings)]
    alone = gecp.train(
        method="csa", start=taggers["en"], train=data, dev=pairs["en"], settings=settings
    )
    together = json.loads(launch(*[["gecp", *train]] * 2)[0][0])
    outputs = [
        json.loads((home / "runs" / run / "cycle-1/predict/outputs.json").read_bytes())
        for run in (alone.id, together["run"])
    ]
    assert outputs[0] == outputs[1]
    assert len(set(outputs[0])) > 100
    assert 0 < alone.cycles[1].failures == together["cycles"][1]["failures"]

    # torchrun starts the same command again, and the name makes that a resume.
    dying = "support.dying", "SIGKILL@1", "gecp_torch.gradients:Gradients.compute", 12
    resumed, log = torchrun(*dying, *train, "--name", "cut")
    assert "cycle-1/tune: going on from step" in log
    assert weights(resumed, 1) == weights(together, 1)
    assert [run.status for run in Registry().runs()] == ["finished"] * 3


@pytest.mark.parametrize("lost", [0, 1])
def test_the_others_stop_when_a_rank_is_lost_and_one_process_can_finish(
    pairs, train_dictionary, lost
):
    train = ["train", "--lang", "en", "--method", "csa", "--model", "dictionary", "--name", "cut"]
    train += ["--set", "csa.attacked=0"]
    train += ["--train", pairs["en"], "--dev", pairs["en"], "--set", "dictionary.learns=1"]
    commands = [["gecp", *train]]
    commands.insert(
        lost,
        ["support.dying", "SIGKILL", "gecp:Corrector.forget", 2, *train],
    )
    _, errors, status = launch(*commands)[1 - lost]
    assert status == 2
    assert "Lost contact with another worker" in errors
    whole = train_dictionary(method="csa", settings={"dictionary.learns": 1})
    assert read_state(gecp.resume("cut").path) == read_state(whole.path)


def test_a_step_of_two_ranks_learns_from_both_batches_and_a_budget_ends_for_both(backbone, write):
    rows = [("She go home.", "She goes home."), ("I have cat.", "I have a cat.")]
    data = write("train.tsv", rows)
    train = ["gecp", "train", "--lang", "en", "--model", "seq2seq", "--backbone", backbone]
    train += ["--train", data, "--dev", data, "--budget", "40s", "--json"]
    train += ["--set", "seq2seq.batch_tokens=1"]
    settings = by_heart("seq2seq", epochs=60)
    del settings["steps"]
    (out, errors, status), follower = launch(*[train + flags(settings)] * 2)
    assert (status, follower) == (0, ("", "", 0)), errors
    run = json.loads(out)
    assert Registry().show(run["run"])["stages"]["train"]["steps"] <= 60
    assert [r.corrected for r in gecp.load(run["path"]).correct([a for a, _ in rows])] == [
        b for _, b in rows
    ]


def test_ranks_that_were_given_other_settings_are_refused(pairs):
    train = ["gecp", "train", "--lang", "en", "--model", "dictionary", "--train", pairs["en"]]
    for _, errors, status in launch(train, [*train, "--seed", 1]):
        assert (status, "differ in" in errors) == (2, True)
    assert Registry().runs() == []


@pytest.mark.slow
def test_ddp_and_fsdp_give_the_weights_of_one_rank_that_accumulates(encoder_decoders, pairs):
    data = {"train": pairs["en"], "dev": pairs["en"], "backbone": encoder_decoders["bart"]}
    settings = {"steps": 6, "threshold": 0.5, "seq2seq.batch_tokens": 16, "seq2seq.shard_pairs": 4}
    settings |= {"seq2seq.precision": "float32", "seq2seq.snapshot_seconds": 0}
    alone = gecp.train(
        "en", model="seq2seq", settings=settings | {"seq2seq.accumulation": 4}, **data
    )
    train = ["train", "--lang", "en", "--model", "seq2seq", "--json"]
    train += [part for key, path in data.items() for part in (f"--{key}", path)]
    train += flags(settings | {"seq2seq.accumulation": 2})
    sharded = [*train, "--name", "sharded"]
    dying = "support.dying", "SIGKILL", "gecp_torch.gradients:Gradients.compute", 4
    launch(*[["support.sharded", *dying, *sharded]] * 2)
    expected = load_file(alone.path / "model.safetensors")
    for command in (["gecp", *train], ["support.sharded", "gecp", *sharded]):
        (out, errors, status), _ = launch(command, command)
        assert (status, "going on from step 3" in errors) == (0, "sharded" in command), errors
        found = load_file(f"{json.loads(out)['path']}/model.safetensors")
        assert found.keys() == expected.keys()
        assert all(found[name] == pytest.approx(w, abs=1e-5) for name, w in expected.items())
