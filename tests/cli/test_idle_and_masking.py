"""free_analysis and computational_op_masking, beyond agreeing with the peer."""

import pytest

from support.events import cells, kernels, roles, steps, task
from support.ranks import collective, write_rank
from support.tool import FAILED, USAGE

PARTS = "DurationNs Cause FrameworkNs QueueNs LaunchNs DeviceNs AiCpuNs"
MASKING = "computational_op_masking"


def one_gap(root, operator_end, call, more_tasks=(), **tables):
    """The device is idle from 1000 to 9000, until the kernel whose way down is given."""
    write_rank(
        root,
        0,
        TASK=[task(1, 500, 1000), task(2, 9000, 9500), *more_tasks],
        COMPUTE_TASK_INFO=kernels(1, 2),
        CANN_API=[{"connectionId": 2, "startNs": call[0], "endNs": call[1]}] if call else [],
        CONNECTION_IDS=[{"id": 70, "connectionId": 2}],
        PYTORCH_API=[{"connectionId": 70, "startNs": "0", "endNs": str(operator_end)}] if operator_end else [],
        **tables,
    )


@pytest.mark.parametrize(
    ("operator_end", "call", "expected"),
    [
        (8000, (8300, 8900), ("framework", 7000, 300, 600, 100, 0)),
        (200, (8300, 8900), ("queue", 0, 7300, 600, 100, 0)),
        (1100, (1200, 8800), ("launch", 100, 100, 7600, 200, 0)),
        (100, (200, 300), ("device", 0, 0, 0, 8000, 0)),
        (8950, (1200, 8800), ("launch", 200, 0, 7600, 200, 0)),  # with no task queue, the operator holds its launch
        (None, (8300, 8900), ("host", 7300, 0, 600, 100, 0)),
        (None, None, ("unknown", None, None, None, None, 0)),
    ],
)
def test_a_gap_is_divided_by_where_the_next_kernel_was(tool, tmp_path, operator_end, call, expected):
    one_gap(tmp_path, operator_end, call)
    run = tool.analyze(tmp_path, "free_analysis")
    assert cells(run.table("FreeCauses"), PARTS) == [(8000, *expected)]
    assert ("graph mode" in run.stdout) == (call is None)


def test_the_ai_cpu_is_not_idleness(tool, tmp_path):
    schedule = [{"globalTaskId": 3, "name": "allgatherAicpuKernel"}]
    one_gap(tmp_path, 100, (200, 300), [task(3, 2000, 8500, "KERNEL_AICPU")], COMMUNICATION_SCHEDULE_TASK_INFO=schedule)
    run = tool.analyze(tmp_path, "free_analysis")
    assert cells(run.table("FreeCauses"), PARTS) == [(8000, "ai_cpu", 0, 0, 0, 1500, 6500)]
    assert (
        run.table("FreeAnalysis")[0]["reason"] == "Device task running: 1 KERNEL_AICPU tasks, max remaining free 1.0 us"
    )


def test_each_planted_stall_is_found_in_its_layer(tool, simulated):
    run = tool.analyze(simulated("small"), "free_analysis", "--top_num", 1)
    causes = {row["Rank"]: row["Cause"] for row in run.table("FreeCauses")}
    assert [causes[rank] for rank in (1, 3, 6)] == ["framework", "launch", "queue"]
    assert run.table("FreeAnalysis")[3]["reason"].startswith("Idle Pytorch layer")


def test_step_id_chooses_the_gaps_that_end_in_the_step(tool, tmp_path):
    tasks = [task(1, 0, 100), task(2, 700, 800), task(3, 1100, 1200), task(4, 1250, 1300)]
    write_rank(tmp_path, 0, TASK=tasks, COMPUTE_TASK_INFO=kernels(1, 2, 3, 4), STEP_TIME=steps(0, 1000, 2000))
    run = tool.analyze(tmp_path, "free_analysis", "--step_id", 2)
    assert cells(run.table("FreeAnalysis"), "startTime(us) endTime(us)") == [("0.8", "1.1"), ("1.2", "1.25")]


def test_a_stray_kernel_makes_no_gap(tool, tmp_path):
    now = 1_700_000_000_000_000_000
    tasks = [task(1, 0, 50), task(2, 0, now + 900), task(3, now, now + 100), task(4, now + 400, now + 500)]
    write_rank(tmp_path, 0, TASK=tasks, COMPUTE_TASK_INFO=kernels(1, 2, 3, 4))
    run = tool.analyze(tmp_path, "free_analysis")
    assert cells(run.table("FreeCauses"), "DurationNs") == [(300,)]
    assert "stray" in run.stderr


def two_groups(root, **tables):
    """The tp operator spans both steps. Kernel 1 hides 200 of it, and kernel 2 lies under the exp operator."""
    defaults = {
        "META_DATA": roles(3, a_111=("tp", [2, 3]), b_222=("exp", [1, 3])),
        "STEP_TIME": steps(0, 1000, 2000),
        "COMMUNICATION_OP": [collective(0, 600, 600, group="a_111"), collective(0, 1500, 100, group="b_222")],
        "TASK": [task(1, 500, 800), task(2, 1500, 1540)],
        "COMPUTE_TASK_INFO": kernels(1, 2),
    }
    write_rank(root, 3, **defaults | tables)


def test_masking_names_the_rank_and_knows_exp_as_ep(tool, tmp_path):
    two_groups(tmp_path)
    run = tool.analyze(tmp_path, MASKING)
    peers = "parallelType stepId totalCommunicationOperatorTime totalTimeWithoutCommunicationBlackout"
    assert cells(run.table("ComputationalOperatorMaskingLinearity"), peers) == [
        ("tp", 1, 600, 400),
        ("tp", 2, 600, 600),
    ]
    assert cells(run.table("CommunicationMasking"), "Rank ParallelType Step CommunicationNs ExposedNs") == [
        (3, "ep", 1, 0, 0),
        (3, "ep", 2, 100, 60),
        (3, "tp", 1, 400, 200),
        (3, "tp", 2, 200, 200),
    ]


def test_an_ai_cpu_kernel_hides_nothing(tool, tmp_path):
    two_groups(tmp_path, COMPUTE_TASK_INFO=[*kernels(1), *kernels(2, name="alltoallvAicpuKernel")])
    run = tool.analyze(tmp_path, MASKING, "--parallel_types", "exp", "--step_id", 2)
    assert cells(run.table("CommunicationMasking"), "CommunicationNs ExposedNs") == [(100, 100)]


def test_masking_takes_a_capture_without_steps_for_one(tool, tmp_path):
    two_groups(tmp_path, STEP_TIME=[])
    run = tool.analyze(tmp_path, MASKING, "--parallel_types", "tp,exp")
    assert cells(run.table("CommunicationMasking"), "Step StepNs CommunicationNs ExposedNs") == [(-1, 1100, 700, 460)]


def test_masking_says_what_it_lacks(tool, tmp_path):
    two_groups(tmp_path / "whole")
    two_groups(tmp_path / "bare", META_DATA=[{"name": "parallel_group_info", "value": "{"}])
    assert (
        "those that do are: exp, tp"
        in tool.analyze(tmp_path / "whole", MASKING, "--parallel_types", "cp", expect=FAILED).stderr
    )
    assert '"dp;;tp"' in tool.analyze(tmp_path / "whole", MASKING, "--parallel_types", "dp;;tp", expect=USAGE).stderr
    assert "has no parallel_group_info" in tool.analyze(tmp_path / "bare", MASKING, expect=FAILED).stderr
