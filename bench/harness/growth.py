"""Ten times the input: more ranks, or a longer one."""

import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from checker import locations
from checker.cache import Cache

from .process import MIB, BenchError, show_times
from .setup import Analysis, Row, Setup, verdict

_FACTOR = 10
_MOST_RATIO = 11
_LONG_JOB = "--healthy --tp 2 --pp 1 --dp 1 --ep 1 --layers 6 --steps"  # 12 steps give a rank of `bench`'s size


@dataclass(frozen=True)
class Growth:
    mode: str
    kind: str  # "ranks" or "length"
    memory_mib: int  # given as --memory, and the target

    method = (
        "Each runs alternately on an input and on ten times that, under `ulimit -n 256`. More ranks are `wide` with "
        "its databases linked under further rank ids. A longer rank is one of `bench`'s size, with 120 steps for 12. "
        "Cores are the large run's CPU time over its wall time."
    )

    @property
    def name(self) -> str:
        return f"growth.{self.kind}.{self.mode}"

    def measure(self, setup: Setup) -> Row:
        flags = ["--json", "--memory", f"{self.memory_mib}M", *(["--rank_list", "0"] if self.kind == "length" else [])]

        def on(profiles: Path) -> Analysis:
            run = setup.ours(profiles, self.mode, flags)
            return replace(run, arguments=["sh", "-c", f"ulimit -n 256 && exec {shlex.join(run.arguments)}"])

        small, large = self._inputs(setup)
        rows = [on(profiles).report()["stats"]["rows"] for profiles in (small, large)]  # this also warms the cache
        if rows[1] < 0.9 * _FACTOR * rows[0]:
            raise BenchError(f"the large run read {rows[1]} rows, and the small one {rows[0]}")
        small_s, large_s, cores, peak_bytes = [], [], [], 0
        for _ in range(setup.repeat):
            small_s.append(on(small).wall_s())
            run = on(large)
            large_s.append(run.wall_s())
            stages = run.last_report()["stats"]["stages"].values()
            cores.append(sum(stage["cpu_ns"] for stage in stages) / 1e9 / large_s[-1])
            peak_bytes = max(peak_bytes, *(stage["peak_bytes"] for stage in stages))
        ratio = median(large_s) / median(small_s)
        targets = [
            verdict(f"{_MOST_RATIO}×", ratio <= _MOST_RATIO),
            verdict(f"{self.memory_mib:,} MiB", peak_bytes <= self.memory_mib * MIB),
        ]
        return {
            "Mode": f"`{self.mode}`",
            "Input": "10,240 ranks" if self.kind == "ranks" else "one long rank",
            "A tenth, ms": show_times(small_s),
            "Whole, ms": show_times(large_s),
            "Ratio": f"{ratio:.1f}×",
            "Cores": f"{median(cores):.1f}",
            "Peak, MiB": f"{peak_bytes / MIB:,.0f}",
            "Targets": "; ".join(targets),
        }

    def _inputs(self, setup: Setup) -> list[Path]:
        if self.kind == "ranks":
            return [repeated(setup, copies)[0] for copies in (1, _FACTOR)]
        cache = Cache(locations.input_cache())
        return [cache.simulated("bench", 1, [*_LONG_JOB.split(), str(12 * factor)]) for factor in (1, _FACTOR)]


def repeated(setup: Setup, copies: int) -> tuple[Path, int]:
    """The `wide` preset's databases under further rank ids, and how many ranks that makes."""
    databases = sorted(setup.profiles("wide").rglob("ascend_pytorch_profiler_*.db"))
    folder = setup.scratch / f"wide-x{copies}"
    for copy in range(0 if folder.exists() else copies):
        for database in databases:
            rank = copy * len(databases) + int(re.findall(r"\d+", database.name)[0])
            output = folder / f"simulated_{rank}_20260101000000000_ascend_pt/ASCEND_PROFILER_OUTPUT"
            output.mkdir(parents=True)
            (output / f"ascend_pytorch_profiler_{rank}.db").symlink_to(database.resolve())
    return folder, copies * len(databases)
