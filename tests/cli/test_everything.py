"""-m everything."""

import json
import re

from support.outputs import assert_identical
from support.ranks import collective, write_rank
from support.tool import FAILED, PARTIAL, listed_modes

WRITERS = {"mstx2commop", "p2p_pairing", "pp_chart", "export_summary"}
PARTS_OF_ALL = {"communication_time", "communication_matrix"}
READS_NO_RANK = {"bubble"}
COPIES_THE_RANKS = {"timeline"}
SIDE_INPUTS = {"cluster_time_compare_summary": "--bp", "calibrate_npu_gpu": "--baseline_profiling_path"}


def statuses(run):
    return {mode["name"]: mode["status"] for mode in json.loads(run.stdout)["modes"]}


def skipped(run):
    return dict(re.findall(r"skipped (\w+): (.*)", run.stderr))


def test_it_runs_each_mode_that_only_reads(tool, simulated):
    run = tool.analyze(simulated("small"), "everything", "--json")
    readers = set(listed_modes()) - WRITERS - PARTS_OF_ALL - READS_NO_RANK - COPIES_THE_RANKS
    assert statuses(run) == {mode: "skipped" if mode in SIDE_INPUTS else "complete" for mode in readers}
    reasons = skipped(run)
    assert reasons.keys() == SIDE_INPUTS.keys()
    assert all(flag in reasons[mode] for mode, flag in SIDE_INPUTS.items())


def test_its_results_are_those_of_the_modes_one_by_one(tool, simulated, tmp_path):
    profiles = simulated("small")
    baseline = tool.analyze(profiles, "cluster_time_summary")
    flags = ["--bp", baseline.root, "--baseline_profiling_path", profiles / "gpu_baseline.sqlite", "--top_num", 3]
    together = tool.analyze(profiles, "everything", "--json", *flags)
    assert set(statuses(together).values()) == {"complete"}
    apart = [tool.analyze(profiles, mode, *flags, output=tmp_path) for mode in statuses(together)]
    assert_identical(together, apart[-1])


def test_each_skipped_mode_says_what_it_lacks(tool, tmp_path):
    for rank in range(2):
        write_rank(tmp_path, rank, COMMUNICATION_OP=[collective(0, 1000 * rank, 3000 - 1000 * rank)])
    run = tool.analyze(tmp_path, "everything", "--json")
    reasons = skipped(run)
    assert {mode for mode, status in statuses(run).items() if status != "complete"} == reasons.keys()
    assert statuses(run)["slow_rank"] == "complete"
    assert "AICORE_FREQ" in reasons["freq_analysis"]
    assert "StepTraceTime" in reasons["cluster_time_summary"]
    assert "mstx=True" in reasons["mstx_sum"]


def test_a_mode_that_is_also_named_is_not_skipped(tool, tmp_path):
    write_rank(tmp_path, 0, COMMUNICATION_OP=[collective(0, 0, 3000)])
    for modes in ("everything,freq_analysis", "freq_analysis,everything"):
        assert statuses(tool.analyze(tmp_path, modes, "--json", expect=PARTIAL))["freq_analysis"] == "failed"


def test_it_fails_where_no_mode_can_run(tool, tmp_path):
    write_rank(tmp_path, 0)
    assert not tool.analyze(tmp_path, "everything", expect=FAILED).database.exists()
