"""The modes, straight on ranks that were never parsed."""

import csv
import io
from collections import Counter

import pytest

from raw_simulator.job import HCCS_BYTES, RDMA_BYTES
from support.outputs import assert_identical
from support.raw import capture_of, planted, raw_job


def totals(entries):
    sums = Counter()
    for entry in entries:
        sums[entry["type"]] += entry["duration_ns"]
    return dict(sums)


def query(tool, job, sql):
    run = tool.run("query", "-d", job, "--rank_list", 0, "--format", "csv", sql)
    return [row[1:] for row in csv.reader(io.StringIO(run.stdout))][1:]


@pytest.fixture(params=[False, True], ids=["msprof", "pytorch"])
def job(request, tmp_path):
    return raw_job(tmp_path / "job", pytorch=request.param)


@pytest.mark.threads
def test_summaries_add_up_to_what_was_planted(tool, job):
    run = tool.analyze(job, "hccl_sum,compute_op_sum")
    for table, kind in (("HcclPerRankStats", "communication"), ("ComputeOpPerRankStatsByOpType", "kernel")):
        for rank in range(4):
            found = {row["OpType"]: row["SumNs"] for row in run.table(table) if row["Rank"] == rank}
            assert found == totals(planted(job, kind, rank))


def test_the_default_mode_finds_the_planted_traffic(tool, job):
    run = tool.analyze(job, "all")
    links = run.query(
        "SELECT src_rank, dst_rank, transport_type, round(sum(transit_size), 6) AS mb FROM ClusterCommunicationMatrix "
        "WHERE hccl_op_name = 'Total Op Info' AND src_rank = 2 AND dst_rank = 3 GROUP BY transport_type"
    )
    exchanges = 2 * (3 + 2)  # in each step, an allReduce a layer and an allGather on two planes
    assert {link["transport_type"]: link["mb"] for link in links}["HCCS"] == exchanges * HCCS_BYTES * 1.01 / 1e6
    sent = query(tool, job, "SELECT transit_size FROM CommAnalyzerBandwidth WHERE transport_type = 'RDMA'")
    assert sent == [[str(RDMA_BYTES / 1e6)]] * 2
    assert [row["hostName"] for row in run.table("HostInfo")] == ["simulated"]


@pytest.mark.parametrize("exported", ["db", "summary", "timeline"])
def test_raw_and_exported_ranks_give_the_same_results(tool, tmp_path, exported):
    job, modes = raw_job(tmp_path / "job"), "all,hccl_sum,compute_op_sum,cann_api_sum,mstx_sum,slow_link"
    before = tool.analyze(job, modes)
    tool.run("export", "-d", job, "--type", exported)
    assert_identical(before, tool.analyze(job, modes))


def test_the_framework_gives_steps_and_ties_operators_to_their_launches(tool, tmp_path):
    job = raw_job(tmp_path / "job", pytorch=True)
    operators = planted(job, "communication")
    second_step = {
        row["OpType"]: row["SumNs"]
        for row in tool.analyze(job, "hccl_sum", "--step_id", 2).table("HcclPerRankStats")
        if row["Rank"] == 0
    }
    assert second_step == totals(operators[len(operators) // 2 :])
    times = query(tool, job, "SELECT step, round(communication * 1000) FROM StepTraceTime")
    assert [step for step, _ in times] == ["1", "2"]
    assert 0 < float(times[1][1]) <= sum(second_step.values())
    launched = """SELECT op.value, kind.value, count(*) FROM PYTORCH_API api JOIN CONNECTION_IDS link
        ON link.id = api.connectionId JOIN TASK task ON task.connectionId = link.connectionId
        JOIN COMPUTE_TASK_INFO kernel USING (globalTaskId) JOIN STRING_IDS op ON op.id = api.name
        JOIN STRING_IDS kind ON kind.id = kernel.opType JOIN ENUM_API_TYPE type ON type.id = api.type
        WHERE type.name = 'op' GROUP BY 1, 2 ORDER BY 1"""
    assert query(tool, job, launched) == [
        [f"aten::{op.lower()}", op, "6"] for op in ("Add", "FlashAttention", "MatMul", "Unique")
    ]


def test_what_is_not_decoded_is_in_the_runs_record(tool, job):
    (capture_of(job, 1) / "host/data/aging.additional.fusion_op_info.slice_0").write_bytes(bytes(256))
    run = tool.analyze(job, "hccl_sum")
    assert "fusion_op_info" in run.stderr
    assert any("fusion_op_info" in str(run.table(name)) for name in run.table_names() if name.startswith("Run"))
