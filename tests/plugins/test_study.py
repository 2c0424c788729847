"""Studies, with the dictionary model."""

import pytest

import gecp
import gecp_csa
from gecp_csa.studies.summary import t_test
from gecp_registry import Registry
from support.dictionary import Dictionary, Lookup


@pytest.fixture
def study(cli, pairs, monkeypatch):
    monkeypatch.setattr("gecp_csa.studies.summary.RESAMPLES", 20)

    def run(*more):
        data = "--train", pairs["en"], "--dev", pairs["en"], "--attack", "synonym"
        settings = "--model", "dictionary", "--set", "dictionary.learns=1", "--set", "csa.cycles=2"
        return cli("study", "--lang", "en", *data, *settings, *more)

    return run


def test_variants_share_a_base_and_are_compared_with_the_control(study, pairs):
    results = {row["variant"]: row for row in study("--seeds", 2, "--json").json}
    assert {name: row["against"] for name, row in results.items()} == {
        "base": None,
        "self": "control",
        "hard": "control",
        "control": "base",
    }
    registry, (base,) = Registry(), results["base"]["checkpoints"]
    for name in ("self", "hard", "control"):
        shown = [registry.show(run)["settings"] for run in results[name]["runs"]]
        assert [(row["seed"], row["from"]) for row in shown] == [(0, base), (1, base)]
    assert [row["csa"]["steps_of"] for row in shown] == results["self"]["runs"]
    assert results["control"]["steps"] == results["self"]["steps"] > 0

    row, control = results["self"], results["control"]
    scores = [gecp.evaluate(ref, pairs["en"]).value for ref in row["checkpoints"]]
    assert row["clean"]["values"] == scores
    difference = row["paper"]["mean"] - control["paper"]["mean"]
    assert row["paper"]["contrast"]["difference"] == pytest.approx(difference)
    gain = row["clean"]["mean"] - results["base"]["clean"]["mean"]
    assert row["ips"]["clean"] == pytest.approx(row["sentences"] / (1000 * gain), rel=0.1)
    assert "p, sentences" in study("--seeds", 2).out


@pytest.mark.parametrize(("variant", "average"), [("csa", True), ("self", False)])
def test_the_control_averages_its_weights_if_its_variant_does(study, variant, average):
    _, *rows = study("--variant", variant, "--variant", "control", "--seeds", 1, "--json").json
    settings = [Registry().show(row["runs"][0])["settings"]["csa"] for row in rows]
    assert [each["average"] for each in settings] == [average, average]


def test_runs_keep_the_threshold_of_the_base_unless_told_to_tune(study, train_dictionary):
    base = train_dictionary(settings={"threshold": 0.9}).checkpoint

    def thresholds(*more):
        flags = "--from", base, "--seeds", 1, "--set", "csa.select=last", "--json"
        rows = study(*flags, *more).json
        return {gecp.load(row["checkpoints"][0]).threshold for row in rows[1:]}

    assert thresholds() == {0.9}
    assert max(thresholds("--set", "threshold=tuned")) <= 0.8


def test_an_interrupted_study_goes_on_and_a_finished_one_computes_nothing(study, monkeypatch):
    fit, calls = Dictionary.fit, []

    def failing(self, job):
        calls.append(None)
        if len(calls) == 7:
            raise gecp.GecpError("Out of luck.")
        return fit(self, job)

    monkeypatch.setattr(Dictionary, "fit", failing)
    assert "Out of luck." in study("--seeds", 1).err
    first = study("--seeds", 1, "--json").json
    assert len(calls) == 1 + sum(row["steps"] for row in first) + 1
    monkeypatch.delattr(Lookup, "predict")
    assert study("--seeds", 1, "--json").json == first
    assert len(Registry().runs()) == 4


def test_decoding_settings_are_scored_anew_and_recorded(seq2seqs, pairs, cli):
    data = "--train", pairs["en"], "--dev", pairs["en"], "--attack", "synonym"
    command = "study", "--from", seq2seqs("bart"), *data, "--variant", "self", "--seeds", 1
    command += "--set", "csa.cycles=1", "--set", "csa.attack=none", "--json"
    greedy, wide = cli(*command).json, cli(*command, "--decoding", "beam=3").json
    assert greedy[1]["runs"] == wide[1]["runs"]
    scores = Registry().show(wide[0]["checkpoints"][0])["scores"]
    assert {score["beam"] for score in scores if score["metric"] == "robustness"} == {1, 3}


def test_a_sweep_has_a_row_for_each_value_and_other_methods_take_part(
    study, train_dictionary, pairs
):
    rows = study(
        "--sweep", "csa.p=1,2", "--sweep", "csa.variant=self,hard", "--seeds", 1, "--json"
    ).json
    assert [row["variant"] for row in rows][1:3] == [
        f"self csa.p=1 csa.variant={v}" for v in ("self", "hard")
    ]
    assert Registry().show(rows[-1]["runs"][0])["settings"]["csa"]["window"] == 2

    settings = {
        "from": train_dictionary().path,
        "train": pairs["en"],
        "dev": pairs["en"],
        "csa.cycles": 1,
    }
    variants = {"mine": {"csa.replay": 2}, "adversarial": {"method": "adversarial"}}
    _, mine, other = gecp_csa.study(
        settings, variants, seeds=1, attacks=["synonym"], against="mine"
    )
    assert (mine.against, other.against, other.clean.spread) == (None, "mine", None)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--variant", "hrad"], "Did you mean 'hard'"),
        (["--variant", "control"], "takes the steps of a CSA variant"),
        (["--variant", "mine csa.cylces=1"], "Did you mean 'csa.cycles'"),
        (["--sweep", "csa.reserve=0.5,2"], "csa.reserve cannot be 2"),
        (["--against", "other"], "Unknown variant"),
        (["--attack", "none"], "Unknown en attacker"),
        (["--from", "best"], "that checkpoint's id"),
        (["--data", "missing.m2"], "missing.m2"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_trained(study, flags, message):
    assert message in study(*flags).err
    assert Registry().runs() == []


def test_an_attack_that_finds_nothing_stops_the_study_after_the_base(study, write):
    done = study("--data", write("numbers.tsv", [("1 2 3", "1 2 3")]))
    assert "finds nothing to change" in done.err
    assert len(Registry().runs()) == 1


@pytest.mark.parametrize(
    ("count", "critical"), [(2, 12.706), (3, 4.303), (4, 3.182), (5, 2.776), (8, 2.365)]
)
def test_the_t_test_agrees_with_the_tables(count, critical):
    spread = [n - (count - 1) / 2 for n in range(count)]
    deviation = (sum(x * x for x in spread) / (count - 1)) ** 0.5
    assert t_test([x + critical * deviation / count**0.5 for x in spread]) == pytest.approx(
        0.05, abs=1e-4
    )
