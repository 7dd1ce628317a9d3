"""`nightly`: which captures it takes, and what it writes. The jobs are simulated, in lockstep: see support/lockstep."""

import os
import shlex
import shutil
import time

import pytest

from support.lockstep import HEALTHY, KERNEL, TRANSFER, write_job
from support.nights import STEP, kinds, night, slower
from support.outputs import Output
from support.ranks import database_of, folder_of
from support.recipes import example_recipe
from support.tool import FAILED, PARTIAL, THRESHOLD


def age(folder, seconds):
    for path in [folder, *folder.rglob("*")]:
        os.utime(path, (time.time() - seconds,) * 2)


def add_to_folder(site, folder, day, plan=lambda rank, step: HEALTHY, ranks=range(4)):
    """As the profiler does: the folder of each rank has the time in its name."""
    job = write_job(site.root / f"made-{day}", plan)
    folder.mkdir(parents=True, exist_ok=True)
    for rank in ranks:
        source = folder_of(job, rank)
        source.rename(folder / source.name.replace("20260101000000000", f"202603{day:02d}01020{rank}000"))
    shutil.rmtree(job)


def analyzed(outcome):
    return [(run["run"], run["figures"]["ranks"], run["figures"]["step_time"]) for run in outcome["runs"]]


def test_a_run_writes_a_dated_folder_with_the_same_tables_as_the_command(site, tool):
    capture = site.capture(1)
    site.job.update(modes=["hccl_sum"], flags={"top_num": 1})
    (run,) = site.nightly()["runs"]
    assert run["figures"] == {
        "step_time": STEP, "compute": 2 * KERNEL, "exposed_communication": TRANSFER, "idle": 0, "waiting": 0,
        "bandwidth": None, "findings": 0, "ranks": 4,
    }  # fmt: skip
    assert (run["status"], run["verdict"], run["capture"]) == ("complete", "no_baseline", str(capture))
    assert site.listing() == [night(1), "latest"]
    latest = site.output / "train/latest"
    assert os.readlink(latest) == night(1)
    assert run["report"] == str(site.output / "train" / night(1) / "cluster_analysis_output/report.html")
    alone = tool.analyze(capture, "hccl_sum", "--top_num", 1)
    assert Output(latest).table("HcclTopOpStats") == alone.table("HcclTopOpStats")
    csv = "cluster_analysis_output/HcclSum/all_stats.csv"
    assert (latest / csv).read_bytes() == (alone.root / csv).read_bytes()


def test_missed_nights_are_caught_up_in_order_and_only_once(site):
    for day in (10, 2, 9):
        site.capture(day, slower(day / 1000))
    (site.folder(2).parent / "newest").symlink_to(night(10))
    (site.folder(2).parent / "notes.txt").write_text("no capture")
    assert analyzed(site.nightly()) == [(night(day), 4, pytest.approx(STEP * (1 + day / 1000))) for day in (2, 9, 10)]
    again = site.nightly()
    assert (again["runs"], kinds(again)) == ([], [("no_capture", None)])

    site.capture(5)
    assert [run["run"] for run in site.nightly()["runs"]] == [night(5)]
    assert os.readlink(site.output / "train/latest") == night(10)


@pytest.mark.parametrize("path", ["all", "all/*_ascend_pt"])
def test_nights_that_share_one_folder_are_told_apart(site, path):
    site.job.update(path=path, keep_runs=2)
    add_to_folder(site, site.root / "all", 1)
    add_to_folder(site, site.root / "all", 2, slower(0.01), ranks=(0, 1))
    add_to_folder(site, site.root / "all", 3, slower(0.02))
    assert analyzed(site.nightly()) == [(night(1), 4, STEP), (night(2), 2, STEP * 1.01), (night(3), 4, STEP * 1.02)]
    add_to_folder(site, site.root / "all", 4)
    assert analyzed(site.nightly()) == [(night(4), 4, STEP)]
    assert site.listing("train/.ranks") == [night(3), night(4)]
    assert len(list((site.root / "all").glob("*/*/*.db"))) == 14


