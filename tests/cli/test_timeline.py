"""-m timeline: chosen ranks and steps on one clock, as a trace."""

import os
import re
import shlex
import subprocess
from collections import Counter
from contextlib import closing

import pytest

from checker.readers import connect
from support.events import kernels, steps, task
from support.executors import analyze_on
from support.lockstep import HEALTHY, KERNEL, LAUNCH, MS, START, TRANSFER, write_job
from support.outputs import assert_identical
from support.ranks import collective, database_of, folder_of, write_rank
from support.raw import planted, raw_job
from support.tool import FAILED, PARTIAL, TIMEOUT_S, USAGE
from support.traces import read_slices, trace_path

STEP = LAUNCH + 2 * KERNEL + TRANSFER
EVENT_TABLES = ("PYTORCH_API", "CANN_API", "MSTX_EVENTS", "GC_RECORD", "TASK", "COMMUNICATION_OP")


def healthy(_rank, _step):
    return HEALTHY


def offsets(run):
    return {row["Rank"]: row["ClockOffsetNs"] for row in run.table("TimelineRanks")}


def recorded_spans(database):
    with closing(connect(database)) as db:
        present = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        rows = (db.execute(f"SELECT startNs, endNs FROM {table}") for table in EVENT_TABLES if table in present)
        return Counter((int(start), int(end or start) - int(start)) for table in rows for start, end in table)


def test_skewed_ranks_lie_on_one_clock(tool, tmp_path):
    run = tool.analyze(write_job(tmp_path, healthy, steps=3), "timeline", "--rank_list", "1,2", "--step_list", "1-2")
    assert offsets(run) == {1: 0, 2: 5 * MS}
    expected = [
        (name, START + step * STEP + start, duration)
        for step in (1, 2)
        for name, start, duration in (
            (f"Step {step}", 0, STEP),
            ("MatMul", LAUNCH, KERNEL),
            ("MatMulGrad", LAUNCH + KERNEL, KERNEL),
            (f"hcom_allReduce__576_{step}_1", STEP - TRANSFER, TRANSFER),
        )
    ]
    slices = read_slices(run)
    for rank in (1, 2):
        assert sorted((s.name, s.start_ns, s.duration_ns) for s in slices if s.rank == rank) == sorted(expected)
    assert [row["Slices"] for row in run.table("TimelineRanks")] == [8, 8]
    assert "16 slices of ranks 1-2" in run.stdout


def test_ranks_that_share_no_collective_are_compared_through_others(tool, tmp_path):
    groups = {0: ["group_001"], 1: ["group_001", "group_002"], 2: ["group_002"], 3: ["group_003"]}
    for rank, names in groups.items():
        rows = [collective(0, START + 700 * rank + MS * int(name[-1]), 500, group=name) for name in names]
        write_rank(tmp_path, rank, COMMUNICATION_OP=rows)
    os.truncate(write_rank(tmp_path, 4), 100)  # not chosen, so no fault of this run
    run = tool.analyze(tmp_path, "timeline", "--rank_list", "0,2,3")
    assert offsets(run) == {0: 0, 2: 1400, 3: None}
    assert "rank 3: the clock is not corrected" in run.stderr
    assert [s.start_ns - START for s in read_slices(run)] == [MS, 2 * MS, 3 * MS + 2100]


def test_the_offset_is_that_of_the_chosen_step(tool, tmp_path):
    for rank in range(2):
        rows = [collective(n, START + n * MS + rank * drift, 500) for n, drift in enumerate((10, 900))]
        write_rank(tmp_path, rank, COMMUNICATION_OP=rows, STEP_TIME=steps(START, START + MS, START + 2 * MS))
    assert offsets(tool.analyze(tmp_path, "timeline", "--step_id", 1)) == {0: 0, 1: 10}
    assert offsets(tool.analyze(tmp_path, "timeline", "--step_list", 2)) == {0: 0, 1: 900}


