"""The training loop that every neural model uses."""

import math
import time
from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Generic

import torch
from torch import Tensor, nn

from gecp.plugin import FitJob, Fitted
from gecp.system.console import log, progress
from gecp.system.errors import GecpError
from gecp_torch import devices
from gecp_torch.batch_stream import BatchStream
from gecp_torch.batching import shuffled_batches
from gecp_torch.gradients import Gradients, checkpointing
from gecp_torch.options import LoopOptions
from gecp_torch.replicas import Replica
from gecp_torch.schedule import Schedule
from gecp_torch.shards import Shards
from gecp_torch.snapshots import Snapshots
from gecp_torch.task import Item, Task

SAVING_SECONDS = 5e-8  # A deadline leaves this much time for each weight, to write and convert it.
_STEPS_TO_TIME = 5
_REPORT_STEPS = 10  # Trackers get the loss, and a GPU is waited for, once in this many steps.
_CURVE_POINTS, _CURVE_STEPS = 60, 5  # A loss curve has at most 60 points, of 5 steps or more.


def train(job: FitJob, make_task: Callable[[FitJob], Task[Item]]) -> Fitted:
    """Train one stage, and write the model into `job.out`.

    The loop seeds all randomness, streams a large corpus, batches by length, fits the schedule to
    a budget, saves snapshots and resumes from them, and averages gradients over ranks.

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
    shards, options = Shards(job), job.options
    with devices.forked_rng():  # The caller's random state is left alone.
        torch.manual_seed(job.seed)
        task = make_task(shards.job(0))
        if not task.items:
            raise GecpError(f"{job.train.name} has no sentences to train on. Give other data.")
        shards.check(task)
        with (
            devices.frozen_precision(task.network, options.precision),
            checkpointing(task.network, options.checkpointing),
        ):
            fitted = _Loop(task, job, shards).run()
    if job.ranks.leads:
        task.save(job.out)
    return fitted


class _Loop(Generic[Item]):
    """In each step, every rank takes `accumulation` batches of its own from the common stream."""

    def __init__(self, task: Task[Item], job: FitJob, shards: Shards) -> None:
        self._task, self._job = task, job
        options: LoopOptions = job.options
        network = task.network.to(devices.device()).train()
        self._optimizer = _optimizer(task, options, options.post_rate if job.post_training else 1)
        self._replica = Replica(network, self._optimizer, job)
        self._gradients = Gradients(task, job, self._replica)
        self._trained = [p for group in self._optimizer.param_groups for p in group["params"]]
        self._peaks = [group["lr"] for group in self._optimizer.param_groups]
        is_averaged = job.averaged and options.post_average > 0
        self._initial = [(p, p.detach().clone()) for p in self._trained if is_averaged]

        self._snapshots = Snapshots(job, network, self._optimizer)
        self._progress, planned = self._snapshots.restore()
        lengths = [*map(task.length, task.items)]
        tokens = options.batch_tokens or self._progress.batch_tokens
        tokens = tokens or job.ranks.share(devices.batch_tokens(shards.count * sum(lengths)))
        self._progress.batch_tokens = tokens
        self._epoch_batches = shards.count * len(shuffled_batches(lengths, tokens, 0))
        self._schedule = _schedule(self._epoch_batches, job)
        if planned:
            self._schedule.horizon, self._schedule.steps = planned
            log.info(f"{job.name}: going on from step {self._progress.step:,}.")
        self._stream = BatchStream(task, job, shards, tokens)
        self._stream.position = self._progress.position

        self._saving = 1 + SAVING_SECONDS * sum(p.numel() for p in network.parameters())
        dev = (job.toolkit.words(example.source, example.tokenized) for example in job.dev or ())
        self._dev_tokens = sum(2 + sum(map(task.cost, words)) for words in dev)
        self._began, self._first, self._tokens = time.monotonic(), self._progress.step, 0

    def run(self) -> Fitted:
        done, schedule, unread = self._progress, self._schedule, list[Tensor]()
        with progress(self._job.name) as report:
            while done.step < schedule.steps:
                unread.append(self._step())
                is_reported = done.step % _REPORT_STEPS == 0 or done.step == schedule.steps
                if devices.is_asynchronous() and not is_reported:
                    continue
                self._read_losses(unread)
                expected = self._fit_to_deadline()
                if is_reported or done.step == schedule.steps:
                    rate = min(group["lr"] for group in self._optimizer.param_groups)
                    loss = fmean(done.losses[-_REPORT_STEPS:])
                    self._job.track(done.step, {"train/loss": loss, "train/learning_rate": rate})
                recent = fmean(done.losses[-2 * _REPORT_STEPS :])
                report(done.step / expected, f"step {done.step:,}  loss {recent:.3f}")
                if self._job.ranks.share(self._snapshots.is_due):
                    self._snapshots.save(done, schedule)
        for parameter, start in self._initial:
            parameter.data.lerp_(start, self._job.options.post_average)
        self._optimizer.state.clear()
        self._replica.close()
        self._task.network.eval()
        return Fitted(done.step, schedule.horizon, _curve(done.losses))

    def _step(self) -> Tensor:
        ranks, each, done = self._job.ranks, self._job.options.accumulation, self._progress
        batches = self._stream.take(ranks.size * each)[ranks.rank * each :][:each]
        self._task.before_step(done.step * ranks.size * each / self._epoch_batches)
        loss = self._gradients.compute(batches, (done.step * ranks.size + ranks.rank) * each)
        nn.utils.clip_grad_norm_(self._trained, 1.0)
        for group, peak in zip(self._optimizer.param_groups, self._peaks, strict=True):
            group["lr"] = peak * self._schedule.rate(done.step)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self._tokens += sum(self._task.length(item) for batch in batches for item in batch)
        done.step, done.position = done.step + 1, self._stream.position
        return loss

    def _read_losses(self, unread: list[Tensor]) -> None:
        done = self._progress
        for step, value in enumerate(torch.stack(unread).tolist(), done.step - len(unread)):
            if not math.isfinite(value):
                name = self._job.name
                raise GecpError(
                    f"{name}: the loss is {value} at step {step}. Lower the learning rate."
                )
            done.losses.append(value)
        unread.clear()

    def _fit_to_deadline(self) -> float:
        """Shorten the schedule to the time that is left, and return the expected last step."""
        job, schedule, step, now = self._job, self._schedule, self._progress.step, time.monotonic()
        if job.deadline is None or job.steps is not None:
            return schedule.steps
        spent, taken = now - self._began, step - self._first
        forward = spent / 3 if devices.is_asynchronous() else self._gradients.forward_seconds
        scoring = self._task.scoring_passes * self._dev_tokens * forward / self._tokens
        steps_left = (job.deadline - self._saving - scoring - now) * taken / spent
        # The first steps are slow, so they decide only when time is really short.
        if taken >= _STEPS_TO_TIME or job.deadline - now < 4 * spent:
            schedule.fit(step, steps_left)
        schedule.horizon, schedule.steps = job.ranks.share((schedule.horizon, schedule.steps))
        return min(schedule.steps, step + max(steps_left, 0))


def _curve(losses: Sequence[float]) -> tuple[float, ...]:
    parts = min(_CURVE_POINTS, math.ceil(len(losses) / _CURVE_STEPS))
    ends = [len(losses) * n // max(parts, 1) for n in range(parts + 1)]
    return tuple(round(fmean(losses[start:end]), 4) for start, end in pairwise(ends))


def _schedule(batches_per_epoch: int, job: FitJob) -> Schedule:
    options: LoopOptions = job.options
    epochs = options.epochs or (3 if job.deadline is None else 10)
    warmup = options.warmup_steps
    if job.post_training:
        epochs, warmup = options.post_epochs, round(warmup * options.post_rate)
    per_step = job.ranks.size * options.accumulation
    steps = job.steps or math.ceil(epochs * batches_per_epoch / per_step)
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
