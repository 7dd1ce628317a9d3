"""A rank that cannot be read is left out alone, and never silently."""

import os
import sqlite3
from contextlib import closing

import pytest

from checker.cache import state_of
from support.outputs import assert_identical
from support.ranks import alter, database_of
from support.tool import FAILED, PARTIAL

PAGE_BYTES = 4096
DAMAGED = 3
OTHERS = [0, 1, 2, 4, 5, 6, 7]


def overwrite_root_page(database):
    with closing(sqlite3.connect(database)) as db:
        ((page,),) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'COMMUNICATION_OP'")
    with database.open("r+b") as file:
        file.seek((page - 1) * PAGE_BYTES)
        file.write(b"\xa5" * PAGE_BYTES)


DAMAGE = {
    "missing": os.remove,
    "empty": lambda database: os.truncate(database, 0),
    "cut-in-the-header": lambda database: os.truncate(database, 50),
    "cut-at-a-page": lambda database: os.truncate(database, 2 * PAGE_BYTES),
    "cut-in-half": lambda database: os.truncate(database, database.stat().st_size // 2 + 1),
    "not-a-database": lambda database: database.write_text("<html>404</html>\n" * 1000),
    "corrupt": overwrite_root_page,
}


@pytest.fixture
def profiles(simulated, private_copy):
    return private_copy(simulated("small"))


def assert_left_out_alone(tool, run, intact, mode="hccl_sum"):
    (record,) = run.query("SELECT * FROM RunRanks WHERE mode = ? AND status != 'ok'", mode)
    assert (record["rank"], record["status"]) == (DAMAGED, "failed")
    assert record["reason"]
    assert f"rank {DAMAGED}" in run.stderr
    assert_identical(run, tool.analyze(intact, mode, "--rank_list", ",".join(map(str, OTHERS))))


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_database_leaves_out_its_rank(tool, simulated, profiles, kind):
    database = database_of(profiles, DAMAGED)
    DAMAGE[kind](database)
    run = tool.analyze(profiles, "hccl_sum", expect=PARTIAL)
    assert_left_out_alone(tool, run, simulated("small"))
    assert (database.parent.parent.name if kind == "missing" else database.name) in run.stderr


@pytest.mark.threads
@pytest.mark.parametrize("mode", ["cann_api_sum", "compute_op_sum", "mstx_sum"])
def test_each_summary_goes_on_without_a_cut_off_rank(tool, simulated, profiles, mode):
    DAMAGE["cut-at-a-page"](database_of(profiles, DAMAGED))
    run = tool.analyze(profiles, mode, "--jobs", 4, expect=PARTIAL)
    assert_left_out_alone(tool, run, simulated("small"), mode)


def test_a_locked_database_leaves_out_its_rank(tool, simulated, profiles):
    database = database_of(profiles, DAMAGED)
    with closing(sqlite3.connect(database, isolation_level=None)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        run = tool.analyze(profiles, "hccl_sum", expect=PARTIAL)
    assert_left_out_alone(tool, run, simulated("small"))
    assert database.name in run.stderr
    assert "lock" in run.stderr


def test_allow_partial_changes_only_the_exit_code(tool, simulated, profiles):
    DAMAGE["empty"](database_of(profiles, DAMAGED))
    assert_left_out_alone(tool, tool.analyze(profiles, "hccl_sum", "--allow_partial"), simulated("small"))


def test_no_usable_rank_fails_and_leaves_earlier_output_as_it_was(tool, profiles):
    earlier = tool.analyze(profiles, "hccl_sum")
    before = state_of(earlier.root)
    for rank in [DAMAGED, *OTHERS]:
        DAMAGE["empty"](database_of(profiles, rank))
    run = tool.analyze(profiles, "hccl_sum", "--allow_partial", output=earlier.root, expect=FAILED)
    assert "ascend_pytorch_profiler_" in run.stderr
    assert state_of(earlier.root) == before


def test_a_rank_without_the_modes_table_is_recorded_as_lacking(tool, profiles):
    alter(database_of(profiles, DAMAGED), "DROP TABLE COMMUNICATION_OP")
    run = tool.analyze(profiles, "hccl_sum", expect=None)
    assert run.rank_statuses("hccl_sum") == {DAMAGED: "lacking", **dict.fromkeys(OTHERS, "ok")}
    assert "COMMUNICATION_OP" in run.stderr


@pytest.mark.parametrize("mode", ["hccl_sum", "cann_api_sum", "compute_op_sum"])
def test_too_low_a_profiler_level_names_the_setting(tool, simulated, mode):
    run = tool.analyze(simulated("level-none"), mode, expect=FAILED)
    assert "profiler_level" in run.stderr
    assert not run.database.exists()
