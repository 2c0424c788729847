"""The one training loop."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, islice, pairwise
from statistics import fmean

import torch
from torch import Tensor, nn

from gecp.plugin import FitJob, Fitted
from gecp.system.console import log, progress
from gecp.system.errors import GecpError
from gecp.system.seeds import derive_seed
from gecp_torch import devices
from gecp_torch.batching import shuffled_batches
from gecp_torch.distributed import average_gradients
from gecp_torch.options import LoopOptions
from gecp_torch.perturbation import perturbed, watched, word_embeddings
from gecp_torch.schedule import Schedule
from gecp_torch.snapshots import Snapshots

SAVING_SECONDS = 5e-8  # for each weight are kept back from a deadline, to write and convert it
_STEPS_TO_TIME = 5
_CURVE_POINTS, _CURVE_STEPS = 60, 5  # A loss curve has at most so many points, of so many steps.
_FAINT = 1e-4  # The plain loss keeps this weight at least, since it gives the direction to perturb.


@dataclass(frozen=True)
class Task:
    """What an architecture gives the loop."""

    model: nn.Module
    lengths: Sequence[int]
    """Of each training item, in subwords."""
    loss: Callable[[Sequence[int]], Tensor]
    """Of a batch, given as indices of items."""
    rate_factor: Callable[[str], float]
    """By a parameter's name, the factor on its learning rate."""
    scoring_tokens: int
    """How many subwords will pass through the model, in scoring, before the deadline."""


@contextmanager
def seeded(job: FitJob) -> Iterator[None]:
    """Draw new weights from the stage's seed, and leave the caller's random state alone."""
    with torch.random.fork_rng():
        torch.manual_seed(job.seed)
        yield


def train(task: Task, job: FitJob) -> Fitted:
    """With several ranks, each takes its own batch in every step, and they average gradients."""
    options: LoopOptions = job.options
    ranks, model = job.ranks, task.model.to(devices.device()).train()
    optimizer = _optimizer(task, options, options.post_rate if job.post_training else 1.0)
    trained = [p for group in optimizer.param_groups for p in group["params"]]
    schedule = _schedule(task, job)
    snapshots = Snapshots(job.scratch, model, optimizer, schedule)
    peaks = [group["lr"] for group in optimizer.param_groups]
    step = first = snapshots.restore()
    if step:
        log.info(f"{job.name}: going on from step {step:,}.")

    tables = word_embeddings(model) if options.perturbation else []
    saving = 1 + SAVING_SECONDS * sum(p.numel() for p in model.parameters())
    began = saved = time.monotonic()
    forward_seconds, tokens, average = 0.0, 0, None
    everyones = _batches(task.lengths, options.batch_tokens, job.seed)
    batches = islice(everyones, step * ranks.size + ranks.rank, None, ranks.size)
    with progress(job.name) as report, torch.random.fork_rng():
        while step < schedule.steps:
            batch, seed = (
                next(batches),
                derive_seed(job.seed, "step", step * ranks.size + ranks.rank),
            )
            share = options.perturbed_share if tables else 0.0
            with watched(tables):
                value, seconds = _learn(task, job, batch, seed, max(1 - share, _FAINT))
            if tables:
                with perturbed(tables, options.perturbation):
                    _learn(task, job, batch, seed, share)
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
            tokens += sum(task.lengths[index] for index in batch)
            expected = float(schedule.steps)
            if job.deadline is not None and job.steps is None:
                reserve = saving + task.scoring_tokens * forward_seconds / tokens
                steps_left = (job.deadline - reserve - now) * (step - first) / (now - began)
                # The first steps are slow, so they decide only when time is really short.
                if step - first >= _STEPS_TO_TIME or job.deadline - now < 4 * (now - began):
                    schedule.fit(step, steps_left)
                schedule.horizon, schedule.steps = ranks.share((schedule.horizon, schedule.steps))
                expected = min(schedule.steps, step + max(steps_left, 0))
            average = value if average is None else 0.95 * average + 0.05 * value
            report(step / expected, f"step {step:,}  loss {average:.3f}")
            if ranks.leads and now - saved >= options.snapshot_seconds:
                snapshots.save(step)
                saved = time.monotonic()
    model.eval()
    return Fitted(step, schedule.horizon, _curve(snapshots.losses))


def _curve(losses: Sequence[float]) -> tuple[float, ...]:
    parts = min(_CURVE_POINTS, math.ceil(len(losses) / _CURVE_STEPS))
    ends = [len(losses) * n // max(parts, 1) for n in range(parts + 1)]
    return tuple(round(fmean(losses[start:end]), 4) for start, end in pairwise(ends))


def _learn(
    task: Task, job: FitJob, batch: Sequence[int], seed: int, weight: float
) -> tuple[float, float]:
    """Add a batch's gradient. Return its loss, and the seconds of its forward pass."""
    began = time.monotonic()
    torch.manual_seed(seed)
    with devices.autocast(job.options.precision):
        loss = task.loss(batch)
    value, seconds = loss.item(), time.monotonic() - began
    (weight * loss).backward()
    return value, seconds


def _schedule(task: Task, job: FitJob) -> Schedule:
    options: LoopOptions = job.options
    epochs = options.epochs or (3 if job.deadline is None else 10)
    warmup = options.warmup_steps
    if job.post_training:
        epochs, warmup = options.post_epochs, round(warmup * options.post_rate)
    batches = epochs * len(shuffled_batches(task.lengths, options.batch_tokens, 0))
    steps = job.steps or math.ceil(batches / job.ranks.size)
    horizon, held = max(job.horizon or 0, steps), job.continued and not options.early_decay
    return Schedule(horizon, steps, warmup, options.schedule != "trapezoid", held)


def _optimizer(task: Task, options: LoopOptions, factor: float) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for name, parameter in task.model.named_parameters():
        if parameter.requires_grad:
            rate = options.learning_rate * factor * task.rate_factor(name)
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
