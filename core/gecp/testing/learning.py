"""The contracts of models, trainers and importers."""

import shutil
from pathlib import Path
from typing import Any

import pytest

import gecp
from gecp.checkpoints.checkpoint import Checkpoint
from gecp.correction.protocols import GivesProbabilities
from gecp.extensions.catalog import catalog
from gecp.testing.contract import AWKWARD, Contract
from gecp.testing.text import check_edits
from gecp.text.edits import Sentence
from gecp.text.toolkit import Toolkit
from gecp.training.protocols import FitJob, Fitted

_LEARNED = 0.5  # A model must reach this F0.5 on the pairs that it was trained on.
_PICKLES = (".pt", ".pth", ".pkl", ".pickle", ".th", ".ckpt")


class ModelContract(Contract):
    """Checks that a model learns `pairs`, goes on from a checkpoint, repeats with the same seed,
    and loads from a moved folder to correct awkward text.

    Example:
        ```python
        class TestMine(ModelContract):
            name = "mine"
        ```
    """

    kind = "model"
    learns = True
    """Whether a checkpoint of the model can be trained further. A model that cannot must still
    correct `pairs`."""

    @pytest.fixture
    def arguments(self) -> dict[str, Any]:
        """Override this with the arguments of `gecp.train` that make the model learn `pairs`
        quickly, such as a tiny `backbone` and a number of steps."""
        return {}

    def test_it_learns_the_pairs_and_its_checkpoint_stands_alone(
        self, arguments: dict[str, Any], pairs_file: Path, tmp_path: Path
    ) -> None:
        run = gecp.train(self.lang, model=self.name, train=pairs_file, dev=pairs_file, **arguments)
        assert run.dev.value >= _LEARNED, (
            f"After training on `pairs`, its F0.5 on them is {run.dev.value:.2f}. Correct the "
            "model, or give `arguments` with which it learns them, such as more steps."
        )
        assert gecp.evaluate(run.checkpoint, pairs_file, metric="m2").value == run.dev.value
        if self.learns:
            check_post_training(self, run.path, arguments.get("settings", {}), pairs_file)
        check_checkpoint(self, Path(shutil.move(run.path, tmp_path / "moved")))

    def test_one_seed_gives_one_model(self, arguments: dict[str, Any], pairs_file: Path) -> None:
        given: dict[str, Any] = arguments | {"train": pairs_file, "dev": pairs_file}
        given["settings"] = arguments.get("settings", {}) | {"steps": 3}
        first, second = (gecp.train(self.lang, model=self.name, **given) for _ in range(2))
        assert Checkpoint.open(first.path).digest == Checkpoint.open(second.path).digest


class TrainerContract(Contract):
    """Checks that a trainer returns a model that has learned, with its true dev score, and that an
    interrupted run resumes to the same weights.

    Example:
        ```python
        class TestMine(TrainerContract):
            name = "mine"
        ```
    """

    kind = "trainer"

    @pytest.fixture
    def arguments(self, memoriser: str) -> dict[str, Any]:
        """Override this if the trainer needs a certain model, or settings."""
        return {"model": memoriser}

    def test_it_returns_a_registered_checkpoint_with_its_dev_score(
        self, arguments: dict[str, Any], pairs_file: Path
    ) -> None:
        given: dict[str, Any] = arguments | {"train": pairs_file, "dev": pairs_file}
        run = gecp.train(self.lang, self.name, **given)
        assert run.dev.value > 0, "The model that it returns has learned none of `pairs`."
        assert gecp.evaluate(run.checkpoint, pairs_file, metric="m2").value == run.dev.value
        given["backbone"] = None
        later = gecp.train(self.lang, self.name, start=run.path, **given)
        assert Checkpoint.open(later.path).manifest.run in (run.id, later.id)

    def test_an_interrupted_run_resumes_to_the_same_weights(
        self, arguments: dict[str, Any], pairs_file: Path, monkeypatch: pytest.MonkeyPatch
    ) -> None:
        model = catalog().load("model", arguments["model"])
        fit, stages, fatal = model.fit, list[str](), None

        def watched(instance: Any, job: FitJob) -> Fitted:
            stages.append(job.name)
            if job.name == fatal:
                raise KeyboardInterrupt
            fitted: Fitted = fit(instance, job)
            return fitted

        monkeypatch.setattr(model, "fit", watched)
        given: dict[str, Any] = arguments | {"train": pairs_file, "dev": pairs_file}
        whole = gecp.train(self.lang, self.name, **given)
        fatal = stages[-1]
        with pytest.raises(KeyboardInterrupt):
            gecp.train(self.lang, self.name, name="cut", **given)
        fatal = None
        stages.clear()
        resumed = gecp.resume("cut")
        assert len(stages) == 1, "Finished stages were trained again."
        assert Checkpoint.open(resumed.path).digest == Checkpoint.open(whole.path).digest


