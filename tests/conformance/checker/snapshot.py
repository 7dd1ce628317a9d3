"""Collecting what a run wrote: its output folder, and what it changed among the ranks' files."""

import csv
import filecmp
import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

from . import readers, xlsx
from .results import RANKS, CaseError, Cell, Document, Present, Results, Table

_OUTPUT = "cluster_analysis_output"
_FILE_TIMESTAMP = re.compile(r"(?<=_)\d{14}(?=\.csv$)")
_STRING_COLUMNS = ("opName", "groupName", "opType", "algType")


def take(pristine: Path, used: Path, output: Path) -> Results:
    """`used` is what the tool was given: a copy of `pristine`, or that itself for a mode that only reads."""
    originals = readers.list_files(pristine)
    top_folders = {name.partition("/")[0] for name in originals}
    rank_files = {name: path for name, path in readers.list_files(used).items() if not name.startswith(_OUTPUT)}
    results: Results = {f"{RANKS}{name} (deleted)": Present() for name in originals.keys() - rank_files.keys()}

    for name, path in readers.list_files(output).items():
        # A rank's file counts the same in place as under cluster_analysis_output/<Mode>/.
        parts = name.split("/")
        if len(parts) > 2 and parts[2] in top_folders:
            rank_files["/".join(parts[2:])] = path
        else:
            results |= _read(mask_timestamp(name), path, None)
    for name, path in rank_files.items():
        original = originals.get(name)
        if not original or not (original == path or filecmp.cmp(original, path, shallow=False)):
            results |= _read(RANKS + name, path, original)
    return results


def mask_timestamp(name: str) -> str:
    return _FILE_TIMESTAMP.sub("TIMESTAMP", name)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turns a reader's complaint about a malformed file into a failure of the case."""
    try:
        yield
    except (sqlite3.Error, BadZipFile, SyntaxError, ValueError, KeyError, csv.Error) as error:
        raise CaseError(f"{name} cannot be read: {error}") from error


def _read(name: str, path: Path, original: Path | None) -> Results:
    with reading(name):
        match path.suffix:
            case ".db":
                tables = readers.read_database(path)
                if original:
                    tables = _changes(readers.read_database(original), tables)
                return {f"{name}:{table}": content for table, content in tables.items()}
            case ".xlsx":
                return {f"{name}:{sheet}": content for sheet, content in xlsx.read_workbook(path).items()}
            case ".csv":
                return {name: readers.read_csv(path)}
            case ".json":
                return {name: Document(json.loads(path.read_text(encoding="utf-8")))}
            case ".py":  # the peer's own code: neither recorded nor required
                return {}
            case _:
                return {name: Present()}


def _changes(before: dict[str, Table], after: dict[str, Table]) -> dict[str, Table]:
    """The new and the altered tables. The peer numbers new strings in set order, so ids become their text."""
    changed = {name: table for name, table in after.items() if table != before.get(name)}
    changed |= {f"{name} (deleted)": Table([], []) for name in before.keys() - after.keys()}
    strings = after.get("STRING_IDS", Table([], [])).rows
    if "STRING_IDS" in changed:
        old, new = set(before["STRING_IDS"].rows), set(strings)
        rows = [("added", row[1]) for row in new - old] + [("removed", row[1]) for row in old - new]
        changed["STRING_IDS"] = Table(["change", "value"], sorted(rows, key=repr))
    if operators := changed.get("COMMUNICATION_OP"):
        text: dict[Cell, Cell] = {row[0]: row[1] for row in strings}
        is_string = [column in _STRING_COLUMNS for column in operators.columns]
        operators.rows = [
            tuple(text.get(cell, cell) if resolve else cell for cell, resolve in zip(row, is_string, strict=True))
            for row in operators.rows
        ]
    return changed
