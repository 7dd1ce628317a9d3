"""`all` and its parts: awkward ranks, the flags that the peer ignores, and the tables that correct its values."""

import json
import sqlite3
from contextlib import closing

import pytest

from support.analyzer import link, write_analyzed
from support.ranks import alter, collective, database_of, folder_of, write_rank
from support.tool import COMPLETE, FAILED, PARTIAL, USAGE

TOTAL = "Total Op Info"
STEP = [{"step": "1", "computing": 10}]


def cells(run, sql):
    return [tuple(row.values()) for row in run.query(sql)]


def analysis_of(root, rank):
    return next(folder_of(root, rank).rglob("*analy*.db"))


def hash_of(name):
    high = low = 0
    for letter in name:
        high, low = (high * 29 + ord(letter)) % 2**32, (low * 131 + ord(letter)) % 2**32
    return str(high << 32 | low)


def test_all_is_the_default_and_leaves_other_results(tool, simulated):
    first = tool.analyze(simulated("small"), "hccl_sum")
    before = first.table("HcclAllRankStats")
    tool.run("-d", simulated("small"), "-o", first.root)
    assert first.table("HcclAllRankStats") == before
    assert len(first.query("SELECT * FROM ClusterStepTraceTime WHERE type = 'rank'")) == 8 * 3


def test_overlapping_modes_write_each_file_once(tool, simulated):
    run = tool.analyze(simulated("small-text"), "all,communication_time,communication_matrix")
    assert len(run.csv("cluster_step_trace_time.csv")) == (8 + 2) * 3
    assert len(run.table("ClusterBaseInfo")) == 1


def test_totals_and_wait_ratios(tool, tmp_path):
    second = {"hccl_op_name": "hcom_allReduce__7_1_1"}
    hccs = {"transport_type": "HCCS", "transit_size": 6, "transit_time": 2}
    write_analyzed(
        tmp_path,
        0,
        times=[{"transit_time": 1, "wait_time": 3, "synchronization_time": 1}, second | {"transit_time": 4}],
        bands=[
            hccs | {"package_size": 1, "count": 2},
            hccs | {"package_size": 4, "count": 1},
            hccs | second | {"transit_size": 4, "package_size": 4, "count": 1},
        ],
    )
    run = tool.analyze(tmp_path, "communication_time_sum")
    ratios = "SELECT wait_time_ratio, synchronization_time_ratio FROM "
    assert cells(run, ratios + "ClusterCommunicationTime") == [(0, 0), (0, 0), (0.375, 0.1667)]
    assert cells(run, ratios + "CommunicationWaitRatios") == [(0.75, 0.5), (0, 0), (0.375, 0.1667)]
    totals = "SELECT package_size, count, transit_size, bandwidth FROM ClusterCommunicationBandwidth"
    assert cells(run, f"{totals} WHERE hccl_op_name = '{TOTAL}'") == [(1, 2, 10, 2.5), (4, 2, 10, 2.5)]


def test_a_group_that_sends_and_reduces_counts_each_operator_once(tool, tmp_path):
    write_analyzed(tmp_path, 0, times=[{"wait_time": 1}, {"hccl_op_name": "hcom_send__7_1_1", "wait_time": 2}])
    write_analyzed(tmp_path, 1, times=[{"wait_time": 5}])
    run = tool.analyze(tmp_path, "communication_time_sum")
    assert cells(run, "SELECT type, rank_set FROM CommunicationGroupMapping") == [
        ("collective", "(0,1)"),
        ("p2p", "(0)"),
    ]
    assert cells(run, f"SELECT wait_time FROM ClusterCommunicationTime WHERE hccl_op_name = '{TOTAL}'") == [(3,), (5,)]


def test_an_empty_bandwidth_table_costs_only_itself(tool, simulated, private_copy):
    profiles = private_copy(simulated("small"))
    alter(analysis_of(profiles, 3), "DELETE FROM CommAnalyzerBandwidth")
    run, whole = tool.analyze(profiles, "all"), tool.analyze(simulated("small"), "all")
    assert "rank 3: table CommAnalyzerBandwidth is empty" in run.stderr
    assert run.table("ClusterCommunicationTime") == whole.table("ClusterCommunicationTime")
    others = [row for row in whole.table("ClusterCommunicationBandwidth") if row["rank_id"] != 3]
    assert run.table("ClusterCommunicationBandwidth") == others


