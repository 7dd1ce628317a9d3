"""cluster_time_summary and cluster_time_compare_summary, beyond agreeing with the peer."""

import pytest

from support.events import cells, kernels, roles, steps, task, write_step_trace
from support.ranks import collective, write_rank
from support.tool import FAILED, USAGE

MODE = "cluster_time_summary"
PARTS = "CommunicationNs CollectiveWaitNs SendReceiveWaitNs TransmitNs UnmatchedNs"
PEERS = "communicationWaitStageTime communicationTransmitStageTime"


def one_step(root, rank, trace=None, **tables):
    database = write_rank(root, rank, **{"STEP_TIME": steps(0, 100_000)} | tables)
    write_step_trace(database, {"step": "1"} | (trace or {}))


def test_a_receive_waits_for_its_send(tool, tmp_path):
    for rank, operator in enumerate([collective(0, 9000, 1000, "send"), collective(0, 2000, 8000, "receive")]):
        one_step(tmp_path, rank, COMMUNICATION_OP=[operator], META_DATA=roles(rank, group_576=("pp", [0, 1])))
    run = tool.analyze(tmp_path, MODE)
    assert cells(run.table("ClusterTimeSummary"), PEERS) == [(0, 1), (0, 8)]
    assert cells(run.table("ClusterTimeBreakdown"), PARTS) == [(1000, 0, 0, 1000, 0), (8000, 0, 7000, 1000, 0)]
    assert run.csv("ClusterTimeSummary/time_breakdown.csv")[1]["SendReceiveWait(Us)"] == "7.0"


def test_a_long_pipeline_finds_partners_in_its_tasks(tool, tmp_path):
    """Rank 1 receives from 2 and then from 0. Rank 0 recorded two sends for one receive, so neither is matched."""
    plans = [
        [("send", 1, 20_000, 1000), ("send", 1, 30_000, 1000)],
        [("receive", 2, 1000, 5000), ("receive", 0, 10_000, 11_000)],
        [("send", 1, 4000, 2000)],
    ]
    for rank, plan in enumerate(plans):
        operators = [collective(n, at, ns, kind) | {"opId": n} for n, (kind, _, at, ns) in enumerate(plan)]
        tasks = [
            {"opId": n, "srcRank": rank, "dstRank": to}
            for n, (_, peer, *_) in enumerate(plan)
            for to in (rank, 4294967295, peer)
        ]
        one_step(tmp_path, rank, COMMUNICATION_OP=operators, COMMUNICATION_TASK_INFO=tasks)
    assert cells(tool.analyze(tmp_path, MODE).table("ClusterTimeBreakdown"), PARTS) == [
        (2000, 0, 0, 0, 2000),
        (16_000, 0, 3000, 2000, 11_000),
        (2000, 0, 0, 2000, 0),
    ]


def test_overlapping_operators_are_counted_once(tool, tmp_path):
    """The two groups' names end alike, so their operators have one name."""
    for rank, (first, second) in enumerate([((0, 10_000), (5000, 9000)), ((7000, 3000), (12_000, 2000))]):
        operators = [collective(0, *first, group="a_576"), collective(0, *second, group="b_576")]
        one_step(tmp_path, rank, COMMUNICATION_OP=operators)
    run = tool.analyze(tmp_path, MODE)
    assert cells(run.table("ClusterTimeSummary"), PEERS) == [(14, 5), (0, 5)]
    assert cells(run.table("ClusterTimeBreakdown"), PARTS) == [(14_000, 9000, 0, 5000, 0), (5000, 0, 0, 5000, 0)]


@pytest.mark.parametrize("options", [(), ("--tp", 1, "--pp", 4, "--dp", 2, "--layers", 1, "--nested")])
def test_the_parts_add_up_to_the_profilers_own_figure(tool, simulated, options):
    run = tool.analyze(simulated("small", *options), MODE)
    pairs = list(zip(run.table("ClusterTimeSummary"), run.table("ClusterTimeBreakdown"), strict=True))
    assert len(pairs) == 24
    for summary, parts in pairs:
        matched = parts["CollectiveWaitNs"] + parts["SendReceiveWaitNs"] + parts["TransmitNs"]
        assert matched == round(summary["communication"] * 1000)
        assert parts["SendReceiveWaitNs"] > 0


