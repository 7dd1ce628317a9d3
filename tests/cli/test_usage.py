"""A wrong flag is an error that says what to change. It is never ignored."""

import re

import pytest

from support.outputs import assert_identical
from support.tool import USAGE


@pytest.mark.parametrize(("typed", "meant"), [("hcl_sum", "hccl_sum"), ("cann_api_summary", "cann_api_sum")])
def test_an_unknown_mode_suggests_the_nearest(tool, simulated, typed, meant):
    run = tool.analyze(simulated(), typed, expect=USAGE)
    assert typed in run.stderr
    assert re.search(rf"\b{meant}\b", run.stderr)


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        *(("--top_num", value) for value in ["x", "", "0", "-1", "3.5", "5x", "9" * 30]),
        *(("--step_id", value) for value in ["x", "", "6,7", "6.0", "9" * 30]),
        *(("--rank_list", value) for value in ["x", "", "1,x", "1,,2", "3-1", "1-", "1;2", "9" * 30]),
    ],
)
def test_a_malformed_value_is_refused(tool, simulated, flag, value):
    run = tool.analyze(simulated(), "hccl_sum", flag, value, expect=USAGE)
    assert flag in run.stderr
    assert not run.database.exists()


def test_an_unknown_flag_is_refused(tool, simulated):
    assert "--top_count" in tool.analyze(simulated(), "hccl_sum", "--top_count", 3, expect=USAGE).stderr


def test_an_absent_step_lists_those_present(tool, simulated):
    run = tool.analyze(simulated(), "hccl_sum", "--step_id", 99, expect=USAGE)
    assert "99" in run.stderr
    assert re.search(r"\b5(, ?6, ?|-)7\b", run.stderr)
    assert not run.database.exists()


def test_a_rank_list_that_selects_nothing_is_refused(tool, simulated):
    run = tool.analyze(simulated(), "hccl_sum", "--rank_list", "100-103", expect=USAGE)
    assert "--rank_list" in run.stderr
    assert not run.database.exists()


def test_a_rank_list_takes_ranges_and_either_spelling(tool, simulated):
    ranged = tool.analyze(simulated(), "hccl_sum", "--rank-list", "0-2,6")
    assert {row["Rank"] for row in ranged.table("HcclPerRankStats")} == {0, 1, 2, 6}
    assert_identical(ranged, tool.analyze(simulated(), "hccl_sum", "--rank_list", "0,1,2,6"))
