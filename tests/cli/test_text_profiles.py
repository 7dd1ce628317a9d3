"""A job that was exported as text gives the results of its databases."""

import csv
import io
import json
import shutil

import pytest

SUMMARIES = "hccl_sum,compute_op_sum,cann_api_sum"
MODES = SUMMARIES + ",cluster_time_summary,slow_rank"
TABLES = ("HcclPerRankStats", "HcclGroupNameMap", "ComputeOpPerRankStatsByOpName", "CannApiSumRank")
START_NS = 1736408883704643212


def assert_same(ours, theirs, tables=TABLES):
    for table in tables:
        assert ours.table(table) == theirs.table(table) != [], table


def rank_folder(profiles, rank):
    return next(profiles.rglob(f"profiler_info_{rank}.json")).parent


def write_text_rank(root, kernels=None, events=None):
    output = root / "job" / "a_ascend_pt" / "ASCEND_PROFILER_OUTPUT"
    output.mkdir(parents=True)
    (output.parent / "profiler_info_0.json").write_text("{}")
    if kernels is not None:
        (output / "kernel_details.csv").write_bytes(kernels)
    if events is not None:
        (output / "trace_view.json").write_text(json.dumps(events))
    return root / "job"


def kernel_list(rows, separator=",", encoding="utf-8", before=""):
    text = io.StringIO()
    header = ("Name", "Type", "Accelerator Core", "Start Time(us)", "Duration(us)")
    csv.writer(text, delimiter=separator).writerows([header, *rows])
    return (before + text.getvalue()).encode(encoding)


def durations(run):
    return {row["OpName"]: row["SumNs"] for row in run.table("ComputeOpPerRankStatsByOpName")}


@pytest.mark.parametrize("flags", [(), ("--step_id", 6)])
def test_text_agrees_with_databases(tool, simulated, flags):
    text, databases = (tool.analyze(simulated(preset), MODES, *flags) for preset in ("small-text", "small"))
    assert_same(text, databases, (*TABLES, "ClusterTimeSummary"))
    assert text.table_names() == databases.table_names()
    assert_same(text, databases, [name for name in databases.table_names() if name.startswith("SlowRank")])


@pytest.mark.parametrize("layout", ["mindspore", "msprof"])
def test_other_layouts_agree(tool, simulated, layout):
    assert_same(*(tool.analyze(simulated(preset), SUMMARIES) for preset in (f"{layout}-text", layout)))


def test_a_cluster_may_mix_text_and_databases(tool, simulated, private_copy):
    mixed = private_copy(simulated("small"))
    for rank in (0, 5):
        shutil.rmtree(rank_folder(mixed, rank))
        shutil.copytree(rank_folder(simulated("small-text"), rank), mixed / f"text{rank}_ascend_pt")
    assert_same(tool.analyze(mixed, MODES), tool.analyze(simulated("small"), MODES), (*TABLES, "ClusterTimeSummary"))


def test_a_database_beside_the_text_is_not_another_rank(tool, simulated, private_copy):
    profiles = private_copy(simulated("small-text"))
    (next(rank_folder(profiles, 0).glob("PROF_*")) / "msprof_20260101000000.db").touch()
    assert_same(tool.analyze(profiles, SUMMARIES), tool.analyze(simulated("small"), SUMMARIES))


@pytest.mark.parametrize("absent", ["trace_view.json", "kernel_details.csv"])
def test_either_file_gives_the_collectives(tool, simulated, private_copy, absent):
    profiles = private_copy(simulated("small-text"))
    for path in profiles.rglob(absent):
        path.unlink()
    assert_same(tool.analyze(profiles, "hccl_sum"), tool.analyze(simulated("small"), "hccl_sum"), TABLES[:2])


@pytest.mark.parametrize(
    "damage", [lambda text: text[:-30], lambda text: text.replace("},{", "}][{", 1), lambda text: text[:-1] + ",]"]
)
def test_a_trace_that_is_not_json_is_used_with_one_warning(tool, simulated, private_copy, damage):
    profiles = private_copy(simulated("small-text"))
    for path in profiles.rglob("trace_view.json"):
        path.write_text(damage(path.read_text()))
    run = tool.analyze(profiles, SUMMARIES)
    assert_same(run, tool.analyze(simulated("small"), SUMMARIES))
    assert run.stderr.count("every whole event is used") == 1


def test_processes_may_be_named_last(tool, tmp_path):
    events = [
        {"ph": "X", "name": "AscendCL@copy", "pid": 1, "tid": 1, "ts": f"{START_NS // 1000}.212", "dur": 0.007},
        {"ph": "X", "name": "other", "pid": 2, "tid": 1, "ts": 5, "dur": 1, "args": {"level": "acl"}},
        {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "CANN"}},
        {"ph": "M", "name": "process_name", "pid": 2, "args": {"name": "Python"}},
    ]
    run = tool.analyze(write_text_rank(tmp_path, events={"traceEvents": events}), "cann_api_sum")
    assert [(row["name"], row["totalTimeNs"]) for row in run.table("CannApiSumRank")] == [("copy", 7)]


def test_kernels_missing_from_the_trace_count_and_are_reported(tool, tmp_path):
    rows = [("a", "A", "AI_CORE", "10.001", 2), ("b", "B", "AI_CORE", 20, 3)]
    events = [{"ph": "X", "name": "a", "pid": 1, "tid": 1, "ts": "10.002", "dur": 2.001, "args": {"Task Id": 1}}]
    run = tool.analyze(write_text_rank(tmp_path, kernel_list(rows), events), "compute_op_sum")
    assert durations(run) == {"a": 2000, "b": 3000}
    assert "graph mode" in run.stderr


