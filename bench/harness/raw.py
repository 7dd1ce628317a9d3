"""Raw captures beside msprof's own exporter: a full export, and a mode with no export at all."""

import os
import shlex
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median

from amplifier.repeat import amplify
from checker.cache import writable_copy
from checker.inputs import real_set
from checker.results import Unavailable
from raw_simulator.job import Job, simulate

from .process import BenchError, Command, show_times
from .setup import Row, Setup, verdict

EXPORTER_VARIABLE = "MSPROF_EXPORTER"

_MIB = 1 << 20
_RESULTS = "cluster_analysis_output/cluster_analysis.db"
_KNOWN_DIFFERENCES = "msprof_tx.csv,attrInfo"  # see docs/raw.md
_SIMULATED = {"raw-devices": Job(ranks=1, devices=4, steps=10, layers=500), "raw-ranks": Job(steps=10, layers=500)}


def _captures(setup: Setup, name: str) -> Path:
    """A folder of PROF_ folders: simulated, or a real capture enlarged to a million API records (NAME-10x: ten)."""
    folder = setup.scratch / name
    if setup.data and (setup.data / name).is_dir():
        return setup.data / name
    if not folder.exists() and name in _SIMULATED:
        simulate(_SIMULATED[name], folder)
    elif not folder.exists():
        try:
            (source,) = real_set(name.removesuffix("-10x")).glob("PROF_*")
        except Unavailable as reason:
            raise BenchError(str(reason)) from reason
        amplify(source, folder / source.name, 10_000_000 if name.endswith("-10x") else 1_000_000)
    return folder


def _peer_export(scratch: Path, captures: Path, kinds: tuple[str, ...]) -> tuple[Path, float, int]:
    """Returns the copy that it exported into, its wall time, and its largest process's peak memory."""
    if not (exporter := shlex.split(os.environ.get(EXPORTER_VARIABLE, ""))):
        raise BenchError(f"set {EXPORTER_VARIABLE} to msprof's command, such as 'python3 analysis/msprof/msprof.py'")
    folder = scratch / f"exported-{captures.name}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    copy, report = writable_copy(captures, folder / "input"), folder / "memory.txt"
    os.sync()
    timed = ["time", "--format=%M", f"--output={report}", "--append", *exporter, "export"]
    runs = [[*timed, kind, "-dir", str(capture)] for capture in sorted(copy.glob("PROF_*")) for kind in kinds]
    wall_s = sum(Command(arguments, folder).wall_s() for arguments in runs)
    return copy, wall_s, 1024 * max(map(int, report.read_text().split()))


@cache
def _peer_databases(scratch: Path, captures: Path) -> tuple[Path, float, int]:
    """Once for all the modes of a benchmark run, which only read them."""
    return _peer_export(scratch, captures, ("db",))


def _check_equal(setup: Setup, *arguments: str | Path) -> None:
    done = subprocess.run([setup.binary, "diff", *arguments], capture_output=True, text=True, check=False)
    if done.returncode:
        raise BenchError(f"the results do not agree:\n{done.stdout}{done.stderr}")


def _speeds(peer_s: float, our_s: list[float]) -> Row:
    return {
        "Peer, ms": show_times([peer_s]),
        "Ours, ms": show_times(our_s),
        "Speed-up": f"{peer_s / median(our_s):.1f}×",
    }


