"""Questions to the registry, on both databases."""

import csv
import io
import shutil
from statistics import fmean, stdev

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gecp
from gecp_registry import Registry

pytestmark = pytest.mark.usefixtures("database")


def test_best_never_ranks_across_benchmarks(train_dictionary, write, cli, pairs):
    easy = write("easy.tsv", [("He go.", "He goes.")])
    perfect = train_dictionary(dev=easy, settings={"dictionary.never": ["tree"]})
    strong = train_dictionary()
    weak = train_dictionary(settings={"dictionary.learns": 1})
    assert weak.dev.value < strong.dev.value < perfect.dev.value
    gecp.evaluate(weak.checkpoint, write("test.tsv", [("It go.", "It goes.")]))

    best = cli("registry", "best", "--lang", "en", "--json").json
    assert (best["checkpoint"], best["run"], best["data"]) == (
        strong.checkpoint,
        strong.id,
        "en.tsv",
    )
    assert (best["path"], best["value"], len(best["others"])) == (
        str(strong.path),
        strong.dev.value,
        2,
    )
    assert gecp.best("en", data=easy).checkpoint == perfect.checkpoint
    with pytest.raises(gecp.GecpError, match="no scored checkpoint for 'en' that fits"):
        gecp.best("en", model="tagger")


def test_an_empty_registry_says_how_to_train(cli):
    result = cli("registry", "best", "--lang", "zh")
    assert result.status == 2
    assert "gecp train --lang zh" in result.err


def test_best_needs_a_language_or_a_text_when_there_are_two(train_dictionary, cli, write):
    train_dictionary("en"), train_dictionary("zh")
    assert cli("correct", write("in.txt", "我门去。")).out == "我们去。"
    with pytest.raises(gecp.GecpError, match="Add --lang"):
        gecp.best()


def test_show_gives_lineage_scores_and_the_users_text_as_it_is(train_dictionary, cli, write):
    run = train_dictionary(method="csa", settings={"dictionary.learns": 1})
    name = "[bold]'; DROP TABLE runs; --.tsv"
    data = write(name, [("It go.", "It goes.")])
    assert cli("evaluate", "best", "--data", data, "--threshold", 0.9, "--json").json["fn"] == 1
    shown = cli("registry", "show", run.checkpoint, "--json").json
    earlier = [cycle.checkpoint for cycle in run.cycles]
    assert shown["lineage"][::-1] == earlier[: earlier.index(run.checkpoint)] != []
    thresholds = [(s["role"], s["threshold"]) for s in shown["scores"]]
    assert thresholds == [("dev", 0.4), ("attacked", 0.4), ("clean", 0.4), ("test", 0.9)]
    assert name in cli("registry", "show", run.checkpoint).out
    assert "regularize" in cli("registry", "show", run.id).out
    assert run.id in cli("registry", "runs").out


SCORES = st.tuples(
    st.integers(0, 5),
    st.sampled_from([0.1, 0.2, 0.3]),
    st.sampled_from("abc"),
    st.sampled_from(["dev", "test", "reverse"]),
)


@settings(max_examples=6)
@given(st.lists(SCORES, min_size=6, max_size=12, unique_by=lambda item: (item[0], *item[2:])))
def test_best_is_the_first_highest_on_the_first_benchmark(
    new_database, monkeypatch, record, scores
):
    monkeypatch.setenv("GECP_DATABASE_URL", new_database())
    for number, value, data, role in scores:
        record(f"c{number}", value, data, role, model=f"m{number % 2}", licences=["MIT"])
    ranked = [s for s in scores if s[3] != "reverse"]
    for model in (None, "m0"):
        if fit := [s for s in ranked if model in (None, f"m{s[0] % 2}")]:
            deciding = [s for s in fit if s[2] == ranked[0][2]]
            data = (deciding or [s for s in fit if s[3] == "dev"] or fit)[-1][2]
            number, value, *_ = max((s for s in fit if s[2] == data), key=lambda s: s[1])
            for licence in (None, "MIT"):  # from the standings, and from all scores
                best = Registry().best(model=model, licence=licence)
                assert (best.checkpoint, best.value, best.data) == (f"c{number}", value, data)


def test_a_licence_filter_needs_all_the_training_data_to_have_one(record, cli):
    record("open", 0.1, licences=["MIT"])
    record("credited", 0.2, licences=["MIT", "CC BY 4.0"])
    record("restricted", 0.3, licences=["MIT", "unknown"])
    record("nothing known", 0.4)

    def ranked(*licences):
        flags = (part for item in licences for part in ("--licence", item))
        return [e["checkpoint"] for e in cli("registry", "leaderboard", *flags, "--json").json]

    assert ranked("mit") == ["open"]
    assert ranked("MIT", "CC BY 4.0") == ["credited", "open"]
    cli("registry", "licence", "unknown", "MIT")
    assert ranked("MIT") == ["restricted", "open"]


