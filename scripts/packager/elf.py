"""What a program or library asks of the machine that loads it."""

import re
from dataclasses import dataclass
from pathlib import Path

from .shell import run


@dataclass(frozen=True)
class Elf:
    needed: list[str]
    glibc: tuple[int, ...]  # the newest version of a symbol that it uses
    search_path: list[str]
    page_bytes: int  # the largest page that its segments are aligned for


def files_in(folder: Path) -> list[Path]:
    def is_elf(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"

    return [path for path in sorted(folder.rglob("*")) if path.is_file() and not path.is_symlink() and is_elf(path)]


def read(path: Path) -> Elf:
    text = run("readelf", "--wide", "--dynamic", "--segments", "--version-info", path, env={"LC_ALL": "C"})
    versions = [tuple(map(int, each.split("."))) for each in re.findall(r"Name: GLIBC_([\d.]+)", text)]
    paths = re.findall(r"\((?:RPATH|RUNPATH)\).*\[(.*)\]", text)
    return Elf(
        needed=re.findall(r"\(NEEDED\).*\[(.*)\]", text),
        glibc=max(versions, default=(0,)),
        search_path=[folder for each in paths for folder in each.split(":")],
        page_bytes=min(int(each, 16) for each in re.findall(r"^ +LOAD .* (0x[0-9a-f]+)$", text, re.M)),
    )


def library_names_in(path: Path) -> set[str]:
    """Every text that is a library's file name: those that it links, and those that it may give to dlopen."""
    return {name.decode() for name in re.findall(rb"(?<![\w/-])(lib[\w+-]+\.so[.\d]*)\0", path.read_bytes())}
