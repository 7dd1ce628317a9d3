"""What a raw rank gets from FRAMEWORK/: against what the simulator planted, and against torch_npu's own parser."""

import csv
import io
import re
import shutil

import pytest

from support.raw import raw_job, run_peer

NAMED = "(SELECT value FROM STRING_IDS WHERE id = {})".format
RANGES = f"""SELECT startNs, endNs, globalTid, {NAMED("name")}, sequenceNumber, fwdThreadId, {NAMED("inputDtypes")},
    {NAMED("inputShapes")}, type FROM PYTORCH_API"""
LINKED = "PYTORCH_API api JOIN CONNECTION_IDS link ON link.id = api.connectionId"
LAUNCHES = f"SELECT api.startNs, call.startNs FROM {LINKED} JOIN CANN_API call ON call.connectionId = link.connectionId"
MARKS = f"""SELECT {NAMED("api.name")}, {NAMED("message")}, mark.startNs - api.startNs > 0 FROM {LINKED}
    JOIN MSTX_EVENTS mark ON mark.connectionId = link.connectionId"""
PAIRS = f"""SELECT {NAMED("api.name")}, {NAMED("other.name")}, api.startNs, other.startNs FROM {LINKED}
    JOIN CONNECTION_IDS same ON same.connectionId = link.connectionId AND same.id != link.id
    JOIN PYTORCH_API other ON other.connectionId = same.id WHERE api.startNs < other.startNs"""
STACKS = f"""SELECT startNs, {NAMED("stack")}, stackDepth FROM PYTORCH_API
    JOIN PYTORCH_CALLCHAINS chain ON chain.id = callchainId"""
RECIPE = """-- @recipe 1
-- @help How often was each operator called?
-- @map calls
SELECT value AS name, count(*) AS calls FROM PYTORCH_API JOIN STRING_IDS ON id = name GROUP BY 1;
-- @reduce TorchNames One operator's calls.
SELECT name, calls FROM calls WHERE name = 'aten::add';
"""
OF_OPERATOR = "SELECT hccl_op_name, group_name, step, type, "
AS_PARSED = [
    RANGES,
    LAUNCHES,
    MARKS,
    PAIRS,
    STACKS,
    "SELECT * FROM STEP_TIME",
    "SELECT * FROM RANK_DEVICE_MAP",
    "SELECT * FROM META_DATA WHERE name = 'distributed_args'",
    "SELECT * FROM StepTraceTime",
    OF_OPERATOR + "elapse_time, transit_time, wait_time, synchronization_time, idle_time FROM CommAnalyzerTime",
    OF_OPERATOR + "transport_type, transit_size, transit_time, bandwidth, large_packet_ratio, package_size, count, "
    "total_duration FROM CommAnalyzerBandwidth",
    OF_OPERATOR + "src_rank, dst_rank, transport_type, transit_size, transit_time, bandwidth FROM CommAnalyzerMatrix",
]


def rows(tool, job, sql):
    lines = list(csv.reader(io.StringIO(tool.run("query", "-d", job, "--format", "csv", sql).stdout, newline="")))
    return sorted(line[1:] for line in lines[1:])


def rounded(table):
    """Numbers to six places, but times to the nanosecond."""

    def cell(text):
        return f"{round(float(text), 6) + 0:.6f}" if re.fullmatch(r"-?\d{1,12}(\.\d+)?(e-\d+)?", text) else text

    return sorted([cell(text) for text in row] for row in table)


@pytest.fixture
def job(tmp_path):
    return raw_job(tmp_path / "job", ranks=1, steps=1, layers=1, pytorch=True)


def test_marks_are_paired_in_order_of_time_and_passes_by_sequence_number(tool, job):
    pairs = [row[:2] for row in rows(tool, job, PAIRS)]
    queued = [f"aten::{op}" for op in ("add", "flashattention", "matmul", "unique")]
    queued += [f"c10d::{op}" for op in ("allGather", "allReduce", "send")] + ["mstx_mark_op"]
    assert pairs == [[f"Enqueue@{op}", f"Dequeue@{op}"] for op in queued] + [["aten::reshape", "ViewBackward0"]]
    assert rows(tool, job, MARKS) == [["mstx_mark_op", "checkpoint", "1"]]


def test_an_operator_has_its_inputs_and_its_stack(tool, job):
    inputs = f"SELECT DISTINCT {NAMED('inputDtypes')}, hex({NAMED('inputShapes')}) FROM PYTORCH_API WHERE inputShapes"
    assert rows(tool, job, inputs) == [["half;\nhalf", b"64,128;\r\n64,129".hex().upper()]]
    frames = {tuple(row[1:]) for row in rows(tool, job, STACKS)}
    assert frames == {("model.py(12): forward", "0"), ("train.py(80): main", "1")}


ID_COLUMNS = {
    "PYTORCH_API": ("name", "inputDtypes", "inputShapes"),
    "PYTORCH_CALLCHAINS": ("stack",),
    "CANN_API": ("name",),
    "TASK": ("taskType",),
    "COMPUTE_TASK_INFO": ("name", "inputShapes"),
    "TASK_PMU_INFO": ("name",),
    "COMMUNICATION_OP": ("opName", "groupName"),
    "MSTX_EVENTS": ("message", "domainId"),
    "NPU_MEM": ("type",),
    "HBM": ("type",),
    "LLC": ("mode",),
}


@pytest.mark.parametrize("order", ["{table} t CROSS JOIN STRING_IDS s", "STRING_IDS s CROSS JOIN {table} t"])
def test_every_string_id_is_in_string_ids_whichever_table_is_read_first(tool, tmp_path, order):
    """Each table adds its strings when it is first decoded."""
    job = raw_job(tmp_path / "job", ranks=1, steps=1, layers=1, pytorch=True, samples=True)
    for table, columns in ID_COLUMNS.items():
        for column in columns:
            joined = f"SELECT count(*) FROM {order.format(table=table)} ON s.id = t.{column}"
            ((found, present),) = rows(tool, job, f"SELECT ({joined}), (SELECT count({column}) FROM {table})")
            assert found == present != "0", (table, column)


def test_a_recipe_in_sql_finds_the_frameworks_names(tool, job, tmp_path):
    recipe = tmp_path / "recipes/torch_names.sql"
    recipe.parent.mkdir()
    recipe.write_text(RECIPE)
    run = tool.analyze(job, "torch_names", "--recipe_path", recipe.parent)
    assert [(row["name"], row["calls"]) for row in run.table("TorchNames")] == [("aten::add", 1)]


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"kfc": True, "graphs": True}], ids=str)
def test_a_raw_rank_equals_what_a_live_torch_npu_parses(tool, tmp_path, options):
    raw = raw_job(tmp_path / "raw", ranks=2, pytorch=True, **options)
    parsed = shutil.copytree(raw, tmp_path / "parsed")
    for rank in parsed.glob("*_ascend_pt"):
        run_peer("TORCH_NPU_PARSER", rank)
    assert len(list(parsed.glob("*/ASCEND_PROFILER_OUTPUT/*.db"))) == 4
    for sql in AS_PARSED:
        assert rounded(rows(tool, raw, sql)) == rounded(rows(tool, parsed, sql)) != [], sql
