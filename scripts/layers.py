#!/usr/bin/env python3
"""Checks that each #include in the given files of src/ points to the file's own layer or a lower one."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

LAYERS = ("cli", "coordinator", "worker", "report", "output", "recipes", "profile", "proto", "base")  # from the top

_INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def violations(path: PurePosixPath, text: str) -> Iterator[str]:
    """`path` is from the project's root. A file directly in src/ stands above every layer."""
    if path.parts[0] != "src" or len(path.parts) < 3:
        return
    layer = path.parts[1]
    if layer not in LAYERS:
        yield f"{path}: src/{layer} is not one of the layers in scripts/layers.py"
        return
    above = LAYERS[: LAYERS.index(layer)]
    for number, line in enumerate(text.splitlines(), 1):
        if match := _INCLUDE.match(line):
            header = PurePosixPath(match[1])
            if ".." in header.parts:
                yield f'{path}:{number}: name {header} from src/, as in "base/table.h"'
            elif header.parts[0] in above:
                yield f"{path}:{number}: {layer} includes {header}, which is above it"


def main(names: list[str]) -> int:
    problems = [line for name in names for line in violations(PurePosixPath(name), Path(name).read_text("utf-8"))]
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
