"""What every benchmark is given, and what it must offer."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from checker import locations
from checker.cache import Cache, writable_copy

from .process import BenchError, Command

PEER_VARIABLE = "MSPROF_PEER"

Row = dict[str, str]  # by column heading


class PeerTime(NamedTuple):
    wall_s: float
    is_whole: bool  # if not, the whole preset takes longer


@dataclass(frozen=True)
class Setup:
    binary: Path
    peer: Sequence[str]
    data: Path | None
    scratch: Path
    repeat: int
    cores: int
    peer_times: dict[str, PeerTime] = field(default_factory=dict)  # measured so far in this run, by benchmark

    def profiles(self, preset: str) -> Path:
        if self.data and (self.data / preset).is_dir():
            return self.data / preset
        return Cache(locations.input_cache()).simulated(preset)

    @cached_property
    def our_flags(self) -> list[str]:
        """A result from the cache would measure nothing."""
        usage = subprocess.run([self.binary, "--help"], capture_output=True, text=True, check=False).stdout
        return ["--no_cache"] if "--no_cache" in usage else []

    def ours(self, profiles: Path, mode: str, flags: Sequence[str], copy_input: bool = False) -> "Analysis":
        return self._analysis([str(self.binary)], profiles, mode, [*flags, *self.our_flags], copy_input)

    def peers(self, profiles: Path, mode: str, flags: Sequence[str], copy_input: bool = False) -> "Analysis":
        if not self.peer:
            raise BenchError(f"set {PEER_VARIABLE} to the peer's command, such as 'msprof-analyze cluster'")
        return self._analysis(self.peer, profiles, mode, flags, copy_input)

    def _analysis(
        self, tool: Sequence[str], profiles: Path, mode: str, flags: Sequence[str], copy_input: bool
    ) -> "Analysis":
        """Each takes the place of the one before, whose files it removes."""
        folder = self.scratch / "run"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        given = writable_copy(profiles, folder / "input") if copy_input else profiles
        if copy_input:
            os.sync()  # or the tool's first sync of a file would wait for the copy
        output = folder / "output"
        own = [flag.format(input=given) for flag in flags]
        arguments = [*tool, "-d", str(given), "-m", mode, "-o", str(output), "--export_type", "db", *own, "--force"]
        return Analysis(arguments, folder, given, output)


@dataclass(frozen=True)
class Analysis(Command):
    profiles: Path
    output: Path


class Work(Protocol):
    @property
    def name(self) -> str:
        """What selects it on the command line."""

    @property
    def method(self) -> str:
        """The paragraph above its table, which is that of all work with the same method."""

    def measure(self, setup: Setup) -> Row:
        """Raises BenchError where a tool fails or the results do not agree."""


def verdict(target: str, is_met: bool) -> str:
    return f"{target}: {'met' if is_met else '**missed**'}"
