"""Reading what a run wrote."""

import csv
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from checker import identity, readers

Row = dict[str, Any]


@dataclass(frozen=True)
class Output:
    """The folder that was given to -o."""

    root: Path

    @property
    def folder(self) -> Path:
        return self.root / "cluster_analysis_output"

    @property
    def database(self) -> Path:
        return self.folder / "cluster_analysis.db"

    def query(self, sql: str, *parameters: object) -> list[Row]:
        with closing(readers.connect(self.database)) as db:
            db.row_factory = sqlite3.Row
            return [dict(row) for row in db.execute(sql, parameters)]

    def table(self, name: str) -> list[Row]:
        return self.query(f'SELECT * FROM "{name}"')

    def table_names(self) -> set[str]:
        return {row["name"] for row in self.query("SELECT name FROM sqlite_master WHERE type = 'table'")}

    def csv(self, name: str) -> list[dict[str, str]]:
        """The cells as they were written. `name` is like HcclSum/all_stats.csv."""
        with (self.folder / name).open(newline="", encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    def rank_statuses(self, mode: str) -> dict[int, str]:
        """From the run's record: ok, lacking, failed or absent, by rank."""
        return {row["rank"]: row["status"] for row in self.query("SELECT * FROM RunRanks WHERE mode = ?", mode)}


def assert_identical(first: Output, second: Output) -> None:
    """The same tables, to the last bit, and the same bytes in every other file. The run's record may differ."""
    exact = identity.take(first.root)
    assert exact, f"nothing was written to {first.root}"
    problems = list(identity.differences(exact, identity.take(second.root)))
    assert not problems, "\n".join(problems)
