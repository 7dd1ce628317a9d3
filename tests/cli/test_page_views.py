"""The page's views in Chromium: their numbers against sums made from the input, and the filter that links them."""

import os
from collections import defaultdict
from random import Random
from statistics import mean

import pytest

from support.browser import until
from support.events import cells
from support.pypto import core, write_run
from support.ranks import alter, database_of
from support.reports import MS, kernel_totals, report, rows_of, write_job
from support.serving import Load, Worker
from support.tool import PARTIAL

pytestmark = pytest.mark.browser

ESCAPE, ENTER = "\ue00c", "\ue007"
HEAT_LEFT, HEAT_RIGHT, HEAT_TOP, HEAT_ROW = 64, 12, 24, 40  # the heat map's margins and rows, in pixels


def open_report(browser, tool, profiles, view, *flags, **options):
    run = report(tool, profiles, *flags, **options)
    browser.open(run.folder / "report.html", view)
    return run


def figures(browser):
    script = "return [...document.querySelectorAll('[data-figure]')].map((e) => [e.dataset.figure, +e.dataset.value])"
    return dict(browser.run(script))


def numbers(browser, chart, label):
    """The table behind a chart."""
    if not browser.run("return arguments[0].parentNode.open", summary := browser.find(f'[data-key="numbers:{chart}"]')):
        summary.send_keys(ENTER)
    browser.find(f'table[aria-label="{label}"]')
    return browser.table(label)


def heat_cell(browser, column, of_columns, row):
    chart = browser.find("[data-chart=rank-by-step]")
    x = HEAT_LEFT + (column + 0.5) * (chart.size["width"] - HEAT_LEFT - HEAT_RIGHT) / of_columns
    return chart, x, HEAT_TOP + (row + 0.5) * HEAT_ROW


def chips(browser):
    return browser.texts(".chip")


@pytest.mark.parametrize(("slow", "slow_ms"), [(2, 60), (1, 76)])
def test_the_numbers_follow_the_input(tool, tmp_path, browser, slow, slow_ms):
    work = [[slow_ms, slow_ms - 4] if rank == slow else [40, 36] for rank in range(4)]
    open_report(browser, tool, write_job(tmp_path, work), "overview")
    compute, extra = mean(map(mean, work)) * MS, (slow_ms - 40) * MS
    assert figures(browser) == {
        "step": 100 * MS,
        "compute": compute,
        "communication": 100 * MS - compute,
        "saving": extra,
    }
    assert f"kernels on rank {slow}" in browser.texts(".top-findings a")[0]
    assert len(browser.texts(".top-actions li")) == 3

    browser.show("cluster")
    assert set(cells(numbers(browser, "rank-by-step", "Rank by step"), "Rank Step")) == {
        (r, s) for r in range(4) for s in (1, 2)
    }
    for row in browser.table("Rank by step"):
        assert row["Own time"] == work[row["Rank"]][row["Step"] - 1] * MS
        assert row["Over its peers"] == extra * (row["Rank"] == slow)
    times = numbers(browser, "rank-times", "Where each rank's time goes")
    assert [(row["Compute"], row["Exposed communication"]) for row in times] == [
        (mean(own) * MS, (100 - mean(own)) * MS) for own in work
    ]
    waits = numbers(browser, "waits", "Who waited for whom")
    assert [tuple(map(row.get, ("Rank", "Waited for", "Waiting in a mean step"))) for row in waits] == [
        (rank, slow, extra) for rank in range(4) if rank != slow
    ]
    browser.point_at(*heat_cell(browser, slow, 4, 1))
    assert f"Own time{slow_ms - 4}.0 ms" in browser.find(".hover", f"Rank {slow}").get_attribute("textContent")

    browser.show("actions")
    assert browser.texts(".flow h3") == ["Where", "Evidence", "Cause", "Actions", "Expected gain"]
    assert float(browser.find(".amount [data-value]").get_attribute("data-value")) == pytest.approx((slow_ms - 2) / 38)


