"""Settings, data and records of a run, with the dictionary model."""

import errno
import json
import shutil

import pytest

import gecp
from gecp.checkpoints.store import open_store
from gecp.plugin import Checkpoint
from gecp.training.fitting import Fitter
from gecp.training.settings import merge_settings
from gecp.training.threshold import tune_threshold
from gecp_registry.store import SqlStore
from support.dictionary import Dictionary, read_state


def test_the_command_prints_cycles_corrections_and_the_next_command(cli, pairs):
    data = "--train", pairs["zh"], "--dev", pairs["zh"]
    result = cli("train", "--lang", "zh", "--method", "csa", "--model", "dictionary", *data)
    assert result.out.split()[:3] == ["cycle", "phase", "failures"]
    assert "- 他很高心。\n+ 他很高兴。" in result.out
    assert "gecp correct --lang zh --checkpoint" in result.out


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_without_data_the_starter_corpus_is_used_and_named(cli, lang):
    flags = "--model", "dictionary", "--recipe", "smoke", "--set", "noise.sentences=20"
    result = cli("train", "--lang", lang, *flags, "--set", "threshold=0.5", "--json")
    assert "using the starter corpus" in result.err
    assert "--train" in result.err
    assert "Warning" not in result.err
    assert cli("registry", "best", "--json").json["data"] == f"{lang}-starter-dev"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "sede=1"], "Unknown setting 'sede'. Did you mean 'seed'?"),
        (["--method", "csa", "--set", "csa.cycle=1"], "Did you mean 'csa.cycles'?"),
        (["--set", "csa.cycle=1"], "Unknown setting 'csa.cycle'"),
        (["--set", "noise.rat=1"], "Did you mean 'noise.rate'?"),
        (["--method", "csa", "--set", "csa.variant=soft"], "csa.variant cannot be 'soft'"),
        (["--set", "seed"], "KEY=VALUE"),
        (["--budget", "15"], "such as 90s, 15m"),
        (["--budget", "0m"], "greater than 0"),
        (["--recipe", "nope"], "Unknown recipe 'nope'"),
        (["--tokenizer", "jieba"], "Unknown en tokenizer 'jieba'"),
        (["--train", "missing.tsv"], "missing.tsv does not exist"),
        (["--from", "nothing"], "No checkpoint, alias or folder"),
    ],
)
def test_a_mistake_exits_2_before_a_run_is_recorded(cli, arguments, message):
    result = cli("train", "--lang", "en", "--model", "dictionary", *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert cli("registry", "runs", "--json").json == []


def test_flags_override_a_recipe_and_set_overrides_both(cli, write, pairs, tmp_path):
    shutil.copy(pairs["en"], tmp_path / "own.tsv")
    recipe = write(
        "r.toml",
        'lang = "en"\nmodel = "dictionary"\ntrain = "own.tsv"\nseed = 1\nbudget = "1h30m"\n'
        "[dictionary]\nlearns = 1\nnever = ['go']\n",
    )
    arguments = "--recipe", recipe, "--seed", 2, "--set", "dictionary.learns=5", "--json"
    settings = cli("registry", "show", cli("train", *arguments).json["run"], "--json").json[
        "settings"
    ]
    assert (settings["seed"], settings["budget"]) == (2, 5400)
    assert settings["dictionary"] == {"knows": {}, "learns": 5, "never": ["go"]}


def test_text_train_and_tune_are_three_stages_in_order(train_dictionary, write):
    run = train_dictionary(
        text=write("text.txt", "The children have eaten their dinner.\n"),
        tune=write("tune.tsv", [("A dog bark.", "A dog barks.")]),
        settings={"noise.pairs": 20},
    )
    stages = read_state(run.path)["stages"]
    assert [(name, len(rows)) for name, rows in stages.items()] == [
        ("pretrain", 20),
        ("train", 7),
        ("tune", 1),
    ]
    kept = sorted(path.name for path in run.path.parent.iterdir())
    assert kept == ["_dev", "repeat.toml", "tune"]


def test_the_stages_divide_a_budget_by_their_shares(train_dictionary, pairs, monkeypatch):
    seconds, fit = {}, Fitter.fit

    def recorded(self, request, out):
        seconds[request.name] = request.seconds
        return fit(self, request, out)

    monkeypatch.setattr(Fitter, "fit", recorded)
    shares = {"shares.pretrain": 50, "shares.train": 1, "shares.tune": 3}
    train_dictionary(tune=pairs["en"], budget="1000h", settings=shares)
    # The first stage ends at once, and leaves its time to the last.
    assert seconds == pytest.approx({"train": 250 * 3600, "tune": 1000 * 3600}, rel=0.01)


@pytest.mark.parametrize(
    ("arguments", "overrides", "model"),
    [
        ({"lang": "en"}, {}, "seq2seq"),
        ({"lang": "en"}, {"lang": "zh"}, "tagger"),
        ({"lang": "uk"}, {}, None),
    ],
)
def test_a_languages_own_recipe_comes_before_the_general_one(arguments, overrides, model):
    values = merge_settings("cpu-hour", arguments, overrides)
    assert (values.get("model"), values["budget"]) == (model, "1h")


def test_without_dev_some_training_pairs_are_held_out(train_dictionary, write, capsys):
    rows = [(f"He go {n}.", f"He goes {n}.") for n in range(30)]
    run = train_dictionary(train=write("a.tsv", rows * 2), dev=None)
    assert len(read_state(run.path)["stages"]["train"]) == 54
    assert run.dev.counts == (6, 0, 0)
    assert "also occur" not in capsys.readouterr().err


def test_pairs_with_an_empty_target_are_left_out_and_counted(train_dictionary, write, capsys):
    run = train_dictionary(train=write("a.tsv", [("A go.", "A goes."), ("B.", ""), ("C.", " ")]))
    assert read_state(run.path)["stages"]["train"] == [["A go.", "A goes."]]
    assert "leaving out 2 pair(s)" in capsys.readouterr().err


def test_overlap_with_dev_and_with_test_data_is_counted(train_dictionary, write, capsys):
    run = train_dictionary()
    assert "7 training sentence(s) also occur in en.tsv" in capsys.readouterr().err
    test = write("test.tsv", [("She go home .", "She goes home ."), ("New .", "New .")])
    assert gecp.evaluate(run.checkpoint, test).value == 1
    assert "1 training sentence(s) also occur in test.tsv" in capsys.readouterr().err


def test_a_model_that_makes_no_edit_gets_a_warning_with_advice(train_dictionary, capsys):
    train_dictionary(settings={"dictionary.learns": 0})
    assert "makes no edit on en.tsv, which has errors. Train it longer" in capsys.readouterr().err


@pytest.mark.parametrize("peak", [0.1, 0.3, 0.4, 0.9])
def test_the_threshold_climbs_to_the_peak(peak):
    assert tune_threshold(lambda threshold: 1 - abs(threshold - peak), 0.4) == peak


def test_a_given_threshold_is_kept_although_another_is_better(train_dictionary):
    fixed, tuned = (train_dictionary(settings={"threshold": value}) for value in (0.9, "tuned"))
    assert gecp.load(fixed.path).threshold == 0.9
    assert gecp.load(tuned.path).threshold <= 0.8


def test_caution_asks_more_of_a_sentences_surest_edit(train_dictionary):
    def changes(checkpoint):
        corrector = gecp.load(checkpoint)
        return [bool(corrector.correct(["She go."], threshold=t)[0].edits) for t in (0, 0.5, 0.6)]

    # Its edits have a confidence of 0.8, or odds of 4.
    plain, cautious = (train_dictionary(settings={"caution": value}) for value in (1, 3))
    assert (changes(plain.path), changes(cautious.path)) == ([True] * 3, [True, True, False])
    assert changes(train_dictionary(start=cautious.checkpoint).path) == [True, True, False]
    assert train_dictionary(settings={"caution": 3, "threshold": 0.6}).dev.counts.tp == 0


def test_the_threshold_search_crosses_scores_of_zero():
    assert tune_threshold(lambda threshold: float(threshold < 0.15), 0.4) == 0.1


@pytest.mark.parametrize("method", ["add_stage", "add_checkpoint", "add_score", "add_cycle"])
def test_a_run_interrupted_at_any_record_resumes_to_the_same_end(
    train_dictionary, monkeypatch, method
):
    settings = {"dictionary.learns": 1, "csa.cycles": 2, "threshold": 0.5}
    whole = train_dictionary(method="csa", settings=settings)
    original, calls_left = getattr(SqlStore, method), 0

    def interrupting(*arguments):
        nonlocal calls_left
        if (calls_left := calls_left - 1) == 0:
            raise KeyboardInterrupt
        return original(*arguments)

    monkeypatch.setattr(SqlStore, method, interrupting)
    for call in (1, 2, 3):
        calls_left, name = call, f"stopped at call {call}"
        with pytest.raises(KeyboardInterrupt):
            train_dictionary(method="csa", settings=settings, name=name)
        assert open_store().run(name).status == "interrupted"
        resumed = gecp.resume(name)
        assert Checkpoint.open(resumed.path).digest == Checkpoint.open(whole.path).digest
        assert [cycle.value for cycle in resumed.cycles] == [cycle.value for cycle in whole.cycles]
        assert gecp.resume(name) == resumed


@pytest.fixture
def stopped_by_a_full_disk(train_dictionary, cli, monkeypatch, pairs, tmp_path):
    """A CSA run that could not save its first cycle, and the corpus that it trains on."""
    data = shutil.copy(pairs["en"], tmp_path / "train.tsv")
    fit = Dictionary.fit

    def filling(self, job):
        if job.post_training:
            (job.out / "table.json").write_text("{")
            raise OSError(errno.ENOSPC, "No space left on device")
        return fit(self, job)

    with monkeypatch.context() as patch:
        patch.setattr(Dictionary, "fit", filling)
        with pytest.raises(gecp.GecpError, match=r"No space left.*gecp resume"):
            train_dictionary(method="csa", train=data)
    (run,) = cli("registry", "runs", "--json").json
    assert run["status"] == "failed"
    return run["run"], data


def test_a_full_disk_harms_no_earlier_checkpoint(stopped_by_a_full_disk, home, cli):
    assert gecp.load("best", "en").correct(["She go."])[0].corrected == "She goes."
    assert not list(home.rglob("*.partial"))
    assert len(cli("resume", stopped_by_a_full_disk[0], "--json").json["cycles"]) == 3


def test_every_flag_of_train_reaches_the_runs_settings(cli, pairs, write, train_dictionary):
    start, data, text = train_dictionary().checkpoint, pairs["en"], write("a.txt", "We go.\n")
    given = {"lang": "en", "method": "supervised", "model": "dictionary", "from": start, "seed": 3}
    given |= {"name": "all", "licence": "MIT", "metric": "gleu", "aligner": "levenshtein"}
    given |= {"tune": str(data), "dev": str(data), "layout": "tsv", "encoding": "utf-8"}
    flags = [part for key, value in given.items() for part in (f"--{key}", value)]
    flags += ["--train", data, "--text", text, "--budget", "1m", "--raw", "--no-header"]
    run = cli("train", *flags, "--recipe", "smoke", "--json").json["run"]
    given |= {"train": [str(data)], "text": [str(text)], "budget": 60, "steps": 3}
    given |= {"tokenized": False, "header": False}
    settings = open_store().run(run).settings
    assert {key: settings[key] for key in given} == given


def test_a_changed_corpus_refuses_to_resume(stopped_by_a_full_disk):
    run, data = stopped_by_a_full_disk
    data.write_text("He go.\tHe goes.\n")
    with pytest.raises(gecp.GecpError, match=r"train\.tsv has changed"):
        gecp.resume(run)


def test_a_named_run_is_made_once_and_only_with_its_own_settings(train_dictionary, cli):
    train_dictionary(settings={"dictionary.learns": 1})
    first, again = (train_dictionary(start="best", name="<b>mine</b>") for _ in range(2))
    assert first == again == gecp.resume("<b>mine</b>")
    assert [run["name"] for run in cli("registry", "runs", "--json").json] == [None, "<b>mine</b>"]
    with pytest.raises(gecp.GecpError, match="exists, with another seed"):
        train_dictionary(start="best", name="<b>mine</b>", seed=1)


def test_a_checkpoint_loads_by_path_without_a_registry(train_dictionary, tmp_path, home):
    copy = shutil.copytree(train_dictionary().path, tmp_path / "copy")
    shutil.rmtree(home)
    assert gecp.load(copy).correct(["She go."])[0].corrected == "She goes."
    assert not home.exists()
    with pytest.raises(gecp.GecpError, match="corrects 'en', not 'zh'"):
        gecp.load(copy, "zh")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99}, "Upgrade gecp"),
        ({"model": "gone"}, "needs the model 'gone'"),
        ({"id": 1}, "damaged"),
    ],
)
def test_a_checkpoint_that_this_gecp_cannot_read_says_why(train_dictionary, change, message):
    manifest = train_dictionary().path / "gecp.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(gecp.GecpError, match=message):
        gecp.load(manifest.parent)
