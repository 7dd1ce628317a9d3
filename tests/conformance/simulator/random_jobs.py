"""Seeded jobs for judging a diagnosis: varied layouts, clock skew, noise, colliding hashes and planted faults."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from random import Random
from statistics import fmean
from typing import TypeVar

from . import layouts, training
from .faults import ClockSkew, Fault, FrequencyDrop, HashCollision, HostStall, Noise, SlowCompute, SlowLink
from .job import FULL_MHZ, Job
from .timeline import Timeline

# Mostly small, since simulating is slow.
SIZES = (8,) * 74 + (16,) * 17 + (32,) * 5 + (64,) * 2 + (128, 256)
LEAST_FACTOR = 1.1
PLANTED = (SlowCompute, FrequencyDrop, HostStall, SlowLink)

T = TypeVar("T")

_play = lru_cache(maxsize=3)(training.play)


def healthy_job(seed: int) -> Job:
    """Every stage has at least two ranks. Only random() is promised to be the same in every version of Python."""
    random = Random(f"layout/{seed}")
    ranks = _pick(random, SIZES)
    pp = _pick(random, (1, 2, 4))
    tp = _pick(random, [size for size in (1, 2, 4, 8) if size * pp <= ranks])
    dp = ranks // (tp * pp)
    job = Job(
        tp=tp,
        pp=pp,
        dp=dp,
        ep=_pick(random, [size for size in (1, 2, 4) if size <= dp]),
        steps=2,
        layers=1,
        microbatches=_pick(random, (1, 2, 2, 3)) if ranks <= 16 else 1,
        devices_per_host=_pick(random, (4, 8)),
        schema=_pick(random, ("current", "old")),
        seed=seed,
    )
    skews = (ClockSkew(host, int(40_000 * random.random()) - 20_000) for host in range(job.host_of(ranks - 1) + 1))
    return replace(job, faults=(Noise(), HashCollision(), *skews))


def faulty_job(seed: int) -> Job:
    """With one fault, or in one job of three with two."""
    job, random = healthy_job(seed), Random(f"faults/{seed}")
    timelines = _play(job)
    faults = [_fault(random, job, timelines) for _ in range(_pick(random, (1, 1, 2)))]
    return replace(job, faults=(*job.faults, *faults))


def planted(job: Job) -> list[Fault]:
    return [fault for fault in job.faults if isinstance(fault, PLANTED)]


def write(job: Job, out: Path) -> None:
    """The profiles alone, with no truth.json."""
    for timeline in _play(job):
        layouts.write_rank(out, job, timeline)


def saving_ns(job: Job, fault: Fault) -> float:
    """How much shorter the mean step is when the job is played without the fault."""
    mended = replace(job, faults=tuple(other for other in job.faults if other is not fault))
    return _mean_step_ns(_play(job)) - _mean_step_ns(_play(mended))


def _fault(random: Random, job: Job, timelines: list[Timeline]) -> Fault:
    kind, rank, step = _pick(random, PLANTED), _pick(random, range(job.ranks)), _pick(random, job.step_ids)
    factor = round(LEAST_FACTOR + 0.5 * random.random() ** 2, 3)  # more often mild than grave
    if kind is SlowCompute:
        return SlowCompute(rank, factor)
    if kind is FrequencyDrop:
        return FrequencyDrop(rank, step, int(FULL_MHZ / factor))
    if kind is HostStall:
        pause_ms = round((factor - 1) * _mean_step_ns(timelines) / 1e6, 2)
        return HostStall(rank, step, pause_ms, _pick(random, ("python", "queue", "launch")))
    runs = timelines[rank].communications()
    peers = {run.group.ranks[link.peer] for run in runs for link in run.links[1:] if link.size_bytes > 1 << 20}
    return SlowLink(rank, _pick(random, sorted(peers)), round(LEAST_FACTOR + 4 * random.random() ** 2, 3))


def _mean_step_ns(timelines: list[Timeline]) -> float:
    return fmean(step.end - step.start for timeline in timelines for step in timeline.steps.values())


def _pick(random: Random, choices: Sequence[T]) -> T:
    return choices[int(len(choices) * random.random())]
