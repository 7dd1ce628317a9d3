"""The installed tree that a package holds: the program, its own copies of libraries, and their licences."""

import shutil
from pathlib import Path

from . import elf, licences
from .libraries import Component
from .runtime import ALIASES, GLIBC_STEMS, LIBRARIES, Library, stem_of
from .shell import Failure, emptied, run
from .target import GLIBC, Target

PRIVATE = "lib/msprof-cluster"
PROGRAM = "bin/msprof-cluster"


def build_program(target: Target, source: Path, prefixes: list[Path]) -> Path:
    """Returns the build folder."""
    build = emptied(target.work / "build")
    target.cmake(
        source,
        build,
        prefixes,
        f"CMAKE_INSTALL_RPATH=$ORIGIN/../{PRIVATE}",
        "CMAKE_BUILD_WITH_INSTALL_RPATH=ON",
        # The program prints its own man page.
        f"CMAKE_CROSSCOMPILING_EMULATOR={';'.join(target.launcher(*(prefix / 'lib' for prefix in prefixes)))}",
        goal="manual",
    )
    return build


def stage(
    target: Target, build: Path, components: list[Component], carried: list[Library], tree: Path
) -> list[Component]:
    """Fills `tree`, as an installation's prefix, and returns the components that went into it."""
    run("cmake", "--install", build, "--prefix", emptied(tree))
    emptied(tree / PRIVATE)
    declared = {library.stem for library in LIBRARIES if library not in carried}
    shipped = {component.name: component for component in components if component.is_compiled_in}
    wanted = [library.file for library in carried]
    while wanted:
        name = wanted.pop()
        copy = tree / PRIVATE / name
        if stem_of(name) in GLIBC_STEMS | declared or copy.exists():
            continue
        component, original = _find(name, components)
        shipped[component.name] = component
        shutil.copy(original, copy)
        wanted += elf.read(copy).needed
    for path in elf.files_in(tree):
        path.chmod(0o755)
        run(target.tool("strip"), "--strip-debug" if path == tree / PROGRAM else "--strip-unneeded", path)
    in_order = [shipped[name] for name in sorted(shipped)]
    licences.write(in_order, tree / "share/doc/msprof-cluster/third-party")
    problems = problems_of(target, tree, declared)
    if problems:
        raise Failure("\n".join(problems))
    return in_order


def _find(name: str, components: list[Component]) -> tuple[Component, Path]:
    # Built with CMake, libarchive has another number than distributions give it, for the same interface.
    for candidate in (name, f"{stem_of(name)}.so"):
        for component in components:
            for path in component.libraries:
                if path.name == candidate:
                    return component, path
    raise Failure(f"nothing in libraries.py provides {name}")


def problems_of(target: Target, tree: Path, declared: set[str]) -> list[str]:
    """Why the tree would not run on a machine that has only the oldest glibc and the declared libraries."""
    problems = []
    for path in elf.files_in(tree):
        facts = elf.read(path)
        if facts.glibc > tuple(map(int, GLIBC.split("."))):
            problems.append(f"{path.name} needs glibc {'.'.join(map(str, facts.glibc))}")
        if facts.page_bytes < target.page_bytes:
            problems.append(f"{path.name} cannot be loaded where pages have {target.page_bytes} bytes")
        problems += [f"{path.name} searches {each}" for each in facts.search_path if not each.startswith("$ORIGIN")]
    provided = GLIBC_STEMS | ALIASES | declared | {stem_of(path.name) for path in (tree / PRIVATE).iterdir()}
    unknown = {stem_of(name) for name in elf.library_names_in(tree / PROGRAM)} - provided
    return problems + [f"the program uses {stem}, which runtime.py does not list" for stem in sorted(unknown)]
