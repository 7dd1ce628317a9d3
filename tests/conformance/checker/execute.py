"""Running a tool on one case, in a folder of its own, since some modes write into their input."""

import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from . import identity, rules, snapshot
from .cache import writable_copy
from .cases import Case
from .inputs import Inputs
from .process import isolated_environment, started
from .results import CaseError, Results

# 3 means that results were written but ranks were left out: the real sets hold only part of their jobs.
_EXIT_CODES = {False: (0,), True: (0, 3)}
_LOG_LINES = 8


@dataclass(frozen=True)
class Tool:
    """One way of running a tool: its command, and the flags that follow each case's own."""

    command: tuple[str, ...]
    flags: tuple[str, ...] = ()
    timeout_s: float = 300

    def __str__(self) -> str:
        return shlex.join([*self.command, *self.flags])


def run_case(tool: Tool, case: Case, inputs: Inputs, folder: Path) -> None:
    """Leaves input/, output/ and log.txt in `folder`."""
    copies = {role: writable_copy(inputs.path(source), folder / role) for role, source in case.inputs.items()}
    if case.prepare:
        for copy in copies.values():
            _run(tool, case, ["-d", str(copy), "-m", case.prepare, "-o", str(copy)], folder)
    flags = [flag.format(**copies) for flag in case.flags]
    for _ in range(case.runs):
        _run(tool, case, ["-d", str(copies["input"]), "-m", case.mode, "-o", str(folder / "output"), *flags], folder)


def results_of(case: Case, inputs: Inputs, folder: Path) -> Results:
    """What run_case left in `folder`, in the form that is compared with the peer's."""
    results = snapshot.take(inputs.path(case.input), folder / "input", folder / "output")
    try:
        return rules.normalize(results, folder / "input")
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise CaseError(f"a result has cells of an unexpected kind: {error!r}") from error


def exact_output(case: Case, inputs: Inputs, folder: Path) -> identity.Exact:
    """What run_case left in `folder`, in the form that is compared with another run's."""
    return identity.take(folder / "output") | identity.take_changes(inputs.path(case.input), folder / "input")


def _run(tool: Tool, case: Case, arguments: list[str], folder: Path) -> None:
    command = [*tool.command, *arguments, *tool.flags, "--force"]
    environment = isolated_environment(folder / "home")
    log_path = folder / "log.txt"
    with log_path.open("a", encoding="utf-8") as log:
        print("$", shlex.join(command), file=log, flush=True)
        try:
            with started(command, environment, log, CaseError) as process:
                code = process.wait(tool.timeout_s)
        except subprocess.TimeoutExpired:
            raise CaseError(f"no end after {tool.timeout_s:g} s") from None
    if code not in _EXIT_CODES[case.input.real is not None]:
        tail = log_path.read_text(encoding="utf-8", errors="replace").splitlines()[-_LOG_LINES:]
        raise CaseError("\n".join([f"exit code {code}", *tail]))
