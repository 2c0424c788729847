"""The manual keeps up with the product."""

import re
import shlex
import subprocess
import sys

import pytest
from typer.main import get_command

import gecp
import gecp.plugin
import gecp.testing
from gecp.catalog import catalog
from gecp.cli import build_app
from gecp.settings import NoiseOptions, Settings
from gecp_attacks.backtranslation import BackTranslationOptions
from gecp_attacks.defences import GradientOptions
from gecp_attacks.embedding import EmbeddingOptions
from gecp_attacks.lexical import LexicalOptions
from gecp_attacks.mapping import MappingOptions
from gecp_attacks.substitution import SubstitutionOptions
from gecp_csa.options import CsaOptions
from gecp_engine.decoding.values import Decoding
from gecp_esdesc.options import EsdEscOptions
from gecp_gector.importer import GectorImportOptions
from gecp_importers.fairseq import FairseqOptions
from gecp_importers.hub import TransformersOptions
from gecp_llm.options import LlmOptions, Requests
from gecp_registry import Registry
from gecp_tagger.model import TaggerOptions
from gecp_torch.generator.options import GeneratorOptions
from gecp_torch.options import LoopOptions
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def python_example(name):
    return re.search(r"```python\n(.*?)```", page(name), re.DOTALL)[1]


@pytest.mark.parametrize(
    ("options", "prefix", "name"),
    [
        (Settings, "", "training.md"),
        (LoopOptions, "", "training.md"),
        (NoiseOptions, "", "synthetic.md"),
        (TaggerOptions, "", "tagger.md"),
        (GeneratorOptions, "", "seq2seq.md"),
        (Decoding, "", "seq2seq.md"),
        (EsdEscOptions, "", "esdesc.md"),
        (SubstitutionOptions, "", "attacks.md"),
        (LexicalOptions, "", "attacks.md"),
        (MappingOptions, "", "attacks.md"),
        (EmbeddingOptions, "", "attacks.md"),
        (BackTranslationOptions, "", "attacks.md"),
        (GradientOptions, "gradient.", "attacks.md"),
        (LlmOptions, "", "llm.md"),
        (Requests, "", "llm.md"),
        (FairseqOptions, "", "importing.md"),
        (TransformersOptions, "", "importing.md"),
        (GectorImportOptions, "", "importing.md"),
        (CsaOptions, "csa.", "csa.md"),
    ],
)
def test_every_setting_is_documented(options, prefix, name):
    inherited = options.__base__.model_fields
    own = [(key, field) for key, field in options.model_fields.items() if key not in inherited]
    keys = {prefix + (field.alias or key) for key, field in own}
    assert {key for key in keys if f"`{key}`" not in page(name)} == set()


@pytest.mark.parametrize(
    ("names", "name"),
    [
        (gecp.__all__, "api.md"),
        (gecp.plugin.__all__, "plugins.md"),
        (gecp.testing.__all__, "plugins.md"),
        ([name for name in vars(Registry) if name[0] != "_"], "registry.md"),
        (catalog().specs("dataset"), "data.md"),
    ],
)
def test_every_public_name_is_documented(names, name):
    assert [each for each in names if not re.search(rf"`{each}\b", page(name))] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", path.read_text("utf-8")):
        target = path.parent / file if file else path
        assert target.exists()
        text = target.read_text("utf-8") if anchor else ""
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert anchor in ["", *(re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings)]


def test_the_registrys_example_runs(train_dictionary, capsys):
    run = train_dictionary()
    exec(python_example("registry.md"))
    assert run.checkpoint in capsys.readouterr().out
    assert gecp.load("production")


def test_the_tutorial_runs(tmp_path, write):
    """With the dictionary model for the tagger, and up to the server, which does not return."""
    rows = [
        (f"She go to room {n} in Monday.", f"She goes to room {n} in Monday.") for n in range(700)
    ]
    write("pairs.tsv", rows)
    *blocks, last = re.findall(r"```sh\n(.*?)```", page("tutorial.md"), re.DOTALL)
    script = "".join(blocks).replace("gecp train", "gecp train --model dictionary")
    define = f'gecp() {{ "{sys.executable}" -m gecp "$@"; }}\n'
    done = subprocess.run(
        ["bash", "-ec", define + script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert ("+She goes to room 599" in done.stdout, last) == (True, "gecp serve\n")


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_command_in_an_example_exists_with_its_flags(path):
    scripts = "".join(re.findall(r"```sh\n(.*?)```", path.read_text("utf-8"), re.DOTALL))
    for line in re.findall(r"(?<![\w/-])gecp ([a-z].*)", scripts.replace("\\\n", " ")):
        words = shlex.split(re.split(r" (?:&&|[|>#]) ", line)[0])
        command = get_command(build_app(words)).commands[words[0]]
        if getattr(command, "commands", None) and words[1:] and words[1][0] != "-":
            command = command.commands[words[1]]
        known = {flag for own in command.params for flag in (*own.opts, *own.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known, line


def test_the_tutorial_quotes_its_example():
    source = (ROOT / "docs/examples/gecp-uk/gecp_uk/__init__.py").read_text("utf-8")
    assert python_example("plugin-tutorial.md") in source
