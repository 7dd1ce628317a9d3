"""Simulated inputs, and the fingerprints of all inputs, kept between runs.

Several processes and checkouts may share one cache: an entry is made under a file lock, and
counts only once its stamp is written.
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from . import readers
from .locations import KIT
from .results import CaseError

_READ_ONLY = 0o444


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()

    def simulated(self, preset: str, seed: int = 1, options: Sequence[str] = ()) -> Path:
        """The folder of a simulated job. Do not write to it: an entry that was changed is made again."""
        arguments = [f"--preset={preset}", f"--seed={seed}", *options]
        # Python's version is in the key so that the drift check sees what this interpreter makes.
        key = _digest([_source_digest(KIT / "simulator"), sys.version_info[:2], arguments])
        path = self._folder / f"{preset}-{key}"
        stamp = self._folder / f"{path.name}.stamp"
        with self._locked(path.name):
            if not (path.is_dir() and stamp.exists() and stamp.read_text() == state_of(path)):
                stamp.unlink(missing_ok=True)
                shutil.rmtree(path, ignore_errors=True)
                _simulate(arguments, path)
                stamp.write_text(state_of(path))
        return path

    def fingerprint(self, root: Path) -> str:
        """Of the content, not the bytes, which vary with SQLite's version."""
        name = _digest([_source_digest(KIT / "checker"), str(root.resolve()), state_of(root)])
        path = self._folder / f"{name}.fingerprint"
        with self._locked("fingerprints"):
            if not (path.exists() and path.read_text()):
                path.write_text(_fingerprint(root))
            return path.read_text()

    @contextmanager
    def _locked(self, name: str) -> Iterator[None]:
        self._folder.mkdir(parents=True, exist_ok=True)
        with (self._folder / f"{name}.lock").open("a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield


def state_of(root: Path) -> str:
    """Changes when a file below `root` is added, removed or written."""
    stats = ((name, path.stat()) for name, path in readers.list_files(root).items())
    return _digest([(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats])


def writable_copy(source: Path, target: Path) -> Path:
    """Copies contents only: cached and real inputs are read-only, and their copies must not be."""
    for folder, _, names in os.walk(source, followlinks=True):
        destination = target / os.path.relpath(folder, source)
        destination.mkdir(parents=True, exist_ok=True)
        for name in names:
            shutil.copyfile(os.path.join(folder, name), destination / name)
    return target


def _simulate(arguments: list[str], path: Path) -> None:
    command = [sys.executable, str(KIT / "simulate.py"), *arguments, str(path)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        shutil.rmtree(path, ignore_errors=True)
        raise CaseError(f"the simulator failed on {' '.join(arguments)}:\n{done.stderr.strip()}")
    for file in readers.list_files(path).values():
        file.chmod(_READ_ONLY)


def _fingerprint(root: Path) -> str:
    digest = hashlib.sha256()
    for name, path in readers.list_files(root).items():
        is_database = path.suffix in (".db", ".sqlite")
        digest.update(name.encode())
        digest.update(repr(readers.read_database(path)).encode() if is_database else path.read_bytes())
    return digest.hexdigest()[:16]


def _source_digest(package: Path) -> str:
    return _digest([(path.name, path.read_bytes()) for path in sorted(package.glob("*.py"))])


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