@pytest.mark.parametrize(
    ("in_steps", "in_communication", "expected"),
    [("4", "step", "4"), ("4", "", "4"), ("4", None, "4"), ("", "step4", "4"), (None, "step4", "4"), ("", None, "")],
)
def test_one_step_has_one_name(tool, tmp_path, in_steps, in_communication, expected):
    named = {"step": in_communication}
    band = named | {"transport_type": "HCCS"}
    write_analyzed(tmp_path, 0, steps=[{"step": in_steps}], times=[named], bands=[band], links=[link(0, 0, **named)])
    run = tool.analyze(tmp_path, "all")
    assert cells(run, "SELECT step FROM ClusterStepTraceTime") == [(expected,)]
    for table in ("Time", "Bandwidth", "Matrix"):
        assert cells(run, f"SELECT DISTINCT step FROM ClusterCommunication{table}") == [(f"step{expected}",)]


def test_step_times_come_from_the_tasks_where_no_step_was_marked(tool, tmp_path):
    tasks = [
        {"globalTaskId": 1, "startNs": 1000, "endNs": 5000},
        {"globalTaskId": 2, "startNs": 9000, "endNs": 10000},
        {"globalTaskId": 3, "startNs": 0, "endNs": 99000},  # no kernel
    ]
    operators = [collective(0, 4000, 2000), collective(1, 6500, 1500, "receive")]
    kernels = [{"globalTaskId": 1}, {"globalTaskId": 2}]
    write_rank(tmp_path, 0, TASK=tasks, COMPUTE_TASK_INFO=kernels, COMMUNICATION_OP=operators)
    run = tool.analyze(tmp_path, "all")
    assert cells(run, "SELECT * FROM ClusterStepTraceTime") == [
        (None, "rank", "0", 5, 2.5, 1, 3.5, 1.5, 7.5, 1.5, 1, 0, 0, 0, 0)
    ]
    assert "skipped communication_time_sum" in run.stderr


def test_unnamed_and_twin_groups_stay_apart(tool, tmp_path):
    for rank in (0, 1):
        times = [{"group_name": name, "wait_time": wait} for name, wait in (("", 1), (None, 2), ("7", 4), ("8", 8))]
        write_analyzed(tmp_path, rank, times=times)
    run = tool.analyze(tmp_path, "communication_time_sum")
    assert cells(run, "SELECT group_name, rank_set FROM CommunicationGroupMapping") == [
        (name, "(0,1)") for name in ("", "7", "8")
    ]
    totals = (
        f"SELECT group_name, wait_time FROM ClusterCommunicationTime WHERE hccl_op_name = '{TOTAL}' AND rank_id = 1"
    )
    assert cells(run, totals) == [("", 3), ("7", 4), ("8", 8)]


def test_links_to_ranks_that_were_not_profiled(tool, tmp_path):
    declared = {"parallel_group_info": {"g": {"group_name": "dp", "global_ranks": [4, 6, 9]}}}
    ours = [link(0, target, size=8, time=2, group_name=hash_of("g")) for target in (0, 1, 2)]
    write_analyzed(tmp_path, 4, declared, links=[*ours, link(0, 0), link(0, 1)])
    write_analyzed(tmp_path, 6, declared, links=[link(1, 1, group_name=hash_of("g"))])
    run = tool.analyze(tmp_path, "communication_matrix_sum")
    in_group = f"group_name = '{hash_of('g')}' ORDER BY 1, 2"
    matrix = f"SELECT src_rank, dst_rank FROM ClusterCommunicationMatrix WHERE hccl_op_name = '{TOTAL}' AND {in_group}"
    assert cells(run, matrix) == [(4, 4), (4, 6), (6, 6)]
    links = "SELECT src_rank, dst_rank, dst_member, bandwidth, typeof(src_rank) FROM CommunicationLinks WHERE "
    assert cells(run, links + in_group)[2] == (4, 9, 2, 4, "integer")
    assert cells(run, links + "dst_rank IS NULL") == [(4, None, 1, 1, "integer")]
    (warning,) = [line for line in run.stderr.splitlines() if "links" in line]
    assert "2 of 6 links" in warning


