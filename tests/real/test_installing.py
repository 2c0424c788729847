"""Outside plugins, installed by pip into an environment that has only gecp."""

import json
import os
import shutil
import subprocess
import sysconfig
import venv

import pytest

from support import ROOT

pytestmark = pytest.mark.external


@pytest.fixture
def run(tmp_path):
    """Runs a module in a new environment, which borrows gecp and its dependencies from this one."""
    venv.create(tmp_path / "env")
    (site,) = (tmp_path / "env").glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(
        f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
    )

    def run_module(*arguments, status=0, cwd=tmp_path):
        command = [tmp_path / "env/bin/python", "-m", *arguments]
        own = {"cwd": cwd, "env": os.environ | {"PYTHONPATH": ""}}
        done = subprocess.run(command, capture_output=True, text=True, **own)
        assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
        return done

    return run_module


def test_the_examples_install_pass_their_tests_and_work_together(run, tmp_path, backbone):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path, dirs_exist_ok=True)
    assert "gecp-uk: language uk" in run("gecp", "install", "gecp-uk", "gecp-rules").stdout
    for name in ("gecp-uk", "gecp-rules"):
        run("pytest", "-q", cwd=tmp_path / name)
    train = "gecp", "train", "--lang", "uk", "--method", "csa", "--json"
    assert json.loads(run(*train, "--backbone", backbone, "--recipe", "smoke").stdout)["cycles"]
    folder = json.loads(run(*train, "--model", "rules").stdout)["path"]
    (tmp_path / "in.txt").write_text("Я знаю що ти прийдеш.", "utf-8")
    assert run("gecp", "correct", "in.txt").stdout == "Я знаю, що ти прийдеш."

    assert "part of gecp" in run("gecp", "uninstall", "tagger", status=2).stderr
    run("gecp", "uninstall", "uk")
    refused = run("gecp", "correct", "in.txt", "--checkpoint", folder, status=2)
    assert "needs the language 'uk'" in refused.stderr
    assert "gecp install gecp-uk" in refused.stderr


def test_a_new_plugin_installs_as_its_readme_says(run, tmp_path):
    run("gecp", "plugins", "new", "double", "--kind", "attacker")
    installed = run("gecp", "install", "--editable", ".[test]", cwd=tmp_path / "gecp-double")
    assert "attacker double" in installed.stdout
    run("pytest", "-q", cwd=tmp_path / "gecp-double")
    assert "failed" in run("gecp", "install", "./nowhere", status=2).stderr
