"""Reading the trace of `-m timeline`, and checking it against the rules of the Trace Event Format."""

import json
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from .outputs import Output


class Slice(NamedTuple):
    rank: int
    track: str
    name: str
    category: str
    start_ns: int  # on the common clock
    duration_ns: int
    arguments: dict[str, str]


def trace_path(output: Output) -> Path:
    return output.folder / "Timeline" / "trace.json"


def read_slices(output: Output) -> list[Slice]:
    trace = json.loads(trace_path(output).read_text(encoding="utf-8"), parse_float=Decimal)
    origin_ns = int(trace["otherData"]["origin_ns"])
    events = trace["traceEvents"]
    assert {event["ph"] for event in events} == {"M", "X"}
    processes, threads = _names(events, "process_name"), _names(events, "thread_name")
    assert len({tid for _, tid in processes | threads}) == len(processes) + len(threads), "an id is used twice"
    open_ends: dict[int, list[int]] = defaultdict(list)
    last_start: dict[int, int] = defaultdict(int)
    slices = []
    for event in (event for event in events if event["ph"] == "X"):
        pid, tid, start, duration = event["pid"], event["tid"], _ns(event["ts"]), _ns(event["dur"])
        assert start >= last_start[tid], f"out of order: {event}"
        last_start[tid], ends = start, open_ends[tid]
        while ends and ends[-1] <= start:
            ends.pop()
        assert not ends or start + duration <= ends[-1], f"it crosses an earlier slice: {event}"
        ends.append(start + duration)
        rank, track = int(processes[pid, pid].removeprefix("Rank ")), threads[pid, tid]
        slices.append(
            Slice(rank, track, event["name"], event["cat"], origin_ns + start, duration, event.get("args", {}))
        )
    return slices


def _names(events: list[dict[str, Any]], kind: str) -> dict[tuple[int, int], str]:
    return {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["ph"] == "M" and e["name"] == kind}


def _ns(microseconds: int | Decimal) -> int:
    """Exact, and the same for readers that round a double and for those that truncate it."""
    ns, as_double = int(microseconds * 1000), float(microseconds) * 1000
    assert ns == int(as_double) == round(as_double) >= 0
    return ns
