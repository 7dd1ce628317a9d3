"""One mode on several threads, against one thread."""

from dataclasses import dataclass
from statistics import median

from checker import identity

from .process import BenchError, show_times
from .setup import Analysis, Row, Setup, verdict


@dataclass(frozen=True)
class Scaling:
    mode: str
    preset: str
    jobs: int
    speedup: float  # the target

    method = "One thread and several (`--jobs`) run alternately, after an untimed run of each with identical results."

    @property
    def name(self) -> str:
        return f"threads.{self.mode}"

    def measure(self, setup: Setup) -> Row:
        if setup.cores < self.jobs:
            raise BenchError(f"needs {self.jobs} cores")
        profiles = setup.profiles(self.preset)

        def on(jobs: int) -> Analysis:
            return setup.ours(profiles, self.mode, ["--jobs", str(jobs)])

        if problems := list(identity.differences(_output(on(1)), _output(on(self.jobs)))):
            raise BenchError("\n".join(["the results are not identical", *problems]))

        one_s, several_s = [], []
        for _ in range(setup.repeat):
            one_s.append(on(1).wall_s())
            several_s.append(on(self.jobs).wall_s())
        speedup = median(one_s) / median(several_s)
        return {
            "Mode": f"`{self.mode}`",
            "Preset": f"`{self.preset}`",
            "Threads": str(self.jobs),
            "One, ms": show_times(one_s),
            "Several, ms": show_times(several_s),
            "Speed-up": f"{speedup:.2f}×",
            "Target": verdict(f"{self.speedup:g}×", speedup >= self.speedup),
        }


def _output(run: Analysis) -> identity.Exact:
    run.wall_s()
    return identity.take(run.output)
