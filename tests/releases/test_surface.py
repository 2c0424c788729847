"""A program that was written against a release still finds all that it uses."""

from pathlib import Path

import pytest

from support.surface import REQUIRED, declared, observed

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/declared.txt"))


def assert_kept(file, now):
    then = set(file.read_text().splitlines())
    assert sorted(line for line in then - now if not line.endswith(REQUIRED)) == []
    # Only a new function or command may require something new.
    owners = {owner(line) for line in then}
    required = (line for line in now - then if line.endswith(REQUIRED))
    assert sorted(line for line in required if owner(line) in owners) == []


def owner(line):
    line = line.removesuffix(REQUIRED)
    return line.partition("(")[0] if "(" in line else line.rpartition(" ")[0]


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_names_signatures_settings_and_flags_stay(release):
    assert_kept(release / "declared.txt", declared())


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_json_keys_results_and_routes_stay(release, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert_kept(release / "observed.txt", observed(tmp_path))


@pytest.mark.parametrize(
    "now",
    [
        {"f", "f(a) at 0"},
        {"f", "f(a) at 0", "f(a=1)", f"f(b){REQUIRED}"},
        {"f", "f(a) at 1", "f(a=1)"},
    ],
)
def test_a_lost_default_a_new_requirement_and_a_moved_argument_are_breaks(write, now):
    with pytest.raises(AssertionError):
        assert_kept(write("declared.txt", "f\nf(a) at 0\nf(a=1)\n"), now)