def test_one_filter_links_the_views(tool, simulated, browser):
    profiles = simulated("small")
    open_report(browser, tool, profiles, "shares")

    def shown_totals():
        return {row["Operator"]: row["Total (ns)"] for row in browser.table("Every operator")}

    browser.click(".class-legend button", "Compute")
    assert shown_totals() == dict(kernel_totals(profiles, *range(8)).most_common(15))

    browser.show("cluster")
    browser.click_at(*heat_cell(browser, 2, 8, 1))
    assert until(lambda: len(chips(browser)) == 3 and chips(browser)) == ["Rank 2", "Step 6", "Class: Compute"]
    assert browser.texts(".chip.unused") == ["Class: Compute"]
    browser.show("actions")
    assert "Frequency drop: kernels on rank 2" in browser.texts(".finding h2")[0]
    assert len(browser.texts(".finding-list li")) == 2  # with the bottleneck of all ranks
    browser.show("tables")
    browser.click(".contents button", "DiagnoseSteps")
    assert cells(browser.table("DiagnoseSteps"), "Rank Step FrequencyMhz") == [(2, 6, 1200)]

    browser.show("shares")
    own = kernel_totals(profiles, 2)
    assert shown_totals() == dict(own.most_common(15))
    assert int(browser.find(".class-legend [data-value]").get_attribute("data-value")) == sum(own.values())
    browser.click(".chip", "Rank 2")
    browser.click_at(browser.find("[data-chart=operators]"), 30, 30)
    browser.find(".chip", "Operator: MatMulV3")
    assert shown_totals() == {"MatMulV3": kernel_totals(profiles, *range(8))["MatMulV3"]}
    browser.press(ESCAPE)
    assert chips(browser) == []
    assert "hcom_send_" in shown_totals()

    browser.show("overview")
    browser.click(".top-findings a", "Host stall")
    browser.find(".finding h2", "Host stall: rank 1")
    browser.click(".finding button", "Show in the timeline")
    browser.find("#view-timeline")
    assert chips(browser) == ["Rank 1", "Evidence: 29.1 ms of rank 1"]


def test_links_are_the_sums_of_the_ranks_transfers(tool, simulated, browser):
    profiles = simulated("small")
    open_report(browser, tool, profiles, "cluster", "--timeline_ranks", "none")
    browser.find("[data-key=rank]").send_keys("0", ENTER)
    browser.find(".chip", "Rank 0")
    # Rank 0 is member 0 of each of its groups, and only its tensor-parallel group moves much to rank 1.
    sql = """SELECT group_name, sum(transit_size), sum(transit_time) FROM CommAnalyzerMatrix WHERE src_rank = 0
             AND dst_rank = 1 AND hccl_op_name LIKE '%-total' GROUP BY group_name ORDER BY sum(transit_size) DESC"""
    _, megabytes, milliseconds = rows_of(profiles, 0, sql, "analysis.db")[0]
    links = numbers(browser, "links", "Link bandwidth")
    assert all(0 in (row["From"], row["To"]) for row in links)
    assert cells(links[:1], "From To Transport") == [(0, 1, "HCCS")]
    assert links[0]["Moved"] == pytest.approx(megabytes * 1e6, rel=1e-5)
    assert links[0]["GB/s"] == pytest.approx(megabytes / milliseconds, rel=1e-3)


