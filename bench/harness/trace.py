"""The reader of trace_view.json alone, through the program built from bench/trace.c."""

import json
import time
from dataclasses import dataclass
from statistics import median

from .process import BenchError, Command
from .setup import Row, Setup, verdict


@dataclass(frozen=True)
class Trace:
    size_mb: int
    mb_per_s: float  # the targets
    spare_mb: float

    name = "trace"
    method = (
        "The simulated trace of one `small-text` rank is repeated into one large array. `bench_trace` reads it into "
        "its tables on one thread, from a warm cache, and must find every event and every CANN call. msprof-analyze's "
        "summaries refuse text, so the reference is Python's `json.loads`, on one copy of the trace."
    )

    def measure(self, setup: Setup) -> Row:
        piece = min(setup.profiles("small-text").rglob("trace_view.json")).read_bytes()
        copies = self.size_mb * 10**6 // len(piece) + 1
        path = setup.scratch / "trace_view.json"
        with path.open("wb") as file:
            for copy in range(copies):
                file.write((b"," if copy else b"[") + piece[1:-1])
            file.write(b"]")
        size_mb = path.stat().st_size / 1e6
        command = Command([str(setup.binary.with_name("bench_trace")), str(path)], setup.scratch)

        rates, python_rates = [], []
        for _ in range(setup.repeat):
            start_s = time.perf_counter()
            events = json.loads(piece)
            python_rates.append(len(piece) / 1e6 / (time.perf_counter() - start_s))
            command.wall_s()
            report = json.loads(command.log())
            calls = sum("level" in event.get("args", ()) for event in events)
            if (report["events"], report["calls"]) != (copies * len(events), copies * calls):
                raise BenchError(f"the reader saw {report['events']} events and {report['calls']} calls")
            rates.append(size_mb / (report["scan_ns"] / 1e9))
        path.unlink()
        rate, spare_mb = median(rates), (report["peak_bytes"] - report["kept_bytes"]) / 1e6
        return {
            "File, MB": f"{size_mb:,.0f}",
            "MB a second": f"{rate:,.0f} ({min(rates):,.0f} to {max(rates):,.0f})",
            "Against `json.loads`": f"{rate / median(python_rates):.1f}x",
            "Columns kept, MB": f"{report['kept_bytes'] / 1e6:,.0f}",
            "Other memory, MB": f"{spare_mb:,.0f}",
            "Target": verdict(
                f"{self.mb_per_s:g} MB/s, {self.spare_mb:g} MB", rate >= self.mb_per_s and spare_mb < self.spare_mb
            ),
        }
