"""`export` as a pipeline: the same bytes however it is run, and all or nothing."""

import json
import resource
import signal
import time
from decimal import Decimal
from itertools import pairwise

import pytest

from support.raw import capture_of, exported_csv, exported_file, planted, raw_job
from support.tool import PARTIAL


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def long_job(tmp_path_factory):
    """Its long files have several batches of rows for each device."""
    folder = tmp_path_factory.mktemp("long")
    return raw_job(folder, ranks=2, devices=2, layers=150, kfc=True, graphs=True, samples=True)


@pytest.mark.threads
def test_folders_that_share_threads_and_memory_get_the_same_bytes(tool, long_job, tmp_path):
    contents = []
    for number, (jobs, memory) in enumerate(((1, "4G"), (2, "4G"), (7, "4G"), (7, "64M"), (3, "1M"))):
        output = tmp_path / str(number)
        run = tool.run(
            "export", "-d", long_job, "-o", output, "--jobs", jobs, "--memory", memory, "--scratch", tmp_path
        )
        contents.append((run.stderr, [path.read_bytes() for path in files_in(output)]))
    assert len(contents[0][1]) >= 2 * 8
    assert [content == contents[0] for content in contents] == [True] * 5


def test_rows_carry_on_from_batch_to_batch(tool, tmp_path):
    job = raw_job(tmp_path / "job", ranks=1, layers=250)
    tool.run("export", "-d", job, "--jobs", 3)
    entries = sorted(planted(job, "kernel") + planted(job, "communication"), key=lambda entry: entry["start_ns"])
    rows = exported_csv(capture_of(job), "op_summary")
    assert len(rows) == len(entries) > 2 * 1024
    for row, (last, entry) in zip(rows[1:], pairwise(entries), strict=True):
        assert Decimal(row["Task Start Time(us)"]) * 1000 == entry["start_ns"]
        wait_ns = max(entry["start_ns"] - last["start_ns"] - last["duration_ns"], 0)
        assert abs(float(row["Task Wait Time(us)"]) * 1000 - wait_ns) <= 251  # as msprof has it, to a quarter of a µs
    events = json.loads(exported_file(capture_of(job), "msprof").read_text())
    drawn = [Decimal(event["ts"]) * 1000 for event in events if event["name"].startswith("hcom_")]
    assert drawn == [entry["start_ns"] for entry in planted(job, "communication")]


@pytest.mark.threads
@pytest.mark.parametrize("limit_bytes", [100_000, 2_000_000])
def test_a_write_that_fails_cancels_its_folder_alone_and_keeps_earlier_files(tool, tmp_path, limit_bytes):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit_bytes, limit_bytes))

    root, output = tmp_path / "jobs", tmp_path / "out"
    large = capture_of(raw_job(root / "large", ranks=1, devices=2, layers=120)).relative_to(root)
    small = capture_of(raw_job(root / "small", ranks=1, steps=1, layers=1)).relative_to(root)
    earlier = output / large / "mindstudio_profiler_output/task_time_20200101000000.csv"
    earlier.parent.mkdir(parents=True)
    earlier.write_text("earlier")
    flags = ("--type", "timeline,summary", "--jobs", 4)
    run = tool.run("export", "-d", root, "-o", output, *flags, expect=PARTIAL, preexec_fn=limit)
    assert run.stderr.count("File too large") == 1
    assert (files_in(output / large), earlier.read_text()) == ([earlier], "earlier")
    assert len(files_in(output / small)) == 7


def test_a_signal_in_the_middle_leaves_all_files_of_a_folder_or_none(tool, long_job, tmp_path):
    tool.run("export", "-d", long_job, "-o", tmp_path / "whole")
    output, deadline = tmp_path / "out", time.monotonic() + 60
    process = tool.start("export", "-d", long_job, "-o", output, "--jobs", 2)
    while not output.exists() and process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.001)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    for whole in (tmp_path / "whole").iterdir():
        sizes = [[path.stat().st_size for path in files_in(folder)] for folder in (output / whole.name, whole)]
        assert sizes[0] in ([], sizes[1])
