"""slow_link: what it adds to the peer's tables, and the flags that the peer ignores."""

import pytest

from support.analyzer import write_analyzed
from support.ranks import collective, write_rank
from support.tool import FAILED

SIZED = {"dataType": 4, "count": 256}  # FP32
STEPS = [{"id": 1, "startNs": 0, "endNs": 1_999_999}, {"id": 2, "startNs": 2_000_000, "endNs": 9_000_000}]
HASH_OF_G = str(ord("g") << 32 | ord("g"))


@pytest.fixture
def job(tmp_path):
    """Two groups whose operators share names. Collective 25 of ranks 2 and 3 is slow; odd ranks always wait."""
    for rank in range(4):
        group = f"{rank // 2}_576"
        durations = [(9000 if (rank // 2, n) == (1, 25) else 1000 + n) + rank % 2 * 500 for n in range(40)]
        operators = [collective(n, n * 100_000, ns, group=group) | SIZED for n, ns in enumerate(durations)]
        write_rank(tmp_path, rank, COMMUNICATION_OP=operators, STEP_TIME=STEPS)
    return tmp_path


def test_the_slow_transfer_is_named_with_all_its_ranks(tool, job):
    run = tool.analyze(job, "slow_link")
    (kind,) = run.table("SlowLinkExtremes")
    assert (kind["dataSize"], kind["relatedRanks"], kind["Count"], kind["hasOutlier"]) == (1024, 2, 160, 1)
    assert (kind["MaxNs"], kind["maxOpName"], kind["maxRanks"]) == (9000, "hcom_allReduce__576_25_1", "2,3")
    assert (kind["MinNs"], kind["minRanks"]) == (1000, "0,1")
    assert [(row["maxRank"], row["minRank"]) for row in run.table("SlowLinkSum")] == [(2, 0)]
    assert "hcom_allReduce__576_25_1" in run.stdout


def test_step_id_keeps_one_step(tool, job):
    calm = tool.analyze(job, "slow_link", "--step_id", 1)
    assert [(row["Count"], row["hasOutlier"]) for row in calm.table("SlowLinkExtremes")] == [(80, 0)]
    assert "SlowLinkOps" not in calm.table_names()
    assert len(tool.analyze(job, "slow_link", "--step_id", 2).table("SlowLinkOps")) == 80


def test_export_type_text_writes_csv(tool, job):
    run = tool.analyze(job, "slow_link", "--export_type", "text")
    assert [float(row["Max(Us)"]) for row in run.csv("SlowLink/slow_link_sum.csv")] == [9]
    assert len(run.csv("SlowLink/slow_link_ops.csv")) == 160


def test_a_receive_is_judged_by_its_transit_and_not_by_its_wait(tool, tmp_path):
    operators = [collective(n, n * 10**8, 10**7 * (9 if n == 3 else 1), "receive", "g") | SIZED for n in range(20)]
    times = [
        {"hccl_op_name": row["opName"], "group_name": HASH_OF_G, "transit_time": 5 if n == 7 else 0.5}
        for n, row in enumerate(operators)
    ]
    write_analyzed(tmp_path, 1, COMMUNICATION_OP=operators, times=times)
    run = tool.analyze(tmp_path, "slow_link")
    (kind,) = run.table("SlowLinkExtremes")
    assert (kind["hasOutlier"], kind["MaxNs"], kind["maxOpName"]) == (1, 5_000_000, "hcom_receive__g_7_1")
    assert "SlowLinkSum" not in run.table_names()


def test_operators_with_no_size_are_told_so(tool, tmp_path):
    write_rank(tmp_path, 0, COMMUNICATION_OP=[collective(0, 0, 10), collective(1, 20, 10) | SIZED | {"count": 2**62}])
    assert "known size" in tool.analyze(tmp_path, "slow_link", expect=FAILED).stderr
