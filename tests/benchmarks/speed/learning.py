"""gecp's training loop against transformers' Trainer, by the time to the same dev score."""

import copy
import time
from collections import Counter
from contextlib import nullcontext
from unittest import mock

from machine import torch_peak

import gecp
from gecp.corpora.formats.m2 import format_m2
from gecp.plugin import Fitted

PAIRS = 1000  # for training, and as many for dev, evenly spread over W&I
STEPS = 12
LADDER = (20, 30, 45, 65, 100, 150)  # the steps that gecp gets, until it reaches the score


def against_trainer(options):
    from gecp_torch import WordEncoder, loop

    data = {name: sample(options, name) for name in ("train", "dev")}

    def run(train, **settings):
        """The seconds in the loop, and the dev score."""
        seconds = []

        def timed(own):
            began = time.perf_counter()
            fitted = train(own)
            seconds.append(time.perf_counter() - began)
            return fitted

        with mock.patch.object(loop._Loop, "run", timed):
            value = gecp.train("en", model="tagger", settings=settings, **data).dev.value
        return seconds[0], value

    baseline, epochs = Baseline(options.scratch), []
    # Trainer's defaults have no frozen layers and leave the backbone's dropout and the data alone.
    with mock.patch.object(WordEncoder, "prepare"):
        for number in (1, 2, 3):
            _, value = run(baseline.after(number), **{"tagger.clean_share": 1})
            epochs.append((f"Trainer, epoch {number}", baseline.epochs[number - 1][0], value))
    _, needed, goal = max(epochs, key=lambda epoch: epoch[2])
    rows = [(name, f"{seconds:.0f}", f"{100 * value:.2f}", "") for name, seconds, value in epochs]
    own = loop._Loop.run
    for steps in LADDER:
        seconds, value = run(own, steps=steps)
        lead = f"{needed / seconds:.1f}" if value >= goal else ""
        rows.append((f"gecp, {steps} steps", f"{seconds:.0f}", f"{100 * value:.2f}", lead))
        if lead:
            break
    return [("Training", "Seconds", "Dev F0.5", "gecp's lead"), *rows]


def share_of_peak(options):
    """Counts the products' operations in some steps, and then times the same steps."""
    from torch.utils.flop_counter import FlopCounterMode

    from gecp_torch import devices, loop

    peak, rows = torch_peak("bfloat16" if devices.has_fast_bf16() else "float32"), []
    data = {"train": sample(options, "train"), "dev": [("She go.", "She goes.")]}
    step = loop._Loop._step

    def measure(model, counting):
        counter, totals = FlopCounterMode(display=False), Counter()

        def measured(own):
            began, take = time.perf_counter(), own._stream.take
            own._stream.take = lambda n: totals.update(pairs=len((b := take(n))[0])) or b
            with counter if counting else nullcontext():
                loss = step(own)
            own._stream.take = take
            totals.update(seconds=time.perf_counter() - began, flops=counter.get_total_flops())
            return loss

        # The counter does not see products in int8, so they are counted in float32.
        settings = {"steps": STEPS, "threshold": 0.5} | (
            {f"{model}.precision": "float32"} if counting else {}
        )
        with mock.patch.object(loop._Loop, "_step", measured):
            gecp.train("en", model=model, settings=settings, **data)
        return totals

    for model in ("tagger", "seq2seq"):
        flops, timed = measure(model, True)["flops"], measure(model, False)
        rate = flops / timed["seconds"]
        rows.append(
            (
                model,
                f"{timed['pairs'] / timed['seconds']:.1f}",
                f"{rate / 1e9:.0f}",
                f"{rate / peak:.0%}",
            )
        )
    return [("Model", "Pairs/s", "GFLOPS", f"Share of {peak / 1e9:.0f} GFLOPS"), *rows]


def sample(options, name):
    examples = list(gecp.read_corpus(options.data / f"en/wi/{name}.m2"))
    chosen = (examples[n * len(examples) // PAIRS] for n in range(PAIRS))
    (file := options.scratch / f"{name}.m2").write_text("".join(map(format_m2, chosen)), "utf-8")
    return file


class Baseline:
    """Trains the same network, with the same loss, once. It keeps each epoch's time and weights."""

    def __init__(self, scratch):
        self.scratch, self.epochs = scratch, []

    def after(self, epoch):
        def train(loop):
            task = loop._task
            if not self.epochs:
                self.train(task)
            task.network.load_state_dict(self.epochs[epoch - 1][1])
            return Fitted(1, 1)

        return train

    def train(self, task):
        import torch
        import transformers

        epochs = self.epochs

        class Model(torch.nn.Module):
            def __init__(self):
                super().__init__()
                self.network = task.network

            def forward(self, items):
                return {"loss": task.loss([task.items[index] for index in items])}

        class Clock(transformers.TrainerCallback):
            def on_epoch_begin(self, *_, **__):
                self.began = time.perf_counter()

            def on_epoch_end(self, *_, **__):
                seconds = time.perf_counter() - self.began + (epochs[-1][0] if epochs else 0)
                epochs.append((seconds, copy.deepcopy(task.network.state_dict())))

        arguments = transformers.TrainingArguments(
            str(self.scratch / "trainer"), save_strategy="no", report_to="none", disable_tqdm=True
        )
        items = [{"items": index} for index in range(len(task.items))]
        trainer = transformers.Trainer(Model(), arguments, train_dataset=items, callbacks=[Clock()])
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
