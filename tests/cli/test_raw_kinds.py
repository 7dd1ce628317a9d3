"""The kinds of record that no real capture at hand has, against what the simulator planted."""

import random
import struct

import pytest

from raw_simulator import samples
from raw_simulator.capture import START_NS
from raw_simulator.job import HCCS_BYTES
from support.raw import (
    KERNELS,
    OPERATORS,
    as_rows,
    capture_of,
    exported_csv,
    exported_events,
    exported_rows,
    planted,
    raw_job,
)

SAMPLES = range(1, samples.COUNT + 1)
A_SECOND = 10**9 // samples.PERIOD_NS
NAMED = "(SELECT value FROM STRING_IDS WHERE id = {})".format


def export(tool, folder, **options):
    job = raw_job(folder / "job", ranks=1, **options)
    assert tool.run("export", "-d", job).stderr == ""
    return job, capture_of(job)


def moment(n):
    return START_NS + n * samples.PERIOD_NS


def start_of(event):
    return int(event["ts"].replace(".", ""))


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_the_samples_of_memory(tool, tmp_path, version):
    _, capture = export(tool, tmp_path, samples=True, version=version, slice_bytes=1001)
    used = exported_rows(capture, f"SELECT timestampNs, {NAMED('type')}, ddr, hbm FROM NPU_MEM ORDER BY 1, 2")
    assert used == [
        (moment(n), who, 4096 * n, gb * n << 30) for n in SAMPLES for who, gb in (("app", 1), ("device", 2))
    ]
    reserved = exported_rows(capture, "SELECT timestampNs, totalReserved FROM NPU_MODULE_MEM WHERE moduleId = 7")
    assert reserved == [(moment(n), 7 * n << 20) for n in SAMPLES]
    read = exported_rows(
        capture, f"SELECT timestampNs, bandwidth FROM HBM WHERE hbmId = 1 AND {NAMED('type')} = 'read'"
    )
    rates = [32 * samples.HBM_ACCESSES * 2 * n * A_SECOND * (n > 1) for n in SAMPLES]
    assert read == [(moment(n), pytest.approx(rate, abs=1)) for n, rate in zip(SAMPLES, rates, strict=True)]
    cache = exported_rows(capture, "SELECT hitRate, throughput FROM LLC WHERE llcId = 0")
    assert cache == [(50.0, pytest.approx(5000 * n * 64 * 64 * A_SECOND * (n > 1), abs=600)) for n in SAMPLES]
    drawn = [(start_of(event), event["args"]) for event in exported_events(capture) if event["name"] == "APP/Memory"]
    assert drawn == [(moment(n), {"KB": 4 * n + (n << 20)}) for n in SAMPLES]


def test_the_samples_of_links(tool, tmp_path):
    _, capture = export(tool, tmp_path, samples=True, slice_bytes=101)
    rates = [(moment(n), rate := samples.HCCS_BYTES * n * A_SECOND, 2 * rate) for n in SAMPLES]
    assert exported_rows(capture, "SELECT timestampNs, txThroughput, rxThroughput FROM HCCS") == rates[1:-1]
    pcie = exported_rows(capture, "SELECT timestampNs, txPostMin, txNonpostLatencyMax, rxCplAvg FROM PCIE")
    assert pcie == [(moment(n), 100 * n * 10**6, 100 * n + 38, (100 * n + 64) * 10**6) for n in SAMPLES[:-1]]
    for table in ("NIC", "ROCE"):
        sql = (
            f"SELECT timestampNs, bandwidth, rxPacketRate, txByteRate, rxBytes, txErrors FROM {table} WHERE funcId = 1"
        )
        assert exported_rows(capture, sql) == [
            (moment(n), samples.PORT_MEGABITS_S << 20, 1000.5 * n, 2 * samples.PORT_BYTES_S * n + 0.25, 90_000 * n, 2)
            for n in SAMPLES
        ]
    sent = next(event["args"] for event in exported_events(capture) if event["name"] == "Port 1/Tx")
    assert sent == {
        "Tx Dropped Rate": 0.002,
        "Tx Error Rate": 0.004,
        "Tx Packets": 1000.5,
        "Tx Bandwidth Efficiency": 0.1,
    }


