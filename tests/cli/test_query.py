"""`query` and `schema`, and through them the SQL that recipes get: views, functions, limits and guards."""

import csv
import io
import random
import shutil
import signal
import sqlite3
import statistics
import subprocess
import time
from contextlib import closing

import numpy
import pytest

from support.ranks import alter, collective, database_of, write_rank
from support.recipes import query
from support.tool import FAILED, PARTIAL, USAGE

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture
def tiny(tmp_path):
    steps = [{"id": 1, "startNs": 0, "endNs": 99}, {"id": 2, "startNs": 100, "endNs": 199}]
    for rank in range(2):
        operators = [collective(0, 10, 5 + rank), collective(1, 110, 20, "broadcast")]
        write_rank(tmp_path / "in", rank, COMMUNICATION_OP=operators, STEP_TIME=steps)
    return tmp_path / "in"


def shell(database, sql):
    command = ["sqlite3", f"file:{database}?immutable=1", sql]
    return [int(cell) for cell in subprocess.check_output(command, text=True).split("|")]


@pytest.mark.threads
@pytest.mark.parametrize("preset", ["small", "old-schema", pytest.param("wide", marks=pytest.mark.slow)])
def test_sums_are_those_of_the_sqlite_shell(tool, simulated, preset):
    profiles = simulated(preset, "--ranks", 128) if preset == "wide" else simulated(preset)
    sql = "SELECT count(*), sum(endNs - startNs), (SELECT sum(endNs - startNs) FROM COMMUNICATION_OP) FROM TASK"
    files = {int(path.stem.rsplit("_", 1)[1]): path for path in profiles.rglob("ascend_pytorch_profiler_*.db")}
    expected = [[rank, *shell(files[rank], sql)] for rank in sorted(files)]
    assert len(expected) >= 8
    assert query(tool, profiles, sql) == expected
    views = "SELECT count(*), sum(durationNs), (SELECT sum(durationNs) FROM collectives) FROM tasks"
    assert query(tool, profiles, views) == expected


