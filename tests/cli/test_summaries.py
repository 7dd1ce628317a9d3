"""The right values that stand beside the peer's misleading ones, against figures worked out here."""

import sqlite3
import statistics
from collections import defaultdict
from contextlib import closing

import pytest

from support.ranks import collective, database_of, write_rank


def rows_of(profiles, rank, sql):
    with closing(sqlite3.connect(f"file:{database_of(profiles, rank)}?immutable=1", uri=True)) as db:
        return db.execute(sql).fetchall()


def test_collectives_whose_names_collide_are_kept_apart(tool, tmp_path):
    for rank, (group, duration) in enumerate([("a_576", 900), ("a_576", 700), ("b_576", 10), ("b_576", 30)]):
        write_rank(
            tmp_path,
            rank,
            COMMUNICATION_OP=[collective(0, 0, duration, group=group), collective(1, 999, 500, group=group)],
        )
    run = tool.analyze(tmp_path, "hccl_sum", "--top_num", 1)
    assert [(row["Count"], row["MeanNs"]) for row in run.table("HcclTopOpStats")] == [(4, 500)]
    (top,) = run.table("HcclTopCollectives")
    assert (top["GroupName"], top["Count"], top["MeanNs"], top["MinRank"], top["MaxRank"]) == ("a_576", 2, 800, 1, 0)


def test_the_clusters_cann_quartiles_are_those_of_all_calls(tool, simulated):
    profiles, durations = simulated("small"), defaultdict(list)
    for rank in range(8):
        for name, ns in rows_of(
            profiles, rank, "SELECT value, endNs - startNs FROM CANN_API JOIN STRING_IDS ON id = name"
        ):
            durations[name].append(ns)
    rows = tool.analyze(profiles, "cann_api_sum").table("CannApiAllRankStats")
    assert {row["name"] for row in rows} == set(durations)
    for row in rows:
        values = durations[row["name"]]
        assert [row["Q1Ns"], row["MedianNs"], row["Q3Ns"]] == statistics.quantiles(values, method="inclusive")
        assert row["StdNs"] == pytest.approx(statistics.stdev(values), rel=1e-12)


def test_marks_have_their_true_durations_on_the_device_and_in_the_framework(tool, tmp_path):
    marks = [("load_start", 100, 1), ("load_stop", 150, 2), ("lone_stop", 160, 3)]
    write_rank(
        tmp_path,
        0,
        MSTX_EVENTS=[
            {"startNs": ns, "endNs": ns, "eventType": 3, "message": text, "globalTid": 1, "connectionId": id_}
            for text, ns, id_ in marks
        ],
        TASK=[{"startNs": 200, "endNs": 201, "connectionId": 1}, {"startNs": 900, "endNs": 901, "connectionId": 2}],
        CONNECTION_IDS=[{"id": 11, "connectionId": 1}, {"id": 12, "connectionId": 2}],
        PYTORCH_API=[{"startNs": "90", "connectionId": 11}, {"startNs": "120", "connectionId": 12}],
    )
    run = tool.analyze(tmp_path, "mstx_sum", "--framework_time")
    (row,) = run.table("MSTXMarkDurations")
    assert (row["Name"], row["FrameworkDurationNs"], row["CannDurationNs"], row["DeviceDurationNs"]) == (
        "load",
        30,
        50,
        700,
    )
    assert run.table("MSTXMarkStats")[0]["DeviceDurationNs"] == 0
    assert "no partner" in run.stderr
    assert tool.analyze(tmp_path, "mstx_sum").table("MSTXMarkDurations")[0]["FrameworkDurationNs"] is None


def test_a_device_bound_cause_names_a_task_from_before_the_collective(tool, simulated):
    profiles = simulated("small")
    run = tool.analyze(profiles, "communication_bottleneck", "--rank_id", 2, "--top_num", 40)
    causes = [
        row for row in run.table("CommunicationBottleneckCauses") if row["reason"].startswith("[Device-bound]Device")
    ]
    assert causes
    for row in causes:
        starts = dict(
            rows_of(
                profiles,
                row["slowRankId"],
                "SELECT value, min(startNs) FROM (SELECT name, startNs FROM COMPUTE_TASK_INFO "
                "JOIN TASK USING (globalTaskId) UNION ALL SELECT opName, startNs FROM COMMUNICATION_OP) "
                "JOIN STRING_IDS ON id = name GROUP BY 1",
            )
        )
        blamed = row["reason"].split("max start-time-diff op ")[1].split(",")[0]
        assert starts.get(blamed, 0) < starts[row["communicationOp"]]
    assert any(row["reason"] not in {peer["reason"] for peer in run.table("CommunicationBottleneck")} for row in causes)


def test_a_stray_timestamp_is_counted_and_warned_of(tool, tmp_path):
    write_rank(tmp_path, 0, COMMUNICATION_OP=[collective(0, 0, 1736410576000000000), collective(1, 5, 10)])
    assert "COMMUNICATION_OP has 1 row whose duration" in tool.analyze(tmp_path, "hccl_sum").stderr


def test_the_short_answer_names_the_rank_that_waits_least(tool, tmp_path):
    for rank in range(6):
        write_rank(tmp_path, rank, COMMUNICATION_OP=[collective(0, 0, 2_000_000 if rank == 4 else 8_000_000)])
    lines = tool.analyze(tmp_path, "hccl_sum").stdout.splitlines()
    at = lines.index("1 of 6 ranks stands out in time in collectives (median 8.00 ms):")
    assert lines[at + 2].split() == ["4", "2.00", "ms", "-75.0"]


def test_a_long_table_gives_the_same_in_batches_as_whole(tool, tmp_path):
    # Some batches hold a duration of over 32 bits, or none at all.
    ends = {20_000: 2**33, 30_001: None}
    calls = [{"startNs": 0, "endNs": ends.get(i, i * 7919 % 5000), "name": f"call{i % 3}"} for i in range(40_000)]
    write_rank(tmp_path, 0, CANN_API=calls, STEP_TIME=[{"id": 1, "startNs": 0, "endNs": 1}])
    run = tool.analyze(tmp_path, "cann_api_sum", "--jobs", 1)
    assert run.table("CannApiSum") == tool.analyze(tmp_path, "cann_api_sum", "--step_id", 1).table("CannApiSum")
    for row in run.table("CannApiAllRankStats"):
        values = [call["endNs"] for call in calls if call["name"] == row["name"] and call["endNs"] is not None]
        assert (row["Count"], row["SumNs"], row["MedianNs"]) == (len(values), sum(values), statistics.median(values))
