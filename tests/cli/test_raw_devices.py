"""Modes on raw ranks: sharding by device, and decoding no more than is needed."""

import json
import os
from collections import Counter

from support.executors import analyze_on
from support.outputs import assert_identical
from support.raw import capture_of, planted, raw_job

MODES = "hccl_sum,compute_op_sum"


def spoil(capture, pattern):
    """Whoever reads these slices says so, in a warning."""
    for path in capture.glob(f"*/data/*{pattern}*.slice_0"):
        with path.open("r+b") as file:
            file.write(b"????")


def test_each_device_is_a_shard_on_every_executor(tool, tmp_path, executor):
    job = raw_job(tmp_path / "job", ranks=2, devices=3)
    for log in capture_of(job, 0).glob("device_0/data/stars_soc*"):  # the first device ran nothing
        log.unlink()
    with (capture_of(job, 1) / "device_5/data/stars_soc.data.5.slice_0").open("ab") as log:
        log.write(bytes(7))
    split = analyze_on(executor, tool, job, MODES, "--shard_by", "device", "--json")
    assert json.loads(split.stdout)["stats"]["shards_mapped"] == 6
    assert "device_5/data: stars_soc.data: bytes of incomplete records left out: 7" in split.stderr
    for table, kind in (("HcclPerRankStats", "communication"), ("ComputeOpPerRankStatsByOpType", "kernel")):
        expected = Counter()
        for rank in range(2):
            for entry in planted(job, kind, rank):
                expected[rank, entry["type"]] += entry["duration_ns"] if entry["device"] else 0
        assert {(row["Rank"], row["OpType"]): row["SumNs"] for row in split.table(table)} == expected
    assert_identical(tool.analyze(job, MODES), split)


def test_a_mode_reads_only_the_records_that_it_needs(tool, tmp_path):
    job, kinds = raw_job(tmp_path / "job", ranks=1), {"stars_soc", "tensor_info", "ffts_profile", "msproftx"}
    for kind in kinds:
        spoil(capture_of(job), kind)
    for modes, needed in (
        ("cann_api_sum", set()),
        ("hccl_sum", {"stars_soc"}),
        (MODES, {"stars_soc", "tensor_info"}),
    ):
        warnings = tool.analyze(job, modes).stderr
        assert {kind for kind in kinds if kind in warnings} == needed


def test_an_export_reads_only_the_records_that_it_needs(tool, tmp_path):
    job, kinds = raw_job(tmp_path / "job", ranks=1), {"tensor_info", "ffts_profile", "msproftx"}
    for kind in kinds:
        spoil(capture_of(job), kind)
    for types, needed in (("timeline", {"msproftx"}), ("summary", {"tensor_info", "ffts_profile"}), ("db", kinds)):
        warnings = tool.run("export", "-d", job, "--type", types).stderr
        assert {kind for kind in kinds if kind in warnings} == needed


def test_a_long_table_is_folded_in_batches(tool, tmp_path):
    job = raw_job(tmp_path / "job", ranks=1, layers=500)
    raw = tool.analyze(job, "cann_api_sum")
    records = sum(os.path.getsize(path) for path in capture_of(job).glob("host/data/*api_event*[0-9]")) // 40
    assert records > 2 * 4096
    tool.run("export", "-d", job, "--type", "db")
    assert_identical(raw, tool.analyze(job, "cann_api_sum"))
