"""Running the real binary, apart from the user's own files."""

import json
import os
import shlex
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from checker.process import isolated_environment

from .outputs import Output

ROOT = Path(__file__).resolve().parents[3]
TIMEOUT_S = 120

COMPLETE, FAILED, USAGE, PARTIAL, THRESHOLD = range(5)

Argument = str | int | Path


def binary() -> Path:
    path = Path(os.environ.get("MSPROF_CLUSTER") or ROOT / "build/release/msprof-cluster").resolve()
    if not path.is_file():
        raise FileNotFoundError(f"{path} is not built: run scripts/test --quick, or set MSPROF_CLUSTER")
    return path


def listed_modes() -> list[str]:
    done = subprocess.run([binary(), "modes", "--json"], stdout=subprocess.PIPE, check=True, timeout=TIMEOUT_S)
    return [mode["name"] for mode in json.loads(done.stdout)["modes"]]


@dataclass(frozen=True)
class Run:
    code: int
    stdout: str
    stderr: str


@dataclass(frozen=True)
class Analysis(Run, Output):
    """A run, with the means to read its output folder."""


class Tool:
    """Each run gets an empty home folder, and so an empty cache, unless `home` names one."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._numbers = count(1)
        self._started: list[subprocess.Popen[str]] = []

    def analyze(
        self, profiles: Path, mode: str, *flags: Argument, output: Path | None = None, **options: Any
    ) -> Analysis:
        """Runs -d PROFILES -m MODE -o OUTPUT FLAGS. The output folder is new by default; `options` go to run()."""
        output = output or self.new_folder("output")
        run = self.run("-d", profiles, "-m", mode, "-o", output, *flags, **options)
        return Analysis(root=output, code=run.code, stdout=run.stdout, stderr=run.stderr)

    def run(self, *arguments: Argument, expect: int | None = COMPLETE, **options: Any) -> Run:
        """Fails the test unless the exit code is `expect` (None: any documented one). `options` go to start()."""
        process = self.start(*arguments, **options)
        stdout, stderr = process.communicate(timeout=TIMEOUT_S)
        code = process.returncode
        is_expected = COMPLETE <= code <= THRESHOLD if expect is None else code == expect
        assert is_expected, f"exit code {code}, expected {expect}: {shlex.join(map(str, arguments))}\n{stderr}"
        return Run(code, stdout, stderr)

    def start(
        self, *arguments: Argument, home: Path | None = None, env: Mapping[str, str] | None = None, **popen: Any
    ) -> "subprocess.Popen[str]":
        """Leaves the process running, at most until the test ends. `env` adds to the environment."""
        environment = isolated_environment(home or self.new_folder("home")) | dict(env or {})
        defaults = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options: dict[str, Any] = {**defaults, "cwd": self._folder, **popen}
        command = [str(binary()), *map(str, arguments)]
        process = subprocess.Popen(command, env=environment, encoding="utf-8", errors="replace", **options)
        self._started.append(process)
        return process

    def close(self) -> None:
        for process in self._started:
            with process:
                process.kill()

    def new_folder(self, kind: str) -> Path:
        return self._folder / f"{kind}-{next(self._numbers)}"