def test_a_copy_is_exposed_only_where_nothing_else_runs(tool, tmp_path):
    tasks = [task(0, 0, 10_000, "MEMCPY_ASYNC"), task(1, 1000, 9000), task(2, 2000, 3000), task(3, 50_000, 60_000)]
    one_step(tmp_path, 0, {"free": 20}, TASK=tasks, COMPUTE_TASK_INFO=kernels(1, 2, 3))
    run = tool.analyze(tmp_path, MODE)
    assert cells(run.table("ClusterTimeSummary"), "memory memoryNotOverlapComputationCommunication free") == [
        (10, 8, 12)
    ]
    assert run.table("ClusterTimeBreakdown")[0]["ExposedCopyNs"] == 2000


def test_an_operator_belongs_to_the_step_that_launched_it(tool, tmp_path):
    operators = [collective(0, 1500, 100) | {"connectionId": 7}, collective(1, 1700, 30)]
    calls = [{"connectionId": 7, "startNs": 900, "endNs": 950}]
    database = write_rank(tmp_path, 0, STEP_TIME=steps(0, 1000, 2000), COMMUNICATION_OP=operators, CANN_API=calls)
    write_step_trace(database, {"step": "1"}, {"step": "2"})
    assert cells(tool.analyze(tmp_path, MODE).table("ClusterTimeBreakdown"), "Step CommunicationNs") == [
        (1, 100),
        (2, 30),
    ]
    assert "the steps are 1, 2" in tool.analyze(tmp_path, MODE, "--step_id", 3, expect=USAGE).stderr


@pytest.mark.parametrize(
    ("marked", "named", "step", "step_us"), [([], None, -1, 9), ([], "4", 4, 9), (steps(0, 20_000), "", 1, 20)]
)
def test_a_capture_without_named_steps_is_one_step(tool, tmp_path, marked, named, step, step_us):
    for rank in range(2):
        operators = [collective(0, 1000 * rank, 3000 - 1000 * rank)]
        trace = {"step": named, "computing": 5, "communication_not_overlapped": 3, "free": 1}
        one_step(tmp_path, rank, trace, STEP_TIME=marked, COMMUNICATION_OP=operators)
    rows = tool.analyze(tmp_path, MODE).table("ClusterTimeSummary")
    assert cells(rows, f"step stepTime {PEERS}") == [(step, step_us, 1, 2), (step, step_us, 0, 2)]


def test_a_stray_timestamp_is_counted_and_left_out(tool, tmp_path):
    one_step(tmp_path, 0, COMMUNICATION_OP=[collective(0, 0, 1_700_000_000_000_000_000), collective(1, 500, 40)])
    run = tool.analyze(tmp_path, MODE)
    assert "left out 1 row of COMMUNICATION_OP" in run.stderr
    assert run.table("ClusterTimeBreakdown")[0]["CommunicationNs"] == 40


@pytest.fixture
def pair(tmp_path):
    for name, computing, ranks in [("before", 10.5, 1), ("after", 14, 2)]:
        for rank in range(ranks):
            one_step(tmp_path / name, rank, {"computing": computing})
    return tmp_path / "before", tmp_path / "after"


def test_a_comparison_needs_only_the_baselines_summary(tool, pair):
    baseline = tool.analyze(pair[0], MODE)
    for path in (baseline.root, baseline.folder, baseline.database):
        run = tool.analyze(pair[1], "cluster_time_compare_summary", "--bp", path)
        rows = run.csv("ClusterTimeCompareSummary/cluster_time_compare_summary.csv")
        assert cells(rows, "rank computation computationBase computationDiff") == [("0", "14", "10.5", "3.5")]
        assert "1 of 2 rows are not compared" in run.stderr
        assert "33.3" in run.stdout


def test_a_missing_baseline_is_explained(tool, pair):
    mode = "cluster_time_compare_summary"
    assert "it needs --bp DIR" in tool.analyze(pair[1], mode, expect=USAGE).stderr
    assert (
        "run -m cluster_time_summary on the baseline"
        in tool.analyze(pair[1], mode, "--bp", pair[0], expect=USAGE).stderr
    )


def test_a_profile_without_a_step_trace_says_so(tool, simulated):
    assert "StepTraceTime" in tool.analyze(simulated("msmonitor"), MODE, expect=FAILED).stderr
