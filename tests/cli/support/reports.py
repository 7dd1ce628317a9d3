"""Running `report`, and jobs whose figures are known without it."""

import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

from .events import kernels, steps, task
from .ranks import Value, collective, database_of, write_rank
from .tool import Analysis, Argument, Tool

MS = 1_000_000
STEP_MS = 100
HOSTILE = "</script><img src=x onerror=alert(1)>"


def report(tool: Tool, source: Path, *flags: Argument, **options: Any) -> Analysis:
    output = tool.new_folder("output")
    run = tool.run("report", "-d", source, "-o", output, *flags, **options)
    return Analysis(root=output, code=run.code, stdout=run.stdout, stderr=run.stderr)


def write_job(root: Path, work_ms: list[list[int]], operator: str = "MatMul", ranks_of_host: int = 2) -> Path:
    """A simulated data-parallel job. In each step of STEP_MS, rank r runs one kernel for work_ms[r][step], and then an
    all-reduce that lasts until the step ends."""
    for rank, own in enumerate(work_ms):
        tasks: list[dict[str, Value]] = []
        collectives = []
        bounds = [(1 + step) * STEP_MS * MS for step in range(len(own) + 1)]
        for step, ms in enumerate(own):
            tasks.append(task(step, bounds[step], bounds[step] + ms * MS))
            collectives.append(collective(step, bounds[step] + ms * MS, (STEP_MS - ms) * MS))
        facts = kernels(*range(len(own)), name=operator, opType=operator, inputShapes='"8,8"')
        tables = {"TASK": tasks, "COMPUTE_TASK_INFO": facts, "COMMUNICATION_OP": collectives}
        write_rank(root, rank, host=1 + rank // ranks_of_host, device=rank, STEP_TIME=steps(*bounds), **tables)
    return root


def rows_of(profiles: Path, rank: int, sql: str, name: str | None = None) -> list[Any]:
    """From the rank's own database, or the one called `name` beside it."""
    path = database_of(profiles, rank)
    with closing(sqlite3.connect(f"{path.with_name(name or path.name).as_uri()}?immutable=1", uri=True)) as db:
        return db.execute(sql).fetchall()


def kernel_totals(profiles: Path, *ranks: int) -> Counter[str]:
    """Nanoseconds by the kernel's type, straight from the ranks' databases."""
    sql = """SELECT value, sum(endNs - startNs) FROM TASK JOIN COMPUTE_TASK_INFO USING (globalTaskId)
             JOIN STRING_IDS ON id = opType GROUP BY value"""
    return sum((Counter(dict(rows_of(profiles, rank, sql))) for rank in ranks), Counter())
