"""Starting a tool apart from the user's files, so that nothing of it outlives the caller's patience."""

import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any


def isolated_environment(home: Path) -> dict[str, str]:
    """So that a run neither touches the user's files nor answers from an earlier run's cache."""
    home.mkdir(parents=True, exist_ok=True)
    folders = {"CACHE": ".cache", "CONFIG": ".config", "DATA": ".local/share", "STATE": ".local/state"}
    return {**os.environ, "HOME": str(home), **{f"XDG_{kind}_HOME": str(home / to) for kind, to in folders.items()}}


@contextmanager
def started(
    command: Sequence[str], environment: dict[str, str], log: IO[Any], failure: type[Exception]
) -> Iterator["subprocess.Popen[bytes]"]:
    """Raises `failure` if it cannot start. If it still runs when the block ends, its process group is killed."""
    try:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment, start_new_session=True
        )
    except OSError as error:
        raise failure(f"cannot start {command[0]}: {error.strerror}") from error
    try:
        yield process
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
