"""The wall time and the peak memory of one command."""

import json
import os
import shlex
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from checker.process import isolated_environment, started

SAMPLE_INTERVAL_MS = 10
MIB = 1 << 20
_LOG_LINES = 10
_KIB = 1024


class BenchError(Exception):
    """There is no figure to report."""


@dataclass(frozen=True)
class Command:
    arguments: Sequence[str]
    folder: Path  # for its log and its home

    def wall_s(self) -> float:
        with self._started() as (process, start_s):
            process.wait()
            return time.perf_counter() - start_s

    def wall_s_within(self, limit_s: float) -> float | None:
        """None if it had to be stopped."""
        with suppress(subprocess.TimeoutExpired), self._started() as (process, start_s):
            process.wait(limit_s)
            return time.perf_counter() - start_s
        return None

    def max_rss_bytes(self) -> int:
        """Through GNU time, since the kernel would count this interpreter's memory against a child of our own."""
        report = self.folder / "max-rss.txt"
        with self._started("time", "--format=%M", f"--output={report}") as (process, _):
            process.wait()
        return int(report.read_text()) * _KIB

    def peak_pss_bytes(self) -> int:
        """Of all its processes together. PSS counts a page that they have in common once."""
        peak = 0
        with self._started() as (process, _):
            while process.poll() is None:
                peak = max(peak, _session_pss_bytes(process.pid))
                time.sleep(SAMPLE_INTERVAL_MS / 1000)
        return peak

    def report(self) -> dict[str, Any]:
        """Runs it, and returns the JSON that it printed last."""
        self.wall_s()
        return self.last_report()

    def last_report(self) -> dict[str, Any]:
        return dict(json.loads(self.log().splitlines()[-1]))

    def log(self) -> str:
        return (self.folder / "log.txt").read_text(errors="replace")

    def log_tail(self) -> str:
        return "\n".join(self.log().splitlines()[-_LOG_LINES:])

    @contextmanager
    def _started(self, *launcher: str) -> Iterator[tuple["subprocess.Popen[bytes]", float]]:
        command, environment = [*launcher, *self.arguments], isolated_environment(self.folder / "home")
        with (self.folder / "log.txt").open("wb") as log:
            start_s = time.perf_counter()
            with started(command, environment, log, BenchError) as process:
                yield process, start_s
        if process.returncode:
            raise BenchError(f"exit code {process.returncode}: {shlex.join(command)}\n{self.log_tail()}")


def show_times(times_s: Sequence[float]) -> str:
    """In milliseconds: the median, and the range."""
    low, median, high = (1000 * time_s for time_s in (min(times_s), statistics.median(times_s), max(times_s)))
    digits = 1 if median < 100 else 0
    return f"{median:,.{digits}f} ({low:,.{digits}f}–{high:,.{digits}f})"


def _session_pss_bytes(session: int) -> int:
    total = 0
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):  # it has just ended
            if os.getsid(int(pid)) == session:
                lines = Path("/proc", pid, "smaps_rollup").read_text().splitlines()
                total += sum(int(line.split()[1]) * _KIB for line in lines if line.startswith("Pss:"))
    return total
