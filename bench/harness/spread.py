"""What workers and the cache cost, how fast the coordinator is, and how the reduce grows with the ranks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from checker import identity

from .growth import repeated
from .process import MIB, BenchError, Command, show_times
from .setup import Analysis, Row, Setup, verdict

SUMMARIES = "hccl_sum,cann_api_sum,compute_op_sum,mstx_sum"


@dataclass(frozen=True)
class Overhead:
    kind: str  # "workers" or "cache"
    preset: str
    most: float | None = None  # the target, as a share of the plain run's time

    method = (
        "The four summaries in one run on threads with `--no_cache`, alternately with the same on as many one-thread "
        "workers over loopback (their start and end included), or with an empty cache. The results are identical."
    )

    @property
    def name(self) -> str:
        return f"{self.kind}.{self.preset}"

    def measure(self, setup: Setup) -> Row:
        def plain(*flags: str) -> Analysis:
            return setup.ours(setup.profiles(self.preset), SUMMARIES, ["--jobs", str(setup.cores), *flags])

        def other() -> Analysis:
            if self.kind == "workers":
                return plain("--local_workers", str(setup.cores))
            run = plain()
            return replace(run, arguments=[word for word in run.arguments if word != "--no_cache"])

        outputs = []
        for is_plain in (True, False):
            run = plain() if is_plain else other()
            run.wall_s()
            outputs.append(identity.take(run.output))
        if problems := list(identity.differences(*outputs)):
            raise BenchError("\n".join(["the results are not identical", *problems]))
        plain_s, other_s = zip(*((plain().wall_s(), other().wall_s()) for _ in range(setup.repeat)), strict=True)
        extra = median(other_s) / median(plain_s) - 1
        return {
            "With": "workers" if self.kind == "workers" else "filling the cache",
            "Preset": f"`{self.preset}`",
            "Plain, ms": show_times(plain_s),
            "With it, ms": show_times(other_s),
            "Extra": f"{extra:+.0%}",
            "Target": verdict(f"{self.most:.0%}", extra <= self.most) if self.most else "",
        }


@dataclass(frozen=True)
class Dispatch:
    workers: int
    shards: int
    shards_per_s: float  # the target

    name = "coordinator"
    method = (
        "`bench_coordinator` runs the real coordinator against stand-in workers, each a CURVE connection on loopback "
        "that answers at once with an empty partial. They share its cores."
    )

    def measure(self, setup: Setup) -> Row:
        program = setup.binary.with_name("bench_coordinator")
        command = Command([str(program), str(self.workers), str(self.shards)], setup.scratch)
        reports = [command.report() for _ in range(setup.repeat)]
        if any(report["partials"] != self.shards for report in reports):
            raise BenchError("some partials did not arrive")
        rate = self.shards / median(report["wall_ns"] / 1e9 for report in reports)
        return {
            "Workers": str(self.workers),
            "Shards": f"{self.shards:,}",
            "Shards a second": f"{rate:,.0f}",
            "Its CPU a shard, µs": f"{median(report['cpu_ns'] for report in reports) / self.shards / 1e3:.0f}",
            "Peak, MiB": f"{max(report['peak_bytes'] for report in reports) / MIB:.0f}",
            "Target": verdict(f"{self.shards_per_s:,g}", rate >= self.shards_per_s),
        }


@dataclass(frozen=True)
class ReduceShare:
    copies: int  # of the `wide` preset
    flags: Sequence[str] = ()

    method = (
        "The four summaries in one run, by the stages of `--json`. Beyond 1,024 ranks, the databases of `wide` are "
        "linked under further rank ids."
    )

    @property
    def name(self) -> str:
        return f"reduce.x{self.copies}" + "".join(self.flags).replace("--", ".")

    def measure(self, setup: Setup) -> Row:
        profiles, ranks = repeated(setup, self.copies)
        runs = (setup.ours(profiles, SUMMARIES, ["--json", *self.flags]) for _ in range(setup.repeat + 1))
        stats = [run.report()["stats"] for run in runs][1:]
        times_s = {name: [each["stages"][name]["wall_ns"] / 1e9 for each in stats] for name in stats[0]["stages"]}
        return {
            "Ranks": f"{ranks:,}",
            "Flags": " ".join(f"`{flag}`" for flag in self.flags),
            **{f"{name.capitalize()}, ms": show_times(times) for name, times in times_s.items()},
            "Reduce's share": f"{median(times_s['reduce']) / sum(map(median, times_s.values())):.0%}",
            "Partials, MiB": f"{stats[0]['partial_bytes'] / MIB:,.0f}",
            "Peak, MiB": f"{max(each['stages']['write']['peak_bytes'] for each in stats) / MIB:,.0f}",
        }
