"""Databases and CSV files as tables."""

import csv
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from .results import Cell, Table

_INTEGER = re.compile(r"0|-?[1-9]\d*")
_FLOAT = re.compile(r"-?(?P<digits>(?:0|[1-9]\d*)(?:\.\d+)?)(?:[eE][-+]?\d+)?|-?inf")
_DOUBLE_DIGITS = 17


def list_files(root: Path) -> dict[str, Path]:
    """By relative name, in order."""
    return dict(sorted((path.relative_to(root).as_posix(), path) for path in root.rglob("*") if path.is_file()))


def connect(path: Path) -> sqlite3.Connection:
    """For reading. Without `immutable`, a database in WAL mode would get -wal and -shm files beside it."""
    has_journal = any(path.with_name(path.name + suffix).exists() for suffix in ("-wal", "-journal"))
    return sqlite3.connect(f"{path.resolve().as_uri()}?{'mode=ro' if has_journal else 'mode=ro&immutable=1'}", uri=True)


def read_database(path: Path) -> dict[str, Table]:
    tables = {}
    with closing(connect(path)) as db:
        for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type='table' ORDER BY name").fetchall():
            columns = db.execute("SELECT name, type FROM pragma_table_info(?)", (name,)).fetchall()
            rows = db.execute('SELECT * FROM "{}"'.format(name.replace('"', '""'))).fetchall()
            tables[name] = Table([column for column, _ in columns], rows, [type_.upper() for _, type_ in columns])
    return tables


def read_csv(path: Path) -> Table:
    with path.open(newline="", encoding="utf-8-sig") as file:
        header, *rows = list(csv.reader(file)) or [[]]
    return Table(header, [tuple(map(parse_cell, row)) for row in rows])


def parse_cell(text: str) -> Cell:
    """A number if nothing is lost by that: "007", and a timestamp too long for a double, stay text."""
    if _INTEGER.fullmatch(text):
        return int(text)
    number = _FLOAT.fullmatch(text)
    if number and len((number["digits"] or "").replace(".", "").strip("0")) <= _DOUBLE_DIGITS:
        return float(text)
    return text or None
