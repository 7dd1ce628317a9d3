"""Whether two runs of our own tool gave the very same output: no tolerance, no reordering, no masks.

Only the run's record (the tables named Run*) and the time in a file's name may differ.
"""

import filecmp
import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from . import readers, xlsx
from .results import RANKS
from .snapshot import mask_timestamp, reading

_RECORD_TABLE = re.compile(r"Run[A-Z]")

# The lines of each file, table and sheet. Rows are kept as their repr, which tells 1 from 1.0 and 0.0 from -0.0.
Exact = dict[str, list[bytes] | list[str]]


def take(output: Path) -> Exact:
    exact: Exact = {}
    for name, path in readers.list_files(output).items():
        exact |= take_file(mask_timestamp(name), path)
    return exact


def take_changes(pristine: Path, used: Path) -> Exact:
    """What a run wrote into `used`, its copy of the input."""
    exact: Exact = {}
    for name, path in readers.list_files(used).items():
        if not ((pristine / name).exists() and filecmp.cmp(pristine / name, path, shallow=False)):
            exact |= take_file(RANKS + mask_timestamp(name), path)
    return exact


def differences(first: Exact, second: Exact) -> Iterator[str]:
    for name in sorted(first.keys() | second.keys()):
        if name not in first or name not in second:
            yield f"{name}: only the {'first' if name in first else 'second'} run wrote it"
        elif first[name] != second[name]:
            pairs = enumerate(zip_longest(first[name], second[name]), 1)
            yield next(f"{name}: line {n} is {a!s:.300}, then {b!s:.300}" for n, (a, b) in pairs if a != b)


def take_file(name: str, path: Path) -> Exact:
    with reading(name):
        if path.suffix not in (".db", ".xlsx"):
            return {name: path.read_bytes().splitlines(keepends=True)}
        tables = readers.read_database(path) if path.suffix == ".db" else xlsx.read_workbook(path)
    return {
        f"{name}:{key}": [repr((table.columns, table.types)), *map(repr, table.rows)]
        for key, table in tables.items()
        if not _RECORD_TABLE.match(key)
    }
