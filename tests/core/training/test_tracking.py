"""Curves in TensorBoard and in a local MLflow store."""

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import gecp
from gecp_registry import Registry
from support.dictionary import Dictionary


@pytest.fixture
def mlflow_store(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.chdir(tmp_path)
    import mlflow

    mlflow.set_tracking_uri(f"sqlite:///{tmp_path}/mlflow.db")
    yield mlflow.MlflowClient()
    mlflow.set_tracking_uri(None)


def test_tensorboard_gets_the_loss_and_the_dev_score_over_all_stages(backbone, pairs, home):
    data = dict.fromkeys(["train", "tune", "dev"], pairs["en"])
    settings = {"steps": 15, "threshold": 0.5, "track": "tensorboard"}
    run = gecp.train("en", backbone=backbone, settings=settings, **data)
    events = EventAccumulator(str(home / "tensorboard" / run.id)).Reload()
    assert [event.step for event in events.Scalars("train/loss")] == [10, 15, 25, 30]
    assert events.Scalars("dev/m2")[-1].step == 30


def test_a_resumed_run_stays_one_run_in_mlflow(mlflow_store, train_dictionary, pairs, monkeypatch):
    fit = Dictionary.fit

    def failing(self, job):
        job.track(1, {"train/loss": 0.5})
        if job.name == "tune":
            raise KeyboardInterrupt
        return fit(self, job)

    def tracked():
        (run,) = mlflow_store.search_runs(
            [mlflow_store.get_experiment_by_name("gecp").experiment_id]
        )
        return run

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Dictionary, "fit", failing)
        train_dictionary(name="mine", tune=pairs["en"], settings={"track": ["mlflow"]})
    assert (tracked().info.status, tracked().info.run_name) == ("FAILED", "mine")
    run = gecp.resume("mine")
    assert (tracked().info.status, tracked().data.params["lang"]) == ("FINISHED", "en")
    assert tracked().data.metrics["dev/m2"] == run.dev.value


def test_a_failing_tracker_does_not_end_the_run(cli, pairs, monkeypatch):
    monkeypatch.setattr("accelerate.tracking.TensorBoardTracker.log", lambda *_, **__: 1 / 0)
    data = "--train", pairs["en"], "--dev", pairs["en"], "--tune", pairs["en"]
    result = cli("train", "--lang", "en", "--model", "dictionary", *data, "--track", "tensorboard")
    assert not result.status and result.err.count("goes on without tensorboard") == 1


def test_a_missing_tracker_is_refused_before_the_run(train_dictionary, monkeypatch):
    monkeypatch.setattr("gecp.training.tracking.find_spec", lambda name: None)
    with pytest.raises(gecp.GecpError, match="pip install wandb"):
        train_dictionary(settings={"track": "wandb"})
    assert not Registry().runs()
