"""`export`: against msprof's exports of real captures, and against what the raw simulator planted."""

import json
import os
import random
import resource
import signal

import pytest

from support.raw import (
    KERNELS,
    OPERATORS,
    as_rows,
    capture_of,
    exported_csv,
    exported_file,
    exported_rows,
    planted,
    raw_job,
)
from support.tool import COMPLETE, FAILED, PARTIAL, USAGE


def results_in(folder):
    return sorted(path.name.split("_2")[0] + path.suffix for path in folder.rglob("*_20????????????.*"))


@pytest.fixture
def job(tmp_path):
    return raw_job(tmp_path / "job", ranks=1, slice_bytes=1001)


@pytest.mark.parametrize("name", ["matmul", "pypto", "div", "eye"])
def test_a_real_910b_capture_equals_msprofs_export(tool, real, tmp_path, name):
    (capture,) = real(f"raw-910b-{name}").glob("PROF_*")
    assert tool.run("export", "-d", capture, "-o", tmp_path).stderr == ""
    assert tool.run("diff", capture.parent / "expected", tmp_path).stdout.startswith("Equal")


def test_a_real_310b_capture_equals_msprofs_but_for_the_documented_differences(tool, real, tmp_path):
    (capture,) = real("raw-310b-addcmul").glob("PROF_*")
    expected = capture.parent / "expected"
    tool.run("export", "-d", capture, "-o", tmp_path)
    (database,) = tmp_path.glob("*.db")
    tool.run("diff", expected / "msprof.db", database, "--ignore", "TASK_PMU_INFO")
    tool.run("diff", expected / "msprof.db", database, "--ignore", "globalTaskId")
    tool.run("diff", expected, tmp_path, "--tolerance_ns", 110, "--ignore", "msprof.db,msprof.json,Device_id")


def test_a_real_unfinished_capture_gives_its_calls_with_a_warning(tool, real, tmp_path):
    (capture,) = real("raw-310b-unfinished").glob("PROF_*")
    assert "never finished" in tool.run("export", "-d", capture, "-o", tmp_path).stderr
    assert exported_rows(tmp_path, "SELECT count(*) FROM CANN_API") == [(35,)]  # of 36 records, one has no start


@pytest.mark.threads
def test_every_planted_kernel_and_operator_is_exported_to_the_nanosecond(tool, tmp_path):
    job = raw_job(tmp_path / "job", ranks=2, devices=2, slice_bytes=1001)
    assert tool.run("export", "-d", job, "--jobs", 4).stderr == ""
    for rank in range(2):
        capture = capture_of(job, rank)
        assert sorted(exported_rows(capture, KERNELS)) == as_rows(planted(job, "kernel", rank))
        assert sorted(exported_rows(capture, OPERATORS)) == as_rows(planted(job, "communication", rank))
        assert exported_rows(capture, "PRAGMA integrity_check") == [("ok",)]


def test_summaries_and_timeline_add_up_to_what_was_planted(tool, job):
    tool.run("export", "-d", job)
    capture, kernels, operators = capture_of(job), planted(job, "kernel"), planted(job, "communication")
    for stem, entries in (("op_statistic", kernels), ("communication_statistic", operators)):
        totals = {row["OP Type"]: round(float(row["Total Time(us)"]) * 1000) for row in exported_csv(capture, stem)}
        assert totals == {a["type"]: sum(b["duration_ns"] for b in entries if b["type"] == a["type"]) for a in entries}
    starts = [int(row["Task Start Time(us)"].replace(".", "")) for row in exported_csv(capture, "op_summary")]
    assert starts == sorted(entry["start_ns"] for entry in kernels + operators)
    events = json.loads(exported_file(capture, "msprof").read_text())
    drawn = [event["dur"] for event in events if event["name"].startswith("hcom_")]
    assert drawn == [entry["duration_ns"] / 1000 for entry in operators]
    ends, begins = ({event["id"] for event in events if event["ph"] == phase} for phase in "fs")
    assert len(ends) > len(operators)
    assert ends <= begins


def test_the_joins_keep_what_spans_records(tool, job):
    tool.run("export", "-d", job, "--type", "db")
    capture = capture_of(job)
    early = "SELECT value FROM CANN_API, SESSION_TIME_INFO JOIN STRING_IDS ON id = name WHERE endNs < startTimeNs"
    assert exported_rows(capture, early) == [("ModelLoad",), ("launch",), ("launch",)]
    shapes = "SELECT DISTINCT value FROM COMPUTE_TASK_INFO JOIN STRING_IDS ON id = inputShapes WHERE mixBlockNum = 48"
    assert exported_rows(capture, shapes) == [('"' + ";".join(f"64,{128 + i}" for i in range(7)) + '"',)]
    assert exported_rows(capture, "SELECT size FROM MEMCPY_INFO LIMIT 3") == [(1024,), (1024,), (452,)]
    messages = exported_rows(capture, "SELECT DISTINCT value FROM MSTX_EVENTS JOIN STRING_IDS ON id = message")
    assert messages == [("layer",), ("a message that is too long for one record, " * 5,)]


def test_only_the_asked_types_are_written_and_they_replace_their_own_kind(tool, job):
    capture = capture_of(job)
    (capture / "msprof_20200101000000.db").touch()
    tool.run("export", "-d", job, "--type", "timeline")
    assert results_in(capture) == ["msprof.db", "msprof.json", "msprof_tx.json"]
    tool.run("export", "-d", job, "--type", "db")
    assert results_in(capture) == ["msprof.db", "msprof.json", "msprof_tx.json"]
    assert not (capture / "msprof_20200101000000.db").exists()
    assert "'csv'" in tool.run("export", "-d", job, "--type", "db,csv", expect=USAGE).stderr


