"""bubble on a folder of runs: finding them, comparing them, and each as a shard."""

import json
import os
import shutil

import pytest
from pytest import approx

from support.executors import analyze_on
from support.outputs import assert_identical
from support.pypto import LOG, core, task, write_run
from support.ranks import collective, write_rank
from support.tool import FAILED, PARTIAL, USAGE

NAMES = [f"output/output_20260214_{time}_401503_77" for time in ("090000", "101500", "235959")]


@pytest.fixture
def runs(tmp_path):
    """They take 200, 250 and 150 us, and are written newest first. Only the second lists a task."""
    write_run(tmp_path / NAMES[2], core("AIC_1", 150, 3))
    write_run(tmp_path / NAMES[1], core("AIC_1", 250, 200), task(1, "cast", 0))
    write_run(tmp_path / NAMES[0], core("AIC_1", 200, 80))
    (tmp_path / NAMES[1] / "NOTES.md").write_bytes("- 修改：增大 tile\n- 精度：失败\n".encode("gbk"))
    (tmp_path / NAMES[2] / "note.txt").write_text("L1 reuse\n\nAccuracy: passed\nchange: unrolled\n")
    return tmp_path


def column(run, name):
    return [row[name] for row in run.table("BubbleRuns")]


def report(run):
    return (run.folder / "Bubble/performance_analysis_report.md").read_text("utf-8")


def test_the_tuning_log_fills_itself(tool, runs):
    run = tool.analyze(runs, "bubble")
    assert column(run, "Name") == NAMES
    assert column(run, "SincePreviousUs") == [None, 50, -100]
    assert column(run, "SincePrevious") == approx([None, 0.25, -0.4])
    assert column(run, "SinceFirst") == approx([None, 0.25, -0.25])
    assert column(run, "Bottlenecks") == [1, 1, 0]
    assert column(run, "Change") == [None, "增大 tile", "L1 reuse; unrolled"]
    assert column(run, "Accuracy") == [None, "失败", "passed"]
    assert [row["Run"] for row in run.table("BubbleTasks")] == [1]
    assert f"{NAMES[2]}: Utilization 98.00%" in run.stdout
    assert f"| 1 | {NAMES[1]} | 250.00 | +50.00 | +25.00% | +25.00% | 20.00% |" in report(run)
    assert f"The fastest of the 3 runs is {NAMES[2]}, at 150.00 us." in report(run)
    assert f"- {NAMES[2]}/{LOG}\n" in report(run)


def test_a_folder_with_no_time_in_its_name_goes_by_its_log(tool, tmp_path):
    for name, day in (("a", 3), ("b", 1), ("c", 2)):
        os.utime(write_run(tmp_path / name, core("AIC_1", 1)) / LOG, (day * 86400, day * 86400))
    assert column(tool.analyze(tmp_path, "bubble"), "Name") == ["b", "c", "a"]


def test_rank_list_chooses_runs(tool, runs):
    run = tool.analyze(runs, "bubble", "--rank_list", "0-1", "--json")
    assert column(run, "KernelUs") == [200, 250]
    assert [(each["cause"], each["scope"]) for each in json.loads(run.stdout)["findings"]] == [
        ("low_utilization", NAMES[1])
    ]


@pytest.mark.parametrize("given", ["", LOG])
def test_a_runs_own_folder_or_log_stands_for_it_alone(tool, runs, given):
    write_run(runs / NAMES[0] / "kept", core("AIC_1", 1))
    run = tool.analyze(runs / NAMES[0] / given, "bubble")
    assert column(run, "KernelUs") == [200]
    assert "the 1 below it is not read" in run.stderr


def test_a_damaged_run_is_left_out_and_named(tool, runs):
    os.truncate(runs / NAMES[2] / LOG, 60)
    run = tool.analyze(runs, "bubble", expect=PARTIAL)
    assert column(run, "Name") == NAMES[:2]
    assert NAMES[2] in run.stderr
    assert "run 2 left out: " in run.stderr
    assert f"Left out: {NAMES[2]}" in report(run)


@pytest.mark.parametrize("note", [b"\0\0\0\0\0", b"long\n" * 20_000], ids=["binary", "long"])
def test_a_bad_note_costs_only_the_note(tool, runs, note):
    (runs / NAMES[2] / "note.txt").write_bytes(note)
    run = tool.analyze(runs, "bubble")
    assert (column(run, "KernelUs")[2], column(run, "Change")[2]) == (150, None)
    assert "the note is not used: note.txt" in run.stderr


def test_with_no_log_the_two_usual_causes_are_named(tool, tmp_path):
    write_rank(tmp_path, 0)
    said = tool.analyze(tmp_path, "bubble", expect=FAILED).stderr
    assert "runtime_debug_mode" in said
    assert "the folder from which the kernel was run" in said


def test_runs_and_ranks_are_kept_apart(tool, runs):
    assert "--mode bubble" in tool.analyze(runs, "hccl_sum", expect=FAILED).stderr
    write_rank(runs, 0, COMMUNICATION_OP=[collective(0, 0, 3000)])
    assert tool.analyze(runs, "hccl_sum").rank_statuses("hccl_sum") == {0: "ok"}
    assert column(tool.analyze(runs, "bubble"), "Name") == NAMES
    assert "run it alone" in tool.analyze(runs, "hccl_sum,bubble", expect=USAGE).stderr


def test_an_archive_is_opened_only_where_there_is_no_run(tool, runs):
    archive = shutil.make_archive(str(runs / "old"), "gztar", runs, "output")
    shutil.rmtree(runs / NAMES[0])
    assert column(tool.analyze(archive, "bubble"), "Name") == NAMES
    assert column(tool.analyze(runs, "bubble"), "Name") == NAMES[1:]


def test_it_is_the_same_on_every_executor(tool, runs, executor):
    assert_identical(tool.analyze(runs, "bubble", "--jobs", 1), analyze_on(executor, tool, runs, "bubble"))


def test_workers_can_find_the_runs_on_their_own_disks(tool, runs):
    assert_identical(tool.analyze(runs, "bubble"), tool.analyze(runs, "bubble", "--local_workers", 2, "--node_local"))


def test_the_cache_sees_a_new_run_a_new_note_and_a_changed_log(tool, runs, tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")

    def mapped():
        run = tool.analyze(runs, "bubble", "--json", "--cache_dir", cache)
        assert_identical(tool.analyze(runs, "bubble", "--no_cache"), run)
        return json.loads(run.stdout)["stats"]["shards_mapped"]

    assert [mapped(), mapped()] == [3, 0]
    write_run(runs / "output/output_20260215_000000", core("AIC_1", 90))
    assert mapped() == 1
    (runs / NAMES[0] / "note.txt").write_text("the baseline")
    assert mapped() == 1
    write_run(runs / NAMES[0], core("AIC_1", 300, 80))
    assert mapped() == 1
