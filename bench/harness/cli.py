"""The command line of run.py, and its report in Markdown."""

import argparse
import os
import platform
import re
import shlex
import sys
import tempfile
from collections import defaultdict
from fnmatch import fnmatchcase
from pathlib import Path

from checker.results import CaseError

from .process import BenchError
from .setup import PEER_VARIABLE, Row, Setup, Work
from .work import WORK

_BUILD = Path(__file__).resolve().parents[2] / "build"


def main(argv: list[str]) -> int:
    parser = _parser()
    args = parser.parse_intermixed_args(argv)
    for pattern in args.names:
        if not any(_matches(work, pattern) for work in WORK):
            parser.error(f"'{pattern}' names no benchmark (see --list)")
    chosen = [work for work in WORK if not args.names or any(_matches(work, pattern) for pattern in args.names)]
    if args.list:
        print(*(work.name for work in chosen), sep="\n")
        return 0

    allowed = sorted(os.sched_getaffinity(0))
    cores = len(allowed) if args.cores is None else args.cores
    if args.repeat < 1 or not 1 <= cores <= len(allowed):
        parser.error(f"--repeat must be at least 1, and --cores from 1 to {len(allowed)}")
    if not args.binary.is_file():
        parser.error(f"{args.binary} is not built: cmake --preset release && cmake --build build/release")
    if args.data and not args.data.is_dir():
        parser.error(f"{args.data} is not a folder")
    os.sched_setaffinity(0, allowed[:cores])  # every tool inherits this

    _BUILD.mkdir(exist_ok=True)
    # Not in /tmp, which may be in memory: writing the results to a disk is part of the work.
    with tempfile.TemporaryDirectory(prefix="bench-", dir=_BUILD) as scratch:
        peer, data = shlex.split(os.environ.get(PEER_VARIABLE, "")), args.data and args.data.resolve()
        return _report(chosen, Setup(args.binary.resolve(), peer, data, Path(scratch), args.repeat, cores))


def _matches(work: Work, pattern: str) -> bool:
    return fnmatchcase(work.name, pattern) or work.name.partition(".")[0] == pattern


def _report(chosen: list[Work], setup: Setup) -> int:
    tables: dict[str, list[Row]] = defaultdict(list)
    failed = []
    for work in chosen:
        print(f"{work.name} ...", file=sys.stderr, flush=True)
        try:
            row = work.measure(setup)
        except (BenchError, CaseError) as error:
            failed.append(f"`{work.name}`")
            print(f"{work.name}: {error}", file=sys.stderr)
        else:
            tables[work.method].append(row)
            print(" ", *row.values(), sep="  ", file=sys.stderr, flush=True)

    print(f"Simulated profiles; {_processor()}; cores: {setup.cores}; timed runs of each: {setup.repeat}; warm cache.")
    for method, rows in tables.items():
        print(f"\n{method}\n")
        print("|", " | ".join(rows[0]), "|")
        print("|" + "---|" * len(rows[0]))
        for row in rows:
            print("|", " | ".join(row.values()), "|")
    if failed:
        print(f"\nFailed, so not measured: {', '.join(failed)}.")
    return 1 if failed else 0


def _processor() -> str:
    model = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return model[1] if model else platform.machine()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bench/run.py",
        description=f"Measure msprof-cluster beside the peer, whose command is in {PEER_VARIABLE}.",
    )
    binary = os.environ.get("MSPROF_CLUSTER") or _BUILD / "release" / "msprof-cluster"
    parser.add_argument("names", nargs="*", metavar="NAME", help="a benchmark, its first part, or a pattern")
    parser.add_argument("--list", action="store_true", help="only list the benchmarks")
    parser.add_argument("--data", type=Path, metavar="DIR", help="use DIR/PRESET where it exists, and do not simulate")
    parser.add_argument("--repeat", type=int, default=5, metavar="N", help="timed runs of each tool (default: 5)")
    parser.add_argument("--cores", type=int, metavar="N", help="confine both tools to that many (default: all)")
    parser.add_argument(
        "--binary", type=Path, default=Path(binary), help="default: MSPROF_CLUSTER, or the release build"
    )
    return parser
