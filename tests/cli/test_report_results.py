"""`report` on finished results that are damaged, or are not results: a report, or an error that names the file."""

import os
import shutil
import sqlite3
from contextlib import closing
from random import Random

import pytest

from support.ranks import alter, database_of
from support.reports import report, write_job
from support.tool import COMPLETE, FAILED, USAGE

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT {} FROM n"


@pytest.fixture
def job(tmp_path):
    return write_job(tmp_path / "job", [[40, 40], [40, 40], [60, 60], [40, 40]])


def code_of_report(tool, database):
    run = report(tool, database, "--format", "html,md", "--timeline_ranks", "none", expect=None)
    assert run.code == COMPLETE or (run.code == FAILED and str(database) in run.stderr), run.stderr
    assert (run.folder / "report.md").exists() == (run.code == COMPLETE)
    return run.code


def test_unusable_results_are_refused(tool, job, tmp_path):
    results = report(tool, job)
    for flags in (["--step_id", 1], ["--csv"]):
        assert "finished results" in report(tool, results.database, *flags, expect=USAGE).stderr
    alter(results.database, "UPDATE RunRecord SET formatVersion = 99")
    assert "later version" in report(tool, results.database, expect=FAILED).stderr
    page = (results.folder / "report.html").read_bytes()
    results.database.write_text("not a database" * 100)
    assert (
        "cluster_analysis.db: file is not a database" in tool.run("report", "-d", results.folder, expect=FAILED).stderr
    )
    assert (results.folder / "report.html").read_bytes() == page
    assert "No such file" in report(tool, tmp_path / "cluster_analysis.db", expect=FAILED).stderr


def test_odd_cells_in_the_results_never_crash_it(tool, simulated, tmp_path):
    results = report(tool, simulated("small"), "--timeline_ranks", "none")
    alter(results.database, "DELETE FROM ClusterCommunicationMatrix; DELETE FROM OperatorSharesByRank WHERE Rank > 1")
    columns = results.query("SELECT t.name AS t, c.name AS c FROM sqlite_master AS t, pragma_table_info(t.name) AS c")
    read = [(row["t"], row["c"]) for row in columns if row["t"].startswith(("Diag", "Bott", "Oper", "CommunicationL"))]
    values = [None, 0, -1, 2**63 - 1, -(2**63) + 1, 1e308, float("inf"), "", "[", "\x00<", b"\xff"]
    codes = set()
    for seed in range(12):
        random, copy = Random(seed), shutil.copy(results.database, tmp_path)
        with sqlite3.connect(copy) as db:
            for table, column in random.sample(read, 25):
                sql = f'UPDATE {table} SET "{column}" = ? WHERE rowid % {random.randint(1, 3)} = 0'
                db.execute(sql, [random.choice(values)])
        db.close()
        codes.add(code_of_report(tool, copy))
    assert COMPLETE in codes


def damage_bytes(random, path):
    data = bytearray(path.read_bytes())
    page = 4096 * random.randrange(len(data) // 4096)
    kind = random.randrange(4)
    if kind == 0:
        del data[random.randrange(len(data)) :]
    elif kind == 1:
        other = 4096 * random.randrange(len(data) // 4096)
        data[page : page + 4096] = data[other : other + 4096]
    else:  # a page's header lies at its start, and its cells at its end
        for _ in range(random.randint(1, 20)):
            data[page + (random.randrange(24) if kind == 2 else 4095 - random.randrange(300))] = random.randrange(256)
    path.write_bytes(data)


def damage_schema(random, path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA synchronous = OFF")
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        for table in random.sample(tables, 3):
            columns = [f'"{row[1]}"' for row in db.execute(f"PRAGMA table_info({table})")]
            endless = ENDLESS.format(", ".join(f"i AS {column}" for column in columns))
            scripts = [
                f"DROP TABLE {table}",
                f"DELETE FROM {table}",
                f"INSERT OR IGNORE INTO {table} SELECT * FROM {table}",
                f"ALTER TABLE {table} RENAME COLUMN {random.choice(columns)} TO renamed",
                f"ALTER TABLE {table} RENAME TO {table}_old; CREATE TABLE {table} ({', '.join(columns)});"
                f"INSERT INTO {table} DEFAULT VALUES",
                f"DROP TABLE {table}; CREATE VIEW {table} AS {endless}",
            ]
            db.executescript(random.choice(scripts))


@pytest.mark.parametrize("damage", [damage_bytes, damage_schema])
def test_damaged_results_give_a_report_or_a_named_error(tool, job, tmp_path, damage):
    results, copy = report(tool, job, "--format", "md"), tmp_path / "cluster_analysis.db"
    codes = set()
    for seed in range(int(os.environ.get("DAMAGED_RESULTS", 30))):
        shutil.copy(results.database, copy)
        damage(Random(seed), copy)
        codes.add(code_of_report(tool, copy))
    assert codes == {COMPLETE, FAILED}


def test_an_endless_view_in_the_record_is_refused(tool, job):
    results = report(tool, job, "--format", "md")
    endless = ENDLESS.format("i AS runId, 'diagnose' AS mode, 'x' AS name, 'table' AS kind")
    alter(results.database, f"DROP TABLE RunResults; CREATE VIEW RunResults AS {endless}")
    assert "the run's record lacks its table RunResults" in report(tool, results.database, expect=FAILED).stderr


def test_what_is_not_results_is_refused_or_only_listed(tool, job, tmp_path):
    path = tmp_path / "cluster_analysis.db"
    for make, message in [(path.touch, "it has no tables"), (lambda: os.mkfifo(path), "it is not a regular file")]:
        make()
        assert f"{path}: {message}" in report(tool, path, expect=FAILED).stderr
        path.unlink()
    shutil.copy(database_of(job, 0), path)
    run = report(tool, path, "--format", "md,html")
    assert "These results hold no diagnosis" in (run.folder / "report.md").read_text("utf-8")