@pytest.mark.parametrize("preset", ["msprof", "mindspore"])
def test_the_fastest_and_slowest_transfers_are_named_rightly(tool, simulated, preset):
    profiles = simulated(preset)
    run = tool.analyze(profiles, "communication_matrix_sum")
    rates = {}
    for path in profiles.rglob("communication_analyzer.db"):
        with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as db:
            columns = "group_name, src_rank + 0, dst_rank + 0, transit_size * 1.0 / transit_time"
            for *key, rate in db.execute(f"SELECT {columns} FROM CommAnalyzerMatrix"):
                rates.setdefault(tuple(key), []).append(rate)
    found = {
        (row["group_name"], row["src_member"], row["dst_member"]): (row["slowest_bandwidth"], row["fastest_bandwidth"])
        for row in run.table("CommunicationLinks")
    }
    assert found == {key: (min(values), max(values)) for key, values in rates.items()}


def test_the_planted_slow_link_is_in_the_answer(tool, tmp_path):
    for rank in range(4):
        links = [link(rank, target, 100, 50 if (rank, target) == (2, 1) else 5) for target in range(4)]
        write_analyzed(tmp_path, rank, links=links)
    answer = tool.analyze(tmp_path, "communication_matrix_sum").stdout
    assert answer.split("1 link is under 80%")[1].splitlines()[2].split()[:3] == ["2", "1", "HCCS"]


@pytest.mark.parametrize(
    ("sizes", "peers", "ours"),
    [
        ({}, (0, 0, 0), (None, None, None, None)),
        ({"tensor_model": 2, "data": 2, "pipeline_model": 2}, (0, 1, 1), (0, 1, 1, 0)),
        ({"tensor_model": 2, "context": 2, "data": 2}, (0, 0, 0), (1, 0, 1, 0)),
        ({"tensor_model": 3}, (0, 0, 0), (None, None, None, None)),
        ({"tensor_model": "8"}, (0, 0, 0), (None, None, None, None)),
    ],
)
def test_parallel_indexes(tool, tmp_path, sizes, peers, ours):
    arguments = {f"{axis}_parallel_size": size for axis, size in sizes.items()} | {"world_size": 8}
    write_analyzed(tmp_path, 5, {"distributed_args": arguments} if sizes else {}, steps=STEP)
    run = tool.analyze(tmp_path, "all")
    assert cells(run, "SELECT dp_index, pp_index, tp_index FROM ClusterStepTraceTime") == [peers]
    assert cells(run, "SELECT dp_index, pp_index, tp_index, cp_index FROM ClusterRankLayout") == [ours]


@pytest.mark.parametrize("preset", ["small", "small-text"])
def test_step_id_keeps_one_step(tool, simulated, preset):
    whole, one = tool.analyze(simulated(preset), "all"), tool.analyze(simulated(preset), "all", "--step_id", 6)
    for table in ("StepTraceTime", "CommunicationTime", "CommunicationBandwidth", "CommunicationMatrix"):
        expected = [row for row in whole.table(f"Cluster{table}") if row["step"] in ("6", "step6")]
        assert expected
        assert one.table(f"Cluster{table}") == expected
    assert "the steps are 5-7" in tool.analyze(simulated(preset), "all", "--step_id", 9, expect=USAGE).stderr


def test_step_id_goes_by_time_where_the_tables_name_no_steps(tool, simulated):
    profiles = simulated("mindspore", "--steps", 2, "--healthy")
    run = tool.analyze(profiles, "all", "--step_id", 6)
    with closing(sqlite3.connect(f"file:{database_of(profiles, 0)}?immutable=1", uri=True)) as db:
        started = "SELECT count(*) FROM COMMUNICATION_OP o, STEP_TIME s WHERE o.startNs BETWEEN s.startNs AND s.endNs"
        (count,) = db.execute(f"{started} AND s.id = 6").fetchone()
    ours = f"SELECT step, count(*) FROM ClusterCommunicationTime WHERE rank_id = 0 AND hccl_op_name != '{TOTAL}'"
    assert cells(run, ours) == [("step6", count)]
    assert cells(run, "SELECT DISTINCT step FROM ClusterStepTraceTime") == [("6",)]


