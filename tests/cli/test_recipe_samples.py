"""The stored samples of a SQL recipe, a shared object's source and a thresholds file, which every release must open."""

import pytest

from support.events import cells, steps, task
from support.lockstep import scaled, write_job
from support.ranks import write_rank
from support.recipes import compile_recipe
from support.tool import ROOT

SAMPLES = ROOT / "tests/samples"


@pytest.fixture
def profiles(tmp_path):
    for rank in range(2):
        tasks = [task(0, 0, 100 * (rank + 1), "A"), task(1, 50, 60, "A"), task(2, 1000, 1400, "B")]
        write_rank(tmp_path / "in", rank, TASK=tasks, STEP_TIME=steps(0, 900, 2000))
    return tmp_path / "in"


def test_a_sql_recipe_of_format_1(tool, profiles):
    run = tool.analyze(profiles, SAMPLES / "sql_recipe-1.sql")
    assert cells(run.table("SampleByRank"), "Rank Label Scaled") == [
        (1, "it's a sample", 900),
        (0, "it's a sample", 750),
    ]
    assert run.table("SampleMedian") == [{"Scaled": 825}]
    run = tool.analyze(profiles, SAMPLES / "sql_recipe-1.sql", "--type", "A", "--order", "up", "--halve", "--scale", 3)
    assert cells(run.table("SampleByRank"), "Rank Scaled") == [(0, 150), (1, 300)]


def test_a_shared_object_of_abi_1(tool, profiles, tmp_path):
    run = tool.analyze(profiles, compile_recipe(SAMPLES / "plugin-1.c", tmp_path / "sample.so"), "--step_id", 1)
    assert cells(run.table("SampleSums"), "Rank Type SumNs") == [(0, "A", 100), (1, "A", 200)]


def test_a_thresholds_file_of_format_1(tool, tmp_path):
    write_job(tmp_path, lambda rank, _: scaled(1.2 if rank == 3 else 1))
    run = tool.analyze(tmp_path, "diagnose", "--thresholds", SAMPLES / "thresholds-1.json")
    assert ("diagnose.slow_kernels", 1.25, "within") in cells(run.table("DiagnoseChecks"), "Name Threshold Status")
