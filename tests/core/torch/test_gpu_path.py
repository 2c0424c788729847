"""What can be known of the GPU path without a GPU."""

import time
from importlib.resources import files
from types import SimpleNamespace

import pytest
import torch
import transformers
import yaml
from torch._subclasses import FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode

import gecp
from gecp.plugin import Checkpoint, Fitted, Ranks
from gecp_torch import devices, inference, loop
from gecp_torch.batch_stream import Position
from gecp_torch.batching import bucketed
from gecp_torch.schedule import Schedule
from gecp_torch.snapshots import Progress, Snapshots


@pytest.fixture
def train(backbone, encoder_decoders, pairs):
    def run(model, network="bert", steps=2, **options):
        data = {"train": pairs["en"], "dev": pairs["en"]}
        settings = {"steps": steps, "threshold": 0.5, model: {"precision": "float32", **options}}
        own = encoder_decoders.get(network, backbone)
        return gecp.train("en", model=model, backbone=own, settings=settings, **data)

    return run


@pytest.mark.parametrize(
    ("model", "network", "options"),
    [("tagger", "bert", {"draft_share": 0}), ("seq2seq", "bart", {}), ("seq2seq", "t5", {})],
)
def test_a_loss_reads_no_value_back(train, monkeypatch, model, network, options):
    """Fake tensors have no values, so any read of one fails."""
    shapes = []

    def run(self):
        with FakeTensorMode(allow_non_fake_inputs=True):
            shapes.append(self._task.loss(list(self._task.items)).shape)
        return Fitted(1, 1)

    monkeypatch.setattr(loop._Loop, "run", run)
    train(model, network, **options)
    assert shapes == [()]


def test_the_loop_waits_for_a_gpu_once_in_ten_steps_and_trains_the_same(train, monkeypatch):
    plain, waits, read = train("tagger", steps=25), [], loop._Loop._read_losses
    monkeypatch.setattr(devices, "is_asynchronous", lambda: True)
    monkeypatch.setattr(
        loop._Loop, "_read_losses", lambda s, own: waits.append(len(own)) or read(s, own)
    )
    assert (
        Checkpoint.open(train("tagger", steps=25).path).digest == Checkpoint.open(plain.path).digest
    )
    assert waits == [10, 10, 5]


@pytest.mark.parametrize("model", ["tagger", "seq2seq"])
def test_bucketed_widths_change_no_correction(trained, seq2seqs, monkeypatch, model):
    folder = trained(model, "en") if model == "tagger" else seq2seqs("bart")
    texts = ["She go home.", "We planted three tree in Monday and I have cat."]
    plain = gecp.load(folder, engine="torch").correct(texts)
    monkeypatch.setattr("gecp_torch.batching.is_asynchronous", lambda: True)
    rounded = gecp.load(folder, engine="torch").correct(texts)
    assert [result.corrected for result in rounded] == [result.corrected for result in plain]
    config, cpu = SimpleNamespace(pad_token_id=1, max_position_embeddings=20), torch.device("cpu")
    widths = [bucketed([[5] * length], config, cpu)[0].shape[1] for length in (3, 8, 9, 17)]
    assert widths == [8, 8, 16, 17]


@pytest.mark.parametrize(
    ("gigabytes", "corpus", "tokens"),
    [(0, 10**9, 450), (16, 10**9, 3200), (140, 10**9, 16_384), (80, 200_000, 1000), (80, 99, 450)],
)
def test_a_batch_suits_the_memory_and_the_corpus(monkeypatch, gigabytes, corpus, tokens):
    monkeypatch.setattr(devices, "gpu_gigabytes", lambda: gigabytes)
    assert devices.batch_tokens(corpus) == tokens


def test_t5_never_runs_in_float16(encoder_decoders, monkeypatch):
    load = transformers.AutoModelForSeq2SeqLM.from_pretrained
    networks = [load(encoder_decoders[name]) for name in ("bart", "t5")]
    monkeypatch.setattr(devices, "device", lambda: torch.device("cuda"))
    for has_bf16, kinds in {False: [torch.float16, None], True: [torch.bfloat16] * 2}.items():
        monkeypatch.setattr(devices, "has_fast_bf16", lambda has_bf16=has_bf16: has_bf16)
        assert [*map(inference._half_precision, networks)] == kinds


def test_a_slow_snapshot_is_taken_less_often(tmp_path, monkeypatch):
    now, network = [0], torch.nn.Linear(1, 1)
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    monkeypatch.setattr("gecp_torch.snapshots.remove_partial_files", lambda _: now.insert(0, 30))
    job = SimpleNamespace(
        scratch=tmp_path, ranks=Ranks(), options=SimpleNamespace(snapshot_seconds=90)
    )
    snapshots = Snapshots(job, network, torch.optim.SGD(network.parameters()))
    snapshots.save(Progress(1, Position(), 450), Schedule(2, 2, 0))
    for now[0], is_due in ((620, False), (640, True)):
        assert snapshots.is_due == is_due


def test_every_operation_of_training_has_a_kernel_for_mps(train):
    used = set()

    class Recording(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            used.add(operation.name().removeprefix("aten::"))
            return operation(*args, **(kwargs or {}))

    with Recording():
        for model, network in [
            ("tagger", "bert"),
            ("esdesc", "bert"),
            ("seq2seq", "bart"),
            ("seq2seq", "t5"),
        ]:
            train(model, network)
    listed = (files("torchgen") / "packaged/ATen/native/native_functions.yaml").read_text("utf-8")
    entries = {e["func"].partition("(")[0]: e for e in yaml.load(listed, yaml.CSafeLoader)}

    def runs_on_mps(name):
        entry = entries.get(entries[name].get("structured_delegate"), {})
        kernels = " ".join([*entries[name].get("dispatch", ()), *entry.get("dispatch", ())])
        return not kernels or any(
            key in kernels.replace("SparseMPS", "") for key in ("MPS", "Composite")
        )

    # Attention chooses its own kernel on each device.
    checked = {name for name in used & entries.keys() if "attention_for_cpu" not in name}
    assert len(checked) > 50 and [name for name in checked if not runs_on_mps(name)] == []
