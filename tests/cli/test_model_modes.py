"""module_statistic, operator_mfu and calibrate_npu_gpu on tiny simulated ranks whose right values are known."""

import json
import resource
import signal
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from checker import xlsx
from support.outputs import assert_identical
from support.ranks import alter, write_rank
from support.tool import FAILED, USAGE

PEAK = 20 * 1000e6 * 8192  # 20 cores at 1,000 MHz, in FLOP/s


def write_model(root, ranges, operators, flows=(), chip=True, **tables):
    """`ranges` are (domain, name, start, end). `operators` are (name, start, [(kernel, ns, type)]), and last 10 ns.
    `flows` are the starts of a forward operator and of its backward one."""
    calls, links, tasks, kernels = [], [], [], []
    for link, (name, start, launched) in enumerate(operators):
        calls.append({"name": name, "startNs": str(start), "endNs": str(start + 10), "connectionId": link})
        for kernel, ns, kind in launched:
            number = len(tasks)
            at = 1_000_000 * (number + 1)
            links.append({"id": link, "connectionId": number})
            tasks.append({"startNs": at, "endNs": at + ns, "connectionId": number, "globalTaskId": number})
            shapes = {"inputShapes": '"4,4"', "outputShapes": '"4"', "inputDataTypes": kind}
            kernels.append({"name": kernel, "globalTaskId": number, **shapes})
    for flow, starts in enumerate(flows, 1000):
        for start in starts:
            links.append({"id": len(calls), "connectionId": flow})
            calls.append({"name": "op", "startNs": str(start), "endNs": str(start + 10), "connectionId": len(calls)})
    events = [{"domainId": d, "message": name, "startNs": s, "endNs": e, "eventType": 2} for d, name, s, e in ranges]
    database = write_rank(
        root, 0, MSTX_EVENTS=events, PYTORCH_API=calls, CONNECTION_IDS=links, TASK=tasks, COMPUTE_TASK_INFO=kernels,
        **tables,
    )  # fmt: skip
    if chip:
        info = database.parents[1] / "PROF_000001_20260101000000000_SIMULATE/device_0/info.json.0"
        info.parent.mkdir(parents=True)
        info.write_text(json.dumps({"DeviceInfo": [{"ai_core_num": 20, "aic_frequency": "1000"}]}))
    return database


def write_gpu(path: Path, ranges, kernels) -> Path:
    """`ranges` are (name, start, end), and `kernels` (launch, ns)."""
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(
            "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT); INSERT INTO StringIds VALUES (1, 'gemm');"
            "CREATE TABLE NVTX_EVENTS (text TEXT, start, end, eventType, globalTid);"
            "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, globalTid, correlationId);"
            "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, correlationId, demangledName);"
        )
        db.executemany("INSERT INTO NVTX_EVENTS VALUES (?, ?, ?, 59, 1)", ranges)
        for launch, ns in kernels:
            db.execute("INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (?, 1, ?)", (launch, launch))
            db.execute("INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (0, ?, 0, ?, 1)", (ns, launch))
    return path


@pytest.fixture
def layers(tmp_path):
    """Two steps: Model holds AscendLinear and FlashAttention, and then AscendLinear's backward pass runs."""
    ranges = [
        ("Module", "Model", 100, 400),
        ("Module", "AscendLinear", 110, 190),
        ("Module", "FlashAttention", 200, 290),
    ]
    operators = [
        ("matmul", 120, [("Cast", 1000, "FLOAT"), ("MatMul", 3000, "FLOAT16")]),
        ("attend", 210, [("Flash", 5000, "FLOAT16")]),
        ("matmulGrad", 600, [("MatMul", 7000, "FLOAT16")]),
    ]
    steps = [{"id": 1, "startNs": 0, "endNs": 500}, {"id": 2, "startNs": 501, "endNs": 900}]
    write_model(tmp_path / "npu", ranges, operators, [(120, 600)], STEP_TIME=steps)
    return tmp_path / "npu"


def places(run):
    columns = ("parentModule", "module", "kernelList", "totalKernelDuration(ns)")
    return [tuple(row[column] for column in columns) for row in run.table("ModuleStatistic")]