class ImporterContract(Contract):
    """Checks that an importer gives an ordinary checkpoint, and refuses a wrong file. Override the
    fixture `source`.

    Example:
        ```python
        class TestMine(ImporterContract):
            name = "mine"
        ```
    """

    kind = "importer"

    @pytest.fixture
    def source(self) -> tuple[Path, dict[str, Any]]:
        """Override this with a small model's path, and the importer's settings for it."""
        raise NotImplementedError

    def test_it_gives_an_ordinary_checkpoint(
        self, source: tuple[Path, dict[str, Any]], pairs_file: Path, tmp_path: Path
    ) -> None:
        path, settings = source
        imported = gecp.import_checkpoint(self.name, path, self.lang, settings=settings)
        assert 0 <= gecp.evaluate(imported.id, pairs_file).value <= 1
        check_checkpoint(self, Path(shutil.copytree(imported.path, tmp_path / "copy")))
        check_post_training(self, imported.path, {}, pairs_file)

    def test_another_file_is_refused(
        self, source: tuple[Path, dict[str, Any]], pairs_file: Path
    ) -> None:
        pairs_file.write_bytes(b"\x00\x01 no model")
        with pytest.raises(gecp.GecpError):
            gecp.import_checkpoint(self.name, pairs_file, self.lang, settings=source[1])


def check_checkpoint(contract: Contract, folder: Path) -> None:
    """Check that a checkpoint holds no pickle, and that its predictor gives well-formed edits."""
    manifest = Checkpoint.open(folder).manifest
    assert not [name for name in manifest.files if name.endswith(_PICKLES)], "Use no pickle."
    texts = [*(wrong for wrong, _ in contract.pairs), *AWKWARD]
    for result in gecp.load(folder).correct(texts, threshold=0.1, typed=False):
        assert gecp.apply(result.source, result.edits) == result.corrected

    toolkit = Toolkit.create(manifest.lang, manifest.tokenizer, manifest.aligner)
    predictor = catalog().load("model", manifest.model)().load(folder, toolkit, "auto")
    sentences = [Sentence(text, tuple(toolkit.words(text))) for text, _ in contract.pairs]
    assert predictor.predict([], 0.5) == []
    for threshold in (0.0, 0.5, 1.0):
        for sentence, edits in zip(sentences, predictor.predict(sentences, threshold), strict=True):
            check_edits(sentence.words, edits)
            assert all(edit.confidence >= threshold for edit in edits)
    if isinstance(predictor, GivesProbabilities):
        for sentence, probabilities in zip(
            sentences, predictor.probabilities(sentences), strict=True
        ):
            assert len(probabilities) == len(sentence.words)
            assert all(0 <= probability <= 1 for probability in probabilities)


def check_post_training(
    contract: Contract, start: Path, settings: dict[str, Any], pairs_file: Path
) -> None:
    """Two steps on one pair must keep most of what the start knows, and CSA must run from it."""
    before, settings = Checkpoint.open(start), settings | {"steps": 2}
    given: dict[str, Any] = {"start": start, "dev": pairs_file}
    run = gecp.train(method="csa", train=pairs_file, settings=settings | {"csa.cycles": 1}, **given)
    assert run.cycles[0].checkpoint == before.id

    one_pair = pairs_file.with_name("one.tsv")
    one_pair.write_text("\t".join(contract.pairs[0]) + "\n", "utf-8")
    later = gecp.train(train=one_pair, settings=settings, **given)
    assert later.dev.value > 0.7 * run.cycles[0].value - 0.05, "Go on from `job.start`."
    before.verify()