@pytest.mark.threads
def test_threads_and_paging_change_no_byte(tool, tmp_path):
    capture = capture_of(raw_job(tmp_path / "job", ranks=1, devices=2, layers=120))
    contents = []
    for number, flags in enumerate((["--jobs", 1], ["--jobs", 4], ["--memory", "1M", "--scratch", tmp_path])):
        output = tmp_path / str(number)
        tool.run("export", "-d", capture, "-o", output, *flags)
        contents.append([path.read_bytes() for path in sorted(output.rglob("*.*"))])
    assert len(contents[0]) == 8
    assert contents[0] == contents[1] == contents[2]


def test_a_full_disk_leaves_no_file(tool, job, tmp_path):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    run = tool.run("export", "-d", job, "-o", tmp_path / "out", expect=FAILED, preexec_fn=limit)
    assert "File too large" in run.stderr
    assert [path for path in (tmp_path / "out").rglob("*") if path.is_file()] == []


def test_names_stay_text(tool, job):
    capture = capture_of(job)
    dictionary = capture / "host/data/unaging.additional.hash_dic.slice_0"
    dictionary.write_bytes(dictionary.read_bytes().replace(b":aclnnAdd_Add", b':=cmd("a",\\\t\xff)'))
    tool.run("export", "-d", job)
    name = '=cmd("a",\\\t\ufffd)'
    assert "'" + name in {row["Op Name"] for row in exported_csv(capture, "op_summary")}
    assert name in {event["name"] for event in json.loads(exported_file(capture, "msprof").read_text())}


def cut_last_log(capture):
    last = max(capture.glob("device_0/data/stars_soc*[0-9]"), key=lambda path: int(path.name.split("_")[-1]))
    os.truncate(last, last.stat().st_size - 10)


def spoil_magic(capture):
    with (capture / "host/data/aging.api_event.data.slice_1").open("r+b") as file:
        file.write(b"??")


@pytest.mark.parametrize(
    ("damage", "warnings", "lost_kernels"),
    [
        (cut_last_log, ["cut short: 1", "incomplete records left out: 54", "having no end: 1"], range(1, 2)),
        (lambda capture: (capture / "device_0/data/stars_soc.data.0.slice_1").unlink(), ["missing: 1"], range(1, 9)),
        (spoil_magic, ["api_event.data: records left out for a bad magic number: 1"], range(2)),
        (lambda capture: (capture / "host/end_info").unlink(), ["never finished"], range(1)),
        (
            lambda capture: (capture / "device_0/data/dvpp.data.0.slice_0").write_text("x"),
            ["left out: dvpp.data"],
            range(1),
        ),
    ],
)
def test_damage_is_counted_and_the_rest_is_used(tool, job, damage, warnings, lost_kernels):
    damage(capture_of(job))
    run = tool.run("export", "-d", job, "--type", "db")
    assert [warning for warning in warnings if warning not in run.stderr] == []
    found, whole = set(exported_rows(capture_of(job), KERNELS)), set(as_rows(planted(job, "kernel")))
    assert found <= whole
    assert len(whole - found) in lost_kernels


def test_another_chip_is_named_and_not_guessed_at(tool, job):
    info = capture_of(job) / "device_0/info.json.0"
    info.write_text(info.read_text().replace('"platform_version": "5"', '"platform_version": "15"'))
    assert "platform 15 (Ascend950) are not decoded" in tool.run("export", "-d", job).stderr
    tables = "SELECT name FROM sqlite_master WHERE name IN ('TASK', 'COMPUTE_TASK_INFO', 'CANN_API')"
    assert exported_rows(capture_of(job), tables) == [("CANN_API",)]


def test_a_folder_that_cannot_be_read_does_not_stop_the_others(tool, tmp_path):
    job = raw_job(tmp_path / "job", ranks=2)
    (capture_of(job, 0) / "host/start_info").write_text("{")
    assert "host/start_info is not JSON" in tool.run("export", "-d", job, expect=PARTIAL).stderr
    assert (results_in(capture_of(job, 0)), len(results_in(capture_of(job, 1)))) == ([], 8)


@pytest.mark.parametrize("seed", range(12))
def test_random_damage_gives_sound_files_or_an_error(tool, tmp_path, seed):
    kinds = {"chip": ("910B", "310P", "910B", "910")[seed % 4], "kfc": seed % 2 == 0, "graphs": True, "samples": True}
    job, rng = raw_job(tmp_path / "job", ranks=1, pytorch=True, **kinds), random.Random(seed)
    for path in sorted(job.glob("*/**/*")):
        if path.is_file() and rng.random() < (0.6 if path.parent.name in ("data", "FRAMEWORK") else 0.02):
            data = bytearray(path.read_bytes())
            for _ in range(1 + len(data) // 100):
                at = rng.randrange(len(data))
                data[at : at + 4] = rng.choice([b"\xff" * 4, bytes(4), rng.randbytes(4)])
            path.write_bytes(data)
    tool.analyze(job, "all,compute_op_sum,mstx_sum,cluster_time_summary", expect=None)
    run = tool.run("export", "-d", job, expect=None)
    if run.code == COMPLETE:
        assert exported_rows(capture_of(job), "PRAGMA integrity_check") == [("ok",)]
        assert json.loads(exported_file(capture_of(job), "msprof").read_text())
        assert len({len(row) for row in exported_csv(capture_of(job), "task_time")}) == 1
    else:
        assert "error: " in run.stderr
