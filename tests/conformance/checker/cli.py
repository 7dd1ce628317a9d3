"""The command line of run.py."""

import argparse
import shlex
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from . import actions, locations
from .cache import Cache
from .cases import Case, load_cases, select_cases
from .execute import Tool
from .inputs import Inputs
from .results import CaseError, Unavailable

_LINES_SHOWN = 12


def main(argv: list[str]) -> int:
    parser = _parser()
    args = parser.parse_intermixed_args(argv)
    try:
        cases = select_cases(load_cases(), args.cases)
    except ValueError as error:
        parser.error(str(error))
    if args.action == "list":
        for case in cases:
            print(f"{case.name:<52} {case.input.name:<18} {shlex.join(case.flags)}".rstrip())
        return 0
    if not args.tool:
        parser.error(f"{args.action} needs --tool")
    if (args.action == "compare") != bool(args.peer) or (args.action == "compare") != (args.seed is not None):
        parser.error("compare needs --peer and --seed, and only compare takes them")
    if args.action == "record" and (args.flags or args.same_with):
        parser.error("record runs each case as it stands, without --flags or --same-with")

    work = Path(tempfile.mkdtemp(prefix="conformance-")).resolve()
    try:
        return _run_all(args, cases, work)
    finally:
        if not args.keep:
            shutil.rmtree(work)


def _run_all(args: argparse.Namespace, cases: list[Case], work: Path) -> int:
    inputs = Inputs(Cache(locations.input_cache()), 0 if args.seed is None else args.seed - 1)
    outcomes: Counter[str] = Counter()
    for case in cases:
        try:
            problems = _act(args, case, inputs, work / case.name)
        except Unavailable as reason:
            outcomes["skip"] += 1
            print(f"skip {case.name}: {reason}")
            continue
        except CaseError as error:
            problems = str(error).splitlines()
        outcomes["FAIL" if problems else "ok"] += 1
        if len(problems) > _LINES_SHOWN:
            problems[_LINES_SHOWN:] = [f"... and {len(problems) - _LINES_SHOWN} more lines"]
        print(f"{'FAIL' if problems else 'ok  '} {case.name}", *problems, sep="\n       ", flush=True)
        if not args.keep:
            shutil.rmtree(work / case.name, ignore_errors=True)
    if args.keep:
        print(f"Inputs, outputs and logs are in {work}")
    if outcomes["skip"]:
        print(f"{outcomes['skip']} skipped")
    print(f"{outcomes['ok']} passed, {outcomes['FAIL']} failed")
    return 1 if outcomes["FAIL"] else 0


def _act(args: argparse.Namespace, case: Case, inputs: Inputs, folder: Path) -> list[str]:
    def tool(command: str, flags: str = "") -> Tool:
        return Tool(tuple(shlex.split(command)), tuple(shlex.split(flags)), args.timeout)

    ways = [tool(args.tool, flags) for flags in (args.flags, *args.same_with)]
    if args.action == "check":
        return actions.check(case, ways, inputs, folder)
    if args.action == "record":
        return actions.record(case, ways[0], inputs, folder)
    return actions.compare(case, tool(args.peer), ways, inputs, folder)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="run.py", description="Check a tool against the peer's results.")
    parser.add_argument(
        "action",
        choices=("check", "record", "compare", "list"),
        help="check against expected/; record expected/ anew; compare with a live peer on fresh data; list the cases",
    )
    parser.add_argument("cases", nargs="*", metavar="CASE|MODE", help="default: every case; names take wildcards")
    parser.add_argument("--tool", metavar="CMD", help="run as CMD -d DIR -m MODE -o OUT [FLAGS] --force")
    parser.add_argument("--flags", default="", help="more flags for the tool; write a lone one as --flags=--json")
    parser.add_argument(
        "--same-with",
        action="append",
        default=[],
        metavar="FLAGS",
        help="run the tool again with these in place of --flags, and require identical output; may be repeated",
    )
    parser.add_argument("--peer", metavar="CMD", help="for compare")
    parser.add_argument("--seed", type=int, metavar="N", help="for compare; 1 gives the recorded data")
    parser.add_argument("--timeout", type=float, default=300, metavar="SECONDS", help="for each command")
    parser.add_argument("--keep", action="store_true", help="keep every case's input, output and log")
    return parser
