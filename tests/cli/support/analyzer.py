"""Giving a tiny simulated rank the tables of analysis.db."""

import json
from collections.abc import Mapping
from pathlib import Path

from simulator import schema, sqlite_file

from .ranks import Rows, Value, write_rank

_STEP = {"step": "TEXT", "type": "TEXT"}
_TABLES = {
    "times": ("CommAnalyzerTime", schema.ANALYZER["CommAnalyzerTime"] | _STEP),
    "bands": ("CommAnalyzerBandwidth", schema.ANALYZER["CommAnalyzerBandwidth"] | _STEP),
    "links": ("CommAnalyzerMatrix", schema.ANALYZER["CommAnalyzerMatrix"] | _STEP | {"op_name": "TEXT"}),
    "steps": ("StepTraceTime", schema.STEP_TRACE_TIME),
}
_DEFAULTS: dict[str, Value] = {"hccl_op_name": "hcom_allReduce__7_0_1", "group_name": "7", "step": "step1"}


def write_analyzed(root: Path, rank: int, metadata: Mapping[str, object] | None = None, **tables: Rows) -> None:
    """`times`, `bands`, `links` and `steps` go to analysis.db, and other tables to the main database.

    A number that a row leaves out is 0, and its operator, group and step are the same everywhere.
    """
    main = {name: rows for name, rows in tables.items() if name not in _TABLES}
    main["META_DATA"] = [{"name": name, "value": json.dumps(value)} for name, value in (metadata or {}).items()]
    path = write_rank(root, rank, host=1, device=rank, **main).with_name("analysis.db")
    with sqlite_file.create(path) as db:
        for key, (table, columns) in _TABLES.items():
            blank = {name: 0 if declared == "NUMERIC" else _DEFAULTS.get(name) for name, declared in columns.items()}
            rows = [[row.get(name, blank[name]) for name in columns] for row in tables.get(key, [])]
            sqlite_file.add_table(db, table, columns, rows)


def link(source: int, target: int, size: float = 1, time: float = 1, **more: Value) -> dict[str, Value]:
    """A row of CommAnalyzerMatrix, by default a total."""
    return {
        "hccl_op_name": "allreduce-total",
        "src_rank": str(source),
        "dst_rank": str(target),
        "transport_type": "LOCAL" if source == target else "HCCS",
        "transit_size": size,
        "transit_time": time,
        **more,
    }
