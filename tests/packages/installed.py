"""Unpacking a package, and running its program as a user would."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from packager.runtime import GLIBC_STEMS, stem_of
from packager.shell import OUTPUT, run
from packager.target import Target

NOBODY = 65534
IS_ROOT = os.geteuid() == 0
UNPRIVILEGED = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"] if IS_ROOT else []

# Mounts each folder at its own path below the new root. They vanish with the namespace.
_ENTER = f"""
root=$1; shift
while [ "$1" != -- ]; do mkdir -p "$root$1" && mount --rbind "$1" "$root$1" || exit; shift; done; shift
exec chroot --userspec={NOBODY}:{NOBODY} "$root" "$@"
"""


def package(pattern: str) -> Path:
    (path,) = OUTPUT.glob(pattern)
    return path


def unpack(target: Target, parent: Path) -> Path:
    archive = Path(shutil.copy(package(f"*-linux-{target.name}.tar.gz"), parent))
    run(*UNPRIVILEGED, "tar", "-xf", archive, cwd=parent)
    return (parent / archive.name.removesuffix(".tar.gz")).rename(parent / f"moved 目录 {target.name}")


def oldest_machine(target: Target, root: Path, *shared: Path) -> list[str]:
    """What to put before a program to run it, unprivileged, where glibc 2.28 is the only library. It takes root."""
    libraries = root / "lib64"
    libraries.mkdir(parents=True)
    (root / "lib").symlink_to("lib64")
    for path in (target.sysroot / "lib64").glob("*.so.*"):
        if stem_of(path.name) in GLIBC_STEMS:
            shutil.copy(path, libraries)
    if not target.is_native:  # the machine's own libraries are of no use to it
        return [*UNPRIVILEGED, f"qemu-{target.name}", "-L", str(root)]
    folders = ["/dev", "/proc", *map(str, shared)]
    return ["unshare", "--mount", "sh", "-c", _ENTER, "sh", str(root), *folders, "--"]


@dataclass(frozen=True)
class Program:
    command: Sequence[str | Path]
    folder: Path  # outside the checkout

    def run(self, *arguments: str | Path) -> str:
        home = str(self.folder)
        places = {"HOME": home, "TMPDIR": home, "XDG_CACHE_HOME": home, "XDG_CONFIG_HOME": home}
        return run(*self.command, *arguments, cwd=self.folder, env=places)
