"""--mode bottleneck on simulated inference runs, and on the real sets."""

import json
from dataclasses import replace
from itertools import product
from random import Random

import pytest

from support.events import cells, kernels, task
from support.executors import analyze_on
from support.outputs import assert_identical
from support.ranks import collective, write_rank
from support.serving import EPOCH_NS, LAYERS, US, Load, Worker

PREFILL, DECODE = Load(matmul=4000, attention=1500), Load(mac=0.1, mte2=0.8)
# For each class: the loads of prefill and decode, and an action that each must get.
BOUND = {
    "host_scheduling": (
        (replace(PREFILL, step_gap=40_000), "prefill_metadata"),
        (replace(DECODE, launch_gap=200), "eager_dispatch"),
    ),
    "npu_compute": ((PREFILL, "quadratic_attention"), (DECODE, "memory_bound_decode")),
    "communication": (
        (replace(PREFILL, collective=4000, elements=2**24), "prefill_bandwidth"),
        (replace(DECODE, matmul=40, attention=20, collective=45), "small_tp_messages"),
    ),
    "copies": ((replace(PREFILL, upload=30_000), "repeated_h2d"), (replace(DECODE, download=3000), "d2h_in_sampling")),
}
PARTS = ("ComputeNs", "ExposedCommunicationNs", "ExposedCopyNs", "GraphGapNs", "IdleNs")


def by_scope(run, table="BottleneckUsage"):
    return {row["Scope"]: row for row in run.table(table)}


def findings(run):
    return {(found["scope"], found["cause"]): found for found in json.loads(run.stdout)["findings"]}


@pytest.mark.parametrize(("first", "second"), list(product(BOUND, BOUND)))
def test_each_phase_gets_its_class_and_cause(tool, tmp_path, first, second):
    (prefill, prefill_action), (decode, decode_action) = BOUND[first][0], BOUND[second][1]
    worker = Worker(Random(first + second), noise=0.2).run(prefill, decode)
    run = tool.analyze(worker.write(tmp_path), "bottleneck", "--json")
    scores, found = by_scope(run, "BottleneckScores"), findings(run)
    assert (scores["prefill"]["Bottleneck"], scores["decode"]["Bottleneck"]) == (first, second)
    assert prefill_action in [action["name"] for action in found["prefill", first]["actions"]]
    assert decode_action in [action["name"] for action in found["decode", second]["actions"]]
    for row in run.table("BottleneckUsage"):
        assert sum(row[part] for part in PARTS) == row["WindowNs"]


def test_doubling_a_kernel_moves_the_figures_by_exactly_that(tool, tmp_path):
    before, after = (
        tool.analyze(Worker().run(PREFILL, load).write(tmp_path / str(load.attention)), "bottleneck")
        for load in (DECODE, replace(DECODE, attention=200))
    )
    added = 10 * LAYERS * 100 * US
    for scope, expected in (("all", added), ("decode", added), ("prefill", 0)):
        old, new = by_scope(before)[scope], by_scope(after)[scope]
        moved = {name: new[name] - old[name] for name in old if name.endswith("Ns") and "Median" not in name}
        assert moved == dict.fromkeys(moved, 0) | dict.fromkeys(
            ["WindowNs", "BusyNs", "ComputeNs", "AttentionNs"], expected
        )
    for run, total in ((before, added), (after, 2 * added)):
        assert ("decode", "PagedAttentionMaskNdKernel", 80, total) in cells(
            run.table("BottleneckOperators"), "Scope OpType Count TotalNs"
        )