def test_metadata_that_is_not_json_is_passed_over(tool, simulated, private_copy):
    profiles = private_copy(simulated("small"))
    alter(database_of(profiles, 0), "UPDATE META_DATA SET value = '{\"a\": [' WHERE value LIKE '{%'")
    run = tool.analyze(profiles, "all")
    assert "rank 0: the groups in its metadata were not used" in run.stderr
    assert run.table("CommunicationGroupMapping") == tool.analyze(simulated("small"), "all").table(
        "CommunicationGroupMapping"
    )


def test_a_second_run_makes_insight_digest_the_database_again(tool, tmp_path):
    write_analyzed(tmp_path / "in", 0, steps=STEP)
    run = tool.analyze(tmp_path / "in", "all")
    alter(run.database, "CREATE TABLE ClusterBaseInfo (key, value); PRAGMA user_version = 77")
    tool.analyze(tmp_path / "in", "all", output=run.root)
    assert cells(run, "PRAGMA user_version") == [(0,)]
    assert "ClusterBaseInfo" not in run.table_names()


def test_insight_finds_each_steps_operators_and_links(tool, simulated):
    """It takes steps from the step times and groups from the mapping, and looks the rest up by those."""
    run = tool.analyze(simulated("small"), "all")
    for table in ("Time", "Bandwidth", "Matrix"):
        known = (
            f"SELECT count(*) FROM ClusterCommunication{table} WHERE step IN (SELECT 'step' || step FROM "
            "ClusterStepTraceTime) AND group_name IN (SELECT group_name FROM CommunicationGroupMapping)"
        )
        assert cells(run, known) == [(len(run.table(f"ClusterCommunication{table}")),)]
    assert json.loads(run.table("ClusterBaseInfo")[0]["value"])["world_size"] == 8


@pytest.mark.parametrize("name", ["db-level0", "text-level0"])
@pytest.mark.parametrize("mode", ["communication_group_map", "communication_time_sum", "communication_matrix_sum"])
def test_level_0_is_told_what_it_lacks(tool, real, name, mode):
    assert "Level1" in tool.analyze(real(name), mode, expect=FAILED).stderr


def test_analysis_db_alone_is_enough(tool, simulated, private_copy):
    profiles = private_copy(simulated("small"))
    for rank in range(8):
        database_of(profiles, rank).unlink()
    run, whole = tool.analyze(profiles, "all"), tool.analyze(simulated("small"), "all")
    for table in ("ClusterCommunicationTime", "ClusterCommunicationMatrix"):
        assert run.table(table) == whole.table(table)


@pytest.mark.parametrize("preset", ["small", "msprof"])
@pytest.mark.parametrize("value", ["NULL", "9e999", "-9223372036854775807", "'x'"])
def test_absurd_cells_in_one_rank_leave_the_others_right(tool, simulated, private_copy, preset, value):
    profiles = private_copy(simulated(preset))
    spoilt = min(profiles.iterdir(), key=lambda path: (not path.is_dir(), path.name))
    for path in spoilt.rglob("*.db"):
        with closing(sqlite3.connect(path)) as db, db:
            tables = "m.name LIKE 'Comm%' OR m.name IN ('StepTraceTime', 'TASK')"
            columns = f"SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c WHERE ({tables})"
            for number, (table, column) in enumerate(db.execute(f"{columns} AND NOT c.pk").fetchall()):
                db.execute(f"UPDATE {table} SET {column} = {value} WHERE (rowid + {number}) % 5 = 0")
    run, sound = tool.analyze(profiles, "all,slow_link", expect=None), tool.analyze(simulated(preset), "all")
    others = "SELECT * FROM ClusterCommunicationBandwidth WHERE rank_id > 0"
    assert run.code in (COMPLETE, PARTIAL)
    assert run.query(others) == sound.query(others)
