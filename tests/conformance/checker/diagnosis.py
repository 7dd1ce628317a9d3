"""Judging `diagnose` against what the simulator planted."""

import fcntl
import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simulator import random_jobs

BLAMING_CAUSES = frozenset({"slow_compute", "frequency_drop", "host_stall", "slow_link", "late_arrival"})
SAVING_TOLERANCE = 0.15

Record = Mapping[str, Any]


@dataclass(frozen=True)
class Case:
    """The answers lie beside the profiles' folder, so that the analysis cannot read them."""

    profiles: Path
    ranks: int
    faults: Sequence[Record]  # each with the `saving_ns` of taking it away

    def fault_named_by(self, finding: Record) -> Record | None:
        """The planted fault that has the finding's cause and exactly its ranks."""
        named = (finding["cause"], set(finding["ranks"]))
        return next((fault for fault in self.faults if (fault["kind"], ranks_of(fault)) == named), None)


def ranks_of(fault: Record) -> set[int]:
    return {fault["rank"], fault.get("peer", fault["rank"])}


def is_close(finding: Record, fault: Record) -> bool:
    return bool(abs(finding["saving_ns"] - fault["saving_ns"]) <= SAVING_TOLERANCE * abs(fault["saving_ns"]))


def blames(findings: Sequence[Record]) -> bool:
    return any(finding["cause"] in BLAMING_CAUSES for finding in findings)


def make_case(root: Path, seed: int, is_faulty: bool) -> Case:
    """Simulates the job unless `root` has it already. Several runs may share `root`."""
    folder = root / f"{'faulty' if is_faulty else 'healthy'}-{seed}"
    answers, profiles = folder / "answers.json", folder / "profiles"
    root.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not answers.exists():
            shutil.rmtree(folder, ignore_errors=True)
            job = random_jobs.faulty_job(seed) if is_faulty else random_jobs.healthy_job(seed)
            random_jobs.write(job, profiles)
            planted = random_jobs.planted(job)
            faults = [fault.describe() | {"saving_ns": random_jobs.saving_ns(job, fault)} for fault in planted]
            answers.write_text(json.dumps({"ranks": job.ranks, "faults": faults}))
        return Case(profiles, **json.loads(answers.read_text()))
