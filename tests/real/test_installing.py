"""Outside plugins, installed by pip into an environment that has only gecp."""

import json
import os
import shlex
import shutil
import subprocess
import sysconfig
import venv

import httpx
import pytest

from gecp_registry import Registry
from support import ROOT
from support.forking import LOOPBACK, free_port
from support.manual import commands

pytestmark = pytest.mark.external


@pytest.fixture
def run(tmp_path):
    """Runs a module in a new environment, which borrows gecp and its dependencies from this one."""
    venv.create(tmp_path / "env")
    (site,) = (tmp_path / "env").glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(
        f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
    )

    def run_module(*arguments, status=0, cwd=tmp_path, stdin=None):
        command = [tmp_path / "env/bin/python", "-m", *arguments]
        variables = os.environ | LOOPBACK | {"PYTHONPATH": str(ROOT / "tests")}
        options = {"cwd": cwd, "env": variables, "input": stdin}
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
        return done

    run_module.python = tmp_path / "env/bin/python"
    return run_module


def test_the_examples_install_pass_their_tests_and_work_together(run, tmp_path, backbone):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path, dirs_exist_ok=True)
    assert "gecp-uk: language uk" in run("gecp", "install", "gecp-uk", "gecp-rules").stdout
    for name in ("gecp-uk", "gecp-rules"):
        run("pytest", "-q", cwd=tmp_path / name)
    train = "gecp", "train", "--lang", "uk", "--method", "csa", "--json"
    assert json.loads(run(*train, "--backbone", backbone, "--recipe", "smoke").stdout)["cycles"]
    short = "--set", "noise.pairs=4000", "--set", "csa.cycles=1"
    folder = json.loads(run(*train, "--model", "rules", *short).stdout)["path"]
    (tmp_path / "in.txt").write_text("Я знаю що ти прийдеш.", "utf-8")
    assert run("gecp", "correct", "in.txt").stdout == "Я знаю, що ти прийдеш."

    assert "part of gecp" in run("gecp", "uninstall", "tagger", status=2).stderr
    run("gecp", "uninstall", "uk")
    refused = run("gecp", "correct", "in.txt", "--checkpoint", folder, status=2)
    assert "needs the language 'uk'" in refused.stderr
    assert "gecp install gecp-uk" in refused.stderr


def test_the_neural_model_of_the_manual_gets_every_feature(run, tmp_path, backbone, pairs, write):
    """Runs each command of the page, with a tiny backbone and a few pairs."""
    page = commands("docs/how-to/neural-model.md")
    new, _, install, test, train, resume, correct, ranks, attack, serve = (
        shlex.split(command.line.rpartition("| ")[2]) for command in page
    )
    run(*new)
    package = tmp_path / "gecp-labeller"
    assert "model labeller" in run(*install, cwd=package).stdout
    assert "3 passed" in run(*test, cwd=package).stdout

    rows = [line.split("\t") for line in pairs["en"].read_text("utf-8").splitlines()]
    rows.append(["He have a cat.", "He has a cat."])
    data = write("test.tsv", [*rows, *([right, right] for _, right in rows)])
    shutil.copy(data, tmp_path / "train.tsv")
    tiny = ["--backbone", backbone, "--train", data, "--dev", data, "--json"]
    for setting in "epochs=60", "learning_rate=3e-3", "clean_share=1", "snapshot_seconds=0":
        tiny += ["--set", f"labeller.{setting}"]
    death = "support.dying", "SIGKILL", "gecp_torch.snapshots:Snapshots.save", "20"
    assert "with a budget of 4:00" in run(*death, *train[1:], *tiny, status=-9).stderr
    resumed = run(*resume, "--json")
    assert "train: going on from step 19." in resumed.stderr
    assert json.loads(resumed.stdout)["cycles"][0]["value"] > 0.7

    corrected = run(*correct, stdin="He have a cat.\n")
    assert corrected.stdout == page[6].output
    assert "no int8 engine for the network of gecp_labeller" in corrected.stderr

    address = "--master-addr", "127.0.0.1", "--master-port", free_port()
    together = json.loads(run("torch.distributed.run", *address, *ranks[1:], *tiny).stdout)
    assert together["dev"]["value"] > 0.7
    assert Registry().show(together["run"])["stages"]["train"]["steps"] == 30  # Each rank has half.

    (report,) = json.loads(run(*attack, "--json").stdout)
    assert report["average"] < report["clean"]

    port = free_port()
    with subprocess.Popen([run.python, "-m", *serve, "--port", port]) as server:
        try:
            waiting = httpx.HTTPTransport(retries=7)
            with httpx.Client(transport=waiting, trust_env=False, timeout=60) as client:
                url = f"http://127.0.0.1:{port}/v1/correct"
                answer = client.post(url, json={"text": "He have a cat."}).json()
        finally:
            server.terminate()
    assert answer["corrected"] == "He has a cat."


def test_a_package_that_cannot_be_installed_gives_a_clear_error(run):
    assert "failed" in run("gecp", "install", "./nowhere", status=2).stderr
