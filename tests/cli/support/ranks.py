"""Building a tiny simulated rank from rows, and finding or changing the files of a larger one."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from simulator import schema, sqlite_file

Value = int | float | str | None
Rows = Sequence[Mapping[str, Value]]


def write_rank(root: Path, rank: int | None, *, host: int = 1, device: int | None = None, **tables: Rows) -> Path:
    """Writes a PyTorch rank's folder below `root`, and returns its database.

        write_rank(tmp_path, 0, CANN_API=[{"startNs": 10, "endNs": 25, "name": "aclrtMemcpy", "type": 20000}])

    Tables have the simulator's schema. A column that a row leaves out is NULL, and text in an INTEGER
    column becomes an id in STRING_IDS. The enums and the tables that say who the rank is are added.
    With `rank` None, the profile has no rank id.
    """
    device = (rank or 0) if device is None else device
    suffix = "" if rank is None else f"_{rank}"
    folder = root / f"simulated-host{host}_{1000 + device}_20260101000000000_ascend_pt"
    path = folder / "ASCEND_PROFILER_OUTPUT" / f"ascend_pytorch_profiler{suffix}.db"
    facts: dict[str, Rows] = {
        **{table: [{"id": id_, "name": name} for name, id_ in ids.items()] for table, ids in schema.ENUMS.items()},
        "META_DATA": [{"name": "SCHEMA_VERSION", "value": "1.2.0"}],
        "HOST_INFO": [{"hostUid": str(host), "hostName": f"simulated-host{host}"}],
        "NPU_INFO": [{"id": device, "name": "Ascend910B"}],
        "RANK_DEVICE_MAP": [{"rankId": -1 if rank is None else rank, "deviceId": device}],
    }
    _write_database(path, facts | tables)
    info = {"config": {"experimental_config": {"_export_type": ["db"]}}} | ({} if rank is None else {"rank_id": rank})
    (folder / f"profiler_info{suffix}.json").write_text(json.dumps(info))
    return path


def collective(
    number: int, start_ns: int, duration_ns: int, kind: str = "allReduce", group: str = "group_576"
) -> dict[str, Value]:
    """A row of COMMUNICATION_OP: the group's collective with that sequence number."""
    return {
        "opName": f"hcom_{kind}__{group[-3:]}_{number}_1",
        "opType": f"hcom_{kind}_",
        "groupName": group,
        "startNs": start_ns,
        "endNs": start_ns + duration_ns,
    }


def database_of(root: Path, rank: int) -> Path:
    """The main database of a PyTorch or MindSpore rank below `root`."""
    (path,) = root.rglob(f"ascend_*_profiler_{rank}.db")
    return path


def folder_of(root: Path, rank: int) -> Path:
    (info,) = root.rglob(f"profiler_info_{rank}.json")
    return info.parent


def alter(database: Path, script: str) -> None:
    with closing(sqlite3.connect(database)) as db:
        db.executescript(script)


def _write_database(path: Path, tables: Mapping[str, Rows]) -> None:
    ids: dict[str, int] = {}

    def stored(value: Value, declared: str) -> Value:
        return ids.setdefault(value, len(ids)) if isinstance(value, str) and declared == "INTEGER" else value

    with sqlite_file.create(path) as db:
        for table, rows in tables.items():
            columns = schema.PROFILER[table]
            if unknown := {name for row in rows for name in row} - columns.keys():
                raise ValueError(f"{table} has no column {', '.join(sorted(unknown))}")
            cells = [[stored(row.get(name), declared) for name, declared in columns.items()] for row in rows]
            sqlite_file.add_table(db, table, columns, cells)
        sqlite_file.add_table(db, "STRING_IDS", schema.PROFILER["STRING_IDS"], [(i, text) for text, i in ids.items()])
