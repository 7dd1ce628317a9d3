"""A site that runs `nightly`: its config, its simulated captures, and what the runs leave."""

import json
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from .lockstep import HEALTHY, KERNEL, LAUNCH, TRANSFER, Plan, scaled, write_job
from .tool import COMPLETE, Argument, Tool

STEP = LAUNCH + 2 * KERNEL + TRANSFER  # of a healthy lockstep job


def night(day: int) -> str:
    return f"2026-03-{day:02d}"


def slower(share: float) -> Plan:
    """Every rank's kernels take so much longer that the step grows by `share`."""
    return lambda rank, step: scaled(1 + share * STEP / (2 * KERNEL))


def kinds(outcome: Mapping[str, Any]) -> list[tuple[str, str | None]]:
    """Each alert's kind and run."""
    return [(alert["kind"], alert["run"]) for alert in outcome["alerts"]]


class Site:
    """`config` and `job` may be changed between runs. The job "train" has a folder for each night in profiles/train."""

    def __init__(self, tool: Tool, root: Path) -> None:
        self.tool, self.root = tool, root
        self.path, self.output = root / "nightly.json", root / "reports"
        self.config: dict[str, Any] = {"format": 1, "output": "reports", "jobs": []}
        self.job = self.add_job("train")

    def add_job(self, name: str, **keys: Any) -> dict[str, Any]:
        job = {"name": name, "path": f"profiles/{name}/*", "settle_minutes": 0, **keys}
        self.config["jobs"].append(job)
        return job

    def folder(self, day: int, job: str = "train") -> Path:
        return self.root / "profiles" / job / night(day)

    def capture(self, day: int, plan: Plan = lambda rank, step: HEALTHY, job: str = "train", **shape: Any) -> Path:
        return write_job(self.folder(day, job), plan, **shape)

    def command(self, name: str, *arguments: Argument) -> list[Argument]:
        """Saves the config, too."""
        self.path.write_text(json.dumps(self.config, indent=1, ensure_ascii=False), "utf-8")
        return [name, "--config", self.path, *arguments]

    def nightly(self, *arguments: Argument, expect: int | None = COMPLETE, **options: Any) -> Any:
        return self._json(self.command("nightly", *arguments), expect, options)

    def history(self, *arguments: Argument, expect: int | None = COMPLETE, **options: Any) -> Any:
        return self._json(self.command("history", *arguments), expect, options)

    def says(self, name: str, *arguments: Argument, **options: Any) -> str:
        run = self.tool.run(*self.command(name, *arguments), **options)
        return run.stdout + run.stderr

    def sql(self, query: str) -> list[Any]:
        with closing(sqlite3.connect(self.output / "history.db")) as db, db:
            return db.execute(query).fetchall()

    def listing(self, job: str = "train") -> list[str]:
        return sorted(path.name for path in (self.output / job).iterdir())

    def _json(self, command: list[Argument], expect: int | None, options: dict[str, Any]) -> Any:
        run = self.tool.run(*command, "--json", expect=expect, **options)
        outcome = json.loads(run.stdout)
        assert outcome["exit_code"] == run.code
        return outcome
