"""Simulated captures of every kind of record, beside a live msprof and msprof-analyze. See docs/raw.md."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from raw_simulator.capture import METRICS
from support.raw import capture_of, raw_job, run_peer
from support.tool import COMPLETE

pytestmark = pytest.mark.slow

# Each of these is in the table of differences in docs/raw.md.
ALWAYS = "msprof_tx.csv,attrInfo"
SAMPLE_FILES = "npu_mem.csv,npu_module_mem.csv,hbm.csv,llc_read_write.csv,hccs.csv,pcie.csv,nic.csv,roce.csv"
STEP_FILES = "step_trace.csv,step_trace.json"
UNLAUNCHED = "UNKNOWN,SDMA_SQE,NOTIFY_WAIT_SQE,C_CORE_SQE"
FROM_PYTHON = "msprof.json,msprof_tx.json,api_statistic.csv,TASK_PMU_INFO"
# In the jobs with this seed no computation lasts from one communication into another: see OVERLAP_ANALYSIS there.
PLAIN_OVERLAPS = {"seed": 2}
OLDER_CHIPS = [{"chip": chip, **PLAIN_OVERLAPS} for chip in ("910", "310P")]
OLDER_METRICS = [name for name in METRICS if name not in ("L2Cache", "MemoryAccess")]

CASES = [
    ({"devices": 2, "level": 0}, ""),
    *(({"metrics": name}, "") for name in METRICS),
    ({"samples": True, "devices": 2}, SAMPLE_FILES),
    ({"samples": True, "version": "2.0"}, SAMPLE_FILES),
    ({"graphs": True, "devices": 2}, STEP_FILES),
    ({"graphs": True, "level": 0}, STEP_FILES),
    ({"kfc": True, "devices": 2, **PLAIN_OVERLAPS}, UNLAUNCHED),
    ({"kfc": True, "level": 0}, UNLAUNCHED),
    *(({**chip, "metrics": name}, FROM_PYTHON) for chip in OLDER_CHIPS for name in OLDER_METRICS),
    ({"chip": "910", **PLAIN_OVERLAPS, "samples": True}, f"{FROM_PYTHON},{SAMPLE_FILES}"),
    ({"chip": "310P", **PLAIN_OVERLAPS, "samples": True}, f"{FROM_PYTHON},{SAMPLE_FILES},NIC,ROCE"),
]


def export_with_msprof(capture):
    for kind in ("timeline", "summary"):
        run_peer("MSPROF_EXPORTER", "export", kind, "-dir", capture)
    if not list(capture.glob("msprof_*.db")):
        run_peer("MSPROF_EXPORTER", "export", "db", "-dir", capture)


def assert_equal(tool, theirs, ours, ignored):
    run = tool.run("diff", theirs, ours, "--ignore", f"{ALWAYS},{ignored}".rstrip(","), expect=None)
    assert run.code == COMPLETE, run.stdout


@pytest.mark.parametrize(("options", "ignored"), CASES, ids=[str(options) for options, _ in CASES])
def test_our_export_equals_msprofs_from_the_slices_and_from_its_databases(tool, tmp_path, options, ignored):
    capture = capture_of(raw_job(tmp_path / "job", ranks=1, slice_bytes=5001, **options))
    export_with_msprof(capture)
    assert tool.run("export", "-d", capture, "-o", tmp_path / "ours").stderr == ""
    assert_equal(tool, capture, tmp_path / "ours", ignored)
    for slices in capture.glob("*/data"):
        shutil.rmtree(slices)
    assert "intermediate databases" in tool.run("export", "-d", capture, "-o", tmp_path / "stored").stderr
    assert_equal(tool, capture, tmp_path / "stored", ignored)


@pytest.mark.parametrize("name", ["910b-matmul", "910b-pypto", "910b-div", "910b-eye", "310b-addcmul"])
def test_a_real_capture_gives_the_same_from_msprofs_databases_as_from_its_slices(
    tool, real, private_copy, tmp_path, name
):
    (capture,) = private_copy(real(f"raw-{name}")).glob("PROF_*")
    export_with_msprof(capture)
    tool.run("export", "-d", capture, "-o", tmp_path / "ours")
    for slices in capture.glob("*/data"):
        shutil.rmtree(slices)
    tool.run("export", "-d", capture, "-o", tmp_path / "stored")
    tool.run("diff", tmp_path / "ours", tmp_path / "stored", "--tolerance_ns", 110 if "310b" in name else 2)


def results(folder, table):
    (path,) = folder.glob("**/cluster_analysis.db")
    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        rows = [dict(sorted(dict(row).items())) for row in db.execute(f"SELECT * FROM {table}")]
    return sorted(rows, key=lambda row: [str(cell) for cell in row.values() if not isinstance(cell, float)])


@pytest.mark.parametrize("options", [{"devices": 2}, {"kfc": True, "graphs": True}], ids=str)
def test_hccl_sum_on_raw_ranks_equals_the_peers_on_those_that_msprof_exported(tool, tmp_path, options):
    raw = raw_job(tmp_path / "raw", **options)
    exported = shutil.copytree(raw, tmp_path / "exported")
    for capture in exported.glob("PROF_*"):
        run_peer("MSPROF_EXPORTER", "export", "db", "-dir", capture)
    run_peer("MSPROF_PEER", "-d", exported, "-m", "hccl_sum", "-o", tmp_path / "theirs", "--force")
    tool.run("-d", raw, "-m", "hccl_sum", "-o", tmp_path / "ours")
    for table in ("HcclAllRankStats", "HcclPerRankStats", "HcclTopOpStats"):
        theirs = results(tmp_path / "theirs", table)
        assert theirs
        assert results(tmp_path / "ours", table) == [pytest.approx(row, rel=1e-9) for row in theirs]
