"""The page's view of every result table."""

import pytest

from support.ranks import alter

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


def test_a_table_of_the_users_own_keeps_its_names_and_digits(tool, tmp_path, browser):
    script = """CREATE TABLE "my ""<i>"" table" ("a, b: c" INTEGER, "__proto__" TEXT);
                INSERT INTO "my ""<i>"" table"
                VALUES (1767225600000000003, 'x'), (5, NULL), (1767225600000000001, 'y')"""
    alter(tmp_path / "cluster_analysis.db", script)
    tool.run("report", "-d", tmp_path)
    browser.open(tmp_path / "report.html", "tables")
    assert browser.texts("main h2, th") == ['my "<i>" table', "a, b: c", "__proto__"]
    browser.click("th button", "a, b: c")
    assert browser.texts("td") == ["1767225600000000003", "x", "1767225600000000001", "y", "5", ""]
