"""Running the tools that packaging needs, and keeping their results between runs."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "build/package"
OUTPUT = ROOT / "build/dist"
JOBS = int(os.environ.get("JOBS") or len(os.sched_getaffinity(0)))
TIMEOUT_S = 1800


class Failure(Exception):
    pass


def say(message: str) -> None:
    print(f"package: {message}", file=sys.stderr, flush=True)


def run(*words: str | Path, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    """Returns what the command printed. `timeout` ends its whole process group."""
    command = [str(word) for word in words]
    done = subprocess.run(
        ["timeout", "--kill-after=10", str(TIMEOUT_S), *command],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise Failure(
            f"{shlex.join(command)} ended with {done.returncode}:\n{done.stdout[-6000:]}{done.stderr[-6000:]}"
        )
    return done.stdout


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def kept(folder: Path, recipe: object, make: Callable[[], object]) -> Path:
    """Calls `make` to fill the folder, unless an earlier run finished doing so from the same recipe."""
    stamp = folder.with_name(f"{folder.name}.made")
    if not (folder.exists() and stamp.exists() and stamp.read_text() == repr(recipe)):
        say(f"make {folder.relative_to(ROOT)}")
        stamp.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        make()
        stamp.write_text(repr(recipe))
    return folder
