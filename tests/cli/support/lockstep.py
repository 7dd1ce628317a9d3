"""A tiny simulated data-parallel job whose every figure can be worked out on paper.

In each step a rank launches, runs its kernels one after another, and joins one allReduce. That ends TRANSFER after the
last rank has arrived, and the step ends with it. A healthy step is LAUNCH + 2 * KERNEL + TRANSFER = 22 ms.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from .ranks import Value, collective, write_rank

MS = 1_000_000
START, LAUNCH, KERNEL, TRANSFER = 1_767_225_600_000_000_000, MS, 10 * MS, MS


class Kernel(NamedTuple):
    name: str
    ns: int = KERNEL
    shapes: str = "8,8"
    gap_ns: int = 0  # before it
    model: int = 2**32 - 1  # any other is a graph's


HEALTHY = (Kernel("MatMul"), Kernel("MatMulGrad"))
Plan = Callable[[int, int], Sequence[Kernel]]


def scaled(factor: float) -> list[Kernel]:
    return [kernel._replace(ns=round(kernel.ns * factor)) for kernel in HEALTHY]


def write_job(
    root: Path, plan: Plan, ranks: int = 4, steps: int = 2, per_host: int = 2, leave_out: Sequence[str] = ()
) -> Path:
    """`plan(rank, step)` gives the kernels. Each host's clock is 5 ms ahead of the one before."""
    tables: list[dict[str, list[dict[str, Value]]]] = [defaultdict(list) for _ in range(ranks)]
    now = START
    for step in range(steps):
        end = now + LAUNCH + max(sum(k.gap_ns + k.ns for k in plan(rank, step)) for rank in range(ranks)) + TRANSFER
        for rank, rows in enumerate(tables):
            skew = rank // per_host * 5 * MS
            at = now + skew + LAUNCH
            for kernel in plan(rank, step):
                task, start = len(rows["TASK"]), at + kernel.gap_ns
                at = start + kernel.ns
                rows["TASK"].append({"startNs": start, "endNs": at, "globalTaskId": task, "modelId": kernel.model})
                rows["COMPUTE_TASK_INFO"].append(
                    {"globalTaskId": task, "name": kernel.name, "opType": kernel.name, "inputShapes": kernel.shapes}
                )
            rows["COMMUNICATION_OP"].append(collective(step, at, end + skew - at))
            rows["STEP_TIME"].append({"id": step, "startNs": now + skew, "endNs": end + skew})
        now = end
    for rank, rows in enumerate(tables):
        kept = {table: content for table, content in rows.items() if table not in leave_out}
        write_rank(root, rank, host=rank // per_host, device=rank % per_host, **kept)
    return root
