"""Captures whose slices were deleted. The sample is a simulated capture, with the databases that msprof made of it."""

import random
import shutil
import sqlite3
import tarfile
from contextlib import closing

import pytest

from support.outputs import assert_identical
from support.raw import KERNELS, OPERATORS, as_rows, capture_of, exported_events, exported_rows, planted
from support.tool import COMPLETE, FAILED, ROOT


@pytest.fixture
def job(tmp_path):
    with tarfile.open(ROOT / "tests/samples/stored-capture.tar.xz") as archive:
        archive.extractall(tmp_path / "job")
    return tmp_path / "job"


def delete_slices(job):
    for slices in job.glob("*/*/data"):
        shutil.rmtree(slices)
    return capture_of(job)


def alter(path, sql):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(sql)


def test_the_databases_give_the_export_that_the_slices_do(tool, job, tmp_path):
    assert tool.run("export", "-d", capture_of(job), "-o", tmp_path / "slices").stderr == ""
    assert "intermediate databases" in tool.run("export", "-d", delete_slices(job), "-o", tmp_path / "stored").stderr
    tool.run("diff", tmp_path / "slices", tmp_path / "stored")
    assert sorted(exported_rows(tmp_path / "stored", KERNELS)) == as_rows(planted(job, "kernel"))
    assert sorted(exported_rows(tmp_path / "stored", OPERATORS)) == as_rows(planted(job, "communication"))


def test_the_modes_give_the_same_results(tool, job):
    modes = "all,hccl_sum,compute_op_sum,cann_api_sum,mstx_sum"
    before = tool.analyze(job, modes)
    delete_slices(job)
    assert_identical(before, tool.analyze(job, modes))


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("host/sqlite/runtime.db", lambda path: alter(path, "ALTER TABLE HostTask DROP batch_id"), "HostTask.batch_id"),
        ("device_0/sqlite/ascend_task.db", lambda path: path.write_bytes(path.read_bytes()[:-700]), ""),
        ("device_0/sqlite/hbm.db", lambda path: path.write_text("no database, " * 50), ""),
    ],
)
def test_a_database_that_cannot_be_read_is_named(tool, job, file, damage, message):
    damage(delete_slices(job) / file)
    errors = tool.run("export", "-d", job, expect=FAILED).stderr
    assert file in errors
    assert message in errors


@pytest.mark.parametrize("seed", range(10))
def test_any_values_in_the_databases_give_sound_files(tool, job, seed):
    rng, capture = random.Random(seed), delete_slices(job)
    values = [
        "NULL",
        "-1",
        "0",
        "65535",
        "4294967295",
        str(2**63 - 1),
        str(-(2**63)),
        "1e300",
        "0.5",
        "'N/A'",
        "x'ff22'",
    ]
    for path in sorted(capture.glob("*/sqlite/*.db")):
        with closing(sqlite3.connect(path)) as db, db:
            for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                for _, column, *_ in db.execute(f"PRAGMA table_info({table})").fetchall():
                    change = f'SET "{column}" = {rng.choice(values)} WHERE rowid % 9 = {rng.randrange(18)}'
                    db.execute(f"UPDATE OR IGNORE {table} {change}")
    tool.analyze(job, "all,hccl_sum,compute_op_sum,mstx_sum", expect=None)
    assert tool.run("export", "-d", job).code == COMPLETE
    assert exported_rows(capture, "PRAGMA integrity_check") == [("ok",)]
    assert exported_events(capture)