def test_collectives_on_the_ai_cpu_are_counted_once(tool, tmp_path):
    rows = [
        ("MatmulAllReduce", "MatmulAllReduce", "MIX_AIC", 1, 2),
        ("allgatherAicpuKernel", "allgatherAicpuKernel", "AI_CPU", 5, 7),
        ("hcom_allGather__123_0_1", "hcom_allGather_", "COMMUNICATION", 6, 5),
    ]
    run = tool.analyze(write_text_rank(tmp_path, kernel_list(rows)), "compute_op_sum,hccl_sum")
    assert durations(run) == {"MatmulAllReduce": 2000}
    assert [(row["OpType"], row["SumNs"]) for row in run.table("HcclAllRankStats")] == [("hcom_allGather_", 5000)]


@pytest.mark.parametrize(
    "saved",
    [
        {"encoding": "utf-8-sig"},
        {"encoding": "gbk"},
        {"encoding": "utf-16", "separator": "\t"},
        {"separator": ";", "before": "sep=;\r\n算子列表\r\n\r\n"},
    ],
)
def test_a_spreadsheet_may_have_saved_the_kernels(tool, tmp_path, saved):
    rows = [('矩阵乘, "x"\n2', "A", "AI_CORE", f"{START_NS // 1000}.212\t", "53.741"), ("",) * 5]
    run = tool.analyze(write_text_rank(tmp_path, kernel_list(rows, **saved)), "compute_op_sum")
    assert durations(run) == {'矩阵乘, "x"\n2': 53741}


@pytest.mark.parametrize("start", ["1.73641E+15", "1736408883704640"])
def test_rounded_timestamps_are_refused(tool, tmp_path, start):
    profiles = write_text_rank(tmp_path, kernel_list([("a", "A", "AI_CORE", start, 2)] * 8))
    assert "a spreadsheet has rounded the timestamps" in tool.analyze(profiles, "compute_op_sum", expect=1).stderr


def test_the_newest_export_is_read_with_all_its_slices(tool, tmp_path):
    output = tmp_path / "PROF_1" / "mindstudio_profiler_output"
    output.mkdir(parents=True)
    for name, kernel in (("20250101000000", "old"), ("slice_0_20260101000000", "a"), ("slice_1_20260101000000", "b")):
        (output / f"op_summary_{name}.csv").write_bytes(kernel_list([(kernel, "A", "AI_CORE", 1, 2)]))
    assert durations(tool.analyze(output.parent, "compute_op_sum")) == {"a": 2000, "b": 2000}


def test_real_text_agrees_with_the_profilers_own_statistics(tool, real):
    run = tool.analyze(real("text-level1"), SUMMARIES)
    output = next(real("text-level1").glob("rank0*/ASCEND_PROFILER_OUTPUT"))
    calls = {row["name"]: row["totalCount"] for row in run.table("CannApiSumRank") if row["rank"] == 0}
    kernels = {
        (row["OpType"], row["TaskType"]): row["SumNs"]
        for row in run.table("ComputeOpPerRankStatsByOpType")
        if row["Rank"] == 0
    }
    assert {row["GroupId"] for row in run.table("HcclGroupNameMap")} == {"586"}  # as in the operators' names
    rows = csv.DictReader((output / "api_statistic.csv").read_text().splitlines())
    assert calls == {row["API Name"]: int(row["Count"]) for row in rows}
    rows = csv.DictReader((output / "op_statistic.csv").read_text().splitlines())
    expected = {(row["OP Type"], row["Core Type"]): float(row["Total Time(us)"]) * 1000 for row in rows}
    assert kernels == pytest.approx(expected, abs=60)  # each row of the list is rounded to the nanosecond


@pytest.mark.parametrize("name", ["raw-910b-div", "raw-910b-eye", "raw-910b-matmul", "raw-910b-pypto"])
def test_msprofs_text_agrees_with_its_database(tool, real, tmp_path, name):
    export = real(name) / "expected"
    shutil.copytree(export, tmp_path / "PROF_1" / "mindstudio_profiler_output")
    (tmp_path / "PROF_2").mkdir()
    shutil.copy(export / "msprof.db", tmp_path / "PROF_2" / "msprof_20260101000000.db")
    runs = (tool.analyze(tmp_path / folder, "compute_op_sum,cann_api_sum") for folder in ("PROF_1", "PROF_2"))
    assert_same(*runs, TABLES[2:])


def test_msprofs_overlap_analysis_is_one_step_whatever_slices_are_empty(tool, tmp_path):
    folder = tmp_path / "PROF_1" / "mindstudio_profiler_output"
    folder.mkdir(parents=True)
    parts = {"Computing": 70, "Communication": 25, "Communication(Not Overlapped)": 20, "Free": 10}
    events = [{"ph": "X", "pid": 1, "tid": 0, "name": name, "ts": 100, "dur": us} for name, us in parts.items()]
    for number, content in enumerate((events, [])):
        (folder / f"msprof_slice_{number}_20260101000000.json").write_text(json.dumps(content))
    said = tool.run(
        "query", "-d", tmp_path, "SELECT computing, overlapped, free FROM StepTraceTime", "--format", "json"
    ).stdout
    assert json.loads(said)["rows"][0][-3:] == [70, 5, 10]