def test_nights_below_each_nodes_folder_are_joined(site):
    site.job["path"] = "nodes"
    for day in (1, 2):
        for node in (0, 1):
            folder = site.root / f"nodes/node{node}/step{day}"
            add_to_folder(site, folder, day, slower(day / 100), ranks=(2 * node, 2 * node + 1))
    assert analyzed(site.nightly()) == [(night(1), 4, STEP * 1.01), (night(2), 4, STEP * 1.02)]


def test_archives_and_two_captures_of_one_night(site):
    site.job["path"] = "*.{zip,tar.gz}"
    for name, form in (("20260307-a", "zip"), ("20260307-b", "gztar")):
        site.capture(1)
        shutil.make_archive(site.root / name, form, site.folder(1))
        shutil.rmtree(site.folder(1))
    assert analyzed(site.nightly()) == [(night(7), 4, STEP), (night(7) + "-2", 4, STEP)]


def test_a_capture_waits_until_its_files_are_quiet(site):
    site.job["settle_minutes"] = 60
    capture = site.capture(1)
    age(capture, 7200)
    os.utime(database_of(capture, 2))
    (alert,) = site.nightly()["alerts"]
    assert (alert["kind"], f"{capture} is still being written" in alert["text"]) == ("no_capture", True)
    age(capture, 7200)
    assert analyzed(site.nightly()) == [(night(1), 4, STEP)]


def test_ranks_that_come_late_supersede_the_run_and_thinning_changes_nothing(site):
    capture = site.capture(1)
    late = folder_of(capture, 0)
    late.rename(site.root / "aside")
    assert analyzed(site.nightly()) == [(night(1), 3, STEP)]
    (site.root / "aside").rename(late)
    assert analyzed(site.nightly()) == [(night(1) + "-2", 4, STEP)]
    assert [run["status"] for run in site.history()["runs"]] == ["superseded", "complete"]
    shutil.rmtree(folder_of(capture, 3))
    assert site.nightly()["runs"] == []


def test_a_weekly_job_is_missed_only_after_its_time(site):
    site.job["capture_every_hours"] = 170
    site.capture(1)
    site.nightly()
    assert kinds(site.nightly()) == []
    site.sql("UPDATE Runs SET recordedAt = strftime('%Y-%m-%dT%H:%M:%SZ', 'now', '-171 hours')")
    assert kinds(site.nightly()) == [("no_capture", None)]


def test_a_failed_or_absent_job_does_not_stop_the_others(site):
    site.add_job("absent")
    site.add_job("last")
    for database in site.capture(1).rglob("*.db"):
        database.write_bytes(b"garbage" * 1000)
    site.capture(1, job="last")
    outcome = site.nightly(expect=PARTIAL)
    assert [(alert["job"], alert["kind"]) for alert in outcome["alerts"]] == [
        ("train", "failed"),
        ("absent", "no_capture"),
    ]
    assert "ascend_pytorch_profiler_0.db" in outcome["alerts"][0]["text"]
    assert (site.listing(), site.listing("last")) == ([], [night(1), "latest"])


def test_a_failure_is_told_once_and_tried_three_times_or_when_its_files_change(site):
    for database in site.capture(1).rglob("*.db"):
        os.truncate(database, 100)
    assert kinds(site.nightly(expect=FAILED)) == [("failed", night(1))]
    for attempts in (2, 3, 3):
        assert kinds(site.nightly()) == [("no_capture", None)]
        assert site.sql("SELECT attempts FROM Runs") == [(attempts,)]
    assert kinds(site.nightly("--retry", expect=FAILED)) == [("failed", night(1))]
    shutil.rmtree(site.folder(1))
    site.capture(1)
    assert analyzed(site.nightly()) == [(night(1), 4, STEP)]
    assert [run["status"] for run in site.history()["runs"]] == ["complete"]


def test_a_damaged_rank_is_named_and_the_step_is_still_judged(site):
    site.capture(1)
    os.truncate(database_of(site.capture(2, slower(0.1)), 3), 4096)
    outcome = site.nightly(expect=THRESHOLD)
    assert kinds(outcome) == [("partial", night(2)), ("regression", night(2))]
    assert "Left out: rank 3 (ascend_pytorch_profiler_3.db" in outcome["alerts"][0]["text"]
    assert site.nightly()["runs"] == []