def test_kernels_are_placed_in_their_modules_and_step_id_chooses_among_them(tool, layers):
    expected = [
        ("Model", "AscendLinear", "Cast, MatMul", 4000),
        ("Model", "FlashAttention", "Flash", 5000),
        ("Model", "[Backward]AscendLinear", "MatMul", 7000),
    ]
    run = tool.analyze(layers, "module_statistic")
    assert places(run) == expected
    assert len(run.csv("ModuleStatistic/module_statistic.csv")) == 3
    assert places(tool.analyze(layers, "module_statistic", "--step_id", 2)) == expected[2:]


def test_a_module_deeper_than_twenty_is_kept(tool, tmp_path):
    write_model(tmp_path, [("Module", "M", i, 1000 - i) for i in range(25)], [("add", 500, [("Add", 9, "FLOAT")])])
    assert places(tool.analyze(tmp_path, "module_statistic")) == [("/".join("M" * 24), "M", "Add", 9)]


def test_an_ai_cpu_task_counts_as_a_kernel(tool, tmp_path):
    database = write_model(tmp_path, [("Module", "M", 0, 100)], [("gather", 5, [("allgatherAicpuKernel", 70, "")])])
    alter(database, "ALTER TABLE COMPUTE_TASK_INFO RENAME TO COMMUNICATION_SCHEDULE_TASK_INFO")
    assert places(tool.analyze(tmp_path, "module_statistic")) == [("", "M", "allgatherAicpuKernel", 70)]


def test_names_stay_text_in_a_workbook(tool, tmp_path):
    names = ["=1+1", "http://example.invalid/", "<r><t>a</t></c></r>", "a\x01<b>&", "层" * 20000]
    ranges = [("Module", name, 100 * i, 100 * i + 90) for i, name in enumerate(names)]
    write_model(tmp_path / "in", ranges, [("add", 100 * i + 5, [("Add", 9, "FLOAT")]) for i in range(len(names))])
    run = tool.analyze(tmp_path / "in", "module_statistic", "--export_type", "text")
    path = run.folder / "ModuleStatistic/module_statistic_0.xlsx"
    cells = [row[1] for row in xlsx.read_workbook(path)["Sheet1"].rows]
    assert cells == [*names[:2], " " + names[2], "a_x0001_<b>&", "层" * 10921 + "..."]
    with ZipFile(path) as archive:
        sheet = archive.read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet
    assert b"hyperlink" not in sheet
    assert {file.suffix for file in path.parent.iterdir()} == {".xlsx", ".csv"}


def test_a_workbook_whose_draft_is_cut_short_is_an_error(tool, tmp_path):
    """Only the draft of its strings is over the limit: XML takes five bytes for each &, and the zip almost none."""

    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (140_000, 140_000))

    write_model(tmp_path / "in", [("Module", "&" * 30000, 0, 90)], [("add", 5, [("Add", 9, "FLOAT")])])
    flags = ("--export_type", "text", "--no_cache")
    run = tool.analyze(tmp_path / "in", "module_statistic", *flags, expect=FAILED, preexec_fn=limit_files)
    assert "module_statistic_0.xlsx: the draft of one of its parts was cut short" in run.stderr
    assert not list(run.folder.rglob("*.xlsx"))


def test_a_range_has_one_mfu_for_all_its_kernels(tool, tmp_path):
    flops = int(PEAK * 2e-6)
    ranges = [
        ("mfu_flops", f"{flops}-matmul", 0, 50),
        ("mfu_flops", f"{flops}-quant", 60, 90),
        ("mfu_flops", "x", 1, 2),
    ]
    operators = [("mm", 5, [("Cast", 1000, "FLOAT"), ("MatMul", 3000, "BF16")]), ("qmm", 70, [("Q", 4000, "INT8")])]
    write_model(tmp_path, ranges, operators)
    run = tool.analyze(tmp_path, "operator_mfu")
    assert [row["mfu"] for row in run.table("OperatorMFU")] == [2.0, 0.6667, 0.25]
    measured = [(row["OpName"], row["Kernels"], row["KernelNs"], row["MFU"]) for row in run.table("RangeMFU")]
    assert measured == [("matmul", 2, 4000, pytest.approx(0.5)), ("quant", 1, 4000, pytest.approx(0.25))]
    assert "50.0" in run.stdout
    assert "not named FLOPS-NAME" in run.stderr


