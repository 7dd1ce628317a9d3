"""The files that a run writes, and what is left of them when it cannot finish."""

import json
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from checker.cache import state_of
from support.outputs import Output, assert_identical
from support.ranks import alter, collective, write_rank
from support.tool import FAILED, ROOT, TIMEOUT_S

MODES = "hccl_sum,cann_api_sum,compute_op_sum,mstx_sum,communication_bottleneck"

RUN_NOTEBOOK = """
import ast, json, os, sys
for path in sys.argv[1:]:
    os.chdir(os.path.dirname(path))
    names, points = {}, 0
    for cell in json.load(open(path))["cells"]:
        if cell["cell_type"] == "code":
            *statements, last = ast.parse(cell["source"]).body
            is_shown = isinstance(last, ast.Expr)
            exec(compile(ast.Module(statements + [last] * (not is_shown), []), path, "exec"), names)
            shown = eval(ast.unparse(last), names) if is_shown else None
            if isinstance(shown, names["go"].Figure):
                points += sum(len(trace["x"]) for trace in json.loads(shown.to_json())["data"])
    assert points, f"{path} plots nothing"
"""


def files_of(output):
    return {
        path.relative_to(output.folder).as_posix(): path.read_bytes()
        for path in output.folder.rglob("*")
        if path.is_file()
    }


@pytest.mark.parametrize(
    ("export", "has_tables", "suffixes"),
    [
        (None, True, {"db", "csv", "ipynb"}),
        ("db", True, {"db"}),
        ("text", False, {"db", "csv"}),
        ("notebook", False, {"db", "csv", "ipynb"}),
    ],
)
def test_export_type_chooses_the_files_and_the_record_is_always_kept(tool, simulated, export, has_tables, suffixes):
    run = tool.analyze(simulated(), "hccl_sum", *(["--export_type", export] if export else []))
    assert {name.rpartition(".")[2] for name in files_of(run)} == suffixes
    assert ("HcclAllRankStats" in run.table_names()) == has_tables
    assert len(run.rank_statuses("hccl_sum")) == 8


def test_every_notebook_runs_from_top_to_bottom_and_plots(tool, simulated):
    notebooks = sorted(tool.analyze(simulated(), MODES).folder.rglob("stats.ipynb"))
    assert len(notebooks) == 5
    subprocess.run([sys.executable, "-c", RUN_NOTEBOOK, *notebooks], check=True, timeout=TIMEOUT_S)


def test_csv_text_cannot_become_a_formula(tool, tmp_path):
    names = ["=cmd()", "+1+1", "-2+3", "@x", "\t=1", " =1", 'a,"b"\nc', "a;=1", "-1"]
    write_rank(
        tmp_path, 0, COMMUNICATION_OP=[collective(i, i, 100 - i) | {"opName": name} for i, name in enumerate(names)]
    )
    run = tool.analyze(tmp_path, "hccl_sum")
    assert [row["OpName"] for row in run.csv("HcclSum/top_op_stats.csv")] == ["'" + name for name in names[:6]] + names[
        6:
    ]
    assert [row["OpName"] for row in run.table("HcclTopOpStats")] == names


def test_a_rerun_removes_what_it_no_longer_makes_and_nothing_else(tool, simulated, tmp_path):
    first = tool.analyze(simulated(), "compute_op_sum", output=tmp_path)
    (first.folder / "ComputeOpSum/mine.txt").write_text("kept")
    alter(first.database, "CREATE TABLE Mine AS SELECT 1 AS one")
    second = tool.analyze(simulated(), "compute_op_sum", "--exclude_op_name", output=tmp_path)
    assert "ComputeOpSum/rank_stats_by_opname.csv" not in files_of(second)
    assert "ComputeOpPerRankStatsByOpName" not in second.table_names()
    assert files_of(second)["ComputeOpSum/mine.txt"] == b"kept"
    assert second.table("Mine") == [{"one": 1}]
    assert second.query("SELECT DISTINCT flags FROM RunResults JOIN RunModes USING (runId, mode)") == [
        {"flags": "--exclude_op_name"}
    ]


def test_rows_that_a_viewer_left_in_the_wal_file_are_kept(tool, simulated, tmp_path):
    live = tool.analyze(simulated(), "hccl_sum", output=tmp_path / "live")
    with closing(sqlite3.connect(live.database)) as viewer:
        viewer.executescript("PRAGMA journal_mode = WAL; CREATE TABLE Viewer AS SELECT 1 AS one")
        shutil.copytree(tmp_path / "live", tmp_path / "copy")
    run = tool.analyze(simulated(), "cann_api_sum", output=tmp_path / "copy")
    assert [path.name for path in run.folder.glob("*.db*")] == ["cluster_analysis.db"]
    assert {"Viewer", "HcclAllRankStats", "CannApiSum"} <= run.table_names()


