"""A mode whose time goes to its own output, beside the time that libsqlite3 needs just to insert the peer's rows."""

import json
from contextlib import closing
from dataclasses import dataclass
from statistics import median

from checker import readers

from .process import BenchError, Command, show_times
from .setup import Row, Setup, verdict


@dataclass(frozen=True)
class Floor:
    mode: str
    preset: str
    tables: tuple[str, ...]
    ratio: float = 1.3  # the target

    method = (
        "`bench_inserts` loads the rows of the peer's large tables from our result into memory, and times only "
        "inserting them into a new file: a prepared statement, one transaction, no journal and no sync. Ours is the "
        "whole run with `--export_type db`, which also reads the profiles, writes our own tables and syncs. "
        "They run alternately."
    )

    @property
    def name(self) -> str:
        return f"{self.mode}.{self.preset}.floor"

    def measure(self, setup: Setup) -> Row:
        profiles = setup.profiles(self.preset)
        setup.ours(profiles, self.mode, ()).wall_s()  # warms the cache
        our_s, insert_s, sync_s = [], [], []
        for _ in range(setup.repeat):
            run = setup.ours(profiles, self.mode, ())
            our_s.append(run.wall_s())
            results = run.output / "cluster_analysis_output" / "cluster_analysis.db"
            program = setup.binary.with_name("bench_inserts")
            command = Command([str(program), str(results), str(run.output / "copy.db"), *self.tables], setup.scratch)
            command.wall_s()
            report = json.loads(command.log())
            with closing(readers.connect(run.output / "copy.db")) as db:
                rows = sum(db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in self.tables)
            if report["rows"] != rows:
                raise BenchError(f"{report['rows']} rows were loaded, and {rows} inserted")
            insert_s.append(report["insert_ns"] / 1e9)
            sync_s.append(report["sync_ns"] / 1e9)
        ratio = median(our_s) / median(insert_s)
        return {
            "Mode": f"`{self.mode}`",
            "Preset": f"`{self.preset}`",
            "Rows": f"{rows:,}",
            "Inserts, ms": show_times(insert_s),
            "A sync of them, ms": show_times(sync_s),
            "Ours, ms": show_times(our_s),
            "Ratio": f"{ratio:.2f}×",
            "Target": verdict(f"{self.ratio:g}×", ratio <= self.ratio),
        }
