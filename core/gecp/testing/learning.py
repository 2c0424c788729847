"""The contracts of models, trainers and importers."""

import shutil
from pathlib import Path
from typing import Any

import pytest

import gecp
from gecp.checkpoints.checkpoint import Checkpoint
from gecp.extensions.catalog import catalog
from gecp.testing.contract import AWKWARD, Contract
from gecp.testing.text import check_edits
from gecp.text.edits import Sentence
from gecp.text.toolkit import Toolkit
from gecp.training.protocols import FitJob, Fitted

_PICKLES = (".pt", ".pth", ".pkl", ".pickle", ".th", ".ckpt")


class ModelContract(Contract):
    kind = "model"
    learns = True
    """Whether a checkpoint of it can be trained further."""

    @pytest.fixture
    def arguments(self) -> dict[str, Any]:
        """Override this with what `gecp.train` needs to be quick, such as a tiny `backbone`."""
        return {}

    def test_its_checkpoint_stands_alone_and_keeps_the_promises(
        self, arguments: dict[str, Any], pairs_file: Path, tmp_path: Path
    ) -> None:
        run = gecp.train(self.lang, model=self.name, train=pairs_file, dev=pairs_file, **arguments)
        assert gecp.evaluate(run.checkpoint, pairs_file, metric="m2").value == run.dev.value
        check_checkpoint(self, Path(shutil.move(run.path, tmp_path / "moved")))

    def test_one_seed_gives_one_model_and_csa_goes_on_from_it(
        self, arguments: dict[str, Any], pairs_file: Path
    ) -> None:
        given: dict[str, Any] = arguments | {"train": pairs_file, "dev": pairs_file}
        first, second = (gecp.train(self.lang, model=self.name, **given) for _ in range(2))
        assert Checkpoint.open(first.path).digest == Checkpoint.open(second.path).digest
        if self.learns:
            check_post_training(first.path, given | {"backbone": None})


class TrainerContract(Contract):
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
        assert gecp.evaluate(run.checkpoint, pairs_file, metric="m2").value == run.dev.value
        given["backbone"] = None
        later = gecp.train(self.lang, self.name, start=run.path, **given)
        assert Checkpoint.open(later.path).manifest.run in (run.id, later.id)

    def test_an_interrupted_run_resumes_to_the_same_weights(
        self, arguments: dict[str, Any], pairs_file: Path, monkeypatch: pytest.MonkeyPatch
    ) -> None:
        model = catalog().load("model", arguments["model"])
        fit, stages, fatal = model.fit, list[str](), None

        def watched(own: Any, job: FitJob) -> Fitted:
            stages.append(job.name)
            if job.name == fatal:
                raise KeyboardInterrupt
            fitted: Fitted = fit(own, job)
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
        given = {"train": pairs_file, "dev": pairs_file, "settings": {"steps": 2}}
        check_post_training(imported.path, given)

    def test_another_file_is_refused(
        self, source: tuple[Path, dict[str, Any]], pairs_file: Path
    ) -> None:
        pairs_file.write_bytes(b"\x00\x01 no model")
        with pytest.raises(gecp.GecpError):
            gecp.import_checkpoint(self.name, pairs_file, self.lang, settings=source[1])


def check_checkpoint(contract: Contract, folder: Path) -> None:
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
    if hasattr(predictor, "probabilities"):
        for sentence, chances in zip(sentences, predictor.probabilities(sentences), strict=True):
            assert len(chances) == len(sentence.words)
            assert all(0 <= chance <= 1 for chance in chances)


def check_post_training(start: Path, arguments: dict[str, Any]) -> None:
    before = Checkpoint.open(start)
    settings = arguments.get("settings", {}) | {"csa.cycles": 1}
    run = gecp.train(method="csa", start=start, **arguments | {"settings": settings})
    assert run.cycles[0].checkpoint == before.id
    before.verify()
