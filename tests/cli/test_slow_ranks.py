"""slow_rank, freq_analysis, ep_load_balance and communication_bottleneck, beyond agreeing with the peer."""

from support.events import cells, kernels, roles, steps, task
from support.ranks import collective, write_rank
from support.tool import FAILED

DELAYS = "Rank GroupName Members Collectives Late DelayNs WaitedNs"


def ending_together(number, duration_ns, group="group_576", kind="allReduce"):
    return collective(number, (number + 1) * 1_000_000 - duration_ns, duration_ns, kind, group)


def test_durations_stand_in_their_true_units(tool, tmp_path):
    for rank, ns in enumerate([90_000, 1000, 91_000, 92_000]):
        write_rank(tmp_path, rank, COMMUNICATION_OP=[ending_together(0, ns)])
    run = tool.analyze(tmp_path, "slow_rank")
    assert cells(run.table("SlowOpStats"), "SlowRank MinNs SumNs") == [("1", 1, 274)]
    assert cells(run.table("SlowOpDurations"), "SlowRank MinNs SumNs") == [("1", 1000, 274_000)]
    assert run.csv("SlowRankAnalysis/slow_op_stats.csv")[0]["Min(Us)"] == "0.001"
    assert run.csv("SlowRankAnalysis/slow_op_durations.csv")[0]["Min(Us)"] == "1.0"


def test_groups_too_small_to_vote_still_show_delays(tool, tmp_path):
    """Both groups give their operators one name. Only in the first is a rank late by 5% or more."""
    for rank, (group, ns) in enumerate([("a_576", 8000), ("a_576", 1000), ("b_576", 5000), ("b_576", 5100)]):
        write_rank(
            tmp_path, rank, COMMUNICATION_OP=[ending_together(0, ns, group), ending_together(1, ns, group, "send")]
        )
    run = tool.analyze(tmp_path, "slow_rank")
    assert "SlowRank" not in run.table_names()
    assert cells(run.table("SlowRankDelays"), DELAYS) == [
        (0, "a_576", 2, 1, 0, 0, 7000),
        (1, "a_576", 2, 1, 1, 7000, 0),
        (2, "b_576", 2, 1, 0, 100, 0),
        (3, "b_576", 2, 1, 0, 0, 100),
    ]


def test_an_incomplete_group_costs_no_other_its_votes(tool, tmp_path):
    """Rank 3 lacks a collective of the first group, so its row of the second has the others' number for that one."""
    for rank, ns in enumerate([90_000, 91_000, 92_000, 1000]):
        cut = [ending_together(n, ns, "cut_111") for n in range(1 if rank == 3 else 2)]
        write_rank(tmp_path, rank, COMMUNICATION_OP=[*cut, ending_together(5, ns, "whole_222")])
    run = tool.analyze(tmp_path, "slow_rank")
    assert cells(run.table("SlowRank"), "rankId slowAffectCount") == [(3, 1)]
    assert cells(run.table("SlowOpStats"), "GroupName") == [("whole_222",)]
    assert "cut_111" in run.stderr
    assert (3, "cut_111", 4, 1, 1, 89_000, 0) in cells(run.table("SlowRankDelays"), DELAYS)


def test_one_rank_has_nothing_to_compare(tool, tmp_path):
    write_rank(tmp_path, 0, COMMUNICATION_OP=[ending_together(0, 1000)])
    assert "nothing to compare" in tool.analyze(tmp_path, "slow_rank", expect=FAILED).stderr


def clocked(root):
    """A chip whose full speed is 1650 MHz. Samples need not be in order."""
    plans = [
        [(0, 1650), (2000, 1650)],
        [(2000, 1650), (0, 1650), (500, 800), (900, 1650)],
        [(0, 1650), (800, 1200), (1500, 1650), (2000, 1650)],
    ]
    for rank, plan in enumerate(plans):
        samples = [{"deviceId": rank, "timestampNs": at, "freq": mhz} for at, mhz in plan]
        write_rank(root, rank, AICORE_FREQ=samples, STEP_TIME=steps(0, 1000, 2000))