def test_figures_and_gains_are_those_worked_out_by_hand(tool, tmp_path):
    worker = Worker().run(PREFILL, replace(DECODE, launch_gap=200))
    run = tool.analyze(worker.write(tmp_path), "bottleneck", "--json", "--peak_tflops", 200)
    decode, found = by_scope(run)["decode"], findings(run)["decode", "host_scheduling"]
    idle = (25 * 200 + 20) * US
    assert cells([decode], "Steps IdleNs HostOnlyNs Dispatches Syncs") == [(10, 10 * idle, 10 * idle, 5010, 10)]
    assert (decode["Tflops"], decode["PeakShare"], decode["MacRatio"]) == pytest.approx((50, 0.25, 0.1))
    assert decode["MedianCollectiveBytes"] == 8192
    assert found["saving_ns"] == round(0.45 * idle)
    figures = {row["Name"]: row["Value"] for row in run.table("BottleneckFigures") if row["Scope"] == "decode"}
    left = (1 - 0.75) * (1 - 0.8 * 20 * US / idle) * (1 - 0.4 * 5000 * US / idle)
    assert figures["conservative_gain_ns"] == pytest.approx(0.45 * idle)
    assert figures["optimistic_gain_ns"] == pytest.approx((1 - left) * idle)


@pytest.mark.parametrize(
    ("options", "flags", "expected"),
    [
        ({}, (), ("repeats", "kernels", "high", 10)),
        ({"marks": "steps"}, (), ("profiler", "kernels", "high", 10)),
        ({"marks": "phases", "names_attention": False}, (), ("markers", "markers", "high", 10)),
        ({"names_attention": False}, (), ("repeats", "step_lengths", "medium", 10)),
        ({}, ("--phase", "decode"), ("repeats", "flag", "high", 12)),
    ],
)
def test_steps_and_phases_say_their_basis(tool, tmp_path, options, flags, expected):
    run = tool.analyze(Worker(noise=0.1, **options).run(PREFILL, DECODE).write(tmp_path), "bottleneck", *flags)
    assert cells([by_scope(run)["decode"]], "StepBasis PhaseBasis Confidence Steps") == [expected]
    assert "".join(row["Phase"][0] for row in run.table("BottleneckSteps")) == ("d" * 12 if flags else "pddddd" * 2)


def test_no_phase_and_no_bottleneck_is_invented(tool, tmp_path):
    worker = Worker(noise=0.1, names_attention=False).run(DECODE, DECODE)
    (tmp_path / "limits.json").write_text('{"format": 1, "thresholds": {"bottleneck.compute": 0.99}}')
    run = tool.analyze(worker.write(tmp_path / "in"), "bottleneck", "--json", "--thresholds", tmp_path / "limits.json")
    assert cells(run.table("BottleneckScores"), "Scope Bottleneck") == [("all", "none")]
    assert not findings(run)


def test_instances_go_into_one_report(tool, tmp_path, executor):
    for rank in range(2):
        Worker(names_attention=False).run(PREFILL, DECODE, "pppp").write(tmp_path / "prefill", rank)
        Worker(names_attention=False).run(PREFILL, BOUND["copies"][1][0], "dddd").write(tmp_path / "decode", rank)
    run = tool.analyze(tmp_path, "bottleneck", "--json")
    assert findings(run)["prefill", "npu_compute"]["ranks"] == [0, 1]
    assert findings(run)["decode", "copies"]["ranks"] == [2, 3]
    assert "instance decode: its rank 0-1 is rank 2-3 here" in run.stderr
    assert_identical(run, analyze_on(executor, tool, tmp_path, "bottleneck"))


def test_gaps_in_a_graph_are_not_the_hosts(tool, tmp_path):
    worker = Worker().run(PREFILL, replace(DECODE, launch_gap=200, graph=7))
    run = tool.analyze(worker.write(tmp_path), "bottleneck", "--json")
    assert cells([by_scope(run)["decode"]], "GraphGapNs IdleNs") == [(10 * 24 * 200 * US, 10 * 220 * US)]
    assert ("decode", "host_scheduling") not in findings(run)
    assert "graph mode" in run.stderr


