"""The contracts of data sets, recipes and commands. None uses the network."""

from pathlib import Path, PurePosixPath
from typing import Any

import pytest

from gecp.cli import main
from gecp.corpora.datasets import Dataset
from gecp.testing.contract import Contract
from gecp.training.settings import merge_settings
from gecp.training.setup import resolve_settings


class DatasetContract(Contract):
    """Checks that a data set states its address, files, licence and citation.

    Example:
        ```python
        class TestMine(DatasetContract):
            name = "mine"
        ```
    """

    kind = "dataset"

    def test_it_says_where_it_is_and_on_what_terms(self, target: Any) -> None:
        assert isinstance(target, Dataset)
        assert target.url.startswith("https://")
        assert all((target.lang, target.licence, target.citation, target.files))
        assert len({PurePosixPath(member).name for member in target.files}) == len(target.files)
        assert all(len(digest) == 64 for digest in target.files.values() if digest)


class RecipeContract(Contract):
    """Checks that a recipe's settings are valid.

    Example:
        ```python
        class TestMine(RecipeContract):
            name = "mine"
        ```
    """

    kind = "recipe"

    def test_its_settings_are_valid(self, pairs_file: Path) -> None:
        data = dict.fromkeys(("train", "tune", "dev", "text"), str(pairs_file))
        text = pairs_file.with_name("text.txt")
        text.write_text("".join(f"{right}\n" for _, right in self.pairs), "utf-8")
        arguments = data | {"lang": self.lang, "text": str(text)}
        setup = resolve_settings(merge_settings(self.name, arguments, {}))
        assert resolve_settings(setup.to_json()).settings == setup.settings


class CommandContract(Contract):
    """Checks that a command has a help text.

    Example:
        ```python
        class TestMine(CommandContract):
            name = "mine"
        ```
    """

    kind = "command"

    def test_it_has_help(self, capsys: pytest.CaptureFixture[str]) -> None:
        with pytest.raises(SystemExit) as stop:
            main([self.name, "--help"])
        assert stop.value.code == 0
        assert f"gecp {self.name}" in capsys.readouterr().out
