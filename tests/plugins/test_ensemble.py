"""Ensembles of checkpoints, combinations of output files, and averages of weights."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

import gecp
from gecp_ensemble import average, combine, ensemble
from gecp_registry import Registry

TEXT = "She go to teh shop with he."
GO, THE, HIM = {"go": "goes"}, {"teh": "the"}, {"he": "him"}


@pytest.fixture
def member(train_dictionary):
    def make(table, lang="en", **settings):
        settings |= {"dictionary.knows": table, "dictionary.learns": 0}
        return train_dictionary(lang, settings=settings).checkpoint

    return make


def corrected(ref, text=TEXT, **arguments):
    return gecp.load(ref).correct([text], **arguments)[0].corrected


def test_a_majority_decides_and_the_threshold_is_a_share_of_the_votes(member, cli):
    members = member(GO | THE | HIM), member(GO | THE), member(GO | {"shop": "ship"})
    made = cli("ensemble", *members, "--json").json["checkpoint"]
    assert corrected(made) == "She goes to the shop with he."
    assert corrected(made, threshold=0.3) == "She goes to the ship with him."
    assert corrected(ensemble(members, votes=3).id) == "She goes to teh shop with he."


def test_a_fitted_combiner_trusts_the_member_that_is_right_against_the_majority(
    member, write, capsys
):
    wrong = {"go": "went", "shop": "ship"}
    members = member(wrong), member(wrong), member(GO | THE)
    rows = [(f"She go to teh shop {n}.", f"She goes to the shop {n}.") for n in range(40)]
    dev = write("fit.tsv", rows)
    made = ensemble(members, dev)
    assert corrected(made.id) == "She goes to the shop with he."
    assert [note.name for note in made.manifest.corpora] == ["en.tsv", "fit.tsv"]
    gecp.evaluate(made.id, dev)
    assert "40 training sentence(s) also occur in fit.tsv" in capsys.readouterr().err


def test_agreement_does_not_remove_a_negation(member):
    made = ensemble([member(GO | {"never": ""}), member(GO | {"never": ""})])
    assert corrected(made.id, "She go and never sits.") == "She goes and never sits."


def test_the_members_are_parents_that_gc_keeps_and_the_folder_needs_none(member, pairs, tmp_path):
    members = [member(THE), member(HIM), member(GO)]
    made, registry = ensemble(members, votes=1), Registry()
    *parents, own = registry.lineage(made.id)
    assert {(p.generation, p.checkpoint) for p in parents} == {(-1, name) for name in members}
    assert [own.parent, *own.other_parents] == members
    assert all(registry.lineage(name)[-1].checkpoint == made.id for name in members)

    gecp.evaluate(made.id, pairs["en"])
    registry.gc(beaten=True)
    assert {relative.status for relative in registry.lineage(made.id)} == {"kept"}
    registry.delete(members[1].partition("-")[0])
    statuses = {relative.checkpoint: relative.status for relative in registry.lineage(made.id)}
    assert [statuses[name] for name in members] == ["kept", "removed", "kept"]
    copy = shutil.copytree(made.path, tmp_path / "copy")
    assert corrected(copy) == "She goes to the shop with him."


def test_an_ensemble_can_be_attacked_and_cannot_be_trained(member, pairs):
    made = ensemble([member(GO), member(GO | THE)])
    (report,) = gecp.robustness([made.id], pairs["en"], attacks=["synonym"])
    assert report.clean.value > 0
    with pytest.raises(gecp.GecpError, match="Train its members"):
        gecp.train(start=made.id, train=pairs["en"], dev=pairs["en"])


def test_architectures_mix_and_export_together(taggers, seq2seqs, tmp_path):
    made = ensemble([taggers["en"], seq2seqs("bart")])
    for ref in (made.id, gecp.export(made.id, tmp_path / "export").path):
        assert corrected(ref, "She go home.") == "She goes home."
    wide = gecp.load(made.id, decoding={"beam": 2})
    assert wide.decoding["beam"] == 2
    assert wide.alternatives(["She go home."], 2)[0][0].corrected == "She goes home."


def test_members_that_cannot_work_together_are_refused_and_leave_nothing(member, cli, pairs, home):
    one, other = member(GO), member(THE)
    for arguments, message in [
        ([one], "two checkpoints or more"),
        ([one, one], "given twice"),
        ([one, member({}, "zh")], "corrects 'zh', not 'en'"),
        ([one, member({}, tokenizer="whitespace")], "gecp combine"),
        ([one, other, "--votes", 3], "from 1 to 2"),
        ([one, other, "--votes", 1, "--dev", pairs["en"]], "Leave out --votes or --dev"),
        ([one, other, "--dev", pairs["en"]], "too few to learn from"),
    ]:
        assert message in cli("ensemble", *arguments).err
    assert list(home.glob("imports/*")) == []


def test_an_average_is_the_mean_of_related_weights(taggers, pairs, cli):
    start = taggers["en"]
    child = gecp.train(start=start, train=pairs["en"], dev=pairs["en"], settings={"steps": 2}).path
    before = load_file(start / "model.safetensors")
    made = cli("average", start, child, "--json").json
    mean, after = (load_file(f"{path}/model.safetensors") for path in (made["path"], child))
    assert any((before[name] != after[name]).any() for name in before)
    for name in before:
        assert mean[name] == pytest.approx((before[name] + after[name]) / 2, abs=1e-6)
    assert corrected(made["checkpoint"], "She go home.") == "She goes home."


def test_unrelated_checkpoints_and_those_without_weights_are_not_averaged(member, train_dictionary):
    one = member(GO)
    with pytest.raises(gecp.GecpError, match="no common ancestor"):
        average([one, member(THE)])
    with pytest.raises(gecp.GecpError, match="no weights that can be averaged"):
        average([one, train_dictionary(start=one).checkpoint])


def test_files_are_combined_with_the_sources_spacing_and_blank_lines(cli, write, tmp_path):
    source = write("source.txt", "\ufeffHe  go to teh shop.\r\n\r\nIt is fine.\r\n \r\n")
    outputs = "He goes to the shop.", "He goes to teh shop.", "He went to the shops."
    flags = ["combine", "--lang", "en", "--source", source]
    for n, output in enumerate(outputs):
        flags += "--hyp", write(f"{n}.txt", f"{output}\n\nIt is fine.\n")
    assert cli(*flags).out == "He  goes to the shop.\n\nIt is fine.\n"
    assert cli(*flags, "--votes", 3, "--out", tmp_path / "out.txt").status == 0
    assert (tmp_path / "out.txt").read_text() == "He  go to teh shop.\n\nIt is fine.\n"
    assert "short.txt has 1 lines" in cli(*flags, "--hyp", write("short.txt", "He goes.\n")).err
    assert "one --dev-hyp for each --hyp" in cli(*flags, "--dev", source).err


@pytest.mark.parametrize(
    ("lang", "source", "outputs", "expected"),
    [
        ("en", "He do n't go .", ["He doesn't go.", "He does n't go ."], "He does n't go ."),
        ("zh", "我门去公园了了。", ["我们去公园了。", "我们 去 公园 了 了 。"], "我们去公园了了。"),
        # The halves of a move get their votes together.
        ("en", "Often we walk.", ["We often walk.", "We walk."], "Often we walk."),
    ],
)
def test_votes_do_not_depend_on_tokenization(lang, source, outputs, expected):
    assert combine([source], [[output] for output in outputs], lang) == [expected]


def test_a_combination_of_files_can_be_learned(write):
    def lines(verb):
        return [f"She {verb} home {n} times." for n in range(40)]

    dev = write("dev.tsv", list(zip(lines("go"), lines("goes"), strict=True)))
    verbs = "went", "went", "goes"
    outputs = [[f"It {verb} well."] for verb in verbs]
    learned = combine(["It go well."], outputs, "en", dev=dev, dev_hypotheses=[*map(lines, verbs)])
    assert (combine(["It go well."], outputs, "en"), learned) == (outputs[0], outputs[2])


SENTENCES = st.lists(st.sampled_from(["a", "cat", "cats", "sat", ","]), max_size=7).map(" ".join)


@given(SENTENCES, SENTENCES, SENTENCES)
def test_a_majority_that_agrees_gets_its_whole_output(source, agreed, other):
    (output,) = combine([source], [[other], [agreed], [agreed]], "en", tokenized=True)
    assert output.split() == agreed.split()


@pytest.fixture
def train_ensemble(train_dictionary, write):
    """The run's own model knows one word, and its partner another."""

    def train(size=40, **arguments):
        rows = [(f"She go to teh shop {n}.", f"She goes to the shop {n}.") for n in range(size)]
        partner = {"model": "dictionary", "settings": {"knows": THE, "learns": 0}}
        settings = {"dictionary": {"knows": GO, "learns": 0}, "ensemble.partners": [partner]}
        dev = write("fit.tsv", rows)
        return train_dictionary(method="ensemble", dev=dev, settings=settings, **arguments)

    return train


