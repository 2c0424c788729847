"""Break-It-Fix-It, with a table of words as the model and a list of words as the critic."""

import pytest

import gecp
from gecp.plugin import find_checkpoint
from gecp_registry import Registry
from support.dictionary import Banned, read_state

TEXT = "He go out.\nThey sees tree.\nIt goes well.\nThe sea is wide.\n"
SETTINGS = {"bifi.critic": "banned:go sees", "bifi.labelled": 0}


@pytest.fixture
def bifi(train_dictionary, write):
    """The breaker starts from the fixer's table, which it then extends."""

    def run(text=TEXT, **settings):
        raw = write("raw.txt", text)
        return train_dictionary(method="bifi", unlabelled=raw, settings=SETTINGS | settings)

    return run


def stages(run, cycle=1):
    return read_state(find_checkpoint(run.cycles[cycle].checkpoint).path)["stages"]


def test_the_fixer_learns_only_pairs_from_a_rejected_to_a_passed_sentence(bifi):
    assert stages(bifi())["round-1/fixer"] == [
        ["He go out.", "He goes out."],
        ["It go well.", "It goes well."],
    ]


def test_the_control_takes_as_many_ordinary_pairs_and_is_only_reported(bifi):
    run = bifi(**{"bifi.control": True})
    control = read_state(find_checkpoint(f"{run.id}-round-1-control").path)["stages"]
    assert len(control["round-1/control"]) == run.cycles[1].trained_on == 2
    assert "round-1/fixer" not in control
    assert "against the control" in run.remark and "95% interval" in run.remark
    assert "control" not in run.checkpoint


def test_a_round_without_pairs_returns_the_base_and_says_why(bifi):
    run = bifi("The sea is wide.\n")
    assert run.checkpoint == run.cycles[0].checkpoint
    assert "no pair" in run.remark


def test_a_resumed_run_does_not_ask_the_critic_again(train_dictionary, write, monkeypatch):
    given = {"unlabelled": write("raw.txt", TEXT), "settings": SETTINGS, "name": "cut"}
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("gecp_bifi.trainer._compare", lambda *_: 1 / 0)
        train_dictionary(method="bifi", **given)
    monkeypatch.delattr(Banned, "passes")
    assert gecp.resume("cut").cycles[1].trained_on == 2


@pytest.mark.parametrize("model", ["tagger", "seq2seq", "pie"])
def test_it_trains_a_neural_model(trained, pairs, write, model):
    text = write("raw.txt", "She go home.\nShe goes home.\n")
    data = {"train": pairs["en"], "dev": pairs["en"], "unlabelled": text, "budget": "10m"}
    settings = {"bifi.critic": "banned:go", "steps": 2}
    run = gecp.train(method="bifi", start=trained(model, "en"), settings=settings, **data)
    assert run.cycles[1].trained_on >= 1


def test_a_study_takes_the_text_as_a_setting_of_the_variant(cli, pairs, write):
    variant = f"bifi method=bifi unlabelled={write('raw.txt', TEXT)} bifi.critic=banned:go"
    data = "--train", pairs["en"], "--dev", pairs["en"], "--attack", "synonym", "--seeds", 1
    result = cli("study", "--lang", "en", "--model", "dictionary", *data, "--variant", variant)
    assert result.status == 0, result.err
    assert sorted(run.method for run in Registry().runs()) == ["bifi", "supervised"]


def test_what_it_lacks_is_named_before_any_training(train_dictionary, write):
    with pytest.raises(gecp.GecpError, match="Add --unlabelled"):
        train_dictionary(method="bifi")
    with pytest.raises(gecp.GecpError, match=r"bifi\.critic"):
        train_dictionary("zh", "bifi", unlabelled=write("raw.txt", "我门来了。\n"))
