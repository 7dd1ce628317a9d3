"""Rows for write_rank that describe a rank's groups, steps and kernels, and its step trace."""

import json
from pathlib import Path

from simulator import schema, sqlite_file

from .ranks import Rows, Value


def roles(rank: int, **groups: tuple[str, list[int]]) -> Rows:
    """META_DATA for roles(0, group_576=("tp", [0, 1]))."""
    info = {
        name: {"group_name": role, "group_rank": members.index(rank), "global_ranks": members}
        for name, (role, members) in groups.items()
    }
    return [{"name": "parallel_group_info", "value": json.dumps(info)}]


def steps(*bounds: int) -> Rows:
    """STEP_TIME for steps 1, 2, ... between these times."""
    return [{"id": n, "startNs": bounds[n - 1], "endNs": bounds[n]} for n in range(1, len(bounds))]


def task(number: int, start_ns: int, end_ns: int, kind: str = "KERNEL_AICORE") -> dict[str, Value]:
    """A row of TASK, whose globalTaskId and connectionId are both `number`."""
    return {"globalTaskId": number, "connectionId": number, "startNs": start_ns, "endNs": end_ns, "taskType": kind}


def kernels(*numbers: int, **facts: Value) -> Rows:
    """COMPUTE_TASK_INFO that makes kernels of these tasks."""
    return [{"globalTaskId": number, "name": "Add", **facts} for number in numbers]


def write_step_trace(database: Path, *rows: dict[str, Value]) -> None:
    """analysis.db beside the rank's database. Figures are in microseconds, and 0 where a row leaves them out."""
    columns = schema.STEP_TRACE_TIME
    with sqlite_file.create(database.with_name("analysis.db")) as db:
        sqlite_file.add_table(db, "StepTraceTime", columns, [[row.get(name, 0) for name in columns] for row in rows])


def cells(rows: list[dict[str, Value]], columns: str) -> list[tuple[Value, ...]]:
    """The space-separated `columns` of a result's rows."""
    return [tuple(row[name] for name in columns.split()) for row in rows]
