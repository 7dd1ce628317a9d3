"""What a run produced, independent of the file formats."""

from dataclasses import dataclass
from typing import Any

Cell = int | float | str | None
Row = tuple[Cell, ...]


@dataclass
class Table:
    """A database table, a CSV file or a worksheet. Only the first has declared types."""

    columns: list[str]
    rows: list[Row]
    types: list[str] | None = None


@dataclass
class Document:
    """A JSON file."""

    content: Any


@dataclass
class Present:
    """A file that must exist, whatever it holds."""


Result = Table | Document | Present

# Keyed by `path` or `path:table`. A path is relative to the output folder, or starts with
# RANKS and is relative to the input folder.
Results = dict[str, Result]
RANKS = "ranks/"


def has_content(results: Results) -> bool:
    """The peer exits with 0 after most errors, so an empty result is the only sign of one."""
    return any(isinstance(r, Document) or (isinstance(r, Table) and r.rows) for r in results.values())


class CaseError(Exception):
    """A case could not be run or read."""


class Unavailable(Exception):
    """A case needs real profiles, or their recordings, and this machine has none: skip it."""
