"""A run's system calls on its input, through strace, and the bare program that only repeats them."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .process import BenchError, Command
from .setup import Analysis, Setup

_PREAD = re.compile(r'pread64\(\d+<((?:\\x..)+)>, ""\.*, \d+, (\d+)\) += (\d+)')
_ATTEMPTS = 3


def traced(run: Analysis, *options: str) -> Analysis:
    """Each thread's calls go to a file of its own, so that no line is split."""
    strace = ["strace", "--follow-forks", "--output-separately", "--seccomp-bpf", f"--output={run.folder}/calls"]
    return replace(run, arguments=[*strace, *options, *run.arguments])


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
    made = (path.stat() for path in plain.folder.rglob("*") if path.is_file() and path.name != "log.txt")
    written_bytes = sum(status.st_size for status in made if status.st_mtime_ns >= start_ns - 10_000_000)
    # Tracing can make the storage look slow, and the tool then reads more than it needs.
    for _ in range(_ATTEMPTS):
        run = traced(analysis(flags), "--trace=pread64", "--decode-fds=path", "--string-limit=0", "-xx")
        if run.report()["stats"]["read_bytes"] <= needed * 1.02:
            return _replaying(setup, pristine, run, written_bytes)
    raise BenchError("under strace the tool read more than it does alone")


def _replaying(setup: Setup, pristine: Path, run: Analysis, written_bytes: int) -> Bare:
    reads: dict[Path, list[tuple[int, int]]] = defaultdict(list)
    for match in filter(None, map(_PREAD.match, calls_of(run))):
        path = Path(bytes.fromhex(match[1].replace("\\x", "")).decode())
        if path.is_relative_to(run.profiles.resolve()):
            reads[pristine / path.relative_to(run.profiles.resolve())].append((int(match[2]), int(match[3])))
    reads = {path: spans for path, spans in reads.items() if path.exists()}  # not the files that the run made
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