@dataclass(frozen=True)
class Export:
    captures: str
    speedup: float  # the targets
    memory_share: float

    method = (
        "`export`, beside msprof's `export timeline` (which also writes the database) and `export summary`. msprof "
        "runs once; our time is the median and the range, and includes syncing the files. Memory is the largest "
        "process's maximum RSS. `diff` must find the two exports equal."
    )

    @property
    def name(self) -> str:
        return f"export.{self.captures}"

    def measure(self, setup: Setup) -> Row:
        captures, output = _captures(setup, self.captures), setup.scratch / "ours"
        ours = Command([str(setup.binary), "export", "-d", str(captures), "-o", str(output)], setup.scratch)
        our_bytes, our_s = ours.max_rss_bytes(), []
        for _ in range(setup.repeat):
            shutil.rmtree(output)
            os.sync()
            our_s.append(ours.wall_s())
        exported, peer_s, peer_bytes = _peer_export(setup.scratch, captures, ("timeline", "summary"))
        _check_equal(setup, exported, output, "--ignore", f"{_KNOWN_DIFFERENCES},truth.json")
        shutil.rmtree(output)
        shutil.rmtree(exported)
        targets = (
            verdict(f"{self.speedup:g}×", peer_s >= self.speedup * median(our_s)),
            verdict(f"{self.memory_share:.0%}", our_bytes <= self.memory_share * peer_bytes),
        )
        memory = {"Peer, MiB": f"{peer_bytes / _MIB:,.0f}", "Ours, MiB": f"{our_bytes / _MIB:,.0f}"}
        return {"Capture": f"`{self.captures}`", **_speeds(peer_s, our_s), **memory, "Targets": "; ".join(targets)}


@dataclass(frozen=True)
class Bounded:
    captures: str
    memory_mib: int

    method = "One full `export` of a capture that is larger than `--memory`. Memory is the maximum RSS."

    @property
    def name(self) -> str:
        return f"export.{self.captures}"

    def measure(self, setup: Setup) -> Row:
        captures, output = _captures(setup, self.captures), setup.scratch / "ours"
        flags = ["-d", str(captures), "-o", str(output), f"--memory={self.memory_mib}M", f"--scratch={setup.scratch}"]
        start_s = time.perf_counter()
        peak_bytes = Command([str(setup.binary), "export", *flags], setup.scratch).max_rss_bytes()
        wall_s = time.perf_counter() - start_s
        with closing(sqlite3.connect(next(output.glob("*/*.db")))) as db:
            (calls,) = db.execute("SELECT count(*) FROM CANN_API").fetchone()
        sizes = {"In, MiB": _size_of(captures), "Out, MiB": _size_of(output), "Peak, MiB": peak_bytes}
        shutil.rmtree(output)
        return {
            "Capture": f"`{self.captures}`",
            "API calls": f"{calls:,}",
            "Ours, s": f"{wall_s:.1f}",
            **{heading: f"{size / _MIB:,.0f}" for heading, size in sizes.items()},
            "Target": verdict(f"{self.memory_mib} MiB", peak_bytes <= self.memory_mib * _MIB),
        }


@dataclass(frozen=True)
class FromRaw:
    mode: str
    table: str  # which must agree
    speedup: float
    captures: str = "raw-ranks"

    method = (
        "A mode on raw ranks, beside msprof's `export db` of each rank in turn and then the peer's mode. The peers run "
        "once, and one export serves all the modes; our time is the median and the range. The table of each rank's "
        "results must agree."
    )

    @property
    def name(self) -> str:
        return f"{self.mode}.{self.captures}"

    def measure(self, setup: Setup) -> Row:
        captures, kept = _captures(setup, self.captures), setup.scratch / "peer.db"
        exported, peer_s, _ = _peer_databases(setup.scratch, captures)
        peer = setup.peers(exported, self.mode, ())
        peer_s += peer.wall_s()
        shutil.copyfile(peer.output / _RESULTS, kept)
        our_s = []
        for _ in range(setup.repeat):
            ours = setup.ours(captures, self.mode, ())
            our_s.append(ours.wall_s())
        others = (_tables_of(kept) | _tables_of(ours.output / _RESULTS)) - {self.table}
        _check_equal(setup, kept, ours.output / _RESULTS, "--ignore", ",".join(others))
        if self.table not in _tables_of(kept):
            raise BenchError(f"the peer gave no {self.table}")
        target = verdict(f"{self.speedup:g}×", peer_s >= self.speedup * median(our_s))
        return {"Mode": f"`{self.mode}`", "Ranks": f"`{self.captures}`", **_speeds(peer_s, our_s), "Target": target}


def _size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def _tables_of(path: Path) -> set[str]:
    with closing(sqlite3.connect(path)) as db:
        return {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
