"""Plugins register themselves, and a faulty one harms nothing else."""

import sys

import pytest

from gecp.catalog import catalog
from support import install_plugin, python

HEAD = "from gecp.plugin import *\n"


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install_source(source):
        (tmp_path / "outsider.py").write_text(source)
        install_plugin(tmp_path, "aardvark", "outsider")
        monkeypatch.syspath_prepend(tmp_path)
        catalog.cache_clear()

    yield install_source
    sys.modules.pop("outsider", None)
    catalog.cache_clear()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_installed", "not_installed"),
        (HEAD + "@hookimpl\ndef gecp_modles(): return []", "gecp_modles"),
        (HEAD + "@hookimpl\ndef gecp_models(): return ['x']", "Spec records"),
        (HEAD + "@hookimpl\ndef gecp_models(): return [Spec('tagger', 'a:B')]", "already provides"),
    ],
)
def test_a_faulty_plugin_is_reported_and_the_rest_works(cli, install, source, cause):
    install(source)
    plugins = {plugin["name"]: plugin for plugin in cli("plugins", "--json").json}
    assert cause in plugins.pop("aardvark")["error"]
    assert not any(plugin["error"] for plugin in plugins.values())
    assert plugins["tagger"]["provides"] == {"model": ["tagger"]}


def test_an_outside_language_trains_with_csa(cli, install, write):
    install(
        HEAD + "class Latin(Language): code = 'la'\n"
        "@hookimpl\ndef gecp_languages(): return [Spec('la', 'outsider:Latin')]\n"
        "@hookimpl\ndef gecp_attackers(): return [Spec('typo', 'outsider:Typo')]"
    )
    data = write("la.tsv", [("Puella cantant.", "Puella cantat.")])
    arguments = "--model", "dictionary", "--method", "csa", "--train", data, "--dev", data
    assert cli("train", "--lang", "la", *arguments, "--json").json["dev"]["value"] == 1
    assert "typo" in catalog().specs("attacker")


@pytest.mark.parametrize(
    ("metric", "lang"),
    [
        ("m2", "en"),
        ("gleu", "en"),
        ("cherrant", "zh"),
        ("detection", "zh"),
        pytest.param("errant", "en", marks=pytest.mark.external),
    ],
)
def test_scoring_imports_no_torch(pairs, metric, lang):
    script = (
        "import gecp, sys; gold = gecp.read_corpus(sys.argv[1]);"
        "gecp.score(gold, [e.references[0] for e in gold], metric=sys.argv[2]);"
        "print(any(name.split('.')[0] == 'torch' for name in sys.modules))"
    )
    assert python("-c", script, pairs[lang], metric).stdout == "False\n"


def test_an_unknown_name_lists_the_choices(cli):
    result = cli("train", "--lang", "zhh")
    assert result.status == 2
    assert "Did you mean 'zh'? Choose from: en, zh." in result.err


@pytest.mark.parametrize(
    "command", ["--help", "plugins", "registry runs", "registry best --lang en", "train --help"]
)
def test_light_commands_import_no_torch(train_dictionary, command):
    train_dictionary()
    result = python("-X", "importtime", "-m", "gecp", *command.split())
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0
    assert "typer" in imported
    assert not imported & {"torch", "transformers", "numpy"}