def test_figures_past_32_bits_do_not_wrap(tool, tmp_path):
    capture = capture_of(raw_job(tmp_path / "job", ranks=1))
    (capture / "device_0/data/pcie.data.0.slice_0").write_bytes(struct.pack("<Q22I", 3001 * 10**9, 0, *[25_000] * 21))
    (capture / "device_0/data/nic.data.0.slice_0").write_text(f"3001:000000000 1 0 0 0 {2**40} 0 0 0 0 0 0 0 0\n")
    tool.run("export", "-d", capture, "--type", "db")
    assert exported_rows(capture, "SELECT txPostAvg, rxBytes, funcId FROM PCIE, NIC") == [(25 * 10**9, 2**40, 0)]


@pytest.mark.parametrize("seed", range(6))
def test_a_lost_or_cut_slice_of_lines_costs_only_its_own_samples(tool, tmp_path, seed):
    rng, sql = random.Random(seed), "SELECT * FROM NIC"
    _, capture = export(tool, tmp_path, samples=True, slice_bytes=rng.randrange(40, 400))
    whole = exported_rows(capture, sql)
    victim = capture / f"device_0/data/nic.data.0.slice_{rng.randrange(1, 5)}"
    lost_lines = victim.read_text().count("\n")
    if seed % 2:
        victim.unlink()
    else:
        victim.write_bytes(victim.read_bytes()[:7])
    warnings = tool.run("export", "-d", capture, "--type", "db").stderr
    assert f"nic.data: slices that {'are missing' if seed % 2 else 'were cut short'}: 1" in warnings
    found = exported_rows(capture, sql)
    assert set(found) < set(whole)
    assert len(whole) - len(found) <= lost_lines + 1


def test_the_step_trace_has_each_planted_stretch(tool, tmp_path):
    job, capture = export(tool, tmp_path, graphs=True)
    kinds = {"Iteration Time": "Iteration", "FP_BP Time": "FP_BP", "Reduce": "Reduce", "GetNext Time": "GetNext"}
    events = [event for event in exported_events(capture) if event.get("cat") in kinds]
    drawn = [(start_of(event), round(event["dur"] * 1000), kinds[event["cat"]], 0) for event in events]
    assert sorted(drawn) == as_rows(planted(job, "stretch"))
    of_graph = [event["name"] for event in events if event["cat"] == "Iteration Time" and event["tid"] == 70_007]
    assert of_graph == [f"Iteration {number}" for number in (1, 2, 3, 4)]


def test_a_captured_graphs_kernels_have_their_names_shapes_and_model(tool, tmp_path):
    job, capture = export(tool, tmp_path, graphs=True)
    assert sorted(exported_rows(capture, KERNELS)) == as_rows(planted(job, "kernel"))
    rows = [row for row in exported_csv(capture, "op_summary") if row["OP Type"].startswith("Replayed")]
    assert [(row["Model ID"], row["Op Name"], row["Block Num"], row["Output Shapes"]) for row in rows] == 2 * [
        ("48", "aclnnReplayed48_Replayed48", "12", '"64,134"'),
        ("49", "aclnnReplayed49_Replayed49", "12", '"64,129"'),
    ]


def test_a_cut_off_record_of_a_captured_kernel_costs_only_that_kernels_details(tool, tmp_path):
    capture = capture_of(raw_job(tmp_path / "job", ranks=1, graphs=True))
    records = capture / "host/data/unaging.variable.capture_op_info.slice_0"
    records.write_bytes(records.read_bytes()[:-1])
    assert "capture_op_info: bytes of incomplete records left out: 395" in tool.run("export", "-d", capture).stderr
    types = {row["OP Type"] for row in exported_csv(capture, "op_summary") if row["Model ID"] == "48"}
    assert types == {"Replayed48", "binary"}


