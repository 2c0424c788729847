"""gecp runs outside the checkout, from a wheel and from a git URL."""

import json
import os
import subprocess

import pytest

from support import ROOT, python

pytestmark = pytest.mark.external


def wheel(folder):
    built = python("-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT)
    assert built.returncode == 0, built.stderr
    return next(folder.glob("*.whl"))


def git_url(_):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_main_job_runs_from_an_installed_copy(tmp_path, backbone, source):
    site = tmp_path / "site"
    options = "--no-deps", "--no-build-isolation", "--no-index", "--target", site
    installed = python("-m", "pip", "install", *options, source(tmp_path))
    assert installed.returncode == 0, installed.stderr
    # The installed copy comes first on the path, and lends only its dependencies from here.
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    for package in (path.name for path in ROOT.glob("*/gecp*") if (path / "__init__.py").exists()):
        assert (site / package / "py.typed").exists()
    assert python("-c", "import gecp; print(gecp.__file__)", **outside).stdout.startswith(str(site))

    command = [site / "bin" / "gecp", "train", "--lang", "zh", "--method", "csa", "--json"]
    command += ["--backbone", backbone, "--recipe", "smoke", "--set", "noise.sentences=200"]
    result = subprocess.run(command, capture_output=True, text=True, **outside)
    assert result.returncode == 0, result.stderr
    assert len(json.loads(result.stdout)["cycles"]) >= 3