def test_one_slow_rank_among_thousands_is_found_by_drilling_down(tool, tmp_path, browser):
    run = report(tool, write_job(tmp_path, [[40, 40]] * 8, ranks_of_host=8))
    grow = "WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 1279) INSERT INTO"
    alter(
        run.database,
        f"""{grow} DiagnoseRanks (Rank, Host, Device, Stage) SELECT Rank + 8 * n, 'h' || n, Device, Stage
                FROM DiagnoseRanks, copies;
            {grow} DiagnoseSteps SELECT Rank + 8 * n, Step, StepNs, ComputeNs, FusedNs, ExposedCommunicationNs, FreeNs,
                FrequencyMhz FROM DiagnoseSteps, copies;
            UPDATE DiagnoseSteps SET ComputeNs = {55 * MS} WHERE Rank = 7777 AND Step = 2""",
    )
    open_report(browser, tool, run.database, "cluster")
    browser.point_at(*heat_cell(browser, 7777 // 80, 128, 1))
    assert "+15.0 ms" in browser.find(".hover", "Rank 7777 · h972").get_attribute("textContent")
    browser.click_at(*heat_cell(browser, 7777 // 80, 128, 1))
    browser.find(".chip", "Ranks 7760–7839")
    browser.click_at(*heat_cell(browser, 7777 % 80, 80, 1))
    browser.find(".chip", "Step 2")
    assert chips(browser) == ["Rank 7777", "Step 2"]


def test_ranks_are_arranged_by_their_place_in_the_layout(tool, simulated, browser):
    open_report(browser, tool, simulated("small"), "cluster", "--timeline_ranks", "none")
    for by, order in {"TP": [0, 2, 4, 6, 1, 3, 5, 7], "DP": [0, 1, 4, 5, 2, 3, 6, 7], "PP": list(range(8))}.items():
        browser.click(".segments button", by)
        assert [row["Rank"] for row in numbers(browser, "rank-times", "Where each rank's time goes")] == order
    browser.find("select[data-key=Only]").send_keys("PP 1")
    browser.find(".chip", "Ranks 4–7")


def test_what_the_page_leaves_out_is_stated_and_changes_no_total(tool, tmp_path, browser):
    run = report(tool, write_job(tmp_path, [[40]] * 2))
    random, totals = Random(1), defaultdict(int)
    rows = [(rank, f"op{n}", random.randrange(1, 10**6)) for rank in range(130) for n in range(1200)]
    for rank, _, ns in rows:
        totals[rank] += ns
    values = ",".join(f"({rank}, 'device', 'compute', '{name}', 1, {ns}, {ns})" for rank, name, ns in rows)
    alter(
        run.database,
        f"""DELETE FROM OperatorSharesByRank; INSERT INTO OperatorSharesByRank VALUES {values};
            DELETE FROM OperatorShares; INSERT INTO OperatorShares (Side, Class, Operator, Count, TotalNs, MaxNs)
            SELECT Side, Class, Operator, sum(Count), sum(TotalNs), max(MaxNs) FROM OperatorSharesByRank GROUP BY 3""",
    )
    open_report(browser, tool, run.database, "shares")

    def total():
        return int(browser.find(".class-legend [data-value]").get_attribute("data-value"))

    assert total() == sum(totals.values())
    assert cells(browser.table("Every operator")[:1], "Operator Count") == [("(all others)", 200 * 130)]
    browser.find("[data-key=rank]").send_keys("12", ENTER)
    browser.find(".chip", "Rank 12")
    assert total() == totals[12]
    browser.run("document.querySelector('[data-key=rank]').value = ''")
    browser.find("[data-key=rank]").send_keys("129", ENTER)
    browser.find(".notice", "operators of 0 of the filter's 1 ranks")
    browser.show("tables")
    browser.click(".contents button", "OperatorSharesByRank")
    browser.find(".notice", "the first 20,000 of 156,000 rows")


def test_the_phase_can_be_switched(tool, tmp_path, browser):
    Worker().run(Load(matmul=4000, attention=1500), Load(launch_gap=200)).write(tmp_path)
    run = open_report(browser, tool, tmp_path, "actions")
    for phase, cause in (("Decode", "host scheduling"), ("Prefill", "NPU compute")):
        browser.click(".segments button", phase)
        assert chips(browser) == [f"Phase: {phase.lower()}"]
        assert cause in browser.texts(".finding h2")[0]
    stored = {row["Scope"]: f"{row['Host']:.0f}" for row in run.table("BottleneckScores")}
    shown = {row["Phase"]: row["Host scheduling"] for row in browser.table("Scores by phase")}
    assert shown == {"Whole window": stored["all"], "Prefill": stored["prefill"], "Decode": stored["decode"]}
    assert {"Prefill, conservative", "Prefill, optimistic"} <= set(browser.texts(".flow dt"))


def test_a_kernels_runs_show_each_cores_work_and_waits(tool, tmp_path, browser):
    write_run(tmp_path / "output_20260101_000000", core("AIC_1", 200, 100, 10), core("AIV_2", 50))
    write_run(tmp_path / "output_20260102_000000", core("AIC_1", 100, 30, 10), core("AIC_2", 90, 20, 5))
    open_report(browser, tool, tmp_path, "cores")
    assert browser.texts(".tabs a") == ["Overview", "Cores", "Actions", "Tables"]
    titles = ("Core", "Running tasks", "Waiting for the scheduler", "Waiting for a predecessor")

    def cores():
        return [tuple(map(row.get, titles)) for row in numbers(browser, "aic-cores", "Cube cores (AIC)")]

    assert cores() == [("AIC_1", 70, 10, 20), ("AIC_2", 70, 5, 15)]
    assert figures(browser)["kernel"] == 100_000
    browser.find("select").send_keys("output_20260101")
    assert cores() == [("AIC_1", 100, 10, 90)]
    assert figures(browser)["kernel"] == 200_000
    assert browser.axe_findings() == []


def test_a_healthy_job_says_so_and_names_the_rank_left_out(tool, tmp_path, browser):
    write_job(tmp_path, [[90, 90]] * 4)
    os.truncate(database_of(tmp_path, 3), 5000)
    open_report(browser, tool, tmp_path, "overview", expect=PARTIAL)
    assert browser.texts(".all-clear")[0] == "Slow ranks, hosts and linksNothing crosses a threshold."
    assert {row["Ranks"] for row in browser.table("Ranks left out")} == {"3"}
    assert "3 ranks" in browser.texts(".job")[0]


@pytest.mark.parametrize("name", ["db-level1", "four-ranks", "raw-910b-pypto"])
def test_every_view_opens_on_real_profiles(tool, real, browser, name):
    open_report(browser, tool, real(name), "overview", "--allow_partial")
    assert len(figures(browser)) == 4
    for view in ("cluster", "shares", "actions", "tables"):
        browser.show(view)
        browser.find(f"#view-{view} .card")