@pytest.mark.threads
def test_kfc_tasks_join_their_operators_across_a_wrap_of_their_ids(tool, tmp_path):
    job, capture = export(tool, tmp_path, kfc=True, steps=3, devices=2)
    assert sorted(exported_rows(capture, OPERATORS)) == as_rows(planted(job, "communication"))
    assert sorted(exported_rows(capture, KERNELS)) == as_rows(planted(job, "kernel"))
    small = f"""SELECT task.startNs, task.endNs - task.startNs, {NAMED("info.taskType")}, task.deviceId
        FROM COMMUNICATION_TASK_INFO info JOIN TASK task USING (globalTaskId) JOIN COMMUNICATION_OP op USING (opId)
        WHERE streamId > 20 AND op.deviceId = task.deviceId AND task.startNs >= op.startNs AND task.endNs <= op.endNs"""
    assert sorted(exported_rows(capture, small)) == as_rows(planted(job, "expanded"))
    planes = """SELECT DISTINCT streamId, planeId FROM COMMUNICATION_TASK_INFO JOIN TASK USING (globalTaskId)
        WHERE streamId > 20 ORDER BY 1"""
    assert exported_rows(capture, planes) == [(21, 1), (22, 2), (31, 0), (32, 1)]
    assert exported_rows(capture, "SELECT count(*) FROM COMMUNICATION_SCHEDULE_TASK_INFO") == [(2 * 3 * 2,)]
    phases = [event["dur"] for event in exported_events(capture) if event["name"] == "TaskLaunch 1"]
    assert phases == [0.14] * 6


def test_the_default_mode_counts_the_traffic_of_kfc(tool, tmp_path):
    run = tool.analyze(raw_job(tmp_path / "job", ranks=2, steps=1, layers=1, kfc=True), "all")
    (link,) = run.query(
        "SELECT round(sum(transit_size), 6) AS mb FROM ClusterCommunicationMatrix "
        "WHERE hccl_op_name = 'Total Op Info' AND src_rank = 0 AND dst_rank = 1 AND transport_type = 'HCCS'"
    )
    assert link["mb"] == pytest.approx((3 * 1.01 + 2 * 1.02) * HCCS_BYTES / 1e6)  # three by the host, and two by KFC


def test_kfc_without_its_groups_is_reported(tool, tmp_path):
    capture = capture_of(raw_job(tmp_path / "job", ranks=1, kfc=True))
    (capture / "host/data/unaging.additional.mc2_comm_info.slice_0").unlink()
    assert "there is no mc2_comm_info" in tool.run("export", "-d", capture).stderr


@pytest.mark.parametrize("chip", ["910", "310P"])
def test_the_chips_with_hwts(tool, tmp_path, chip):
    job, capture = export(tool, tmp_path, chip=chip, metrics="ArithmeticUtilization", slice_bytes=1001)
    assert sorted(exported_rows(capture, KERNELS)) == as_rows(planted(job, "kernel"))
    assert sorted(exported_rows(capture, OPERATORS)) == as_rows(planted(job, "communication"))
    slices = sorted(capture.glob("device_0/data/aicore*[0-9]"), key=lambda path: int(path.name.split("_")[-1]))
    records = list(struct.iter_unpack("<16xQ8x8QI28x", b"".join(path.read_bytes() for path in slices)))
    rows = [row for row in exported_csv(capture, "op_summary") if row["Task Type"] == "AI_CORE"]
    weights = (0, 0, 64, 128, 64, *((16, 16) if chip == "310P" else (64, 32)), 0)
    for stream in (2, 9):  # the graph's kernels, on the second, run twice with the same ids
        own = [
            (cycles, sum(map(int.__mul__, counts, weights))) for cycles, *counts, number in records if number == stream
        ]
        assert [
            (int(row["total_cycles"]), float(row["vector_fops"])) for row in rows if row["Stream ID"] == str(stream)
        ] == own


def test_counters_without_times_are_not_guessed_at_once_one_is_lost(tool, tmp_path):
    capture = capture_of(raw_job(tmp_path / "job", ranks=1, chip="310P"))
    records = capture / "device_0/data/aicore.data.0.slice_0"
    records.write_bytes(records.read_bytes()[:-128])
    assert "matching no one run of a task: 1" in tool.run("export", "-d", capture).stderr
    graphed = [row for row in exported_csv(capture, "op_summary") if row["OP Type"] == "Graphed"]
    assert [(row["Task ID"], row["total_cycles"] == "N/A") for row in graphed] == 2 * [("0", False), ("1", True)]
