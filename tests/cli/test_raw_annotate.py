"""The modes that write to a rank, on raw ranks: what they write goes under the output."""

import csv
import json
import sqlite3
from contextlib import closing

import pytest

from support.executors import analyze_on
from support.raw import capture_of, planted, raw_job


@pytest.fixture(params=[False, True], ids=["msprof", "pytorch"])
def job(request, tmp_path):
    folder = raw_job(tmp_path / "job", ranks=2, pytorch=request.param)
    before = sorted(folder.rglob("*"))
    yield folder
    assert set(folder.rglob("*")) <= set(before)


def rename_ranges(job, message):
    for path in job.glob("**/*msproftx.slice_0"):
        path.write_bytes(path.read_bytes().replace(b"layer".ljust(len(message), b"\0"), message.encode()))


def rows_of_each(folder, sql):
    rows = []
    for path in sorted(folder.rglob("*.db")):
        with closing(sqlite3.connect(path)) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            rows.append(db.execute(sql).fetchall())
    return rows


def test_sends_and_receives_are_paired(tool, job, executor):
    run = analyze_on(executor, tool, job, "p2p_pairing")
    assert "P2PPairing" in run.stderr
    sql = """SELECT startNs, value, opConnectionId FROM COMMUNICATION_OP JOIN STRING_IDS ON id = opType
        WHERE opConnectionId NOTNULL ORDER BY startNs"""
    sends, receives = rows_of_each(run.folder / "P2PPairing", sql)
    for rank, (rows, kind) in enumerate(((sends, "hcom_send_"), (receives, "hcom_receive_"))):
        starts = [entry["start_ns"] for entry in planted(job, "communication", rank) if entry["type"] == kind]
        assert [row[:2] for row in rows] == [(start, kind) for start in starts]
    assert len({row[2] for row in sends}) == 2
    assert [row[2] for row in sends] == [row[2] for row in receives]


def test_passes_are_charted_in_a_database_that_the_modes_can_read(tool, job):
    rename_ranges(job, "forward_step")
    folder = tool.analyze(job, "pp_chart").folder / "PPChart"
    assert rows_of_each(folder, "SELECT count(*) FROM StepTaskInfo") == [[(6,)], [(6,)]]  # 2 steps of 3 layers
    sums = tool.analyze(folder, "compute_op_sum").table("ComputeOpAllRankStats")
    kernels = planted(job, "kernel", 0) + planted(job, "kernel", 1)
    assert sum(row["SumNs"] for row in sums) == sum(entry["duration_ns"] for entry in kernels)


def test_marked_ranges_become_operators(tool, job):
    rename_ranges(
        job, json.dumps({"opName": "HcclSend", "groupName": "g", "dataType": "fp32", "count": 7, "streamId": 1})
    )
    for path in job.glob("**/*task_track*"):  # so that there are no operators
        path.unlink()
    folder = tool.analyze(job, "mstx2commop").folder / "Mstx2Commop"
    sql = "SELECT value, count, count(*) FROM COMMUNICATION_OP JOIN STRING_IDS ON id = opType GROUP BY 1, 2"
    assert rows_of_each(folder, sql) == [[("HcclSend_", 7, 6)]] * 2


def test_kernels_are_listed(tool, job):
    folder = tool.analyze(job, "export_summary", "--rank_list", 0).folder / "ExportSummary"
    (path,) = folder.rglob("kernel_details.csv")
    assert capture_of(job).relative_to(job).parts[0] == path.relative_to(folder).parts[0]
    with path.open(newline="") as file:
        assert len(list(csv.DictReader(file))) == len(planted(job, "kernel") + planted(job, "communication"))


def test_shapes_that_an_earlier_mode_skipped_are_decoded_after_all(tool, job):
    folder = tool.analyze(job, "hccl_sum,p2p_pairing", "--no_cache").folder / "P2PPairing"
    sql = "SELECT value, count(*) FROM COMPUTE_TASK_INFO JOIN STRING_IDS ON id = inputShapes WHERE mixBlockNum = 48"
    shapes = '"' + ";".join(f"64,{128 + i}" for i in range(7)) + '"'
    assert rows_of_each(folder, sql) == [[(shapes, 6)]] * 2
