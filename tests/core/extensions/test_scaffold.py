"""`gecp plugins new` writes packages that pass their tests. tests/real installs one with pip."""

import tomllib

import pytest

from gecp.extensions.hooks import KINDS
from gecp.extensions.scaffold import kinds
from support import install_plugin
from support.forking import Child
from support.manual import blocks


def test_a_package_of_each_kind_passes_its_own_tests(cli, tmp_path, monkeypatch):
    assert set(KINDS) - set(kinds()) == {"corrector", "store", "transport"}
    for kind in kinds():
        folder = tmp_path / kind
        written = cli("plugins", "new", f"my-{kind}", "--kind", kind, "--out", folder)
        assert written.out == f"{folder}\n"
        project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        install_plugin(folder, *next(iter(project["entry-points"]["gecp"].items())))
        monkeypatch.syspath_prepend(folder)
    monkeypatch.chdir(tmp_path)
    tested = Child("pytest", "-v", "--import-mode=importlib", *kinds()).wait()
    assert tested.returncode == 0, tested.stdout[-4000:]
    passed = "".join(line for line in tested.stdout.splitlines() if "PASSED" in line)
    assert [
        kind for kind in kinds() if f"TestMy{kind.title().replace('-', '')}" not in passed
    ] == []


@pytest.mark.parametrize(
    ("name", "kind", "message"),
    [
        ("../up", "model", "cannot name a plugin"),
        ("tagger", "model", "already has the name"),
        ("csa", "metric", "already has the name"),
        ("de", "langauge", "Did you mean 'language'"),
        ("used", "model", "not an empty folder"),
    ],
)
def test_a_name_that_would_not_work_is_refused(cli, tmp_path, monkeypatch, name, kind, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gecp-used").mkdir()
    (tmp_path / "gecp-used" / "mine").touch()
    assert message in cli("plugins", "new", name, "--kind", kind).err
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["gecp-used", "mine"]


def test_the_manual_shows_all_of_the_neural_scaffold_which_is_short(cli, tmp_path):
    cli("plugins", "new", "labeller", "--kind", "neural-model", "--out", tmp_path / "new")
    _, *code = (tmp_path / "new/gecp_labeller/model.py").read_text().splitlines()
    shown = "".join(blocks("docs/how-to/neural-model.md", "python")).splitlines()
    assert [*filter(None, shown)] == [*filter(None, code)]
    assert sum(file.read_text().count("\n") for file in (tmp_path / "new").rglob("*.py")) < 150
