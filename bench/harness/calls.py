"""A run's system calls on its input, through strace, and the bare program that only repeats them."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from .process import BenchError, Command
from .setup import Analysis, Setup

_CALL = re.compile(r'(pread64|pwrite64)\(\d+<((?:\\x..)+)>, ""\.*, \d+, (\d+)\) += (\d+)')
_ATTEMPTS = 3
_FILES_FOR_ONE_THREAD = 39  # see overlap_most_threads


def _under(run: Analysis, *launcher: str) -> Analysis:
    return replace(run, arguments=[*launcher, *run.arguments])


def traced(run: Analysis, *options: str) -> Analysis:
    """Each thread's calls go to a file of its own, so that no line is split."""
    strace = ["strace", "--follow-forks", "--output-separately", "--seccomp-bpf", f"--output={run.folder}/calls"]
    return _under(run, *strace, *options)


def calls_of(run: Analysis) -> Iterator[str]:
    for path in sorted(run.folder.glob("calls.*")):
        yield from path.read_text(errors="replace").splitlines()


@dataclass(frozen=True)
class Bare:
    setup: Setup
    reads: Path
    read_bytes: int
    written_bytes: int

    def wall_s(self) -> float:
        output = self.setup.scratch / "bare.out"
        output.unlink(missing_ok=True)
        program = self.setup.binary.with_name("bench_bare")
        words = [program, self.reads, self.setup.cores, output, self.written_bytes]
        command = Command([str(word) for word in words], self.setup.scratch)
        wall_s = command.wall_s()
        if int(command.log()) != self.read_bytes:
            raise BenchError(f"the bare program read {command.log().strip()} bytes, not {self.read_bytes}")
        return wall_s


def bare_of(setup: Setup, pristine: Path, analysis: Callable[[Sequence[str]], Analysis]) -> Bare:
    """`analysis` gives the run with further flags."""
    flags = ("--jobs", "1", "--json")
    plain = analysis(flags)
    start_ns = time.time_ns()
    needed = plain.report()["stats"]["read_bytes"]
    made = {path: path.stat() for path in plain.folder.rglob("*") if path.is_file() and path.name != "log.txt"}
    written_bytes = sum(
        status.st_size
        for path, status in made.items()
        if status.st_mtime_ns >= start_ns - 10_000_000 and not _original(pristine, plain, path)
    )
    # Tracing can make the storage look slow, and the tool then reads more than it needs. It is quickest on one CPU, and
    # with so few open files allowed that the tool adds no threads to queue at the tracer.
    for _ in range(_ATTEMPTS):
        run = _under(analysis(flags), "prlimit", f"--nofile={_FILES_FOR_ONE_THREAD}")
        run = traced(run, "--trace=pread64,pwrite64", "--decode-fds=path", "--string-limit=0", "-xx")
        run = _under(run, "taskset", "--cpu-list", str(min(os.sched_getaffinity(0))))
        if run.report()["stats"]["read_bytes"] <= needed * 1.02:
            return _replaying(setup, pristine, run, written_bytes)
    raise BenchError("under strace the tool read more than it does alone")


def _original(pristine: Path, run: Analysis, path: Path) -> Path | None:
    """None for a file that the run made."""
    path, profiles = path.resolve(), run.profiles.resolve()
    original = pristine / path.relative_to(profiles) if path.is_relative_to(profiles) else None
    return original if original and original.exists() else None


def _replaying(setup: Setup, pristine: Path, run: Analysis, written_bytes: int) -> Bare:
    """Of a profile that the run edits, only the bytes that it writes count."""
    reads: dict[Path, list[tuple[int, int]]] = defaultdict(list)
    original_of = cache(lambda name: _original(pristine, run, Path(bytes.fromhex(name.replace("\\x", "")).decode())))
    for match in filter(None, map(_CALL.match, calls_of(run))):
        if (path := original_of(match[2])) and match[1] == "pread64":
            reads[path].append((int(match[3]), int(match[4])))
        elif path:
            written_bytes += int(match[4])
    if not reads:
        raise BenchError("strace saw no read of the profiles")
    listing = setup.scratch / "reads.txt"
    listing.write_text(
        "".join(
            f"{len(spans)} {' '.join(f'{offset} {size}' for offset, size in spans)} {path}\n"
            for path, spans in reads.items()
        )
    )
    return Bare(setup, listing, sum(size for spans in reads.values() for _, size in spans), written_bytes)