def test_both_databases_are_there(tool, simulated):
    profiles = simulated("small")
    analysis = database_of(profiles, 5).with_name("analysis.db")
    sql = "SELECT count(*), (SELECT count(*) FROM STEP_TIME) FROM CommAnalyzerTime"
    assert query(tool, profiles, sql, "--rank_list", 5) == [
        [5, *shell(analysis, "SELECT count(*) FROM CommAnalyzerTime"), 3]
    ]


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_an_attached_database_is_read_as_committed_and_left_alone(tool, tiny, tmp_path, journal):
    with closing(sqlite3.connect(tmp_path / "analysis.db", isolation_level=None)) as db:
        db.executescript(f"""PRAGMA journal_mode={journal}; PRAGMA cache_size=1; CREATE TABLE StepTraceTime (x);
            {ENDLESS} INSERT INTO StepTraceTime SELECT i FROM n LIMIT 20000; BEGIN; UPDATE StepTraceTime SET x = -x;""")
        folder = database_of(tiny, 0).parent
        copies = [shutil.copy(path, folder) for path in tmp_path.glob("analysis.db*") if "shm" not in path.name]
    assert len(copies) == 2
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert query(tool, tiny, "SELECT sum(x) FROM StepTraceTime", "--rank_list", 0) == [[0, 20000 * 20001 // 2]]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_view_is_its_joins(tool, simulated):
    joined = """SELECT n.value, s.value, startNs, endNs - startNs FROM TASK JOIN COMPUTE_TASK_INFO USING (globalTaskId)
        JOIN STRING_IDS n ON n.id = name LEFT JOIN STRING_IDS s ON s.id = inputShapes ORDER BY 3, 1"""
    rows = query(tool, simulated("small"), "SELECT name, inputShapes, startNs, durationNs FROM kernels ORDER BY 3, 1")
    assert len(rows) > 1000
    assert rows == query(tool, simulated("small"), joined)


def test_the_step_limits_views_and_is_a_parameter(tool, tiny):
    sql = "SELECT type, :rank + 10, :step_id, :step_start_ns, :step_end_ns FROM collectives"
    assert query(tool, tiny, sql, "--step_id", 2, "--rank_list", 1) == [[1, "hcom_broadcast_", 11, 2, 100, 199]]
    assert "no effect" in tool.run("query", "-d", tiny, "SELECT 1 FROM COMMUNICATION_OP", "--step_id", 2).stderr
    assert "the steps are 1, 2" in tool.run("query", "-d", tiny, sql, "--step_id", 7, expect=USAGE).stderr


@pytest.mark.parametrize("kind", ["int", "real"])
def test_statistics_are_numpys(tool, tiny, kind):
    generator = random.Random(3)
    groups = [
        [generator.randrange(-(10**9), 10**9) / (8 if kind == "real" else 1) for _ in range(size)]
        for size in (2, 3, 4, 17, 1000)
    ]
    cells = ", ".join(f"({g}, {x if x % 1 else int(x)})" for g, group in enumerate(groups) for x in group)
    alter(database_of(tiny, 0), f"CREATE TABLE t (g, x); INSERT INTO t VALUES {cells}, (0, NULL), (8, 4), (9, NULL)")
    sql = "SELECT median(x), quantile(x, 0), quantile(x, 0.3), quantile(x, 1), stddev(x) FROM t GROUP BY g"
    *rows, single, empty = query(tool, tiny, sql, "--rank_list", 0)
    for row, group in zip(rows, groups, strict=True):
        assert row[1:] == pytest.approx([*numpy.quantile(group, [0.5, 0, 0.3, 1]), statistics.stdev(group)], rel=1e-13)
    assert (single, empty) == ([0, 4, 4, 4, 4, None], [0, *[None] * 5])


def test_intervals_are_sets_of_time(tool, tiny):
    generator, epoch = random.Random(4), 1_700_000_000_000_000_000
    spans = [(start, start + generator.randrange(-3, 30), start % 2) for start in generator.choices(range(2000), k=150)]
    sides = [{t for start, end, side in spans if side == wanted for t in range(start, end)} for wanted in (0, 1)]
    cells = ", ".join(f"({epoch + start}, {epoch + end}, {side})" for start, end, side in spans)
    sql = f"WITH t(s, e, side) AS (VALUES {cells}, (NULL, 5, 1)) "
    sql += "SELECT interval_union(s, e), interval_overlap(s, e, side) FROM t"
    assert query(tool, tiny, sql, "--rank_list", 0) == [[0, len(sides[0] | sides[1]), len(sides[0] & sides[1])]]


REDUCES = [
    "SELECT k, t, count(*), sum(r) FROM map GROUP BY k, t",
    "SELECT t, k, r, rank FROM map ORDER BY t DESC, k, r DESC, rank",
    "SELECT DISTINCT t FROM map ORDER BY t",
    "SELECT a.k, count(*) FROM map a JOIN map b ON a.k = b.k AND a.t = b.t GROUP BY 1",
    "SELECT a.t, count(b.rank) FROM map a LEFT JOIN map b ON a.t IS b.t AND b.r = a.k GROUP BY 1",
    "SELECT count(*) FROM map a JOIN map b ON a.t = b.k",
    "SELECT count(*) FROM map WHERE k IN (1, '2', 3.0, 3.5, 'x', NULL) AND t IN ('a', 1, 2)",
    "SELECT count(*) FROM map WHERE t = 'A' COLLATE NOCASE OR k = 4",
    "SELECT lower(t), count(*) FROM map GROUP BY t COLLATE NOCASE ORDER BY 1",
    "SELECT k, (SELECT max(r) FROM map WHERE k = o.k) FROM map o GROUP BY k ORDER BY k DESC NULLS FIRST",
]


@pytest.mark.parametrize("memory", ["1G", "1K"])
def test_reduces_agree_with_a_plain_table(tool, tiny, memory):
    generator = random.Random(6)
    with closing(sqlite3.connect(":memory:")) as plain:
        plain.execute("CREATE TABLE map (rank INTEGER, k INTEGER, t TEXT, r REAL)")
        choices = ([None, -1, 1, 2, 3, 4], [None, "", "a", "A", "ab", "1", "2", "é"], [None, -0.5, 1.0, 2.0, 2.25])
        for rank in range(2):
            rows = [[generator.choice(values) for values in choices] for _ in range(150)]
            plain.executemany(f"INSERT INTO map VALUES ({rank}, ?, ?, ?)", rows)
            with closing(sqlite3.connect(database_of(tiny, rank))) as db, db:
                db.execute("CREATE TABLE t (k, t, r)")
                db.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
        for sql in REDUCES:
            expected = [list(row) for row in plain.execute(sql)]
            assert query(tool, tiny, "SELECT * FROM t", "--reduce", sql, "--memory", memory) == expected, sql


def test_ranks_may_differ_in_columns_and_types(tool, tiny):
    alter(database_of(tiny, 0), "CREATE TABLE t AS SELECT 1 AS a, NULL AS b, x'00ff' AS c")
    alter(database_of(tiny, 1), "CREATE TABLE t AS SELECT 'x' AS b, 0.5 AS A, 7 AS d")
    assert query(tool, tiny, "SELECT * FROM t") == [[0, 1.0, None, "00FF", None], [1, 0.5, "x", None, 7]]


def test_formats(tool, tiny):
    sql = "SELECT '=1+1' AS a, 'x,\"y' AS a, char(27) AS b"
    rows = list(csv.reader(io.StringIO(tool.run("query", "-d", tiny, sql, "--format", "csv").stdout)))
    assert rows[:2] == [["rank", "a", "a_2", "b"], ["0", "'=1+1", 'x,"y', "\x1b"]]
    assert tool.run("query", "-d", tiny, sql).stdout.split()[:8] == 'rank a a_2 b 0 =1+1 x,"y \ufffd'.split()
    assert tool.run("query", "-d", tiny, f"{sql} WHERE 0", "--format", "csv").stdout.strip() == "rank,a,a_2,b"


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM COMMUNICATION_OP",
        "WITH a AS (SELECT 1) UPDATE STEP_TIME SET id = 0 RETURNING id",
        "CREATE TEMP TABLE t (a)",
        "ATTACH 'made.db' AS other",
        "VACUUM INTO 'made.db'",
        "PRAGMA journal_mode=WAL",
        "SELECT load_extension('./made')",
        "SELECT fts3_tokenizer('simple')",
    ],
)
def test_a_query_can_only_read(tool, tiny, tmp_path, sql):
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for arguments in ([sql], ["SELECT 1", "--reduce", sql]):
        message = tool.run("query", "-d", tiny, *arguments, expect=USAGE, cwd=tmp_path).stderr
        assert "only a SELECT" in message or (len(arguments) > 1 and "there is no table" in message)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(
    ("select", "limit"),
    [
        ("count(*)", ("--query_timeout", 1)),
        ("i", ("--query_memory", "1M")),
        ("median(i)", ("--query_memory", "1M")),
        ("interval_union(i, i)", ("--query_memory", "1M")),
    ],
)
def test_a_runaway_query_is_stopped(tool, tiny, select, limit):
    run = tool.run("query", "-d", tiny, f"{ENDLESS} SELECT {select} FROM n", "--rank_list", 0, *limit, expect=FAILED)
    assert f"{limit[0]} raises the limit" in run.stderr


