"""Usage: python3 -m packager ARCHITECTURE..."""

import hashlib
import os
import sys
from pathlib import Path

from . import formats, libraries, source, stage
from .runtime import LIBRARIES
from .shell import OUTPUT, Failure, emptied, say
from .target import TARGETS, Target


def pack(release: source.Release, tree: Path, target: Target, folder: Path) -> list[Path]:
    prefixes, components = libraries.provide(target)
    components += source.page_components()
    say(f"build for {target.name}")
    build = stage.build_program(target, tree, prefixes)

    say(f"pack for {target.name}")
    whole = emptied(target.work / "tarball") / f"{release.name}-linux-{target.name}"
    stage.stage(target, build, components, LIBRARIES, whole)
    root = target.work / "root"
    undeclared = [library for library in LIBRARIES if not library.deb]
    bundled = stage.stage(target, build, components, undeclared, root / "usr")
    return [
        formats.pack_tar(release, whole, folder / f"{whole.name}.tar.gz"),
        formats.pack_deb(release, target, root, folder),
        formats.pack_rpm(release, target, root, bundled, folder),
    ]


def main(folder: Path, targets: list[Target]) -> None:
    os.umask(0o022)
    release = source.current_release()
    tree = source.gather(release)
    made = [formats.pack_tar(release, tree, emptied(folder) / f"{release.name}.tar.gz")]
    for target in targets:
        made += pack(release, tree, target, folder)
    sums = [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in made]
    (folder / "SHA256SUMS").write_text("".join(sums))
    for path in made:
        print(f"{path.stat().st_size / 1e6:5.1f} MB  {os.path.relpath(path)}")


try:
    main(OUTPUT, [TARGETS[name] for name in sys.argv[1:]])
except Failure as failure:
    say(str(failure))
    sys.exit(1)
