"""--mode diagnose on whole jobs: simulated ones with planted faults, and the real sets."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from checker import locations
from checker.diagnosis import blames, is_close, make_case
from support.outputs import assert_identical
from support.ranks import alter, folder_of

SMALL = [
    ("frequency_drop", None, [2], [6]),
    ("host_stall", "launch", [3], [5]),
    ("host_stall", "python", [1], [7]),
    ("host_stall", "task_queue", [6], [6]),
    ("load_imbalance", "more_work", [4], []),
    ("slow_compute", None, [5], []),
    ("slow_link", "bandwidth", [0, 1], []),
]
TINY = ("--healthy", "--layers", 1, "--microbatches", 2, "--steps", 2)


def findings(tool, profiles, *flags):
    return json.loads(tool.analyze(profiles, "diagnose", "--json", *flags).stdout)["findings"]


def named(found):
    return sorted((each["cause"], each["detail"], each["ranks"], each["steps"]) for each in found)


def mean_step_ns(tool, profiles):
    return tool.analyze(profiles, "diagnose").query("SELECT avg(StepNs) AS ns FROM DiagnoseSteps")[0]["ns"]


@pytest.mark.parametrize("preset", ["small", "small-text"])
def test_it_finds_every_planted_fault_and_no_other(tool, simulated, preset):
    found = findings(tool, simulated(preset))
    assert named(found) == SMALL
    assert [each["saving_ns"] for each in found] == sorted((each["saving_ns"] for each in found), reverse=True)


@pytest.mark.parametrize("preset", ["old-schema", "mindspore", "msprof", "msprof-text", "msmonitor"])
def test_other_layouts(tool, simulated, preset):
    assert [5] in [each["ranks"] for each in findings(tool, simulated(preset)) if each["cause"] == "slow_compute"]


def test_text_and_database_ranks_together(tool, simulated, private_copy):
    profiles = private_copy(simulated("small"))
    shutil.rmtree(folder_of(profiles, 5))
    shutil.copytree(folder_of(simulated("small-text"), 5), profiles / folder_of(simulated("small-text"), 5).name)
    mixed, plain = (findings(tool, each)[0] for each in (profiles, simulated("small")))
    assert (mixed["ranks"], mixed["saving_ns"]) == ([5], pytest.approx(plain["saving_ns"], rel=0.01))


@pytest.mark.threads
def test_results_do_not_depend_on_the_resources(tool, simulated):
    flags = ("--baseline", simulated("small", *TINY))
    runs = [
        tool.analyze(simulated("small"), "diagnose", *flags, *more) for more in (["-j", 1], ["-j", 8, "--memory", "1K"])
    ]
    assert_identical(*runs)


def test_clocks_and_waiting_lead_back_to_the_slow_rank(tool, simulated):
    faults = ("--fault", "slow_compute:rank=5,factor=1.5", "--fault", "clock_skew:host=1,us=70000")
    ranks = tool.analyze(simulated("small", *TINY, "--pp", 1, "--ranks", 8, *faults), "diagnose").table("DiagnoseRanks")
    assert [row["ClockOffsetNs"] for row in ranks] == [0] * 4 + [70_000_000] * 4
    assert ranks[5]["WaitNs"] == min(row["WaitNs"] for row in ranks)
    # Rank 4 is as late as rank 5 at its own expert and data-parallel groups, but only because it waits for it.
    assert ranks[5]["BlamedNs"] > 0.8 * sum(row["BlamedNs"] for row in ranks)


def test_a_hot_expert_is_priced(tool, simulated):
    flags = (*TINY, "--pp", 1, "--ranks", 8)
    hot = simulated("small", *flags, "--fault", "expert_imbalance:rank=4,factor=1.5")
    (finding,) = findings(tool, hot)
    assert (finding["cause"], finding["ranks"]) == ("load_imbalance", [4])
    saving_ns = mean_step_ns(tool, hot) - mean_step_ns(tool, simulated("small", *flags))
    assert finding["saving_ns"] == pytest.approx(saving_ns, rel=0.15)


def test_a_baseline_names_the_link(tool, simulated):
    slow = simulated("small", *TINY, "--fault", "slow_link:rank=4,peer=5,factor=3")
    found = {each["cause"]: each for each in findings(tool, slow, "--baseline", simulated("small", *TINY))}
    assert "the link 4->5" in found["regression"]["root_cause"]
    assert found["slow_link"]["saving_ns"] == pytest.approx(found["regression"]["saving_ns"], rel=0.15)


@pytest.mark.parametrize("seed", range(1, 9))
def test_random_faulty_jobs(tool, seed):
    """bench/diagnosis.py runs hundreds of these."""
    case = make_case(locations.input_cache() / "diagnosis", seed, is_faulty=True)
    first = findings(tool, case.profiles)[0]
    fault = case.fault_named_by(first)
    assert fault, (first["summary"], case.faults)
    assert is_close(first, fault), (first["saving_ns"], fault)


def test_both_slow_ranks_of_a_two_rank_stage_are_named(tool):
    case = make_case(locations.input_cache() / "diagnosis", 86, is_faulty=True)
    found = findings(tool, case.profiles)
    assert [(each["cause"], each["ranks"]) for each in found] == [("slow_compute", [6]), ("slow_compute", [7])]
    assert [each["evidence"][0]["value"] for each in found] == pytest.approx([1.488, 1.328], rel=0.02)
    assert found[1]["npu_hours_per_day"] == 0


@pytest.mark.parametrize("seed", range(297, 301))
def test_random_healthy_jobs(tool, seed):
    assert not blames(findings(tool, make_case(locations.input_cache() / "diagnosis", seed, is_faulty=False).profiles))


@pytest.mark.parametrize("name", ["db-level0", "db-level1", "db-level2"])
def test_real_steps_equal_the_profilers_own(tool, real, private_copy, name):
    profiles, expected = private_copy(real(name)), []
    for path in sorted(profiles.rglob("analysis.db")):
        with closing(sqlite3.connect(path)) as db:
            expected += db.execute("SELECT computing, communication_not_overlapped, free FROM StepTraceTime")
        alter(path, "DROP TABLE StepTraceTime")
    run = tool.analyze(profiles, "diagnose", "--json")
    ours = [
        (r["ComputeNs"] / 1e3, r["ExposedCommunicationNs"] / 1e3, r["FreeNs"] / 1e3) for r in run.table("DiagnoseSteps")
    ]
    assert ours == [pytest.approx(row, abs=1) for row in expected]
    # Both ranks spend 75 ms or more in an allReduce that moves its data in 2 ms.
    (finding,) = json.loads(run.stdout)["findings"]
    assert (finding["cause"], finding["ranks"]) == ("absent_rank", [] if name == "db-level0" else [2, 3, 4, 5, 6, 7])


def test_the_real_pipeline_has_unequal_stages_and_no_faulty_device(tool, real):
    (finding,) = findings(tool, real("four-ranks"))
    assert (finding["cause"], finding["detail"], finding["ranks"]) == ("load_imbalance", "pipeline_stages", [2, 3])
    assert "400 ms on ranks 2-3, and for 231 ms on ranks 0-1" in finding["root_cause"]
