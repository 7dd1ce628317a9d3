"""A run leaves its input alone, and runs that meet in one output folder leave it whole."""

import sqlite3
from contextlib import closing

import pytest

from checker.cache import state_of, writable_copy
from support.outputs import Output, assert_identical
from support.ranks import collective, write_rank
from support.tool import COMPLETE, FAILED, TIMEOUT_S

SUMMARIES = ["hccl_sum", "cann_api_sum", "compute_op_sum", "mstx_sum"]


def test_read_only_input_in_wal_mode_is_left_as_it_was(tool, simulated, private_copy):
    profiles = private_copy(simulated("old-schema"))
    paths = [profiles, *profiles.rglob("*")]
    before = state_of(profiles)
    for path in paths:
        path.chmod(0o555 if path.is_dir() else 0o444)
    try:
        run = tool.analyze(profiles, "hccl_sum")
    finally:
        for path in paths:
            path.chmod(0o755)
    assert state_of(profiles) == before
    assert run.rank_statuses("hccl_sum") == dict.fromkeys(range(8), "ok")


def test_rows_still_in_the_wal_file_count_and_stay_there(tool, tmp_path):
    database = write_rank(tmp_path / "live", 0, COMMUNICATION_OP=[collective(0, 1000, 100)])
    with closing(sqlite3.connect(database)) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; UPDATE COMMUNICATION_OP SET endNs = 1700")
        profiles = writable_copy(tmp_path / "live", tmp_path / "copy")
    next(profiles.rglob("*-shm")).unlink()
    before = state_of(profiles)
    assert [row["SumNs"] for row in tool.analyze(profiles, "hccl_sum").table("HcclAllRankStats")] == [700]
    assert state_of(profiles) == before


def test_a_run_replaces_only_its_own_modes_results(tool, simulated, tmp_path):
    tool.analyze(simulated(), "hccl_sum", "--top_num", 2, output=tmp_path)
    tool.analyze(simulated(), "cann_api_sum", output=tmp_path)
    last = tool.analyze(simulated(), "hccl_sum", output=tmp_path)
    assert_identical(last, tool.analyze(simulated(), "hccl_sum,cann_api_sum"))


@pytest.mark.threads
def test_simultaneous_runs_into_one_folder_keep_every_finished_result(tool, simulated, tmp_path):
    profiles = simulated()
    processes = {mode: tool.start("-d", profiles, "-m", mode, "-o", tmp_path) for mode in SUMMARIES}
    for process in processes.values():
        _, stderr = process.communicate(timeout=TIMEOUT_S)
        assert process.returncode in (COMPLETE, FAILED), stderr  # it may wait its turn, or refuse
    finished = [mode for mode, process in processes.items() if process.returncode == COMPLETE]
    assert finished
    output = Output(tmp_path)
    assert output.query("PRAGMA integrity_check") == [{"integrity_check": "ok"}]
    assert_identical(output, tool.analyze(profiles, ",".join(finished)))
