"""Simulated raw jobs, and reading what `export` wrote for them."""

import csv
import json
import os
import shlex
import signal
import sqlite3
import subprocess
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import pytest

from raw_simulator.job import Job, simulate

from .tool import TIMEOUT_S

KERNELS = """SELECT startNs, endNs - startNs, value, deviceId FROM TASK JOIN COMPUTE_TASK_INFO USING (globalTaskId)
    JOIN STRING_IDS ON id = opType ORDER BY startNs, deviceId"""
OPERATORS = """SELECT startNs, endNs - startNs, value, deviceId FROM COMMUNICATION_OP JOIN STRING_IDS ON id = opType
    ORDER BY startNs, deviceId"""


def raw_job(folder: Path, **options: Any) -> Path:
    simulate(Job(**options), folder)
    return folder


def capture_of(job: Path, rank: int = 0) -> Path:
    (capture,) = job.glob(f"**/PROF_{rank + 1:06}_*")
    return capture


def planted(job: Path, kind: str, rank: int = 0) -> list[dict[str, Any]]:
    """The kernels or communication operators that the simulator ran, by start."""
    entries: list[dict[str, Any]] = json.loads((job / "truth.json").read_text())[str(rank)]
    return sorted((entry for entry in entries if entry["kind"] == kind), key=lambda entry: int(entry["start_ns"]))


def as_rows(entries: list[dict[str, Any]]) -> list[Any]:
    """As KERNELS and OPERATORS give them."""
    return sorted((entry["start_ns"], entry["duration_ns"], entry["type"], entry["device"]) for entry in entries)


def run_peer(variable: str, *arguments: str | Path) -> None:
    """Runs the command that the variable holds. Without one, the test is skipped."""
    if not (command := shlex.split(os.environ.get(variable, ""))):
        pytest.skip(f"needs a peer: set {variable}")
    null = subprocess.DEVNULL
    with subprocess.Popen([*command, *arguments], stdin=null, stdout=null, start_new_session=True) as process:
        try:
            assert process.wait(TIMEOUT_S) == 0
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def exported_rows(folder: Path, sql: str) -> list[Any]:
    (path,) = folder.glob("msprof_*.db")
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def exported_file(folder: Path, stem: str) -> Path:
    (path,) = folder.glob(f"mindstudio_profiler_output/{stem}_2*")
    return path


def exported_events(folder: Path) -> list[dict[str, Any]]:
    events: list[dict[str, Any]] = json.loads(exported_file(folder, "msprof").read_text())
    return events


def exported_csv(folder: Path, stem: str) -> list[dict[str, str]]:
    with exported_file(folder, stem).open(newline="") as file:
        return list(csv.DictReader(file))
