"""The training loop that every neural model uses."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice, pairwise
from pathlib import Path
from statistics import fmean
from typing import Generic, TypeVar

import torch
from torch import Tensor, nn

from gecp.plugin import FitJob, Fitted
from gecp.system.console import log, progress
from gecp.system.errors import GecpError
from gecp.system.seeds import derive_seed
from gecp_engine.chunking import Cost
from gecp_torch import devices
from gecp_torch.batching import shuffled_batches
from gecp_torch.distributed import average_gradients
from gecp_torch.options import LoopOptions
from gecp_torch.perturbation import perturbed, with_gradients, word_embeddings
from gecp_torch.schedule import Schedule
from gecp_torch.snapshots import Snapshots

Item = TypeVar("Item")

SAVING_SECONDS = 5e-8  # A deadline leaves this much time for each weight, to write and convert it.
_STEPS_TO_TIME = 5
_TRACKED_STEPS = 10
_CURVE_POINTS, _CURVE_STEPS = 60, 5  # A loss curve has at most 60 points, of 5 steps or more.
_MIN_PLAIN_WEIGHT = 1e-4  # The plain loss is never dropped: it gives the direction to perturb.


@dataclass(frozen=True)
class Task(Generic[Item]):
    """What an architecture gives the training loop."""

    network: nn.Module
    """The network. Its parameters that require a gradient are trained."""
    items: Sequence[Item]
    """The training items, of any type."""
    length: Callable[[Item], int]
    """Returns the length of an item in subwords, by which batches are formed."""
    loss: Callable[[list[Item]], Tensor]
    """Returns the loss of a batch."""
    save: Callable[[Path], None]
    """Writes the model's files into a folder."""
    cost: Cost
    """Returns the number of subwords in a word, by which the dev set is measured."""
    scoring_passes: float = 3
    """Scoring takes as long as this many forward passes over the dev set. A budget leaves time
    for that."""
    rate_factor: Callable[[str], float] | None = None
    """Returns the factor on the learning rate for a parameter's name. By default, it is 1 for
    the parameters of `network.encoder`, and `head_rate` for all others."""


def train(job: FitJob, make_task: Callable[[FitJob], Task[Item]]) -> Fitted:
    """Train one stage, and write the model into `job.out`.

    The loop seeds all randomness, batches by length, fits the schedule to a budget, saves
    snapshots and resumes from them, and averages gradients over ranks.

    Args:
        job: The stage that `Model.fit` was given. Its options must inherit `LoopOptions`.
        make_task: Builds or reads the network, and prepares its items. It runs under the seed.

    Returns:
        The result for `Model.fit` to return.

    Example:
        ```python
        def fit(self, job):
            return train(job, make_task)
        ```
    """
    with torch.random.fork_rng():  # The caller's random state is left alone.
        torch.manual_seed(job.seed)
        task = make_task(job)
        if not task.items:
            raise GecpError(f"{job.train.name} has no sentences to train on. Give other data.")
        with devices.frozen_precision(task.network, job.options.precision):
            fitted = _optimize(task, job)
    if job.ranks.leads:
        task.save(job.out)
    return fitted