def test_full_speed_is_the_clusters_own(tool, tmp_path):
    clocked(tmp_path)
    run = tool.analyze(tmp_path, "freq_analysis")
    assert cells(run.table("AbnormalFrequencyRanks"), "aicoreFrequency") == [
        ("[1650]",),
        ("[800, 1650]",),
        ("[1200, 1650]",),
    ]
    assert cells(run.table("FrequencyTimes"), "Rank MHz State DurationNs Share(%)") == [
        (0, 1650, "full", 2000, 100),
        (1, 800, "idle", 400, 20),
        (1, 1650, "full", 1600, 80),
        (2, 1200, "reduced", 700, 35),
        (2, 1650, "full", 1300, 65),
    ]
    assert "1 of 3 ranks fell below 1650 MHz" in run.stdout


def test_the_speeds_and_the_step_can_be_chosen(tool, tmp_path):
    clocked(tmp_path)
    run = tool.analyze(tmp_path, "freq_analysis", "--step_id", 2, "--full_mhz", 1800, "--idle_mhz", 1200)
    assert cells(run.table("FrequencyTimes"), "Rank MHz State DurationNs") == [
        (0, 1650, "reduced", 1000),
        (1, 1650, "reduced", 1000),
        (2, 1200, "idle", 500),
        (2, 1650, "reduced", 500),
    ]


def test_expert_groups_may_be_called_ep(tool, tmp_path):
    """Rank 1's kernel runs twice, as in a replayed graph. Rank 2 has no experts."""
    for rank, (tokens, runs, kind) in enumerate([(100, 1, "GroupedMatmul"), (150, 2, "GroupedMatmul"), (9, 1, "Add")]):
        write_rank(
            tmp_path,
            rank,
            META_DATA=roles(rank, group=("ep", [0, 1] if rank < 2 else [2])),
            TASK=[task(1, 10 * run, 10 * run + 5) for run in range(runs)],
            COMPUTE_TASK_INFO=kernels(1, opType=kind, inputShapes=f'"{tokens},64;4,64,32;;;4"'),
        )
    run = tool.analyze(tmp_path, "ep_load_balance")
    assert cells(run.table("EPTokensSummary"), "rank epRanks inputShapesSummary") == [(0, "", 100), (1, "", 300)]
    assert cells(run.table("EPGroupBalance"), "Ranks MaxTokens MaxRank MinTokens MinRank MaxOverMean(%)") == [
        ("0,1", 300, 1, 100, 0, 50)
    ]
    assert "1 of 3 ranks ran no GroupedMatmul" in run.stdout
    assert (
        "no GroupedMatmul kernel ran"
        in tool.analyze(tmp_path, "ep_load_balance", "--rank_list", 2, expect=FAILED).stderr
    )


CAUSES = "groupName slowRankId fastRankId lateNs"


def test_a_long_receive_is_blamed_on_its_sender(tool, tmp_path):
    for rank, operator in enumerate(
        [ending_together(0, 80_000, kind="receive"), ending_together(0, 1000, kind="send")]
    ):
        write_rank(tmp_path, rank, COMMUNICATION_OP=[operator], META_DATA=roles(rank, group_576=("pp", [0, 1])))
    run = tool.analyze(tmp_path, "communication_bottleneck")
    assert "No slow NPU" in run.table("CommunicationBottleneck")[0]["reason"]
    causes = run.table("CommunicationBottleneckCauses")
    assert cells(causes, CAUSES) == [("group_576", 1, 0, 79_000)]
    assert causes[0]["reason"] == "[Point-to-point] Rank 0 waited 79.0 us for rank 1 to send."


def test_a_group_with_the_same_hash_is_not_blamed(tool, tmp_path):
    for rank, (group, ns) in enumerate([("a_576", 8000), ("a_576", 5000), ("b_576", 100), ("b_576", 9000)]):
        write_rank(tmp_path, rank, COMMUNICATION_OP=[ending_together(0, ns, group)])
    run = tool.analyze(tmp_path, "communication_bottleneck")
    assert cells(run.table("CommunicationBottleneck"), "slowRankId fastRankId") == [(2, 3)]
    assert cells(run.table("CommunicationBottleneckCauses"), CAUSES) == [("a_576", 1, 0, 3000)]
