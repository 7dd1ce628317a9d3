"""communication.json and communication_matrix.json: by step from a framework, flat from msprof."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from . import analysis
from .analysis import Traffic
from .timeline import CommRun, Timeline

_TRANSPORTS = ("RDMA", "HCCS", "PCIE", "SDMA", "SIO")
_TIME_KEYS = ("Elapse Time(ms)", "Transit Time(ms)", "Wait Time(ms)", "Synchronization Time(ms)", "Idle Time(ms)")
_TRAFFIC_KEYS = ("Transit Size(MB)", "Transit Time(ms)", "Bandwidth(GB/s)")

Json = dict[str, Any]


def write_json(path: Path, content: Any, indent: int | None = None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content, indent=indent), encoding="utf-8")


def write_communication(folder: Path, timeline: Timeline, by_step: bool) -> None:
    runs = timeline.communications()
    if by_step:
        sections: dict[tuple[str, str], list[CommRun]] = defaultdict(list)
        for run in runs:
            sections[analysis.step_key(run)].append(run)
        times: Json = {f"step{step}": {"p2p": {}, "collective": {}} for step in timeline.steps}
        matrix: Json = {f"step{step}": {"p2p": {}, "collective": {}} for step in timeline.steps}
        for (step, kind), section in sections.items():
            times[step][kind] = _operators(section)
            matrix[step][kind] = _matrix(section, by_step)
    else:
        times, matrix = _operators(runs), _matrix(runs, by_step)
    write_json(folder / "communication.json", times)
    write_json(folder / "communication_matrix.json", matrix)


def _operators(runs: list[CommRun]) -> Json:
    operators = {
        f"{run.name}@{run.group.digest}": _summary([run], {"Start Timestamp(us)": run.start / 1000}) for run in runs
    }
    return {**operators, "Total Op Info": _summary(runs, {})} if runs else {}


def _summary(runs: list[CommRun], start: Json) -> Json:
    time = analysis.CommTime(*map(sum, zip(*map(analysis.communication_time, runs), strict=True)))
    traffic = analysis.traffic(runs)
    return {
        "Communication Time Info": {
            **start,
            **{key: ns / 1e6 for key, ns in zip(_TIME_KEYS, time, strict=True)},
            "Wait Time Ratio": round(time.wait / (time.wait + time.transit), 4),
            "Synchronization Time Ratio": round(time.synchronization / (time.synchronization + time.transit), 4),
        },
        "Communication Bandwidth Info": {name: _bandwidth(name, traffic.get(name, Traffic())) for name in _TRANSPORTS},
    }


def _bandwidth(transport: str, traffic: Traffic) -> Json:
    return {
        **dict(zip(_TRAFFIC_KEYS, traffic.figures(), strict=True)),
        "Large Packet Ratio": traffic.large_packet_ratio(transport),
        "Size Distribution": {str(size / 1e6): [count, ns / 1e6] for size, (count, ns) in traffic.packets.items()},
    }


def _matrix(runs: list[CommRun], by_step: bool) -> Json:
    matrix: Json = defaultdict(dict)
    for cell in (analysis.matrix_by_step if by_step else analysis.matrix_by_operator)(runs):
        figures = (cell.link.size_bytes / 1e6, cell.link.duration_ns / 1e6, cell.bandwidth)
        entry: Json = {"Transport Type": cell.link.transport}
        entry.update(zip(_TRAFFIC_KEYS, figures, strict=True))
        if by_step and cell.op_name:
            entry["Op Name"] = cell.op_name
        matrix[f"{cell.label}@{cell.run.group.digest}"][f"{cell.run.member}-{cell.link.peer}"] = entry
    return matrix
