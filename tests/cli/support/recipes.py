"""Writing custom recipes, and running queries."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from .tool import ROOT, TIMEOUT_S, Argument, Tool, binary

EXAMPLES = ROOT / "examples/recipes"


def write_recipe(folder: Path, name: str, body: str) -> Path:
    """`body` starts at line 3."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.sql"
    path.write_text(f"-- @recipe 1\n-- @help What is {name}?\n{body}\n")
    return path


def compile_recipe(source: Path, target: Path, *flags: str) -> Path:
    command = ["cc", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include", *flags]
    target.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run([*command, source, "-o", target], check=True, timeout=TIMEOUT_S)
    return target


def example_recipe(folder: Path, first_statement: str = "") -> Path:
    """The example in C as gaps.so, with a statement added at the start of its map: a planted fault, say."""
    (source,) = EXAMPLES.rglob("stream_gaps.c")
    start = "static bool map(struct mapper *mapper)\n{\n"
    assert start in source.read_text()
    headers = "".join(f"#include <{name}.h>\n" for name in ("signal", "stdlib", "sys/stat", "unistd"))
    folder.mkdir(exist_ok=True)
    (folder / "gaps.c").write_text(headers + source.read_text().replace(start, f"{start}    {first_statement}\n"))
    return compile_recipe(folder / "gaps.c", folder / "gaps.so")


def install(prefix: Path) -> dict[str, str]:
    """Installs the build that is being tested, and returns an environment that finds it."""
    subprocess.run(["cmake", "--install", binary().parent, "--prefix", prefix], check=True, capture_output=True)
    return os.environ | {
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": f"{prefix}/share/pkgconfig",
        "CMAKE_PREFIX_PATH": str(prefix),
    }


def query(tool: Tool, profiles: Path, sql: str, *flags: Argument, **options: Any) -> list[list[Any]]:
    rows: list[list[Any]] = json.loads(
        tool.run("query", "-d", profiles, sql, "--format", "json", *flags, **options).stdout
    )["rows"]
    return rows
