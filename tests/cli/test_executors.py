"""Threads, workers and job arrays give the same results, whole or split by device."""

import json

import pytest

from support.executors import analyze_on
from support.outputs import assert_identical
from support.ranks import write_rank

SUMMARIES = "hccl_sum,cann_api_sum,compute_op_sum,mstx_sum"


@pytest.mark.threads
@pytest.mark.parametrize("modes", [SUMMARIES, "communication_bottleneck", "communication_bottleneck,hccl_sum"])
def test_every_executor_agrees_with_one_thread(tool, simulated, executor, modes):
    profiles = simulated("small")
    assert_identical(tool.analyze(profiles, modes, "--jobs", 1), analyze_on(executor, tool, profiles, modes))


@pytest.mark.parametrize("executor", ["workers", "array"])
def test_every_mode_in_one_run(tool, simulated, executor):
    profiles = simulated("small")
    run = analyze_on(executor, tool, profiles, "everything", "--shard_by", "device")
    assert_identical(tool.analyze(profiles, "everything"), run)


def test_flags_reach_every_executor(tool, simulated, executor):
    profiles, flags = simulated("small"), ("--exclude_op_name", "--rank_list", "1,4-6", "--step_id", 6)
    run = analyze_on(executor, tool, profiles, "compute_op_sum", *flags)
    assert_identical(tool.analyze(profiles, "compute_op_sum", *flags), run)
    assert "ComputeOpPerRankStatsByOpName" not in run.table_names()
    assert set(run.rank_statuses("compute_op_sum")) == {1, 4, 5, 6}


def test_partials_larger_than_the_memory_arrive_in_chunks(tool, simulated):
    profiles = simulated("small")
    run = tool.analyze(profiles, SUMMARIES, "--local_workers", 2, "--memory", "1K", "--json")
    assert_identical(tool.analyze(profiles, SUMMARIES), run)
    stats = json.loads(run.stdout)["stats"]
    assert stats["spilled_bytes"] == stats["partial_bytes"] > 8 * 4 * 4096


def test_a_database_of_two_devices_is_split(tool, tmp_path, executor):
    # Device 7 is not listed and one task has no device: no row may fall between the pieces.
    tasks = [(2, "MatMul", 10), (5, "MatMul", 40), (2, "Add", 7), (5, "MatMul", 20), (7, "Add", 1), (None, "Add", 4)]
    write_rank(
        tmp_path,
        0,
        NPU_INFO=[{"id": 2}, {"id": 5}],
        TASK=[
            {"globalTaskId": number, "deviceId": device, "startNs": 100, "endNs": 100 + duration}
            for number, (device, _, duration) in enumerate(tasks)
        ],
        COMPUTE_TASK_INFO=[
            {"globalTaskId": number, "name": kind, "opType": kind, "taskType": "AI_CORE", "inputShapes": "1"}
            for number, (_, kind, _) in enumerate(tasks)
        ],
        CANN_API=[{"startNs": 10, "endNs": 25, "name": "aclrtMemcpy"}],
    )
    modes = "compute_op_sum,cann_api_sum"
    split = analyze_on(executor, tool, tmp_path, modes, "--shard_by", "device", "--json")
    assert json.loads(split.stdout)["stats"]["shards_mapped"] == 3  # two pieces, and the whole for cann_api_sum
    rows = split.table("ComputeOpPerRankStatsByOpName")
    assert [(row["OpName"], row["Count"], row["MedianNs"], row["SumNs"]) for row in rows] == [
        ("MatMul", 3, 20, 70),
        ("Add", 3, 4, 12),
    ]
    assert_identical(tool.analyze(tmp_path, modes), split)