@pytest.mark.parametrize("export", ["db", "text"])
def test_a_write_that_fails_says_why_and_changes_nothing(tool, simulated, tmp_path, export):
    earlier = tool.analyze(simulated(), "hccl_sum", output=tmp_path)
    before = files_of(earlier)
    limit = earlier.database.stat().st_size + 8192

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    run = tool.analyze(
        simulated(), MODES, "--export_type", export, output=tmp_path, expect=FAILED, preexec_fn=limit_files
    )
    assert "cannot write" in run.stderr and "File too large" in run.stderr
    assert files_of(run) == before


@pytest.mark.parametrize(
    ("script", "message"), [("UPDATE RunRecord SET formatVersion = 99", "later version"), (None, "Move it away")]
)
def test_a_database_that_cannot_be_added_to_is_left_alone(tool, simulated, tmp_path, script, message):
    earlier = tool.analyze(simulated(), "hccl_sum", output=tmp_path)
    if script:
        alter(earlier.database, script)
    else:
        earlier.database.write_bytes(b"not a database" * 99)
    before = files_of(earlier)
    assert message in tool.analyze(simulated(), "hccl_sum", output=tmp_path, expect=FAILED).stderr
    assert files_of(earlier) == before


def test_a_database_of_record_format_1_is_added_to(tool, simulated, tmp_path):
    (tmp_path / "cluster_analysis_output").mkdir()
    alter(
        tmp_path / "cluster_analysis_output/cluster_analysis.db",
        (ROOT / "tests/samples/cluster_analysis-1.sql").read_text(),
    )
    run = tool.analyze(simulated(), "cann_api_sum", output=tmp_path)
    assert [row["SumNs"] for row in run.table("HcclAllRankStats")] == [100]
    assert run.query("SELECT runId, mode FROM RunModes") == [
        {"runId": 1, "mode": "hccl_sum"},
        {"runId": 2, "mode": "cann_api_sum"},
    ]


def test_the_next_run_finishes_a_commit_that_was_cut_short_and_drops_what_was_only_staged(tool, simulated, tmp_path):
    folder = tmp_path / "cluster_analysis_output"
    shutil.copytree(tool.analyze(simulated(), "hccl_sum").folder, folder / ".commit")
    shutil.copytree(tool.analyze(simulated(), "mstx_sum").folder, folder / ".staging")
    assert_identical(
        tool.analyze(simulated(), "cann_api_sum", output=tmp_path), tool.analyze(simulated(), "hccl_sum,cann_api_sum")
    )


@pytest.mark.threads
def test_ctrl_c_at_any_moment_leaves_everything_or_nothing(tool, simulated, tmp_path):
    started = time.monotonic()
    whole = tool.analyze(simulated(), MODES)
    run_s, stopped = time.monotonic() - started, 0
    (scratch := tmp_path / "scratch").mkdir()
    for moment in range(12):
        output = tmp_path / f"output-{moment}"
        process = tool.start("-d", simulated(), "-m", MODES, "-o", output, "--memory", "1K", "--scratch", scratch)
        time.sleep(run_s * moment / 12)
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=TIMEOUT_S)
        assert process.returncode in (0, -signal.SIGINT)
        stopped += process.returncode != 0
        assert not any(scratch.iterdir())
        if process.returncode:
            assert not output.exists()
        else:
            assert_identical(Output(output), whole)
    assert stopped


def test_a_small_memory_spills_and_a_bad_scratch_folder_is_named(tool, simulated, tmp_path):
    def spilled(*flags):
        return json.loads(tool.analyze(simulated(), MODES, "--json", *flags).stdout)["stats"]["spilled_bytes"]

    assert spilled() == 0 < spilled("--memory", "1K")
    run = tool.analyze(simulated(), "hccl_sum", "--memory", "1K", "--scratch", tmp_path / "absent", expect=FAILED)
    assert f"cannot spill to {tmp_path / 'absent'}" in run.stderr


@pytest.mark.parametrize("name", ["db-level1", "db-level2"])
def test_real_profiles_are_read_by_the_page_scanner(tool, real, name):
    before = state_of(real(name))
    stats = json.loads(tool.analyze(real(name), "hccl_sum", "--json").stdout)["stats"]
    assert stats["rows"] > 0 == stats["library_rows"]
    assert state_of(real(name)) == before
