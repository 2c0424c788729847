"""The tagger with its encoder in another int8 engine. The rest of the pipeline is gecp's own, with
the heads in torch, so the times are end to end.

Optimum needs an older transformers, so `convert_peers.py` runs in a Python of its own.
"""

import json
import subprocess
import sys
from pathlib import Path

import torch
import transformers
from correcting import HEADER, WARM_UP, conll, rate, row, whole_file

import gecp
from gecp_engine.sessions import cores


def tagger(options):
    benchmark, folder = conll(options), options.scratch
    network = gecp.load(options.tagger, engine="reference")._predictor._heads._network
    network.encoder.save_pretrained(folder / "encoder")
    dev = list(gecp.read_corpus(options.data / "en/wi/dev.m2"))[::30]
    rows = [network.subwords.encode_sentence(example.source.split())[0] for example in dev]
    (folder / "calibration.json").write_text(json.dumps(rows))
    script = Path(__file__).with_name("convert_peers.py")
    subprocess.run([options.peers, script, folder], check=True, stdout=subprocess.DEVNULL)
    tuned = whole_file(options.tagger, "auto", benchmark)
    results = [HEADER, row("auto", *tuned, tuned[0])]
    for name, load in (("ONNX Runtime through Optimum", onnx_runtime), ("OpenVINO", openvino)):
        corrector = gecp.load(options.tagger, engine="torch")
        corrector._predictor._heads._network.encoder.forward = as_forward(load(folder))
        corrector.outputs(WARM_UP)
        speed, outputs = rate(corrector.outputs, [benchmark.examples])
        results.append(
            row(name, speed, f"{100 * benchmark.analyze(outputs).score.value:.2f}", tuned[0])
        )
    return results


def as_forward(run):
    def forward(**tensors):
        states = run({name: tensor.numpy() for name, tensor in tensors.items()})
        return transformers.modeling_outputs.BaseModelOutput(torch.tensor(states))

    return forward


def onnx_runtime(folder):
    import onnxruntime

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = cores()
    settings.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(next((folder / "int8").glob("*.onnx")), settings)
    return lambda feeds: session.run(None, feeds)[0]


def openvino(folder):
    sys.modules["openvino_telemetry"] = None  # OpenVINO then sends nothing.
    import openvino

    model = openvino.Core().compile_model(folder / "openvino.xml", "CPU")
    return lambda feeds: model(feeds)[0]
