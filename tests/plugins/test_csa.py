"""CSA's sets and stopping rules, on small worked examples."""

import pytest

import gecp
import gecp_csa
from gecp.plugin import Toolkit
from gecp_csa.options import CsaOptions
from gecp_csa.sets import find_failures, improvement_per_score
from support.dictionary import Dictionary, read_state

# The model learns one entry in each stage that has a new one, in alphabetical order, and can
# never learn `zz`. The base learns `aa`.
TRAIN = [
    ("aa .", "aaa ."),
    ("aa bb .", "aaa bbb ."),
    ("cc .", "ccc ."),
    ("cc zz .", "ccc zzz ."),
    ("aa zz .", "aaa zzz ."),
    ("fine .", "fine ."),
]


@pytest.fixture
def csa(write):
    def run(rows=TRAIN, dev=None, **settings):
        settings = {"variant": "self", "attack": "atk-2", "attacked": 0} | settings
        settings = {f"csa.{key}": value for key, value in settings.items()}
        return gecp.train(
            "en",
            "csa",
            model="dictionary",
            train=write("train.tsv", rows),
            dev=write("dev.tsv", dev or rows),
            tune=write("tune.tsv", [("fine .", "fine .")]),
            settings={"dictionary.learns": 1, "dictionary.never": ["zz"], **settings},
        )

    return run


def table(run):
    return [(c.cycle, c.phase, c.failures, c.trained_on) for c in run.cycles]


def sources(run, cycle):
    stages = read_state(run.path.parents[1] / f"cycle-{cycle}" / "tune")["stages"]
    return [source for source, _ in stages[f"cycle-{cycle}/fit"]]


def test_self_trains_from_outputs_and_then_on_what_recurs(csa):
    run = csa()
    assert sources(run, 1) == ["aaa bb .", "aaa zz .", "cc .", "cc zz ."]  # and learns cc
    assert sources(run, 2) == ["aaa bb .", "aaa zz .", "ccc zz ."]  # and learns bb
    assert sources(run, 3) == ["aaa zz .", "ccc zz ."]
    assert table(run) == [
        (0, "base", None, None),
        (1, "augment", 4, 4),
        (2, "augment", 3, 3),
        (3, "regularize", 2, 2),
        (4, "regularize", 2, 2),
    ]
    assert run.checkpoint == run.cycles[2].checkpoint
    assert "2 cycle(s) without a better dev score" in run.remark


def test_hard_trains_from_the_original_sources(csa):
    run = csa(variant="hard", cycles=2)
    assert sources(run, 1) == ["aa bb .", "aa zz .", "cc .", "cc zz ."]
    assert sources(run, 2) == ["aa bb .", "aa zz .", "cc zz ."]
    assert "limit of 2" in run.remark


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        # `cc zz .` came out as itself in cycle 1 and as `ccc zz .` in cycle 2: another pair.
        ({}, ["aaa bb .", "aaa zz ."]),
        ({"intersect_by": "id"}, ["aaa bb .", "aaa zz .", "ccc zz ."]),
        ({"window": 1}, ["aaa bb .", "aaa zz .", "ccc zz ."]),
    ],
)
def test_the_second_phase_intersects_the_latest_sets(csa, settings, expected):
    run = csa(augment_cycles=1, cycles=2, **settings)
    assert sources(run, 2) == expected
    assert table(run)[2] == (2, "regularize", 3, len(expected))


def test_an_empty_set_ends_the_run_with_that_reason(csa):
    run = csa(TRAIN[:2])
    assert len(run.cycles) == 2
    assert "its set is empty, since the model has no failures" in run.remark


@pytest.mark.parametrize("patience", [1, 3])
def test_when_no_cycle_helps_the_base_is_the_result(csa, patience):
    run = csa(dev=[("aa cc .", "aaa cc .")], patience=patience)
    assert len(run.cycles) == 1 + patience
    assert run.checkpoint == run.cycles[0].checkpoint == gecp.best("en").checkpoint
    assert "No cycle helped" in run.remark


def test_from_a_checkpoint_that_checkpoint_is_cycle_zero(train_dictionary, cli):
    base = train_dictionary(settings={"dictionary.learns": 1})
    run = train_dictionary(method="csa", start=base.checkpoint, settings={"csa.cycles": 1})
    assert run.cycles[0].checkpoint == base.checkpoint
    assert cli("registry", "show", run.checkpoint, "--json").json["lineage"] == [base.checkpoint]


def test_without_a_tuning_set_the_run_says_what_stands_in(train_dictionary, capsys):
    train_dictionary(method="csa")
    assert "No --tune: each cycle tunes on a sample of 7 ordinary" in capsys.readouterr().err


