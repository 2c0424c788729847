"""What every contract has: a component's name, a language, a few pairs and a home of its own."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis.strategies import SearchStrategy

from gecp.corpora.corpus import Corpus
from gecp.corpora.reading import read_corpus
from gecp.extensions.catalog import catalog
from gecp.extensions.hooks import Spec
from gecp.text.toolkit import Toolkit

Value = TypeVar("Value")

AWKWARD = (
    "",
    "  \t",
    "🙂🙂 café in Łódź,\r\n\n𠮷田 so\u00adft e\u0301",
    "<s1> [SEP] </s> $KEEP <unk> https://example.org/a?b=1 `a  b` 3.14",
    "x" * 3000,
    "so on, " * 300,
)
"""Texts that have broken correctors."""


class Contract:
    kind: str
    name: str
    """The name of the component under test."""
    lang = "en"
    """The language in which the component is tested."""
    pairs: Sequence[tuple[str, str]] = (
        ("She go home.", "She goes home."),
        ("We planted three tree.", "We planted three trees."),
        ("He is a good teacher.", "He is a good teacher."),
        ("I have cat.", "I have a cat."),
        ("They came to to school.", "They came to school."),
        ("We meet in Monday.", "We meet on Monday."),
    )
    """Erroneous sentences in that language, each with its correction."""

    @pytest.fixture(autouse=True)
    def _isolated(self, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
        monkeypatch.setenv("GECP_HOME", str(tmp_path / "home"))
        monkeypatch.delenv("GECP_DATABASE_URL", raising=False)

    @pytest.fixture
    def pairs_file(self, tmp_path: Path) -> Path:
        path = tmp_path / "pairs.tsv"
        path.write_text("".join(f"{wrong}\t{right}\n" for wrong, right in self.pairs), "utf-8")
        return path

    @pytest.fixture
    def corpus(self, pairs_file: Path) -> Corpus:
        return read_corpus(pairs_file)

    @pytest.fixture
    def toolkit(self) -> Toolkit:
        return Toolkit.create(self.lang)

    @pytest.fixture
    def target(self) -> Any:
        return catalog().load(self.kind, self.name)

    @pytest.fixture
    def memoriser(self, monkeypatch: pytest.MonkeyPatch) -> str:
        """Register a model that memorises sentences without training, and return its name."""
        spec = Spec("memoriser", "gecp.testing.memoriser:Memoriser")
        monkeypatch.setitem(catalog().specs("model"), spec.name, spec)
        return spec.name

    def test_it_is_registered_and_loads(self, target: Any) -> None:
        plugin = catalog().provider(self.kind, self.name)
        assert plugin
        assert plugin.error is None
        assert catalog().find(self.kind, self.name).summary, "Give its Spec a summary."


def for_all(values: SearchStrategy[Value], check: Callable[[Value], None]) -> None:
    """Check a property, with the same examples on every run."""
    quick = settings(
        derandomize=True,
        deadline=None,
        database=None,
        max_examples=60,
        suppress_health_check=list(HealthCheck),
    )
    quick(given(values)(check))()