@pytest.mark.parametrize(
    ("fault", "minutes", "cause"),
    [("raise(SIGKILL);", 240, "ended by signal 9"), ("pause();", 0.01, "after timeout_minutes")],
    ids=["crash", "hang"],
)
def test_a_crash_or_a_hang_costs_only_its_capture(site, fault, minutes, cause):
    example_recipe(site.root, fault)
    site.job.update(modes=["./gaps.so"], timeout_minutes=minutes, flags={"jobs": 1})
    site.add_job("next")
    site.capture(1)
    site.capture(1, job="next")
    outcome = site.nightly(expect=PARTIAL)
    assert [run["status"] for run in outcome["runs"]] == ["failed", "complete"]
    assert cause in outcome["alerts"][0]["text"]


def test_local_workers_and_thresholds_reach_the_analysis(site):
    def one_is_slow(rank, step):
        return slower(0.1)(rank, step) if rank == 3 else HEALTHY

    site.job.update(executor="local_workers", flags={"local_workers": 2.0})
    site.add_job("lenient", path="profiles/train/*", thresholds={"diagnose.slow_kernels": 1.5})
    site.capture(1, one_is_slow)
    assert [run["figures"]["findings"] for run in site.nightly()["runs"]] == [1, 0]
    assert shlex.split(Output(site.output / "train/latest").table("RunRecord")[0]["command"])[-1] == "--local_workers=2"


def test_a_dry_run_shows_the_plan_and_writes_nothing(site):
    site.job["keep_runs"] = 1
    first = site.capture(1)
    assert site.nightly("--dry_run")["plan"] == [{"job": "train", "action": "analyze", "path": str(first)}]
    assert not site.output.exists()
    site.nightly()
    second = site.capture(2)
    before = {path: path.read_bytes() for path in site.output.rglob("*") if path.is_file()}
    assert site.says("nightly", "--dry_run").splitlines()[1:] == [
        f"  would analyze {second}, of {night(2)} (profiles: 4)",
        f"  would delete {site.output}/train/{night(1)}",
    ]
    assert {path: path.read_bytes() for path in site.output.rglob("*") if path.is_file()} == before


def test_only_the_named_job_runs(site):
    site.add_job("other")
    site.capture(1)
    site.capture(1, job="other")
    outcome = site.nightly("--job", "other")
    assert ([run["job"] for run in outcome["runs"]], outcome["alerts"]) == (["other"], [])


def test_a_refused_notice_keeps_the_report_and_goes_out_once_on_the_next_run(site):
    site.config["notify"] = [
        {"kind": "command", "name": "flaky", "command": "test -e up && cat >> flaky", "attempts": 1},
        {"kind": "command", "name": "all", "command": "echo notice >> all", "when": "always"},
    ]
    site.config["prometheus_file"] = "nightly.prom"
    site.capture(1)
    site.capture(2, slower(0.1))
    assert "will try again to notify flaky" in site.says("nightly", expect=THRESHOLD)
    assert site.listing() == [night(1), night(2), "latest"]
    gauges = dict(line.split(" ") for line in (site.root / "nightly.prom").read_text().splitlines() if line[0] != "#")
    assert float(gauges['msprof_cluster_step_seconds{training_job="train"}']) == pytest.approx(1.1 * STEP / 1e9)
    assert float(gauges['msprof_cluster_regression{training_job="train"}']) == 1
    assert float(gauges['msprof_cluster_waiting_notices{channel="flaky"}']) == 1

    site.capture(3)
    site.nightly(expect=PARTIAL)
    (site.root / "up").touch()
    for day in (4, 5):
        site.capture(day)
        site.nightly()
    assert (site.root / "flaky").read_text().count("Step time regressed: +10.0%") == 1
    assert (site.root / "all").read_text() == "notice\n" * 4
    assert site.sql("SELECT * FROM Outbox") == []