def test_a_spent_budget_ends_the_cycles(train_dictionary):
    assert "too little of the budget" in train_dictionary(method="csa", budget="1s").remark


def pairs_of(run, cycle):
    folder = gecp.plugin.find_checkpoint(run.cycles[cycle].checkpoint).path
    return [tuple(pair) for pair in read_state(folder)["stages"].get(f"cycle-{cycle}/fit", [])]


SECOND = {"augment_cycles": 1, "cycles": 2}
STUCK = [("aaa bb .", "aaa bbb ."), ("aaa zz .", "aaa zzz .")]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"subset": "unlearned"}, STUCK),
        ({"subset": "unlearned", "reverse_pairs": True}, [pair[::-1] for pair in STUCK]),
        ({"subset": "uncertain"}, [("ccc zz .", "ccc zzz .")]),
        ({"direct": True}, [*STUCK, ("ccc zz .", "ccc zzz .")]),
        ({"reserve": 0}, []),
    ],
)
def test_the_papers_analyses_change_the_second_phase(csa, settings, expected):
    run = csa(**SECOND, **settings)
    assert pairs_of(run, 2) == expected
    assert len(pairs_of(run, 1)) == 4
    assert run.cycles[2].phase == ("augment" if "direct" in settings else "regularize")


def test_the_reserving_rate_keeps_a_share(csa):
    (kept,) = pairs_of(csa(**SECOND, reserve=0.5), 2)
    assert kept in STUCK


def test_distillation_trains_towards_the_models_own_output(csa):
    run = csa(variant="distill", cycles=1, select="last")
    assert ("aa bb .", "aaa bb .") in pairs_of(run, 1)
    assert "Cycle 1 is selected, by being the last" in run.remark


def test_p_is_three_settings():
    options = CsaOptions(p=4, window=3)
    assert (options.augment_cycles, options.window, options.patience) == (4, 3, 4)


def test_replay_mixes_ordinary_pairs_in_and_noise_mines_fresh_mistakes(csa):
    assert len(pairs_of(csa(replay=0.5, cycles=1), 1)) == 6
    rows = [(text, text) for text in ("She goes to the school .", "We have a cat in the house .")]
    run = csa(rows * 5, variant="hard", noise=0.3, cycles=2, select="last")
    assert pairs_of(run, 1) != pairs_of(run, 2)
    assert all(source != target and (target, target) in rows for source, target in pairs_of(run, 1))


def test_a_pool_limits_the_pairs_that_every_cycle_searches(csa):
    run = csa([(f"zz {n} .", f"zzz {n} .") for n in range(20)], pool=5, cycles=2, select="last")
    assert len(pairs_of(run, 1)) == 5
    assert pairs_of(run, 1) == pairs_of(run, 2)


def test_both_phases_add_the_failures_on_freshly_attacked_sources(csa):
    # The attack learns that `zzz` is mistyped as `zz`, which the model can never correct.
    rows = [(f"zz {n} zzz zzz zzz .", f"zzz {n} zzz zzz zzz .") for n in range(10)]
    run = csa(rows, variant="hard", attacked=1, attack="atk-1", select="last", **SECOND)
    attacked = [set(pairs_of(run, cycle)) - set(rows) for cycle in (1, 2)]
    assert table(run)[1:] == [(1, "augment", 10, 20), (2, "regularize", 10, 20)]
    assert attacked[0] != attacked[1]
    for source, target in attacked[0] | attacked[1]:
        assert source.split().count("zz") == 2
        assert target == source.replace("zz ", "zzz ").replace("zzzz", "zzz")
    assert {pair.source for pair in gecp_csa.unlearned(run.id)} == dict(rows).keys()


@pytest.mark.parametrize(
    ("method", "settings", "averages", "attacks"),
    [
        ("csa", {}, True, True),
        ("csa", {"csa.attack": "none"}, True, False),
        ("csa-paper", {}, False, False),
    ],
)
def test_the_default_attacks_sources_and_averages_weights_unlike_the_paper(
    pairs, monkeypatch, method, settings, averages, attacks
):
    fit, asked = Dictionary.fit, []
    monkeypatch.setattr(Dictionary, "fit", lambda s, job: asked.append(job.averaged) or fit(s, job))
    settings = settings | {"dictionary.learns": 1, f"{method}.cycles": 1}
    data = {"train": pairs["en"], "dev": pairs["en"], "settings": settings}
    cycle = gecp.train("en", method, model="dictionary", **data).cycles[1]
    assert asked == [False, averages, averages]
    assert (cycle.trained_on > cycle.failures) == attacks