def _optimize(task: Task[Item], job: FitJob) -> Fitted:
    """With several ranks, each takes its own batch in every step, and they average gradients."""
    options: LoopOptions = job.options
    ranks, network = job.ranks, task.network.to(devices.device()).train()
    optimizer = _optimizer(task, options, options.post_rate if job.post_training else 1.0)
    trained = [p for group in optimizer.param_groups for p in group["params"]]
    lengths = [*map(task.length, task.items)]
    schedule = _schedule(lengths, job)
    snapshots = Snapshots(job.scratch, network, optimizer, schedule)
    peaks = [group["lr"] for group in optimizer.param_groups]
    is_averaged = job.averaged and options.post_average > 0
    initial = [(p, p.detach().clone()) for p in trained if is_averaged]
    step = first = snapshots.restore()
    if step:
        log.info(f"{job.name}: going on from step {step:,}.")

    tables = word_embeddings(network) if options.perturbation else []
    saving = 1 + SAVING_SECONDS * sum(p.numel() for p in network.parameters())
    dev = (job.toolkit.words(example.source, example.tokenized) for example in job.dev or ())
    scoring_tokens = task.scoring_passes * sum(2 + sum(map(task.cost, words)) for words in dev)
    began = saved = time.monotonic()
    forward_seconds, tokens, average = 0.0, 0, None
    all_batches = _batches(lengths, options.batch_tokens, job.seed)
    batches = islice(all_batches, step * ranks.size + ranks.rank, None, ranks.size)
    with progress(job.name) as report:
        while step < schedule.steps:
            batch = next(batches)
            seed = derive_seed(job.seed, "step", step * ranks.size + ranks.rank)
            share = options.perturbed_share if tables else 0.0
            with with_gradients(tables):
                plain_weight = max(1 - share, _MIN_PLAIN_WEIGHT)
                value, seconds = _accumulate_gradient(task, job, batch, seed, plain_weight)
            if tables:
                with perturbed(tables, options.perturbation):
                    _accumulate_gradient(task, job, batch, seed, share)
            forward_seconds += seconds
            if not math.isfinite(value):
                raise GecpError(
                    f"{job.name}: the loss is {value} at step {step}. Lower the learning rate."
                )
            average_gradients(trained, ranks)
            nn.utils.clip_grad_norm_(trained, 1.0)
            for group, peak in zip(optimizer.param_groups, peaks, strict=True):
                group["lr"] = peak * schedule.rate(step)
            optimizer.step()
            optimizer.zero_grad()

            snapshots.losses.append(value)
            step, now = step + 1, time.monotonic()
            tokens += sum(lengths[index] for index in batch)
            expected = float(schedule.steps)
            if job.deadline is not None and job.steps is None:
                reserve = saving + scoring_tokens * forward_seconds / tokens
                steps_left = (job.deadline - reserve - now) * (step - first) / (now - began)
                # The first steps are slow, so they decide only when time is really short.
                if step - first >= _STEPS_TO_TIME or job.deadline - now < 4 * (now - began):
                    schedule.fit(step, steps_left)
                schedule.horizon, schedule.steps = ranks.share((schedule.horizon, schedule.steps))
                expected = min(schedule.steps, step + max(steps_left, 0))
            average = value if average is None else 0.95 * average + 0.05 * value
            report(step / expected, f"step {step:,}  loss {average:.3f}")
            if step % _TRACKED_STEPS == 0 or step >= schedule.steps:
                loss = fmean(snapshots.losses[-_TRACKED_STEPS:])
                rate = min(group["lr"] for group in optimizer.param_groups)
                job.track(step, {"train/loss": loss, "train/learning_rate": rate})
            if ranks.leads and now - saved >= options.snapshot_seconds:
                snapshots.save(step)
                saved = time.monotonic()
    for parameter, start in initial:
        parameter.data.lerp_(start, options.post_average)
    network.eval()
    return Fitted(step, schedule.horizon, _curve(snapshots.losses))


def _curve(losses: Sequence[float]) -> tuple[float, ...]:
    parts = min(_CURVE_POINTS, math.ceil(len(losses) / _CURVE_STEPS))
    ends = [len(losses) * n // max(parts, 1) for n in range(parts + 1)]
    return tuple(round(fmean(losses[start:end]), 4) for start, end in pairwise(ends))


def _accumulate_gradient(
    task: Task[Item], job: FitJob, batch: Sequence[int], seed: int, weight: float
) -> tuple[float, float]:
    """Add a batch's gradient, and return its loss and the seconds of its forward pass."""
    began = time.monotonic()
    torch.manual_seed(seed)
    with devices.autocast(job.options.precision):
        loss = task.loss([task.items[index] for index in batch])
    value, seconds = loss.item(), time.monotonic() - began
    (weight * loss).backward()
    return value, seconds


def _schedule(lengths: Sequence[int], job: FitJob) -> Schedule:
    options: LoopOptions = job.options
    epochs = options.epochs or (3 if job.deadline is None else 10)
    warmup = options.warmup_steps
    if job.post_training:
        epochs, warmup = options.post_epochs, round(warmup * options.post_rate)
    batches = epochs * len(shuffled_batches(lengths, options.batch_tokens, 0))
    steps = job.steps or math.ceil(batches / job.ranks.size)
    horizon, held = max(job.horizon or 0, steps), job.continued and not options.early_decay
    return Schedule(horizon, steps, warmup, options.schedule != "trapezoid", held)


def _optimizer(task: Task[Item], options: LoopOptions, factor: float) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for name, parameter in task.network.named_parameters():
        if parameter.requires_grad:
            default = 1.0 if name.startswith("encoder.") else options.head_rate
            scale = task.rate_factor(name) if task.rate_factor else default
            rate = options.learning_rate * factor * scale
            decay = options.weight_decay if parameter.dim() > 1 else 0.0
            groups.setdefault((rate, decay), []).append(parameter)
    return torch.optim.AdamW(
        [{"params": p, "lr": rate, "weight_decay": decay} for (rate, decay), p in groups.items()],
        betas=(0.9, 0.98),
        fused=True,
    )


def _batches(lengths: Sequence[int], tokens: int, seed: int) -> Iterator[list[int]]:
    for epoch in count():
        yield from shuffled_batches(lengths, tokens, derive_seed(seed, "epoch", epoch))
