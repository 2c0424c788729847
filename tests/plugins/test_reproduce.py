"""`gecp reproduce`, with tiny backbones and two steps."""

import pytest

import gecp
from gecp_papers.papers import NAMES, Paper
from gecp_papers.training import Plan
from gecp_registry import Registry


@pytest.fixture
def reproduce(cli, pairs, write, tmp_path):
    lines = pairs["en"].read_text().splitlines()
    attacked = write("attacked.txt", "".join("a " + line.split("\t")[0] + "\n" for line in lines))

    def run(paper, *flags):
        data = (word for flag in ("--train", "--dev", "--test") for word in (flag, pairs["en"]))
        rest = "--budget", "5m", "--set", "steps=2", "--file", attacked, "--out", tmp_path / "out"
        return cli("reproduce", paper, *data, *rest, *flags)

    return run


def rows(file):
    lines = [line for line in file.read_text("utf-8").splitlines() if line.startswith("|")]
    header, _, *body = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return [dict(zip(header, row, strict=True)) for row in body]


def test_a_table_has_measured_and_published_figures_and_a_rerun_trains_nothing(
    reproduce, backbone, trained, pairs, tmp_path
):
    flags = "--system", "pie", "--backbone", f"pie={backbone}"
    flags += "--system", "esdesc", "--from", f"esdesc={trained('esdesc', 'en')}"
    for _ in range(2):
        assert (result := reproduce("esdesc", *flags)).status == 0, result.err
        assert len(Registry().runs()) == 1
    pie, esdesc = rows(tmp_path / "out" / "esdesc.md")
    assert (pie["System"], pie["Paper: F0.5"], esdesc["Paper: F0.5"]) == ("PIE", "59.7", "49.5")
    score = gecp.evaluate(trained("esdesc", "en"), pairs["en"]).value
    assert esdesc["Score"].startswith(f"{100 * score:.1f} (") and float(pie["Batched"]) > 0
    assert (tmp_path / "out" / "esdesc.tex").read_text().count("\\\\\n") == 3


def test_each_variant_follows_its_base_and_lm_critic_sees_no_reference(
    reproduce, backbone, write, tmp_path
):
    text = write("clean.txt", "He goes to school.\nI like a cat.\n")
    flags = "--system", "lm-critic", "--backbone", f"lm-critic={backbone}", "--set", f"text={text}"
    flags += "--set", "bifi.critic=banned:go", "--set", "noise.pairs=4"
    assert (result := reproduce("csa", *flags)).status == 0, result.err
    table = rows(tmp_path / "out" / "csa.md")
    assert [row["Paper: attacked"] for row in table] == ["34.5", "41.8", "32.1", "36.3"]
    (base,) = (run for run in Registry().runs() if run.method == "bifi")
    assert not Registry().show(base.run)["settings"]["train"]


@pytest.mark.parametrize("full_size", [False, True])
@pytest.mark.parametrize("name", NAMES)
def test_every_system_has_valid_settings_and_a_figure_for_each_column(name, full_size, tmp_path):
    paper, plan = Paper.read(name, "en"), Plan({"lang": "en"}, {}, full_size, tmp_path)
    for system in paper.systems.values():
        assert plan.base_settings(system, None)["model"] == system.settings["model"]
        assert system.published["en"].keys() == {"base", *paper.variants}
        figures = [row for rows in system.published.values() for row in rows.values()]
        assert {len(row) for row in figures} == {len(paper.columns)}


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["gector"], "esdesc"),
        (["csa", "--system", "bard"], "bart"),
        (["csa", "--from", "bart"], "equals sign"),
        (["csa", "--set", "seq2seq.beams=2"], "beams"),
        (["esdesc", "--variant", "self"], "Leave out --variant"),
    ],
)
def test_a_mistake_is_refused_before_any_training(reproduce, arguments, complaint):
    assert complaint in reproduce(*arguments).err
    assert not Registry().runs()