def test_the_published_method_never_attacks(train_dictionary, capsys):
    settings = {"dictionary.learns": 1, "csa-paper.cycles": 1}
    run = train_dictionary(method="csa-paper", settings=settings)
    assert run.cycles[1].failures == run.cycles[1].trained_on
    assert "mapping" not in run.remark + capsys.readouterr().err
    settings |= {"csa-paper.control": "steps", "csa-paper.steps_of": run.id}
    assert train_dictionary(method="csa-paper", settings=settings).cycles[1].phase == "control"


def test_the_controls_train_on_ordinary_pairs_for_an_epoch_or_for_a_runs_steps(
    csa, taggers, pairs, cli
):
    assert pairs_of(csa(control="epochs", cycles=1), 1) == sorted(TRAIN)
    with pytest.raises(gecp.GecpError, match="do not go together"):
        csa(control="steps")

    def steps(**settings):
        csa_settings = {f"csa.{key}": value for key, value in settings.items()} | {
            "tagger.batch_tokens": 10
        }
        data = {"train": [pairs["en"], pairs["zh"]], "dev": pairs["en"], "settings": csa_settings}
        run = gecp.train(method="csa", start=taggers["en"], **data)
        stages = cli("registry", "show", run.id, "--json").json["stages"]
        return run.id, {name: stage["steps"] for name, stage in stages.items() if "steps" in stage}

    run, taken = steps(cycles=2)
    assert len(taken) == 4
    assert steps(control="steps", steps_of=run)[1] == taken != steps(control="epochs", cycles=2)[1]


def test_the_pairs_that_are_never_learned_are_written_for_review(csa, cli, tmp_path):
    run = csa([*TRAIN, ("= aa .", "= aa .")])
    found = [(pair.source, pair.output, pair.kind) for pair in gecp_csa.unlearned(run.id)]
    assert found[0] == ("= aa .", "= aaa .", "unlearned")  # the wrong label
    assert found[1:] == [("aa zz .", "aaa zz .", "unlearned"), ("cc zz .", "ccc zz .", "uncertain")]
    counts = cli("unlearned", run.id, "--out", tmp_path / "out.csv", "--json").json
    assert (counts["unlearned"], counts["uncertain"], counts["searched"]) == (2, 1, 7)
    assert ",'= aa .," in (tmp_path / "out.csv").read_text("utf-8-sig")
    assert "two cycles" in cli("unlearned", csa(cycles=1).id, "--out", tmp_path / "o.jsonl").err


def test_improvement_per_score_follows_table_15():
    assert improvement_per_score(298_301, 0.6266 - 0.5010) == pytest.approx(2375.0, abs=0.1)


def test_a_failure_matches_no_reference_as_tokens():
    examples = [gecp.Example("1", "He go.", ("He goes.", "He went away."))] * 3
    outputs = ["He  goes .", "He went away.", "He go away."]
    (failure,) = find_failures(examples, outputs, Toolkit.create("en").words)
    assert (failure.position, failure.gold) == (2, "He went away.")


def test_a_difference_inside_its_interval_is_called_none(csa):
    remark = csa(TRAIN * 2, dev=[*TRAIN, ("ccc aaa .", "ccc aaa .")], cycles=1).remark
    assert "Cycle 1 is selected, by the mean of the dev scores, clean and under atk-2" in remark
    assert remark.count("95% interval") == 2
    assert "  clean: " in remark.splitlines()[2]
    assert remark.splitlines()[2].endswith("which is no difference.")


def test_an_attack_that_changes_nothing_is_reported(csa, capsys):
    assert "selected, by the dev score" in csa(cycles=1).remark
    assert "selected on clean dev alone" in capsys.readouterr().err


def test_a_difference_outside_its_interval_is_a_gain(csa):
    remark = csa(dev=TRAIN * 10, cycles=1, attack="none").remark
    assert "selected, by the dev score" in remark
    assert remark.endswith("which is a gain.")


def test_the_attacked_score_can_decide_and_is_registered(csa, cli):
    # Clean dev needs only `aa`. The attack undoes `ccc` and `bbb`, which the first cycles learn.
    rows = [*TRAIN, *TRAIN[1:3]]
    run = csa(rows, dev=[("aa ccc bbb .", "aaa ccc bbb .")], cycles=2)
    assert len({cycle.value for cycle in run.cycles}) == 1
    assert run.checkpoint == run.cycles[2].checkpoint
    shown = (cli("registry", "show", c.checkpoint, "--json").json["scores"] for c in run.cycles)
    attacked = [s["value"] for scores in shown for s in scores if s["role"] == "attacked"]
    assert attacked == sorted(set(attacked)) and len(attacked) == 3


def test_an_unknown_attack_is_refused_before_training(csa, capsys):
    with pytest.raises(gecp.GecpError, match="synonym"):
        csa(attack="synonim")
    assert "training on" not in capsys.readouterr().err
