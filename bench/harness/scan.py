"""The page scanner alone, through the program built from bench/scan.c."""

import json
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from checker import readers

from .process import BenchError, Command, show_times
from .setup import Row, Setup, verdict


@dataclass(frozen=True)
class Scan:
    preset: str
    rows_per_s: float  # the target

    method = (
        "`bench_scan` decodes `CANN_API` of every rank on one thread, and also only reads the same pages. "
        "Its count of rows must be libsqlite3's."
    )

    @property
    def name(self) -> str:
        return f"scan.{self.preset}"

    def measure(self, setup: Setup) -> Row:
        databases = sorted(setup.profiles(self.preset).rglob("ascend_*_profiler_*.db"))
        command = Command([str(setup.binary.with_name("bench_scan")), *map(str, databases)], setup.scratch)
        rows = sum(map(_count_rows, databases))  # which also warms the cache

        scan_s, read_s = [], []
        for _ in range(setup.repeat):
            command.wall_s()
            report = json.loads(command.log())
            if report["rows"] != rows:
                raise BenchError(f"the scanner saw {report['rows']} rows, and libsqlite3 {rows}")
            scan_s.append(report["scan_ns"] / 1e9)
            read_s.append(report["read_ns"] / 1e9)
        rate = rows / median(scan_s)
        return {
            "Preset": f"`{self.preset}`",
            "Rows": f"{rows:,}",
            "Scan, ms": show_times(scan_s),
            "Only reading, ms": show_times(read_s),
            "Reading's share": f"{median(read_s) / median(scan_s):.0%}",
            "Million rows a second": f"{rate / 1e6:.0f}",
            "Target": verdict(f"{self.rows_per_s / 1e6:g}", rate >= self.rows_per_s),
        }


def _count_rows(database: Path) -> int:
    with closing(readers.connect(database)) as db:
        return int(db.execute("SELECT count(*) FROM CANN_API").fetchone()[0])
