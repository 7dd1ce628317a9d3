"""The program that every rank runs, and the job's folders. truth.json lists each kernel and operator that ran."""

import json
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .capture import Capture
from .framework import Framework
from .graphs import CAPTURED_MODELS, capture_graph, trace_step
from .kfc import Group
from .samples import add_samples
from .stream import Stream
from .worker import Transfer, Worker

HCCS_BYTES, RDMA_BYTES = 40_000_000, 600_000
_ON_CHIP, _HCCS, _ROCE, _SDMA, _RDMA, _NOTIFY, _PAYLOAD = 0, 1, 3, 0, 1, 0, 1
_KFC_GROUPS = (("expanded", 20), ("fused", 30))
_KERNELS = (("MatMul", "cube", 3), ("Add", "vector", 3), ("FlashAttention", "mix", 8), ("Unique", "cpu", 2))


def _option(default: Any, about: str) -> Any:
    return field(default=default, metadata={"about": about})


@dataclass(frozen=True)
class Job:
    ranks: int = _option(4, "processes, in pairs")
    devices: int = _option(1, "devices of each process")
    steps: int = _option(2, "steps")
    layers: int = _option(3, "layers of each step")
    level: int = _option(1, "the profiler's level, 0 or 1")
    metrics: str = _option("PipeUtilization", "the group of counters")
    pytorch: bool = _option(False, "put each PROF_ folder in an *_ascend_pt, beside a FRAMEWORK")
    chip: str = _option("910B", "910B, 910 or 310P")
    kfc: bool = _option(False, "add communication that the AI CPU expands, of HCCL and of MC2")
    graphs: bool = _option(False, "add a step trace, and graphs that are captured and replayed")
    samples: bool = _option(False, "add the samples of memory and links")
    version: str = _option("1.0", "the layout of the samples of memory, 1.0 or 2.0")
    slice_bytes: int = _option(2_000_003, "the size of a slice")
    seed: int = _option(1, "seed")


def _exchange(rng: random.Random, copy: str, peer: int) -> list[Transfer]:
    return [
        Transfer("Memcpy", 400, size_bytes=4096, link=_ON_CHIP, transport=_SDMA),
        Transfer("Notify_Wait", 20 * rng.randrange(10, 400), peer),
        Transfer(copy, 20 * rng.randrange(100, 200), peer, HCCS_BYTES, _HCCS, _SDMA),
        Transfer(copy, 20 * rng.randrange(10, 20), peer, HCCS_BYTES // 100, _HCCS, _SDMA),
        Transfer("Notify_Wait", 20 * rng.randrange(10, 50), peer),
    ]


def _send(rng: random.Random, peer: int) -> list[Transfer]:
    payload = Transfer("RDMASend", 200, peer, RDMA_BYTES // 2, _ROCE, _RDMA, _PAYLOAD)
    notify = Transfer("RDMASend", 200, peer, 4, _ROCE, _RDMA, _NOTIFY)
    return [payload, payload, notify, Transfer("Notify_Wait", 20 * rng.randrange(200, 400), peer)]


def _run_step(job: Job, worker: Worker, rank: int) -> None:
    rng, member, pair = worker.rng, rank % 2, f"pair_{rank // 2}"
    worker.copy(2500, 1024)
    for _ in range(job.layers):
        with worker.mstx_range("layer"):
            for kernel in _KERNELS:
                worker.kernel(*kernel)
        worker.record_event()
        worker.communicate("allReduce", pair, member, [_exchange(rng, "Reduce_Inline", 1 - member)], fused=True)
    with worker.mstx_range("a message that is too long for one record, " * 5):
        planes = [_exchange(rng, "Memcpy", 1 - member) for _ in worker.planes]
        worker.communicate("allGather", pair, member, planes, fused=False)
    transfers = [Transfer("Notify_Wait", 20 * rng.randrange(200, 900), 0)] if member else _send(rng, 1)
    worker.communicate("receive" if member else "send", f"pipe_{rank // 2}", member, [transfers], fused=False)


def _run(job: Job, worker: Worker, rank: int) -> None:
    graph_stream = Stream(worker.capture, worker.device, 9)
    graph = worker.load_graph(graph_stream)
    replayed = [kernel for model in CAPTURED_MODELS * job.graphs for kernel in capture_graph(worker, model)]
    groups = [Group(worker, f"{name}_{rank // 2}", rank % 2, first) for name, first in _KFC_GROUPS * job.kfc]
    if job.samples:
        add_samples(worker.capture, worker.device)
    for step in range(1, job.steps + 1):
        start_ns = worker.tick()
        _run_step(job, worker, rank)
        if job.pytorch:
            worker.annotate()
        for task in graph:
            worker.run("Graphed", "vector", graph_stream, task)
        for op_type, stream, task in replayed:
            stream.free_ns = max(other.free_ns for other in (stream, graph_stream, *worker.planes))
            worker.run(op_type, "vector", stream, task)
        for group, expand in zip(groups, (Group.all_reduce, Group.fused_all_reduce), strict=False):
            main, other = (_exchange(worker.rng, "Reduce_Inline", 1 - group.member) for _ in group.planes)
            expand(group, [[Transfer("Notify_Wait", 1200), *main], other[3:4]])
        streams = (worker.compute, graph_stream, *worker.planes, *(stream for _, stream, _ in replayed))
        worker.now_ns = max(stream.free_ns for stream in (*streams, *(group.kernels for group in groups)))
        if job.graphs:
            trace_step(worker, graph_stream, step)
        worker.framework.operator(f"ProfilerStep#{step}", worker.python_thread, start_ns, worker.tick())


def simulate(job: Job, output: Path) -> None:
    truth = {}
    for rank in range(job.ranks):
        devices = [(rank * job.devices + i) % max(8, job.devices) for i in range(job.devices)]
        capture = Capture(rank, devices, job.level, job.metrics, job.chip, job.version)
        framework = Framework(capture.pid)
        workers = [
            Worker(capture, framework, device, random.Random(f"{job.seed} {rank} {device}")) for device in devices
        ]
        for worker in workers:
            _run(job, worker, rank)
        folder = output / f"simulated_{capture.pid}_20260528202640000_ascend_pt" if job.pytorch else output
        if job.pytorch:
            framework.write(folder, rank, job.ranks)
        end_ns = max(worker.now_ns for worker in workers) // 1000 * 1000 + 1_000_000
        capture.write(folder / f"PROF_{rank + 1:06}_20260528202640000_SIMULATED", end_ns, job.slice_bytes)
        truth[rank] = [entry for worker in workers for entry in worker.truth]
    (output / "truth.json").write_text(json.dumps(truth))
