"""`gecp plugins new` writes packages that pass their tests. tests/real installs one with pip."""

import os
import tomllib

import pytest

from gecp.extensions.hooks import KINDS
from gecp.extensions.scaffold import kinds
from support import install_plugin, python


def test_a_package_of_each_kind_passes_its_own_tests(cli, tmp_path):
    assert set(KINDS) - set(kinds()) == {"store", "transport"}
    folders = [tmp_path / kind for kind in kinds()]
    for folder in folders:
        assert (
            cli(
                "plugins", "new", f"my-{folder.name}", "--kind", folder.name, "--out", folder
            ).status
            == 0
        )
        project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        install_plugin(folder, *next(iter(project["entry-points"]["gecp"].items())))
    path = {"PYTHONPATH": os.pathsep.join(map(str, folders))}
    tested = python(
        "-m",
        "pytest",
        "-q",
        "--import-mode=importlib",
        *folders,
        cwd=tmp_path,
        env=os.environ | path,
    )
    assert tested.returncode == 0, tested.stdout[-4000:]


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
