"""A simulated inference worker: a step is a host gap, an upload, layers of kernels and a collective, and a download."""

import csv
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from .ranks import Value, write_rank

US = 1000
EPOCH_NS = 1_760_000_000_000_000_123
LAYERS = 8
NO_GRAPH = 2**32 - 1
ATTENTION = {"prefill": "UnpadFlashAttentionBF16NdKernel", "decode": "PagedAttentionMaskNdKernel"}


@dataclass(frozen=True)
class Load:
    """One phase's durations, in microseconds."""

    matmul: int = 400
    attention: int = 100
    collective: int = 10
    launch_gap: int = 1
    step_gap: int = 20
    upload: int = 3
    download: int = 3
    elements: int = 4096
    mac: float = 0.7
    mte2: float = 0.3
    graph: int = NO_GRAPH


@dataclass
class Worker:
    random: Random = field(default_factory=lambda: Random(0))
    noise: float = 0
    names_attention: bool = True
    marks: str | None = None  # "steps" or "phases"
    now: int = EPOCH_NS
    tables: dict[str, list[dict[str, Value]]] = field(default_factory=lambda: defaultdict(list))

    def run(self, prefill: Load, decode: Load, phases: str = "pdddddpddddd") -> "Worker":
        for number, letter in enumerate(phases):
            phase, load = ("prefill", prefill) if letter == "p" else ("decode", decode)
            start = self.now
            self._step(phase, load)
            if self.marks == "steps":
                self.tables["STEP_TIME"].append({"id": number, "startNs": start, "endNs": self.now})
            if self.marks == "phases":
                name = (
                    "execute_context_1(900)_generation_0(0)"
                    if letter == "p"
                    else "execute_context_0(0)_generation_8(8)"
                )
                self.tables["PYTORCH_API"].append({"name": name, "startNs": start, "endNs": self.now})
        return self

    def write(self, root: Path, rank: int = 0) -> Path:
        write_rank(root, rank, host=1, device=rank, **self.tables)
        return root

    def write_kernel_list(self, path: Path) -> Path:
        """The kernels and collectives alone, as kernel_details.csv has them."""
        kinds = {row["globalTaskId"]: row["opType"] for row in self.tables["COMPUTE_TASK_INFO"]}
        rows = [(kinds[t["globalTaskId"]], "AI_CORE", t) for t in self.tables["TASK"] if t["globalTaskId"] in kinds]
        rows += [(op["opName"], "HCCL", op) for op in self.tables["COMMUNICATION_OP"]]
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["Name", "Type", "Accelerator Core", "Start Time(us)", "Duration(us)"])
            for name, core, row in rows:
                start, end = int(str(row["startNs"])), int(str(row["endNs"]))
                writer.writerow([name, name, core, f"{start // US}.{start % US:03}", (end - start) / US])
        return path

    def _spend(self, us: int) -> dict[str, Value]:
        start = self.now
        self.now += round(us * US * (1 + self.random.uniform(-self.noise, self.noise)))
        return {"startNs": start, "endNs": self.now}

    def _task(self, kind: str, us: int, graph: int = NO_GRAPH) -> int:
        number = len(self.tables["TASK"])
        self.tables["TASK"].append({"globalTaskId": number, "taskType": kind, "modelId": graph, **self._spend(us)})
        return number

    def _kernel(self, kind: str, us: int, load: Load) -> None:
        gap = self._spend(load.launch_gap)
        if load.graph == NO_GRAPH:
            self.tables["PYTORCH_API"] += [{"name": "aten::op", **gap}] * 20
        number = self._task("KERNEL_AICORE", us, load.graph)
        shapes = {"inputShapes": '"1000,2000;2000,5000"', "outputShapes": '"1000,5000"'}
        self.tables["COMPUTE_TASK_INFO"].append({"globalTaskId": number, "name": kind, "opType": kind, **shapes})
        for name, value in (("aic_mac_ratio", load.mac), ("aic_mte2_ratio", load.mte2)):
            self.tables["TASK_PMU_INFO"].append({"globalTaskId": number, "name": name, "value": value})

    def _copy(self, operation: int, us: int) -> None:
        number = self._task("MEMCPY_ASYNC", us)
        self.tables["MEMCPY_INFO"].append({"globalTaskId": number, "memcpyOperation": operation})

    def _step(self, phase: str, load: Load) -> None:
        self.tables["PYTORCH_API"].append({"name": "aten::prepare", **self._spend(load.step_gap)})
        self._copy(1, load.upload)
        for _ in range(LAYERS):
            self._kernel("MatMulV3", load.matmul, load)
            self._kernel(ATTENTION[phase] if self.names_attention else "FusedInferAttentionScore", load.attention, load)
            self._kernel("AddRmsNorm", 10, load)
            operators = self.tables["COMMUNICATION_OP"]
            name = f"hcom_allReduce__576_{len(operators)}_1"
            facts: dict[str, Value] = {
                "opName": name,
                "opType": "hcom_allReduce_",
                "count": load.elements,
                "dataType": 3,
            }
            operators.append(facts | self._spend(load.collective))
        self._kernel("ArgMaxV2", 10, load)
        start = self.now
        self._copy(2, load.download)
        self.tables["CANN_API"].append({"name": "aclrtSynchronizeStream", "startNs": start, "endNs": self.now})
