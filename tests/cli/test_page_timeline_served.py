"""The timeline on `serve`: any rank, and more detail as the reader zooms."""

import pytest
from selenium.webdriver import Keys

from support.events import kernels, task
from support.lockstep import HEALTHY, MS, START, scaled, write_job
from support.ranks import alter, write_rank
from support.server import Server
from support.timeline_view import TimelineView, row_y

pytestmark = pytest.mark.browser


def open_report(server, browser, profiles):
    job = server.create(path=profiles)
    assert server.finished(job)["state"] == "done"
    browser.open(f"{server.origin}{job}/report?token={server.token}", "timeline")
    return TimelineView(browser)


def test_a_rank_that_is_not_embedded_is_loaded_on_the_common_clock(tool, browser, tmp_path):
    profiles = write_job(tmp_path / "job", lambda rank, _step: scaled(1.5) if rank == 2 else HEALTHY)
    with Server(tool, tmp_path) as server:
        view = open_report(server, browser, profiles)
        assert "Other ranks need" not in view.remarks()
        view.choose("Show", "Rank 3")
        browser.find(".timeline-remarks", "rank 3's was 5.00 ms ahead of rank 0's")
        view.choose("Beside", "Rank 1")
        browser.find(".timeline-remarks", "Rank 1: all 6 events")
        cards = [view.hover(5 * MS, row_y(slot, 1)) for slot in (0, 1)]
        assert [(card["Name"], card["Start"], card["Duration"]) for card in cards] == [("MatMul", MS, 10 * MS)] * 2


def test_zooming_in_loads_full_detail(tool, browser, tmp_path):
    count = 510_000  # more than the file embeds
    database = write_rank(tmp_path / "job", 0, TASK=[task(0, START, START + 100)], COMPUTE_TASK_INFO=kernels(0))
    alter(
        database,
        f"""WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {count})
            INSERT INTO TASK (startNs, endNs, globalTaskId)
            SELECT {START} + 1000 * i, {START} + 1000 * i + 100 + i % 700, 0 FROM n""",
    )
    with Server(tool, tmp_path) as server:
        view = open_report(server, browser, tmp_path / "job")
        assert "is thinned: 510,000 events" in view.remarks()
        for keys in ("wwwwwwww", "dddddddddd"):
            view.press(*keys)
            assert "every event in this range is drawn" in view.remarks()
            view.press(Keys.DOWN, Keys.RIGHT)
            first = -(-view.span()[0] // 1000)
            card = view.card()
            assert (card["Start"], card["Duration"], card["Count"]) == (1000 * first, 100 + first % 700, count)
        view.press("0")
        assert "is thinned: 510,000 events" in view.remarks()
