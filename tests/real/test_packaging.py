"""gecp runs outside the checkout, from a wheel and from a git URL."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support import ROOT, python

pytestmark = pytest.mark.external


def install(source, folder):
    """Install gecp into a folder, and return the arguments that make a process use that copy."""
    site = folder / "site"
    options = "--no-deps", "--no-build-isolation", "--no-index", "--target", site
    installed = python("-m", "pip", "install", *options, source)
    assert installed.returncode == 0, installed.stderr
    # The installed copy comes first on the path, and lends only its dependencies from here.
    outside = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(site)}}
    for package in (path.name for path in ROOT.glob("*/gecp*") if (path / "__init__.py").exists()):
        assert (site / package / "py.typed").exists()
    assert python("-c", "import gecp; print(gecp.__file__)", **outside).stdout.startswith(str(site))
    return outside


def train(outside, *flags):
    command = [outside["cwd"] / "site" / "bin" / "gecp", "train", "--lang", "zh", "--json", *flags]
    command += ["--recipe", "smoke", "--set", "noise.sentences=200"]
    result = subprocess.run(command, capture_output=True, text=True, **outside)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_the_main_job_runs_from_a_wheel(tmp_path, backbone):
    built = python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    assert built.returncode == 0, built.stderr
    outside = install(next(tmp_path.glob("*.whl")), tmp_path)
    run = train(outside, "--method", "csa", "--backbone", backbone, "--set", "csa.cycles=2")
    assert len(run["cycles"]) == 3


def test_a_copy_from_a_git_url_trains_on_its_starter_corpus(tmp_path, backbone):
    run = train(install(f"git+{ROOT.as_uri()}", tmp_path), "--backbone", backbone)
    assert (Path(run["path"]) / "tagger.json").is_file()
