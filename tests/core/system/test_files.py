"""Users' files are never lost, and their text never commands the terminal."""

import os
import re
import stat

import pytest

import gecp
from gecp.cli import correct_views
from gecp.system.atomic import atomic_write

PAIRS = [("She go home.", "She goes home."), ("I has a cat.", "I have a cat.")] * 2
ESCAPE = "\x1b]0;title\x07\x9b2J"


def test_overlapping_writers_leave_one_whole_file(write):
    target = write("a.txt", "old")
    with atomic_write(target) as first, first.open("w") as stream:
        stream.write("first, ")
        stream.flush()
        with pytest.raises(KeyboardInterrupt), atomic_write(target) as second:
            second.write_text("second")
            raise KeyboardInterrupt
        assert target.read_text() == "old"
        stream.write("whole")
    assert [file.read_text() for file in target.parent.glob("*a.txt*")] == ["first, whole"]


def test_a_run_in_place_gives_way_to_one_that_ends_first(cli, write, train_dictionary, monkeypatch):
    train_dictionary()
    path, write_text = write("b.txt", "She go home.\n" * 900), correct_views.write_text

    def overtaken(*arguments):
        monkeypatch.setattr(correct_views, "write_text", write_text)
        assert cli("correct", path, "--in-place").status == 0
        return write_text(*arguments) + 1

    monkeypatch.setattr(correct_views, "write_text", overtaken)
    assert "changed meanwhile" in cli("correct", path, "--in-place").err
    assert path.read_text() == "She goes home.\n" * 900


@pytest.mark.parametrize(
    "command",
    [
        "data noise clean.txt --lang en --fit real.tsv --out real.tsv",
        "data noise clean.txt --lang en --out clean.txt --to tsv",
        "data convert real.tsv --out ./real.tsv --to csv",
        "data convert real.tsv --out link.tsv",
        "data convert real.tsv --out hard.tsv",
        "data convert real.tsv --out x.txt,x.txt",
        "data convert clean.txt,clean.txt --out x.txt,clean.txt",
        "attack --attack synonym --random --data real.tsv --out real.tsv",
        "attack --attack mapping --random --data link.tsv --train hard.tsv --out real.tsv",
        "data convert real.tsv --out pipe.tsv",
    ],
)
def test_out_never_replaces_an_input(cli, write, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    files = write("real.tsv", PAIRS), write("clean.txt", "She goes home.\n")
    before = [file.read_bytes() for file in files]
    (tmp_path / "link.tsv").symlink_to("real.tsv")
    (tmp_path / "hard.tsv").hardlink_to("real.tsv")
    os.mkfifo("pipe.tsv")
    result = cli(*command.split())
    assert result.status == 2
    assert re.search("is an input|twice|no plain file", result.err)
    assert [file.read_bytes() for file in files] == before
    assert not (tmp_path / "x.txt").exists()


@pytest.mark.parametrize(
    ("name", "command"), [("a.tsv", "data convert {pairs}"), ("a.html", "report {run}")]
)
def test_out_keeps_a_files_mode_and_its_link(cli, write, pairs, train_dictionary, name, command):
    private = write("private", "old")
    private.chmod(0o600)
    (link := private.with_name(name)).symlink_to(private)
    arguments = command.format(pairs=pairs["en"], run=train_dictionary().id).split()
    assert cli(*arguments, "--out", link).status == 0
    assert (link.is_symlink(), stat.S_IMODE(private.stat().st_mode)) == (True, 0o600)
    assert private.read_text() != "old"


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("_dev/gold.json", "report {run} --out {out}.html"),
        ("_dev/{run}-train.outputs.json", "report {run} --out {out}.html"),
        ("unlearned.json", "unlearned {run} --out {out}.csv"),
        ("train/gecp.json", "evaluate {run}-train --data {pairs}"),
    ],
)
def test_a_damaged_run_file_is_named(cli, train_dictionary, pairs, home, file, command):
    run = train_dictionary(method="csa", settings={"dictionary.learns": 1}).id
    for content in '[["a", "b', "{}", "[[1]]", "[" * 5000, "null":
        (path := home / "runs" / run / file.format(run=run)).write_text(content)
        result = cli(*command.format(run=run, out=home / "out", pairs=pairs["en"]).split())
        assert (result.status, f"{path} is damaged" in result.err) == (2, True), content[:10]


def test_a_recipe_nested_too_deeply_is_named(cli, write):
    result = cli("train", "--lang", "en", "--recipe", write("deep.toml", "a = " + "[" * 5000))
    assert (result.status, "deep.toml is nested too deeply" in result.err) == (2, True)


def test_escape_sequences_are_shown_as_text(cli, write):
    gold = write(f"a{ESCAPE}.tsv", [(f"She go {ESCAPE} home.", f"She goes {ESCAPE} home.")])
    output = write(f"b{ESCAPE}.txt", f"She go {ESCAPE} home.\n")
    data = "--lang", "en", "--model", "dictionary", "--train", gold, "--dev", gold
    for command in (
        ("train", *data, "--name", ESCAPE),
        ("score", "--gold", gold, "--hyp", output, "--sentences"),
        ("registry", "runs"),
        ("registry", "show", ESCAPE),
        ("registry", "best"),
        ("correct", output, "--check"),
        ("correct", output, "--format", "diff", "--color"),
        ("data", "stats", f"missing{ESCAPE}"),
    ):
        result = cli(*command)
        assert "\\x1b]0;title" in result.out + result.err, command
        assert ESCAPE[:2] not in result.out + result.err or "--color" in command
    assert "\x9b" not in (result := cli("registry", "runs", "--json")).out
    assert result.json[0]["name"] == ESCAPE
    assert cli("correct", output).out == f"She goes {ESCAPE} home.\n"  # A pipe gets the bytes.


@pytest.mark.parametrize(
    "command",
    [
        "evaluate best --data a.tsv --data b.tsv",
        "evaluate best --data=a.tsv --data b.tsv",
        "registry leaderboard --data a.tsv --data b.tsv",
        "train --lang en --dev a.tsv --dev b.tsv",
        "correct --protect a.txt --protect b.txt",
        "data stats a.tsv --tokenized --raw",
    ],
)
def test_a_repeated_flag_never_drops_a_value(cli, command):
    result = cli(*command.split())
    assert (result.status, "takes one value, and got 2" in result.err) == (2, True)


def test_a_repeated_setting_is_refused_and_the_same_value_twice_is_not(cli, pairs):
    assert "gives seed twice" in cli("train", "--set", "seed=1", "--set", "seed=2").err
    assert "gives a twice" in cli("study", "--sweep", "a=1,2", "--sweep", "a=3").err
    stats = cli("data", "stats", pairs["en"], "--lang", "en", "--lang", "en", "--json", "--json")
    assert stats.json["fingerprint"] == gecp.read_corpus(pairs["en"]).stats.fingerprint
