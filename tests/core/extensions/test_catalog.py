"""Plugins register themselves, and a faulty one harms nothing else."""

import sys

import pytest

import gecp
from gecp.extensions.catalog import catalog
from gecp.text.toolkit import guess_language
from support import install_plugin, python

HEAD = "from gecp.plugin import *\n"


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install_source(source, requires="gecp"):
        (tmp_path / "outsider.py").write_text(source)
        install_plugin(tmp_path, "aardvark", "outsider", requires)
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
        (HEAD + "@hookimpl\ndef gecp_commands(): return [Spec('plugins', 'a:B')]", "gecp already"),
        (HEAD + "@hookimpl\ndef gecp_models(): return [Spec('a', Spec)]", "must be strings"),
        (HEAD + "@hookimpl\ndef gecp_models(more): return []", "more"),
        ("print('hello'); raise SystemExit(3)", "SystemExit"),
    ],
)
def test_a_faulty_plugin_is_reported_and_the_rest_works(cli, install, source, cause):
    install(source)
    plugins = {plugin["name"]: plugin for plugin in cli("plugins", "--json").json}
    assert cause in plugins.pop("aardvark")["error"]
    assert not any(plugin["error"] for plugin in plugins.values())
    assert plugins["tagger"]["provides"] == {"model": ["tagger"]}


def test_a_plugin_for_another_release_is_not_even_imported(cli, install):
    install("open(__file__ + '.ran', 'w')", requires="gecp>=99")
    assert "It needs gecp>=99" in cli("plugins").err
    assert "outsider" not in sys.modules


def test_a_component_that_fails_to_import_is_found_by_check(cli, install, train_dictionary):
    install(
        HEAD + "class Odd(Language): script = 'Klingon'\n@hookimpl\n"
        "def gecp_languages(): return [Spec('xx', 'outsider:Gone'), Spec('yy', 'outsider:Odd')]"
    )
    assert cli("plugins").status == 0
    checked = cli("plugins", "--check")
    assert (checked.status, "'xx' cannot be loaded" in checked.err) == (1, True)
    assert guess_language(["She go home."]) == "en"


def test_a_checkpoint_whose_plugin_is_missing_says_what_to_install(train_dictionary, monkeypatch):
    run = train_dictionary()
    monkeypatch.delitem(catalog().specs("model"), "dictionary")
    for use in (gecp.load, lambda ref: gecp.train(start=ref)):
        with pytest.raises(gecp.GecpError, match="gecp install dictionary"):
            use(run.path)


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
    "metrics",
    [
        "m2:en gleu:en cherrant:zh detection:zh",
        pytest.param("errant:en", marks=pytest.mark.external),
    ],
)
def test_scoring_imports_no_torch(pairs, metrics):
    script = f"""
import sys, gecp
for metric, lang in (entry.split(":") for entry in sys.argv[1:]):
    gold = gecp.read_corpus({ {lang: str(path) for lang, path in pairs.items()} }[lang])
    assert gecp.score(gold, [e.references[0] for e in gold], metric=metric).value == 1
    assert not any(name.split(".")[0] == "torch" for name in sys.modules), metric
"""
    result = python("-c", script, *metrics.split())
    assert result.returncode == 0, result.stderr


def test_an_unknown_name_lists_the_choices(cli):
    result = cli("train", "--lang", "zhh")
    assert result.status == 2
    assert "Did you mean 'zh'? Choose from: en, zh." in result.err


def test_light_commands_import_no_heavy_library(train_dictionary):
    train_dictionary()
    script = """
import sys
from gecp.cli import main
for command in sys.argv[1:]:
    try:
        main(command.split())
    except SystemExit as stop:
        assert not stop.code, command
    assert not sys.modules.keys() & {"torch", "transformers", "numpy", "httpx"}, command
"""
    commands = "--help", "plugins", "registry runs", "registry best --lang en", "train --help"
    result = python("-c", script, *commands, "data list")
    assert result.returncode == 0, result.stderr
    assert "conll14" in result.stdout