@pytest.mark.parametrize("name", ["small", "old-schema", "mindspore", "db-level2"])
def test_every_recorded_event_is_one_slice(tool, simulated, real, name):
    profiles = real(name) if name.startswith("db-") else simulated(name)
    run = tool.analyze(profiles, "timeline", "--rank_list", "0,1")
    slices = read_slices(run)
    for rank, offset in offsets(run).items():
        found = Counter((s.start_ns + offset, s.duration_ns) for s in slices if s.rank == rank and s.track != "Steps")
        assert found == recorded_spans(database_of(profiles, rank))


def test_text_ranks_give_the_same_device_work(tool, simulated):
    def work(preset):
        slices = read_slices(tool.analyze(simulated(preset), "timeline", "--rank_list", "0,7"))
        kept = (s for s in slices if s.track.startswith("Communication") or "type" in s.arguments)
        return Counter((s.rank, s.name, s.category, s.start_ns, s.duration_ns) for s in kept)

    from_text = work("small-text")
    assert len(from_text) > 1000
    assert from_text == work("small")


@pytest.mark.parametrize("pytorch", [False, True])
def test_raw_ranks_show_what_was_planted(tool, tmp_path, pytorch):
    job = raw_job(tmp_path / "job", pytorch=pytorch)
    slices = read_slices(tool.analyze(job, "timeline", "--rank_list", 2))
    kernel_durations = [s.duration_ns for s in slices if "type" in s.arguments and s.category == "compute"]
    assert Counter(kernel_durations) == Counter(entry["duration_ns"] for entry in planted(job, "kernel", 2))
    assert sum(s.track.startswith("Communication") for s in slices) == len(planted(job, "communication", 2))


def test_ranks_with_only_summaries_show_their_collectives(tool, real):
    slices = read_slices(tool.analyze(real("four-ranks"), "timeline", "--rank_list", 1))
    with closing(connect(next(folder_of(real("four-ranks"), 1).rglob("analysis.db")))) as db:
        names = [name for (name,) in db.execute("SELECT hccl_op_name FROM CommAnalyzerTime") if name.startswith("hcom")]
    assert sorted(s.name for s in slices if s.track != "Steps") == sorted(names)


@pytest.mark.threads
def test_it_is_the_same_everywhere(tool, simulated, executor):
    flags = ("--rank_list", "0,3,7", "--step_list", "6")
    run = analyze_on(executor, tool, simulated("small"), "timeline", *flags, "--memory", "1M")
    assert_identical(tool.analyze(simulated("small"), "timeline", *flags, "--jobs", 1), run)


@pytest.mark.threads
def test_the_pages_timelines_are_the_same_for_any_resources(tool, simulated):
    def blocks(*flags):
        output = tool.new_folder("output")
        tool.run("report", "-d", simulated("small"), "-o", output, "--timeline_events", 20_000, *flags)
        page = (output / "cluster_analysis_output/report.html").read_text("utf-8")
        return dict(re.findall(r'id="block-(timeline-[^"]*)"[^>]*>([^<]*)', page))

    alone = blocks("--jobs", 1, "--memory", "1M")
    assert {"timeline-5.0", "timeline-5.1"} <= alone.keys()
    assert blocks("--jobs", 4) == alone


def awkward_rank(root):
    name = '</script>"\\\n|算子'
    write_rank(
        root,
        0,
        TASK=[task(1, 1000, 3000), task(2, 2000, 4000), task(3, 0, 10), task(4, 5000, 4000)],
        COMPUTE_TASK_INFO=kernels(1, 2, name=name, opType="Add", inputShapes="2,3"),
        MSTX_EVENTS=[{"startNs": START, "message": "far"}, {"startNs": 1500, "message": "marker"}],
    )
    return name


