"""The runs that faults are injected into. Each finds an earlier run's output where it writes its own."""

import json
import shlex
import shutil
import tarfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from checker import locations
from checker.cache import Cache, writable_copy
from support.lockstep import HEALTHY, write_job
from support.nights import night
from support.raw import raw_job

# Small, so that every call of a run can be tried.
TINY = ["--healthy", "--tp", "1", "--pp", "2", "--dp", "2", "--ep", "1", "--steps", "2", "--layers", "2"]


def tiny(preset: str, seed: int = 1) -> Path:
    return Cache(locations.input_cache()).simulated(preset, seed, TINY)


def databases(folder: Path, seed: int = 1) -> None:
    writable_copy(tiny("small", seed), folder)


def long_result(folder: Path, seed: int = 1) -> None:
    """With a recipe whose table is written page by page, in several writes."""
    databases(folder, seed)
    (folder / "long.sql").write_text(
        "-- @recipe 1\n-- @help Many rows\n-- @map sums\nSELECT sum(durationNs) AS ns FROM collectives;\n"
        "-- @reduce Long Many rows.\nWITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 700) "
        "SELECT rank, i, ns, printf('%400d', i) AS wide FROM sums, n;\n"
    )


def texts(folder: Path, seed: int = 1) -> None:
    writable_copy(tiny("small-text", seed), folder)


def raw(folder: Path, seed: int = 1) -> None:
    raw_job(folder, ranks=2, layers=1, seed=seed)


def archive(folder: Path, seed: int = 1) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    with tarfile.open(folder / "job.tar.gz", "w:gz", compresslevel=1) as tar:
        for rank in sorted(tiny("small", seed).glob("*_ascend_pt"))[:2]:
            tar.add(rank, rank.name)


def nights(folder: Path, seed: int = 1) -> None:
    for day in (1, 2, 3):
        write_job(folder / night(day), lambda rank, step: HEALTHY, ranks=2)
    for name, pattern in (("earlier", "2026-*[12]"), ("nightly", "2026-*")):
        job = {"name": "train", "path": pattern, "settle_minutes": 0, "flags": {"jobs": 1}}
        (folder / f"{name}.json").write_text(json.dumps({"format": 1, "output": "../output", "jobs": [job]}))


@dataclass(frozen=True)
class Workload:
    """In the commands, IN and OUT stand for the scene's folders."""

    name: str
    provide: Callable[[Path, int], None]
    earlier: str
    command: str
    writes_to_input: bool = False
    is_one_commit: bool = True  # else there is one for each capture, or another for the report

    def words(self, command: str, root: Path) -> list[str]:
        places = {"IN": root / "input", "OUT": root / "output"}
        parts = [word.partition("/") for word in shlex.split(command)]
        return [f"{places.get(head, head)}{slash}{tail}" for head, slash, tail in parts]


_EARLIER = "-d IN -o OUT -m hccl_sum,compute_op_sum,mstx_sum --top_num 2"
_SUMS = "-d IN -o OUT -m hccl_sum,compute_op_sum --exclude_op_name"

WORKLOADS = [
    Workload("summaries", databases, _EARLIER, f"{_SUMS} --jobs 1"),
    Workload("spilling", databases, _EARLIER, "-d IN -o OUT -m cann_api_sum,diagnose --memory 1K --no_cache --jobs 2"),
    Workload("long_result", long_result, _EARLIER, "-d IN -o OUT -m IN/long.sql --export_type db --jobs 1"),
    Workload("workbooks", databases, _EARLIER, "-d IN -o OUT -m module_statistic --export_type text --rank_list 0"),
    Workload("workers", databases, _EARLIER, "-d IN -o OUT -m hccl_sum --local_workers 1 --export_type db"),
    Workload("text", texts, "-d IN -o OUT -m hccl_sum", "-d IN -o OUT -m all --jobs 1"),
    Workload("text_summaries", texts, "-d IN -o OUT -m hccl_sum", "-d IN -o OUT -m compute_op_sum,cann_api_sum"),
    Workload("archive", archive, "-d IN/job.tar.gz -o OUT -m mstx_sum", "-d IN/job.tar.gz -o OUT -m hccl_sum"),
    Workload("ranks", databases, _EARLIER, "-d IN -o OUT -m p2p_pairing,export_summary --rank_list 0,2", True),
    Workload("export", raw, "export -d IN -o OUT --type summary", "export -d IN -o OUT --jobs 1", is_one_commit=False),
    Workload(
        "report", databases, "report -d IN -o OUT --rank_list 0", "report -d IN -o OUT --jobs 1", is_one_commit=False
    ),
    Workload(
        "nightly", nights, "nightly --config IN/earlier.json", "nightly --config IN/nightly.json", is_one_commit=False
    ),
]
