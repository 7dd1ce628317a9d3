"""The page's view of every result table."""

import pytest

pytestmark = pytest.mark.browser


def test_any_table_is_sorted_and_searched(tool, simulated, browser):
    run = tool.analyze(simulated("small"), "hccl_sum")
    tool.run("report", "-d", run.root / "cluster_analysis_output")
    browser.open(run.root / "cluster_analysis_output/report.html", "tables")
    browser.click(".contents button", "HcclPerRankStats")
    browser.find("input[type=search]").send_keys("allgather")
    browser.click("th button", "SumNs")
    gathers = [row for row in run.table("HcclPerRankStats") if "allGather" in row["OpType"]]
    expected = sorted(((row["SumNs"], row["Rank"]) for row in gathers), reverse=True)
    assert len(expected) == 8
    assert [(row["SumNs"], row["Rank"]) for row in browser.table("HcclPerRankStats")] == expected
    assert browser.axe_findings() == []