def test_filters_narrow_every_list(train_dictionary, write, pairs):
    mine, test = write("item.tsv", [("He go.", "He goes.")]), write("t.tsv", [("I is.", "I am.")])
    plain = train_dictionary(train=mine, settings={"licence": "MIT"})
    cycled, chinese = train_dictionary(method="csa"), train_dictionary("zh")
    gecp.evaluate(plain.checkpoint, test, metric="gleu")
    test.unlink()
    registry = Registry()
    for filters, run in [
        ({"lang": "zh"}, chinese),
        ({"method": "csa"}, cycled),
        ({"trained_on": mine}, plain),
        ({"licence": "MIT"}, plain),
        ({"data": "t.tsv"}, plain),
        ({"metric": "gleu"}, plain),
    ]:
        assert [row.run for row in registry.runs(**filters)] == [run.id]
        assert {row.run for row in registry.checkpoints(**filters)} == {run.id}
        assert {entry.run for entry in registry.leaderboard(**filters)} == {run.id}
        assert registry.best(**filters).checkpoint == run.checkpoint
    dev, gleu = registry.benchmarks(lang="en")
    assert (dev.data, dev.dev, gleu.dev) == ("en.tsv", True, False)
    assert registry.best(benchmark=gleu.benchmark).metric == "gleu"
    with pytest.raises(gecp.GecpError, match="no corpus in the registry has that name"):
        registry.best(data="other.tsv")


def test_a_leaderboard_has_each_checkpoints_best_score_and_names_its_benchmark(record, cli):
    record("a", 0.5, threshold=0.3)
    record("b", 0.6)
    record("a", 0.7, threshold=0.4)
    record("c", 0.9, "test set", "test")
    result = cli("registry", "leaderboard", "--json")
    found = [(e["rank"], e["checkpoint"], e["value"], e["decoding"]) for e in result.json]
    assert found == [(1, "a", 0.7, {"threshold": 0.4}), (2, "b", 0.6, {})]
    assert "dev (m2)" in result.err
    assert "other benchmarks: test set" in result.err
    assert "70.00" in cli("registry", "leaderboard", "--limit", 1).out.splitlines()[-1]


def test_runs_that_differ_only_in_seed_get_a_mean_and_a_spread(train_dictionary, pairs, cli):
    runs = [train_dictionary(seed=seed, settings={"dictionary.learns": 1}) for seed in (0, 1, 2)]
    better = train_dictionary()
    values = [run.dev.value for run in runs]
    values[1] = gecp.evaluate(runs[1].checkpoint, pairs["en"], metric="m2").value
    first, second = Registry().over_seeds()
    assert (first.runs, first.spread) == ((better.id,), None)
    assert (second.seeds, second.settings) == ((0, 1, 2), {"dictionary.learns": 1})
    assert (second.mean, second.spread) == (fmean(values), stdev(values))
    assert "dictionary.learns=100" in cli("registry", "leaderboard", "--seeds").out


def test_a_diff_has_settings_and_data_but_not_folders(train_dictionary, pairs, tmp_path, write):
    first = train_dictionary()
    moved = train_dictionary(train=shutil.copy(pairs["en"], tmp_path))
    assert Registry().diff(first.id, moved.checkpoint) == []
    other = train_dictionary(dev=write("d.tsv", [("a b", "a")]), settings={"dictionary.learns": 1})
    found = {
        item.setting: (item.first, item.second) for item in Registry().diff(first.id, other.id)
    }
    assert found.pop("dictionary.learns") == (100, 1)
    assert [side.partition("@")[0] for side in found.pop("dev")] == ["en.tsv", "d.tsv"]
    assert found == {}


def test_lineage_goes_both_ways(train_dictionary, cli):
    root = train_dictionary()
    middle = train_dictionary(start=root.checkpoint)
    left, right = (train_dictionary(start=middle.checkpoint) for _ in range(2))
    train_dictionary(start=root.checkpoint)
    found = [(item.generation, item.run) for item in Registry().lineage(middle.checkpoint)]
    assert found == [(-1, root.id), (0, middle.id), (1, left.id), (1, right.id)]
    assert f"  {middle.checkpoint} *" in cli("registry", "lineage", middle.id).out


def test_an_alias_is_a_name_for_each_language(train_dictionary, cli, tmp_path, monkeypatch):
    weak, strong = train_dictionary(settings={"dictionary.learns": 0}), train_dictionary()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "production").mkdir()  # no checkpoint
    cli("registry", "alias", "production", weak.checkpoint)
    assert not gecp.load("production").correct(["She go."])[0].edits
    assert weak.checkpoint in cli("registry", "alias", "production", "best").err
    cli("registry", "alias", "production", train_dictionary("zh").path)
    with pytest.raises(gecp.GecpError, match="Add --lang"):
        gecp.load("production")
    assert gecp.load("production", "en").correct(["She go."])[0].edits
    cli("registry", "alias", "production", "--remove", "--lang", "zh")
    assert [item["checkpoint"] for item in cli("registry", "alias", "--json").json] == [
        strong.checkpoint
    ]
    for name in ("best", weak.checkpoint, "a/b"):
        assert "cannot be an alias" in cli("registry", "alias", name, strong.checkpoint).err


def test_best_as_a_name_passes_over_what_this_machine_cannot_load(
    train_dictionary, record, cli, write
):
    record("of a colleague", 0.9, model="dictionary")
    local = train_dictionary()
    assert gecp.best("en").checkpoint == "of a colleague"
    result = cli("correct", write("in.txt", "She go."), "--lang", "en")
    assert result.out == "She goes."
    assert f"not on this machine. Using {local.checkpoint}" in result.err


@pytest.mark.parametrize("command", ["runs", "checkpoints", "leaderboard", "benchmarks", "corpora"])
def test_csv_has_the_keys_of_json_and_no_formula(train_dictionary, write, cli, command):
    train_dictionary(name='=1+1, "x"', dev=write("@dev.tsv", [("He go.", "He goes.")]))
    rows = list(csv.DictReader(io.StringIO(cli("registry", command, "--csv").out)))
    listed = cli("registry", command, "--json").json
    assert [list(row) for row in rows] == [list(row) for row in listed] != []
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "@"))]
    assert rows[0].get("name", "'").startswith("'")
