"""Running one analysis on each executor. All must give identical output.

def test_my_mode_is_the_same_everywhere(tool, simulated, executor):  # once for each of EXECUTORS
    run = analyze_on(executor, tool, simulated("small"), "my_mode", "--my_flag", 3)
    assert_identical(tool.analyze(simulated("small"), "my_mode", "--my_flag", 3), run)
"""

from pathlib import Path
from typing import Any

from .tool import COMPLETE, Analysis, Argument, Tool

EXECUTORS = ("threads", "workers", "array")
ARRAY_SIZE = 3
_MOST_ROUNDS = 16


def analyze_on(executor: str, tool: Tool, profiles: Path, mode: str, *flags: Argument, **options: Any) -> Analysis:
    """Like tool.analyze: on threads, on two worker processes over loopback, or as a chain of job arrays."""
    if executor == "array":
        return _as_job_arrays(tool, profiles, mode, flags, **options)
    own: dict[str, list[str]] = {"threads": [], "workers": ["--local_workers", "2"]}
    return tool.analyze(profiles, mode, *flags, *own[executor], **options)


def _as_job_arrays(
    tool: Tool,
    profiles: Path,
    mode: str,
    flags: tuple[Argument, ...],
    output: Path | None = None,
    expect: int | None = COMPLETE,
    **options: Any,
) -> Analysis:
    output, parts = output or tool.new_folder("output"), tool.new_folder("parts")
    arguments: tuple[Argument, ...] = ("-d", profiles, "-m", mode, "-o", output, "--parts", parts, *flags)
    for _ in range(_MOST_ROUNDS):
        for index in range(ARRAY_SIZE):
            run = tool.run("map", *arguments, "--part", f"{index}/{ARRAY_SIZE}", expect=None, **options)
            if run.code:
                break
        else:
            run = tool.run("reduce", *arguments, expect=None, **options)
        if run.code or not (parts / "next.plan").exists():
            assert expect in (None, run.code), f"exit code {run.code}, expected {expect}\n{run.stderr}"
            return Analysis(root=output, code=run.code, stdout=run.stdout, stderr=run.stderr)
    raise AssertionError(f"no end after {_MOST_ROUNDS} rounds")
