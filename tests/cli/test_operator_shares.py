"""--mode operator_shares."""

from collections import Counter
from random import Random

import pytest

from support.events import cells, kernels, task
from support.executors import analyze_on
from support.outputs import assert_identical
from support.ranks import collective, write_rank
from support.reports import kernel_totals
from support.tool import FAILED


def call(name, start, end, thread=1):
    return {"name": name, "startNs": start, "endNs": end, "globalTid": thread}


def test_each_side_is_divided_by_operator_and_class(tool, tmp_path):
    write_rank(
        tmp_path,
        0,
        TASK=[task(1, 1000, 1300), task(2, 1300, 1400), task(3, 1400, 1450, "MEMCPY_ASYNC")],
        COMPUTE_TASK_INFO=kernels(1, 2, opType="Add"),
        COMMUNICATION_OP=[collective(0, 1450, 550)],
        PYTORCH_API=[call("ProfilerStep#1", 100, 5000), call("aten::add", 200, 300), call("Python", 200, 260, 2)],
        CANN_API=[call("aclnnAdd", 210, 280), call("launch", 220, 250)],
    )
    run = tool.analyze(tmp_path, "operator_shares")
    assert cells(run.table("OperatorShares"), "Side Class Operator Count TotalNs MaxNs Share") == [
        ("device", "communication", "hcom_allReduce_", 1, 550, 550, 0.55),
        ("device", "compute", "Add", 2, 400, 300, 0.4),
        ("device", "copy", "Memcpy", 1, 50, 50, 0.05),
        ("host", "other", "Python", 1, 60, 60, 60 / 160),
        ("host", "compute", "aclnnAdd", 1, 40, 40, 40 / 160),
        ("host", "compute", "aten::add", 1, 30, 30, 30 / 160),
        ("host", "scheduling", "launch", 1, 30, 30, 30 / 160),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_each_moment_of_a_thread_goes_to_the_call_that_began_last(tool, tmp_path, seed):
    random = Random(seed)
    starts = random.sample(range(1000, 1600), 150)
    calls = [call(f"f{random.randrange(9)}", at, at + random.randrange(40), random.randrange(3)) for at in starts]
    expected = Counter()
    for thread in range(3):
        for moment in range(1000, 1700):
            if now := [c for c in calls if c["globalTid"] == thread and c["startNs"] <= moment < c["endNs"]]:
                expected[max(now, key=lambda c: c["startNs"])["name"]] += 1
    write_rank(tmp_path, 0, PYTORCH_API=calls[:70], CANN_API=calls[70:])
    assert (
        dict(cells(tool.analyze(tmp_path, "operator_shares").table("OperatorShares"), "Operator TotalNs")) == expected
    )


def test_ranks_are_added_up_whatever_their_objects_addresses(tool, tmp_path):
    ranks = range(258)  # more than are added up at once
    for rank in ranks:
        write_rank(tmp_path, rank, PYTORCH_API=[call(f"<method f of T object at {rank:#x}>", 1000, 1001 + rank)])
    rows = tool.analyze(tmp_path, "operator_shares").table("OperatorShares")
    assert cells(rows, "Operator Ranks TotalNs MaxNs") == [("<method f of T object>", 258, sum(ranks) + 258, 258)]


def test_kernels_agree_with_the_ranks_databases(tool, simulated, executor):
    profiles = simulated("small")
    run = analyze_on(executor, tool, profiles, "operator_shares")
    rows = run.query("SELECT * FROM OperatorShares WHERE Side = 'device' AND Class = 'compute'")
    assert dict(cells(rows, "Operator TotalNs")) == kernel_totals(profiles, *range(8))
    assert_identical(tool.analyze(profiles, "operator_shares", "--jobs", 1, "--memory", "1K"), run)


def test_a_profile_with_no_events_says_what_to_capture(tool, tmp_path):
    write_rank(tmp_path, 0)
    assert "no kernels, collectives or host calls" in tool.analyze(tmp_path, "operator_shares", expect=FAILED).stderr
