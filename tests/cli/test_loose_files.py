"""Files outside a rank's folder: known by content, checked against each other, or read through a field map."""

import json
import shutil

import pytest

from support.events import cells
from support.serving import LAYERS, US, Load, Worker
from support.tool import FAILED, USAGE

KERNEL_US = 12 * (LAYERS * 510 + 10)
FIELD_MAP = {"format": 1, "unit": "us", "events": "1", "name": "1", "start": "2.1", "duration": "2.2", "host": "3"}


def kernel_list(path, load=None):
    return Worker().run(load or Load(), load or Load()).write_kernel_list(path)


def test_names_do_not_matter(tool, real, tmp_path):
    rank = real("text-level1") / "rank1_ascend_pt"
    for number, path in enumerate([*(rank / "ASCEND_PROFILER_OUTPUT").iterdir(), rank / "profiler_info_1.json"]):
        shutil.copyfile(path, tmp_path / f"file{number}")
    loose, whole = (tool.analyze(path, "bottleneck").table("BottleneckUsage") for path in (tmp_path, rank))
    assert loose == whole
    assert loose[0]["Rank"] == 1


def test_one_file_is_read_afresh_when_it_changes(tool, tmp_path):
    for matmul in (400, 1400):
        path = kernel_list(tmp_path / "in" / "export.txt", Load(matmul=matmul))
        run = tool.analyze(path, "bottleneck", home=tmp_path / "home")
        whole = run.table("BottleneckUsage")[0]
        assert whole["ComputeNs"] == (KERNEL_US + 12 * LAYERS * (matmul - 400)) * US
        assert (whole["HostOnlyNs"], whole["CopyNs"]) == (None, None)
    assert "ProfilerActivity.CPU" in run.stdout


@pytest.mark.parametrize(("factor", "warns"), [(1.19, False), (1.21, True), (0.79, True)])
def test_a_second_table_checks_and_is_not_added(tool, tmp_path, factor, warns):
    shutil.copyfile(kernel_list(tmp_path / "a.csv"), tmp_path / "b.csv")
    (tmp_path / "c.csv").write_text(f"OP Type,Core Type,Count,Total Time(us)\nAdd,AI_CORE,9,{KERNEL_US * factor:.1f}\n")
    run = tool.analyze(tmp_path, "bottleneck")
    assert run.table("BottleneckUsage")[0]["ComputeNs"] == KERNEL_US * US
    assert ("for kernels, c.csv has" in run.stderr) == warns
    assert "b.csv" not in run.stderr


def test_a_step_trace_stands_in_for_events(tool, tmp_path):
    (tmp_path / "s").write_text("Step,Computing,Communication(Not Overlapped),Overlapped,Free\n1,500,480,20,20\n")
    run = tool.analyze(tmp_path, "bottleneck")
    assert cells(run.table("BottleneckUsage"), "WindowNs CommunicationNs") == [(1000 * US, 500 * US)]
    assert cells(run.table("BottleneckScores"), "Bottleneck Host Copies") == [("communication", 0, None)]


def test_unrelated_files_are_told_what_is_expected(tool, tmp_path):
    (tmp_path / "a.csv").write_text("city,people\nBern,1\n")
    (tmp_path / "b.json").write_text('{"a": 1}')
    assert "kernel_details.csv" in tool.analyze(tmp_path, "bottleneck", expect=FAILED).stderr
    assert "kernel_details.csv" in tool.analyze(tmp_path / "a.csv", "bottleneck", expect=USAGE).stderr


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def test_protobuf_needs_a_field_map(tool, tmp_path):
    events = [
        (b"MatMul", 1000, 300, 0),
        (b"hcom_allReduce_", 1200, 400, 0),
        (b"aten::mm", 1600, 150, 1),
        (b"Add", 1800, 200, 0),
    ]
    trace = tmp_path / "trace.pb"
    trace.write_bytes(
        b"".join(field(1, field(1, n) + field(2, field(1, s) + field(2, d)) + field(3, h)) for n, s, d, h in events)
    )
    said = tool.analyze(trace, "bottleneck", expect=FAILED).stderr
    assert '1: 4 times {1: "MatMul", 2: {1: 1000, 2: 300}, 3: 0}' in said

    def analyze(expect, **changes):
        (tmp_path / "map.json").write_text(json.dumps(FIELD_MAP | changes))
        return tool.analyze(trace, "bottleneck", "--field_map", tmp_path / "map.json", expect=expect)

    columns = "ComputeNs OverlappedNs ExposedCommunicationNs IdleNs HostOnlyNs"
    assert cells(analyze(0).table("BottleneckUsage"), columns) == [(500_000, 100_000, 300_000, 200_000, 150_000)]
    assert "finds no event" in analyze(FAILED, events="9").stderr
    assert "field numbers" in analyze(USAGE, start="x").stderr
    trace.write_bytes(trace.read_bytes() * 3 + b"\x0a\x20cut")
    assert "cut short" in analyze(FAILED).stderr
