"""The manual's examples run, with tiny backbones and a few pairs in place of the real ones."""

import io
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

import gecp
from gecp.cli import build_app
from support import ROOT

PAGES = {path.name: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}

LONG = "The small children walked to big houses, and their teachers helped many young students."

# These have only their flags checked here. Each has tests with files and servers of its own.
NOT_RUN = {
    "data get": "downloads",
    "install": "changes the environment",
    "--lang uk": "needs that plugin installed",
    "gecp import": "needs another framework's checkpoint",
    "--model llm": "needs a chat model",
    "--critic": "needs a language model",
    "--metric errant": "needs spaCy's model",
    "registry copy": "needs PostgreSQL",
    "--name big": "needs GPUs",
    "/shared/": "needs a cluster",
    "gecp serve": "does not return",
}
# The first runs as one script, and the others have little but such commands.
OTHER_PAGES = "tutorial.md", "plugin-tutorial.md", "llm.md", "scaling.md", "serving.md"


def blocks(name, kind):
    return re.findall(rf"```{kind}\n(.*?)```", PAGES[name].read_text("utf-8"), re.DOTALL)


def commands(name):
    """For each use of gecp: what is echoed into it, and its line up to any other command."""
    script = "".join(blocks(name, "sh")).replace("\\\n", " ")
    found = re.findall(r"(?:echo '(.*)' \| )?(?<![\w-])(gecp [a-z].*)", script)
    return [(echoed, re.split(r" +(?:&&|[|>#]) ", line)[0]) for echoed, line in found]


@pytest.fixture
def desk(tmp_path, monkeypatch, cli, write, pairs, backbone, encoder_decoders):
    """A folder with the files that the examples name. Gives what their placeholders stand for."""
    monkeypatch.chdir(tmp_path)
    tiny = {"encoder": str(backbone), "encoder-decoder": str(encoder_decoders["bart"])}
    for language in ("gecp_en.language.English", "gecp_zh.language.Chinese"):
        monkeypatch.setattr(f"{language}.backbones", tiny)
        monkeypatch.setattr(f"{language}.attacks", {"synonym": {}})  # Another trains for minutes.
    for name in ("train", "dev", "test"):
        write(f"{name}.tsv", pairs["en"].read_text("utf-8") + f"{LONG}\t{LONG}\n")
        assert cli("data", "convert", f"{name}.tsv", "--out", f"{name}.m2").status == 0
    examples = list(gecp.read_corpus("test.m2"))
    sources = "".join(f"{example.source}\n" for example in examples)
    right = "".join(f"{example.references[0]}\n" for example in examples)
    Path("docs").mkdir()
    for name in ("essay.txt", "notes.md", "test.src", "b.txt"):
        write(name, sources)
    for name in ("clean.txt", "a.txt", "output.txt"):
        write(name, right)
    write("attacked.txt", sources.replace("teacher", "teachers"))
    for name in ("names.txt", "README.md", "docs/a.md"):
        write(name, "")
    return {"google/flan-t5-small": encoder_decoders["t5"], "docs/*.md": "docs/a.md"}


@pytest.mark.parametrize("name", [n for n in PAGES if commands(n) and n not in OTHER_PAGES])
def test_the_commands_of_a_page_run(name, desk, cli, pairs, home, monkeypatch):
    model = "esdesc" if name == "esdesc.md" else "seq2seq" if name == "seq2seq.md" else "tagger"
    data = {"train": "train.m2", "dev": "dev.m2", "model": model, "recipe": "smoke"}
    one = gecp.train("en", "csa", settings={"csa.cycles": 2, "licence": "MIT"}, **data)
    other = gecp.train("en", settings={"seed": 1}, **data)
    gecp.train("zh", train=pairs["zh"], dev=pairs["zh"], recipe="smoke")
    for command in (
        ["evaluate", "best", "--data", "test.m2"],
        ["registry", "alias", "production", "best"],
    ):
        assert cli(*command, "--lang", "en").status == 0
    names = desk | dict.fromkeys(("A", "BASE", "CHECKPOINT", "ID"), one.checkpoint)
    names |= {"RUN": one.id, "OTHER": other.id, "B": other.checkpoint}
    names["$GECP_HOME/runs/RUN/repeat.toml"] = home / "runs" / one.id / "repeat.toml"

    for echoed, line in commands(name):
        if any(part in line for part in NOT_RUN):
            continue
        line, _, file = line.partition(" < ")
        given = Path(file).read_bytes() if file else echoed.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
        own = dict.fromkeys(("train.tsv", "dev.tsv"), pairs["zh"]) if "--lang zh" in line else {}
        _, *words = ((names | own).get(word, word) for word in shlex.split(line))
        if words[0] in ("train", "study") and "--recipe" not in words:
            words += ["--recipe", "smoke"]
        if "cpu-hour" in words:
            words += ["--set", "steps=3", "--set", "noise.pairs=1"]
        if words[0] == "study":
            words += ["--seeds", 1]
        done = cli(*words)
        assert done.status == 0, f"{line}\n{done.err}"


def test_the_tutorial_runs(tmp_path, write):
    """With the dictionary model for the tagger, and up to the server, which does not return."""
    rows = [
        (f"She go to room {n} in Monday.", f"She goes to room {n} in Monday.") for n in range(700)
    ]
    write("pairs.tsv", rows)
    *steps, last = blocks("tutorial.md", "sh")
    script = "".join(steps).replace("gecp train", "gecp train --model dictionary")
    define = f'gecp() {{ "{sys.executable}" -m gecp "$@"; }}\n'
    done = subprocess.run(
        ["bash", "-ec", define + script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert ("+She goes to room 599" in done.stdout, last) == (True, "gecp serve\n")


@pytest.mark.parametrize("name", [name for name in PAGES if commands(name)])
def test_every_command_exists_with_its_flags(name):
    for _, line in commands(name):
        _, *words = shlex.split(line)
        command = get_command(build_app(words)).commands[words[0]]
        if getattr(command, "commands", None) and words[1:] and words[1][0] != "-":
            command = command.commands[words[1]]
        known = {flag for own in command.params for flag in (*own.opts, *own.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known, line


def test_the_example_of_the_api_runs(monkeypatch, pairs, capsys):
    train = gecp.train
    data = {"model": "dictionary", "train": pairs["zh"], "dev": pairs["zh"]}
    monkeypatch.setattr(gecp, "train", lambda **given: train(**given, **data))
    exec(*blocks("api.md", "python"))
    assert "我们明天去公园。" in capsys.readouterr().out


def test_the_example_of_the_registry_runs(train_dictionary, capsys):
    run = train_dictionary()
    exec(*blocks("registry.md", "python"))
    assert run.checkpoint in capsys.readouterr().out
    assert gecp.load("production")


def test_the_plugin_tutorial_quotes_its_example():
    source = (ROOT / "docs/examples/gecp-uk/gecp_uk/__init__.py").read_text("utf-8")
    assert blocks("plugin-tutorial.md", "python")[0] in source