def test_a_run_trains_its_partners_and_returns_their_ensemble(train_ensemble, cli):
    run = train_ensemble(budget="1m")
    assert corrected(run.checkpoint) == "She goes to the shop with he."
    *parents, _ = Registry().lineage(run.checkpoint)
    assert {p.checkpoint for p in parents} == {f"{run.id}-train", f"{run.id}-partner-1"}
    assert corrected(f"{run.id}-partner-1") == "She go to the shop with he."
    again = cli("train", "--recipe", run.path.parent / "repeat.toml", "--json").json
    assert again["dev"]["value"] == run.dev.value == 1


def test_a_run_continues_from_the_first_member_of_a_trained_ensemble(train_ensemble, pairs, capsys):
    run = train_ensemble()
    later = gecp.train(start=run.checkpoint, train=pairs["en"], dev=pairs["en"])
    assert Registry().lineage(later.checkpoint)[-1].parent == f"{run.id}-train"
    assert f"Only the first, {run.id}-train, is continued" in capsys.readouterr().err


def test_with_too_few_edits_on_dev_a_run_returns_its_best_member(train_ensemble):
    run = train_ensemble(size=3)
    assert run.checkpoint == f"{run.id}-train"
    assert "too few edits" in run.remark


def test_a_partners_wrong_setting_is_refused_before_any_training(train_dictionary):
    with pytest.raises(gecp.GecpError, match="epoks"):
        partners = [{"model": "tagger", "settings": {"epoks": 1}}]
        train_dictionary(method="ensemble", settings={"ensemble.partners": partners})
    assert not Registry().runs()
