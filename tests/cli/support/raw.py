"""Simulated raw jobs, and reading what `export` wrote for them."""

import csv
import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from raw_simulator.job import Job, simulate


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


def exported_rows(folder: Path, sql: str) -> list[Any]:
    (path,) = folder.glob("msprof_*.db")
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def exported_file(folder: Path, stem: str) -> Path:
    (path,) = folder.glob(f"mindstudio_profiler_output/{stem}_2*")
    return path


def exported_csv(folder: Path, stem: str) -> list[dict[str, str]]:
    with exported_file(folder, stem).open(newline="") as file:
        return list(csv.DictReader(file))