@pytest.mark.parametrize(("chip", "kind", "said"), [(False, "FLOAT16", "info.json"), (True, "INT64", "data type")])
def test_without_a_peak_there_is_a_rate_but_no_mfu(tool, tmp_path, chip, kind, said):
    ranges = [("mfu_flops", "8000000-matmul", 0, 50), ("Module", "M", 0, 50)]
    write_model(tmp_path, ranges, [("mm", 5, [("MatMul", 4000, kind)])], chip=chip)
    run = tool.analyze(tmp_path, "operator_mfu")
    assert [(row["Tflops"], row["MFU"]) for row in run.table("RangeMFU")] == [(pytest.approx(2), None)]
    assert "avg_mfu" not in run.table("ModuleMFU")[0]
    assert said in run.stderr


def test_a_changed_chip_is_not_answered_from_the_cache(tool, tmp_path):
    ranges = [("mfu_flops", f"{int(PEAK * 1e-6)}-matmul", 0, 50)]
    write_model(tmp_path / "in", ranges, [("mm", 5, [("MatMul", 4000, "BF16")])])
    (info,) = tmp_path.rglob("info.json.0")
    for cores, mfu in [(20, 0.25), (5, 1)]:
        if cores != 20:
            info.write_text(info.read_text().replace("20", str(cores)))
        run = tool.analyze(tmp_path / "in", "operator_mfu", home=tmp_path / "home")
        assert [row["MFU"] for row in run.table("RangeMFU")] == [pytest.approx(mfu)]


def calibrate(tool, layers, *flags, **options):
    ranges = [("Model", 0, 100), ("Linear", 10, 20), ("Attention", 30, 40), ("Router", 50, 60)]
    path = layers.parent / "gpu.sqlite"
    if not path.exists():
        write_gpu(path, ranges, [(15, 2000), (35, 1000), (55, 500)])
    return tool.analyze(layers, "calibrate_npu_gpu", "--baseline_profiling_path", path, *flags, **options)


def matches(run):
    return {(r["Match"], r["NpuModule"], r["GpuModule"], r["Ratio"]) for r in run.table("ModuleCalibration")}


def test_the_threshold_decides_our_matches_and_backward_modules_have_none(tool, layers):
    words = ("--gpu_modules", "Model,Linear,Attention,Router")
    sure = {("exact", "AscendLinear", "Linear", 2), ("backward", "AscendLinear", None, None)}
    sure.add(("gpu only", None, "Router", None))
    apart = {("npu only", "FlashAttention", None, None), ("gpu only", None, "Attention", None)}
    assert matches(calibrate(tool, layers, *words)) == sure | apart  # the names are 18/23 alike
    loose = calibrate(tool, layers, *words, "--fuzzy_threshold", "0.78")
    assert matches(loose) == sure | {("fuzzy", "FlashAttention", "Attention", 5)}
    assert {row["Match Type"] for row in loose.table("CompareProfileReportRank0")} == {"fuzzy", " "}


def test_gpu_time_outside_the_known_modules_is_reported(tool, layers):
    assert "14% of the GPU's kernel time lies in no module" in calibrate(tool, layers).stderr
    assert "--gpu_modules" in calibrate(tool, layers, "--gpu_modules", "Absent", expect=FAILED).stderr


def test_a_bad_baseline_or_threshold_is_named(tool, layers):
    assert "--baseline_profiling_path" in tool.analyze(layers, "calibrate_npu_gpu", expect=USAGE).stderr
    assert "from 0 to 1" in calibrate(tool, layers, "--fuzzy_threshold", "80", expect=USAGE).stderr
    alter(layers.parent / "gpu.sqlite", "DROP TABLE NVTX_EVENTS")
    assert "NVTX_EVENTS" in calibrate(tool, layers, expect=FAILED).stderr
    (layers.parent / "gpu.sqlite").write_text("not a database")
    assert "gpu.sqlite" in calibrate(tool, layers, expect=FAILED).stderr


@pytest.mark.threads
def test_workbooks_are_the_same_on_any_number_of_threads(tool, simulated):
    flags = ("module_statistic,operator_mfu", "--export_type", "text", "--rank_list", "0-3", "--jobs")
    assert_identical(*(tool.analyze(simulated("small"), *flags, jobs) for jobs in (1, 4)))


@pytest.mark.parametrize("mode", ["module_statistic", "operator_mfu"])
def test_a_real_profile_without_mstx_is_told_what_to_record(tool, real, mode):
    assert "mstx=True" in tool.analyze(real("db-level1"), mode, expect=FAILED).stderr