def test_every_replay_of_a_graphs_kernel_weighs_in_the_pipes_ratios(tool, tmp_path):
    tasks = [task(0, 0, 100), *(task(1, start, start + 100) | {"modelId": 7} for start in (100, 200, 300))]
    readings = [(0, "aic_mac", 0.8), (1, "aic_mac", 0.1), (1, "aic_mac", 0.2), (1, "aic_mac", 0.3)]
    readings += [(1, "aic_mte2", 0.5), (1, "aiv_mte2", 0.9), (1, "aic_mte2", 0.5), (1, "aiv_mte2", 0.3)]
    counters = [{"globalTaskId": number, "name": f"{name}_ratio", "value": value} for number, name, value in readings]
    write_rank(tmp_path, 0, TASK=tasks, COMPUTE_TASK_INFO=kernels(0, 1), TASK_PMU_INFO=counters)
    (usage,) = tool.analyze(tmp_path, "bottleneck").table("BottleneckUsage")
    assert (usage["MacRatio"], usage["Mte2Ratio"]) == pytest.approx(((0.8 + 3 * 0.2) / 4, 0.6))


def test_a_replay_with_no_kernels_is_not_idle(tool, tmp_path):
    tasks = [task(0, 0, 10), task(1, 20, 21, "MODEL_EXECUTE"), task(2, 21, 990, "NOTIFY_WAIT"), task(3, 1000, 1010)]
    write_rank(tmp_path, 0, TASK=tasks)
    run = tool.analyze(tmp_path, "bottleneck")
    assert cells(run.table("BottleneckUsage"), "ComputeNs GraphGapNs IdleNs") == [(20, 970, 20)]
    assert "graph mode" in run.stderr


def test_expanded_and_fused_collectives_count_once(tool, tmp_path):
    write_rank(
        tmp_path,
        0,
        TASK=[task(0, 0, 100), task(1, 100, 320, "KERNEL_AICPU"), task(2, 400, 900, "KERNEL_MIX_AIC")],
        COMPUTE_TASK_INFO=[{"globalTaskId": 0, "name": "Add"}, {"globalTaskId": 2, "opType": "MatmulAllReduce"}],
        COMMUNICATION_SCHEDULE_TASK_INFO=[{"globalTaskId": 1, "name": "allgatherAicpuKernel"}],
        COMMUNICATION_OP=[collective(0, 120, 200, "allGather"), collective(1, 500, 400)],
    )
    run = tool.analyze(tmp_path, "bottleneck")
    columns = "ComputeNs FusedNs CommunicationNs OverlappedNs IdleNs Collectives"
    assert cells(run.table("BottleneckUsage"), columns) == [(600, 500, 220, 0, 80, 1)]
    assert cells(run.table("BottleneckOperators"), "Class TotalNs") == [
        ("fused", 500),
        ("communication", 200),
        ("compute", 100),
    ]


@pytest.mark.parametrize("times", [(0, 50), (0, EPOCH_NS), (EPOCH_NS + 3 * 10**14, EPOCH_NS + 3 * 10**14 + 9)])
def test_a_stray_timestamp_changes_nothing(tool, tmp_path, times):
    worker = Worker().run(PREFILL, DECODE)
    clean = tool.analyze(worker.write(tmp_path / "clean"), "bottleneck")
    worker.tables["TASK"].append(task(10**6, *times))
    worker.tables["PYTORCH_API"].append({"name": "aten::add", "startNs": times[0], "endNs": times[1]})
    run = tool.analyze(worker.write(tmp_path / "stray"), "bottleneck")
    assert run.table("BottleneckUsage") == clean.table("BottleneckUsage")
    assert "left out 1 row of TASK" in run.stderr


@pytest.mark.parametrize("name", ["db-level1", "db-level2", "text-level1"])
def test_real_sets_agree_with_their_step_trace(tool, real, name):
    run = tool.analyze(real(name), "bottleneck,cluster_time_summary")
    stated = {row["rank"]: row for row in run.table("ClusterTimeSummary")}
    assert [row["Rank"] for row in run.table("BottleneckUsage")] == [0, 1]
    for row in run.table("BottleneckUsage"):
        assert row["ComputeNs"] / US == pytest.approx(stated[row["Rank"]]["computation"], abs=1)
        assert row["CommunicationNs"] / US == pytest.approx(stated[row["Rank"]]["communication"], abs=1)
    assert "same capture" not in run.stderr
