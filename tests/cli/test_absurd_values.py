"""The modes on time and ranks, on tables of nulls, repeats and extremes."""

import json
from collections import Counter
from random import Random

import pytest

from simulator import schema
from support.events import roles, write_step_trace
from support.outputs import assert_identical
from support.ranks import write_rank
from support.tool import COMPLETE, PARTIAL
from support.traces import read_slices

MODES = "cluster_time_summary computational_op_masking free_analysis slow_rank freq_analysis ep_load_balance"
TABLES = (
    "TASK COMPUTE_TASK_INFO COMMUNICATION_OP COMMUNICATION_TASK_INFO COMMUNICATION_SCHEDULE_TASK_INFO CANN_API "
    "PYTORCH_API CONNECTION_IDS STEP_TIME AICORE_FREQ"
)
EXTREMES = [None, -1, 0, 2**32 - 1, 2**61, 2**62, 2**63 - 1, -(2**63), -(2**63) + 1]
TEXTS = {
    "opName": ["hcom_allReduce__576_0_1", "hcom_send__576_0_1", "hcom_receive__576_0_1", "hcom_batchSendRecv_", ""],
    "groupName": ["a", "b", ""],
    "taskType": ["MEMCPY_ASYNC", "KERNEL_AICORE"],
    "opType": ["GroupedMatmul"],
    "name": ["xAicpuKernel", "Add"],
    "inputShapes": ["5;1;1", "9223372036854775807;1;1", "-9223372036854775807;1;1", ";"],
}


def random_rows(random, table):
    def cell(column, declared, number):
        if "PRIMARY KEY" in declared:
            return number
        if column in TEXTS:
            return random.choice([*TEXTS[column], None])
        if random.random() < 0.15:
            return random.choice(EXTREMES)
        return random.randrange(100) + 20 * (column == "endNs") if column.endswith("Ns") else random.randrange(12)

    columns = schema.PROFILER[table]
    return [{name: cell(name, declared, n) for name, declared in columns.items()} for n in range(30)]


@pytest.mark.parametrize("seed", range(8))
def test_absurd_values_give_sound_results(tool, tmp_path, seed):
    random = Random(seed)
    for rank in range(4):
        groups = roles(rank, a=("tp", [rank, rank ^ 1]), b=("exp", [0, 1, 2, 3]))
        tables = {table: random_rows(random, table) for table in TABLES.split()}
        figures = [None, 1.5, -1e308, 1e308, float("inf"), "N/A"]
        trace = [
            {name: random.choice(figures) for name in schema.STEP_TRACE_TIME} | {"step": step} for step in (1, 1, None)
        ]
        write_step_trace(write_rank(tmp_path, rank, META_DATA=groups, **tables), *trace)
    modes = ",".join([*MODES.split(), "communication_bottleneck", "bottleneck"])
    run, other = (
        tool.analyze(tmp_path, modes, "--json", *flags, expect=None) for flags in ([], ["--memory", "1K", "-j", 1])
    )
    assert all(mode["status"] != "failed" for mode in json.loads(run.stdout)["modes"]), run.stderr
    assert_identical(run, other)
    for row in run.table("ClusterTimeBreakdown"):
        assert min(row["CollectiveWaitNs"], row["SendReceiveWaitNs"], row["TransmitNs"], row["ExposedCopyNs"]) >= 0
    for row in run.table("CommunicationMasking"):
        assert 0 <= row["ExposedNs"] <= row["CommunicationNs"] <= row["StepNs"]
    for row in run.table("FreeCauses") if "FreeCauses" in run.table_names() else ():
        parts = [row[part] for part in ("FrameworkNs", "QueueNs", "LaunchNs", "DeviceNs", "AiCpuNs")]
        assert None in parts or (min(parts) >= 0 and sum(parts) == row["DurationNs"])


@pytest.mark.parametrize("seed", range(8))
def test_absurd_values_give_a_sound_timeline(tool, tmp_path, seed):
    random = Random(seed)
    for rank in range(3):
        write_rank(tmp_path, rank, **{table: random_rows(random, table) for table in [*TABLES.split(), "MSTX_EVENTS"]})
    run = tool.analyze(tmp_path, "timeline")
    assert Counter(s.rank for s in read_slices(run)) == {r["Rank"]: r["Slices"] for r in run.table("TimelineRanks")}
    page = tool.run("report", "-d", tmp_path, "--timeline_ranks", "0-2", "--timeline_events", 30, expect=None)
    assert page.code in (COMPLETE, PARTIAL)
    assert "no timeline" not in page.stderr