@pytest.mark.parametrize("before", [[], ["SELECT 1", "--reduce"]])
def test_ctrl_c_stops_a_query(tool, tiny, before):
    process = tool.start("query", "-d", tiny, *before, f"{ENDLESS} SELECT count(*) FROM n")
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    assert "interrupted" in process.communicate(timeout=60)[1]
    assert process.returncode == -signal.SIGINT


def test_a_table_that_a_rank_lacks_is_reported_by_rank(tool, tiny):
    alter(database_of(tiny, 1), "DROP TABLE COMMUNICATION_OP")
    for table in ("COMMUNICATION_OP", "collectives"):
        run = tool.run("query", "-d", tiny, f"SELECT count(*) AS n FROM {table}", "--format", "csv", expect=PARTIAL)
        assert run.stdout.split() == ["rank,n", "0,2"]
        assert "rank 1 left out" in run.stderr
        assert "COMMUNICATION_OP" in run.stderr
        assert "profiler_level=Level1" in run.stderr


def test_schema_counts_the_ranks_with_each_column(tool, tiny):
    alter(database_of(tiny, 1), "ALTER TABLE STEP_TIME ADD note TEXT")
    lines = tool.run("schema", "-d", tiny, "step_time", "--format", "csv").stdout.split()
    assert lines == [
        "table,column,type,ranks",
        *(f"STEP_TIME,{rest}" for rest in ("id,int,2", "startNs,int,2", "endNs,int,2", "note,text,1")),
    ]
    tables = {line.split()[0] for line in tool.run("schema", "-d", tiny).stdout.splitlines()}
    assert {"COMMUNICATION_OP", "collectives", "steps"} <= tables
    assert "kernels" not in tables
    assert "no rank has a table it's" in tool.run("schema", "-d", tiny, "it's", expect=USAGE).stderr
