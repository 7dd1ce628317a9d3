"""`nightly` with nobody watching: overlapping runs, kill -9, and retention."""

import os
import shutil
import signal
import sqlite3
import time
from contextlib import closing, contextmanager
from random import Random

import pytest

from support.nights import kinds, night, slower
from support.outputs import Output
from support.recipes import compile_recipe, example_recipe
from support.tool import FAILED, PARTIAL, ROOT, THRESHOLD, TIMEOUT_S

KILLS = int(os.environ.get("NIGHTLY_KILLS", "24"))


@pytest.fixture(scope="module")
def shim(tmp_path_factory):
    """shim(LOCKS="none") is the environment for a run under tests/tools/nightly_shim.c."""
    library = compile_recipe(ROOT / "tests/tools/nightly_shim.c", tmp_path_factory.mktemp("shim") / "shim.so")
    base = {"LD_PRELOAD": str(library), "ASAN_OPTIONS": f"verify_asan_link_order=0:{os.environ['ASAN_OPTIONS']}"}
    return lambda **settings: base | {f"SHIM_{name}": str(value) for name, value in settings.items()}


def wait_for(path, process):
    deadline = time.monotonic() + TIMEOUT_S
    while not path.exists():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def holding(site, env):
    """A run that has done its work, and waits in its hook."""
    site.config["notify"] = [
        {"kind": "command", "when": "always", "timeout_seconds": TIMEOUT_S,
         "command": "touch held; for i in $(seq 2400); do test -e go && break; sleep 0.05; done"}
    ]  # fmt: skip
    process = site.tool.start(*site.command("nightly"), env=env)
    wait_for(site.root / "held", process)
    site.config["notify"] = []
    try:
        yield process
    finally:
        (site.root / "go").touch()
        process.wait(TIMEOUT_S)


@pytest.mark.threads
def test_a_second_run_does_nothing_while_the_first_lives(site):
    site.capture(1)
    with holding(site, {}) as first:
        site.capture(2)
        assert f"another run (process {first.pid} on " in site.nightly(expect=FAILED)["error"]
        assert "another run" in site.history("pin", "latest", expect=FAILED)["error"]
        assert [run["run"] for run in site.history()["runs"]] == [night(1)]
    assert first.returncode == 0
    assert [run["run"] for run in site.nightly()["runs"]] == [night(2)]


@pytest.mark.parametrize("locks", ["local", "none"])
def test_the_lease_keeps_hosts_apart_where_the_mount_does_not(site, shim, locks):
    (site.root / "boot").write_text("another-host\n")
    site.capture(1)
    with holding(site, shim(LOCKS=locks, BOOT_ID=site.root / "boot")) as first:
        site.capture(2)
        assert "another run" in site.nightly(expect=FAILED, env=shim(LOCKS=locks))["error"]
        assert len(site.history(env=shim(LOCKS=locks))["runs"]) == 1
        first.kill()
    assert "another run" in site.nightly(expect=FAILED, env=shim(LOCKS=locks))["error"]
    os.utime(site.output / ".nightly-lease", (time.time() - 310,) * 2, follow_symlinks=False)
    assert [run["run"] for run in site.nightly(env=shim(LOCKS=locks))["runs"]] == [night(2)]


def test_a_run_whose_lease_was_taken_over_records_nothing(site):
    example_recipe(site.root, 'unlink("reports/.nightly-lease"); if (symlink("other", "reports/.nightly-lease")) {}')
    site.job["modes"] = ["./gaps.so"]
    site.capture(1, ranks=1)
    assert "another run has taken over" in site.nightly(expect=FAILED)["error"]
    assert (site.history()["runs"], os.readlink(site.output / ".nightly-lease")) == ([], "other")
    assert not (site.output / "train" / night(1)).exists()


