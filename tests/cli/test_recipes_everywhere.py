"""Custom recipes on each executor, through the cache, and on ranks that have no database."""

from contextlib import closing

import pytest

from checker import readers
from support.executors import EXECUTORS, analyze_on
from support.outputs import assert_identical
from support.ranks import alter, database_of, folder_of
from support.recipes import EXAMPLES, compile_recipe, query, write_recipe
from support.tool import USAGE

GAPS = EXAMPLES / "stream_gaps/stream_gaps.c"


@pytest.mark.parametrize("executor", EXECUTORS)
def test_the_examples_are_the_same_on_every_executor(tool, simulated, private_copy, tmp_path, executor):
    profiles = private_copy(simulated("small"))
    for rank in range(8):
        alter(
            database_of(profiles, rank),
            f"""INSERT INTO STRING_IDS VALUES (-5, 'PTA+GE');
            CREATE TABLE MEMORY_RECORD (component INTEGER, timestamp INTEGER, totalAllocated INTEGER);
            INSERT INTO MEMORY_RECORD VALUES (-5, 1, {rank} << 20)""",
        )
    modes = ",".join(map(str, [*sorted(EXAMPLES.glob("*.sql")), compile_recipe(GAPS, tmp_path / "stream_gaps.so")]))
    flags = ("--top_num", 3, "--least_gap_ns", 500)
    run = analyze_on(executor, tool, profiles, modes, *flags)
    assert {"SqlHcclTopOpStats", "PeakMemoryByRank", "SlowShapesByRank", "StreamGaps"} <= run.table_names()
    assert_identical(tool.analyze(profiles, modes, *flags, "--jobs", 1), run)


def test_the_cache_notices_an_edited_recipe(tool, simulated, tmp_path):
    def totals(number):
        body = f"-- @map m\nSELECT {number} AS n FROM steps\n-- @reduce T\nSELECT sum(n) AS n FROM m"
        (tmp_path / "gaps.c").write_text(GAPS.read_text().replace("gaps_ns[row] = gap_ns", f"gaps_ns[row] = {number}"))
        modes = f"{write_recipe(tmp_path, 'mine', body)},{compile_recipe(tmp_path / 'gaps.c', tmp_path / 'gaps.so')}"
        run = tool.analyze(simulated("small"), modes, "--cache_dir", tmp_path / "cache")
        return run.table("T")[0]["n"], run.table("StreamGaps")[0]["MaxNs"]

    assert totals(1) == (24, 1)
    assert any(path.is_file() for path in (tmp_path / "cache").rglob("*"))
    assert totals(2) == (48, 2)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT name, type, groupName, startNs, endNs, count, dataType FROM collectives ORDER BY startNs, name",
        "SELECT name, type, taskType, inputShapes, startNs, durationNs, streamId FROM kernels ORDER BY startNs, name",
        "SELECT name, startNs, durationNs FROM cann_calls ORDER BY startNs, name",
        "SELECT id, startNs, endNs FROM steps ORDER BY id",
        "SELECT value, count(*), sum(endNs - startNs) FROM COMMUNICATION_OP JOIN STRING_IDS ON id = opType GROUP BY 1",
    ],
)
def test_text_ranks_give_the_databases_rows(tool, simulated, sql):
    rows = query(tool, simulated("small"), sql)
    assert len(rows) >= 24
    assert query(tool, simulated("small-text"), sql) == rows


def test_schema_lists_a_text_ranks_tables(tool, simulated):
    lines = tool.run("schema", "-d", simulated("small-text"), "--format", "csv").stdout.split()
    assert {"COMMUNICATION_OP,opName,text,8", "kernels,durationNs,int,8"} <= set(lines)
    assert (
        "no rank has a table NPU_MEM"
        in tool.run("schema", "-d", simulated("small-text"), "NPU_MEM", expect=USAGE).stderr
    )


def test_memory_is_read_from_text(tool, simulated, private_copy):
    profiles = private_copy(simulated("small-text"))
    (folder_of(profiles, 2) / "ASCEND_PROFILER_OUTPUT/memory_record.csv").write_text(
        "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB),Total Active(MB),Stream Ptr,Device Type\n"
        "APP,1767225600000000.120\t,,2100.5,,,NPU:2\n"
        "PTA+GE,1767225600000001.151\t,10.00048828125,20.0,,77,NPU:2\n"
    )
    assert query(tool, profiles, "SELECT * FROM memory", "--rank_list", 2) == [
        [2, "PTA+GE", 1767225600000001151, (10 << 20) + 512, 20 << 20, None, 2]
    ]
    assert "profile_memory=True" in tool.run("query", "-d", profiles, "SELECT * FROM memory", "--allow_partial").stderr


def test_a_raw_rank_gives_its_exports_rows(tool, real):
    folder = real("raw-910b-matmul")
    joined = """SELECT value, startNs, endNs FROM TASK JOIN COMPUTE_TASK_INFO USING (globalTaskId)
        JOIN STRING_IDS ON id = name ORDER BY 2"""
    with closing(readers.connect(folder / "expected/msprof.db")) as db:
        expected = [list(row) for row in db.execute(joined)]
    assert expected
    (capture,) = folder.glob("PROF_*")
    for sql in (joined, "SELECT name, startNs, endNs FROM kernels ORDER BY 2"):
        assert [row[1:] for row in query(tool, capture, sql)] == expected