def test_crossing_slices_strays_and_odd_names(tool, tmp_path):
    name = awkward_rank(tmp_path)
    run = tool.analyze(tmp_path, "timeline")
    arguments = {"type": "Add", "shapes": "2,3"}
    assert [s[1:] for s in read_slices(run)] == [
        ("Host marks", "marker", "other", 1500, 0, {}),
        ("Device tasks", "KERNEL_AICORE", "compute", 0, 10, {}),
        ("Device tasks", name, "compute", 1000, 2000, arguments),
        ("Device tasks (2)", name, "compute", 2000, 2000, arguments),
    ]
    assert "1 row of TASK with a missing or stray time" in run.stderr
    assert "1 row of MSTX_EVENTS with a stray time" in run.stderr


def test_a_kernel_has_the_stack_of_its_operator(tool, real):
    slices = read_slices(tool.analyze(real("db-level2"), "timeline", "--rank_list", 0))
    first = min((s for s in slices if s.arguments.get("type") == "Conv2D"), key=lambda s: s.start_ns)
    frames = first.arguments["stack"].split("\n")
    assert frames[0].endswith(": _conv_forward")
    assert frames[-1] == "<string>(1): <module>"


def test_the_task_around_a_collective_computes_nothing(tool, tmp_path):
    tasks = [task(1, 1000, 3000, "AI_CORE") | {"streamId": 4}, task(2, 1000, 2000, "AI_CORE") | {"streamId": 2}]
    operators = [collective(0, 1001, 1998) | {"connectionId": 1}]
    write_rank(tmp_path, 0, TASK=tasks, COMMUNICATION_OP=operators, COMPUTE_TASK_INFO=kernels(2, inputShapes='"2,3"'))
    assert [(s.track, s.category, s.arguments) for s in read_slices(tool.analyze(tmp_path, "timeline"))] == [
        ("Device tasks, stream 2", "compute", {"shapes": "2,3"}),
        ("Communication, stream 4, group_576", "communication", {}),
        ("Transfers, stream 4", "communication", {}),
    ]


def test_wrong_steps_and_empty_ranks_are_explained(tool, tmp_path):
    job = write_job(tmp_path / "job", healthy, ranks=2)
    assert "no step 7; the steps are 0-1" in tool.analyze(job, "timeline", "--step_list", 7, expect=USAGE).stderr
    assert "such as 5-7,10" in tool.analyze(job, "timeline", "--step_list", "x", expect=USAGE).stderr
    assert "not both" in tool.analyze(job, "timeline", "--step_list", 1, "--step_id", 1, expect=USAGE).stderr
    write_rank(job, 2)
    run = tool.analyze(job, "timeline", expect=PARTIAL)
    assert "it has no events" in run.stderr
    assert {s.rank for s in read_slices(run)} == {0, 1}
    assert not tool.analyze(job, "timeline", "--rank_list", 2, expect=FAILED).folder.exists()


@pytest.mark.parametrize("name", ["small", "awkward", "db-level2", "text-level1", "four-ranks", "raw-910b-matmul"])
def test_perfetto_loads_every_slice(tool, simulated, real, tmp_path, name):
    if not (command := os.environ.get("MSPROF_TRACE_PROCESSOR")):
        pytest.skip("MSPROF_TRACE_PROCESSOR is not set")
    if name == "awkward":
        awkward_rank(tmp_path)
    run = tool.analyze(
        tmp_path if name == "awkward" else simulated(name) if name == "small" else real(name), "timeline"
    )
    slices, query = read_slices(run), tmp_path / "query.sql"
    query.write_text(
        "SELECT count(*), count(DISTINCT track_id), sum(dur),"
        " (SELECT count(*) FROM stats WHERE severity != 'info' AND value > 0) FROM slice"
    )
    arguments = [*shlex.split(command), "-q", query, trace_path(run)]
    done = subprocess.run(arguments, stdout=subprocess.PIPE, text=True, check=True, timeout=TIMEOUT_S)
    expected = [len(slices), len({s[:2] for s in slices}), sum(s.duration_ns for s in slices), 0]
    assert [int(cell) for cell in done.stdout.split()[-1].split(",")] == expected