def test_runs_that_start_together_analyze_each_capture_once(site):
    for day in (1, 2):
        site.capture(day)
    command = site.command("nightly")
    runs = [site.tool.start(*command) for _ in range(4)]
    errors = [run.communicate(timeout=TIMEOUT_S)[1] for run in runs]
    assert all(run.returncode == 0 or "another run" in error for run, error in zip(runs, errors, strict=True)), errors
    assert site.sql("SELECT name FROM Runs") == [(night(1),), (night(2),)]


def assert_consistent(site):
    runs = site.history()["runs"]
    assert site.sql("PRAGMA integrity_check") == [("ok",)]
    kept = {run["run"]: run for run in runs if run["report"]}
    assert site.sql("SELECT name FROM Runs WHERE hasFolder ORDER BY name") == [(name,) for name in kept]
    assert os.readlink(site.output / "train/latest") in kept
    for name, run in kept.items():
        figures = {row["Name"]: row["Value"] for row in Output(site.output / "train" / name).table("DiagnoseFigures")}
        assert figures["step_time"] == run["figures"]["step_time"]
    assert all(run["verdict"] for run in runs)
    assert (site.output / "index.html").read_text("utf-8").endswith("</html>\n")


@pytest.mark.slow
def test_a_kill_at_any_moment_leaves_all_consistent_and_the_next_run_finishes(site, shim):
    site.job["keep_runs"] = 1
    site.config["notify"] = [{"kind": "command", "command": 'echo "$NOTICE_ID" >> told'}]
    site.capture(1, ranks=2, steps=1)
    site.nightly()
    site.capture(2, ranks=2, steps=1)
    site.capture(3, slower(0.1), ranks=2, steps=1)
    before, told = shutil.copytree(site.output, site.root / "before", symlinks=True), site.root / "told"
    site.nightly(expect=THRESHOLD, env=shim(COUNT=site.root / "count"))
    calls = int((site.root / "count").read_text())
    assert calls > 60

    # One moment from each stretch, so that no part of the run is spared.
    random, count = Random(9), min(KILLS, calls)
    for moment in (random.randrange(calls * i // count, calls * (i + 1) // count) + 1 for i in range(count)):
        shutil.rmtree(site.output)
        shutil.copytree(before, site.output, symlinks=True)
        told.unlink()
        killed = site.tool.start(*site.command("nightly"), env=shim(KILL_AT=moment))
        killed.communicate(timeout=TIMEOUT_S)
        assert killed.returncode == -signal.SIGKILL, moment
        assert_consistent(site)

        site.job["capture_every_hours"] = 24
        site.nightly(expect=None)
        del site.job["capture_every_hours"]
        assert_consistent(site)
        assert site.sql("SELECT name FROM Runs ORDER BY runId") == [(night(day),) for day in (1, 2, 3)], moment
        assert kinds(site.history("alerts")) == [("regression", night(3))], moment
        (notice,) = set(told.read_text().splitlines())
        assert notice
        # A killed run's child may write for a moment longer, and its hidden folder then goes a night later.
        assert [name for name in site.listing() if not name.startswith(".work-")] == [night(3), "latest"], moment
    site.nightly()
    assert site.listing() == [night(3), "latest"]


def test_half_a_write_to_the_history_is_undone_on_a_mount_without_locks(site, shim):
    site.capture(1)
    site.nightly()
    with closing(sqlite3.connect(site.output / "history.db")) as db:
        db.execute("PRAGMA cache_size = 1")
        db.execute("DELETE FROM Runs")
        db.executemany("INSERT INTO NamedHosts VALUES (?)", ((str(i) * 999,) for i in range(200)))
        as_if_killed = {path: path.read_bytes() for path in site.output.glob("history.db*")}
    assert len(as_if_killed) == 2
    for path, content in as_if_killed.items():
        path.write_bytes(content)
    assert kinds(site.nightly(env=shim(LOCKS="none"))) == [("no_capture", None)]
    assert site.sql("SELECT name FROM Runs") == [(night(1),)]


def test_a_signal_stops_the_child_and_records_no_failure(site):
    example_recipe(site.root, 'mkdir("started", 0700); pause();')
    site.job.update(modes=["./gaps.so"], flags={"jobs": 1})
    site.capture(1, ranks=1)
    process = site.tool.start(*site.command("nightly"))
    wait_for(site.root / "started", process)
    process.terminate()
    process.communicate(timeout=TIMEOUT_S)
    assert (process.returncode, site.history()["runs"]) == (-signal.SIGTERM, [])
    site.job["modes"] = []
    assert [run["status"] for run in site.nightly()["runs"]] == ["complete"]


def test_retention_deletes_only_what_we_made_and_never_a_baseline(site):
    site.job["keep_runs"] = 9
    for day in range(1, 7):
        site.capture(day, ranks=2, steps=1)
    site.nightly()
    job = site.output / "train"
    site.history("pin", night(1))
    site.job.update(baseline=night(2), keep_runs=1)
    theirs = [job / night(3) / "cluster_analysis_output/notes.txt", job / "2020-01-01/data", job / night(7) / "data"]
    for path in theirs:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    # Their owner has moved these elsewhere, and left links.
    for moved in (job / night(4), job / night(5) / "cluster_analysis_output"):
        target = moved.rename(site.root / moved.name)
        moved.symlink_to(target)
        theirs += [path for path in target.rglob("*") if path.is_file()]
    site.capture(7, ranks=2, steps=1)
    site.nightly()

    assert all(path.exists() for path in theirs)
    assert site.listing() == ["2020-01-01", *map(night, (1, 2, 3, 4, 5, 7)), night(7) + "-2", "latest"]
    assert [path for path in (job / night(3)).rglob("*") if path.is_file()] == theirs[:1]
    assert [run["run"] for run in site.history()["runs"] if run["report"]] == [night(1), night(2), night(7) + "-2"]
    assert site.history("compare", night(6), night(3))["comparison"]["verdict"] == "steady"


def test_retention_by_age_keeps_the_latest_and_a_lost_history_deletes_nothing(site):
    for day in (1, 2, 3):
        site.capture(day, ranks=2, steps=1)
    site.nightly()
    site.job["keep_days"] = 10
    site.sql(f"UPDATE Runs SET recordedAt = '2001-01-01T00:00:00Z' WHERE name != '{night(2)}'")
    site.nightly()
    assert site.listing() == [night(2), night(3), "latest"]

    (site.output / "history.db").unlink()
    site.job["keep_runs"] = 1
    site.nightly()
    assert site.listing() == [night(2), night(3), night(3) + "-2", "latest"]


def test_latest_falls_back_when_its_folder_was_deleted_by_hand(site):
    for day in (1, 2):
        site.capture(day, ranks=2, steps=1)
    site.nightly()
    shutil.rmtree(site.output / "train" / night(2))
    site.nightly()
    assert os.readlink(site.output / "train/latest") == night(1)
    shutil.rmtree(site.output / "train" / night(1))
    assert (site.nightly()["runs"], site.listing()) == ([], [])


def test_files_of_others_in_our_places_are_left_alone(site):
    site.capture(1)
    (site.output / "train").mkdir(parents=True)
    theirs = [site.output / "index.html", site.output / "train/latest"]
    for path in theirs:
        path.write_text("mine")
    said = site.says("nightly", expect=PARTIAL)
    assert "is not our index page" in said
    assert "latest is not a link" in said
    assert [path.read_text() for path in theirs] == ["mine", "mine"]


@pytest.mark.parametrize(
    ("change", "message"),
    [("PRAGMA user_version = 2", "needs a later version"), ("PRAGMA application_id = 7", "is not a history")],
)
def test_a_later_or_foreign_history_is_refused(site, change, message):
    site.nightly()
    site.sql(change)
    site.capture(1)
    assert message in site.nightly(expect=FAILED)["error"]
    assert not (site.output / "train").exists()
