"""Profiles that are not in the page cache, and storage that answers late."""

import os
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from checker import identity

from .calls import calls_of, traced
from .process import MIB, BenchError, show_times
from .setup import Analysis, Row, Setup

_DELAYED = "openat,newfstatat,statx,access,readlink,getdents64,fcntl,pread64"
_DELAY_US = 1000


@dataclass(frozen=True)
class Storage:
    mode: str
    preset: str

    method = (
        "For a cold run, the profiles' content is dropped from the page cache; their folders stay cached, and a "
        "virtual disk's host may cache more. For a late one, strace delays each open, stat, listing, lock and read by "
        "1 ms. Calls and bytes are the late run's; in a row, those calls would take as many milliseconds. The results "
        "are identical."
    )

    @property
    def name(self) -> str:
        return f"storage.{self.mode}.{self.preset}"

    def measure(self, setup: Setup) -> Row:
        profiles = setup.profiles(self.preset)

        def plain() -> Analysis:
            return setup.ours(profiles, self.mode, ["--json"])

        run = plain()
        warm, expected = run.report(), identity.take(run.output)
        warm_s, cold_s, late_s = [], [], []
        for _ in range(setup.repeat):
            _evict(profiles)
            cold_s.append(plain().wall_s())
            warm_s.append(plain().wall_s())
            run = traced(plain(), f"--trace={_DELAYED}", f"--inject={_DELAYED}:delay_enter={_DELAY_US}")
            late_s.append(run.wall_s())
        if problems := list(identity.differences(expected, identity.take(run.output))):
            raise BenchError("\n".join(["the results are not identical", *problems]))
        calls, ranks = sum("DELAYED" in line for line in calls_of(run)), len(list(profiles.glob("*_ascend_pt")))
        return {
            "Mode": f"`{self.mode}`",
            "Preset": f"`{self.preset}`",
            "Warm, ms": show_times(warm_s),
            "Cold, ms": show_times(cold_s),
            "Late, ms": show_times(late_s),
            "Calls under way": f"{calls * _DELAY_US / 1e6 / median(late_s):.1f}",
            "Calls a rank": f"{calls / ranks:,.0f}",
            "MiB a rank": f"{run.last_report()['stats']['read_bytes'] / ranks / MIB:,.2f}",
            "When warm": f"{warm['stats']['read_bytes'] / ranks / MIB:,.2f}",
        }


def _evict(profiles: Path) -> None:
    for path in profiles.rglob("*.db"):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
