"""The timeline in report.html."""

import base64
import math
import random
import re
import struct
import subprocess
import zlib
from collections import defaultdict
from contextlib import closing

import pytest
from selenium.webdriver import Keys

from checker.readers import connect
from support.browser import until
from support.events import kernels, task
from support.lockstep import HEALTHY, MS, START, Kernel, scaled, write_job
from support.ranks import database_of, write_rank
from support.timeline_view import RULER_Y, STEPS_Y, TimelineView, lane_y, row_y
from support.tool import ROOT, TIMEOUT_S

pytestmark = pytest.mark.browser

# Rank 2 computes for 15 ms twice in each step, and the others for 10 ms twice. Its clock is 5 ms ahead of rank 0's.
STEP = 32 * MS


def slow_job(root, factor=1.5):
    return write_job(root, lambda rank, _step: scaled(factor) if rank == 2 else HEALTHY)


@pytest.fixture
def show(tool, browser):
    def open_report(profiles, *flags, view="timeline", **options):
        output = tool.new_folder("output")
        tool.run("report", "-d", profiles, "-o", output, *flags)
        browser.open(output / "cluster_analysis_output/report.html", view, **options)
        return TimelineView(browser) if view == "timeline" else None

    return open_report


def test_the_suspect_stands_beside_a_healthy_rank_on_one_clock(show, browser, tmp_path):
    view = show(slow_job(tmp_path))
    assert browser.texts("#view-timeline .card-head option:checked") == ["Rank 2 (suspect)", "Rank 0 (healthy)"]
    assert "rank 2's was 5.00 ms ahead of rank 0's" in view.remarks()
    assert "This file holds ranks 0, 2. Other ranks need “msprof-cluster serve”" in view.remarks()
    assert view.span() == (0, 2 * STEP)

    def lanes(ms):
        return [view.class_at(ms * MS, lane_y(slot, lane)) for slot in (0, 1) for lane in ("device", "communication")]

    assert lanes(0.5) == [None, None, None, None]
    assert lanes(20) == ["compute", None, "compute", None]
    assert lanes(25) == ["compute", None, None, "communication"]
    assert lanes(31.5) == [None, "communication", None, "communication"]
    assert view.hover(STEP + 5 * MS, row_y(0, 0)) == {
        **{"Name": "MatMul", "Start": STEP + MS, "Duration": 15 * MS, "Type": "MatMul", "Shapes": "8,8"},
        **{"Count": 2, "Total": 30 * MS, "Mean": 15 * MS, "p95": 15 * MS},
    }
    assert view.hover(STEP + 13 * MS, row_y(1, 0)) == {}
    waiting = view.hover(25 * MS, lane_y(1, "communication"))
    assert (waiting["Name"], waiting["Duration"], waiting["Group"]) == ("hcom_allReduce__576_0_1", 11 * MS, "group_576")
    assert browser.axe_findings() == []
    assert show(slow_job(tmp_path / "slower", factor=2)).hover(5 * MS, row_y(0, 0))["Duration"] == 20 * MS


def test_evidence_leads_to_its_moment_in_more_detail(show, browser, tmp_path):
    """Rank 2 pauses for 30 ms in step 20. A usual step takes 22 ms, and has 40 kernels of half a millisecond."""

    def plan(rank, step):
        usual = [Kernel("MatMul", MS // 2)] * 40
        return [*usual[1:], Kernel("MatMul", MS // 2, gap_ns=30 * MS)] if (rank, step) == (2, 20) else usual

    show(write_job(tmp_path, plan, steps=24), "--timeline_events", 1000, view="actions")
    pause = 20 * 22 * MS + MS + 39 * MS // 2
    for _ in range(2):
        browser.show("actions")
        browser.click("#view-actions li button", "timeline")
        view = TimelineView(browser)
        assert view.span() == (pause - 7.5 * MS, pause + 37.5 * MS)
        assert "Rank 2: every event in this range is drawn. Rank 0: every event" in view.remarks()
        assert view.hover(pause + 15 * MS, lane_y(0, "device")) == {}
        assert view.hover(pause + 30.2 * MS, lane_y(0, "device"))["Start"] == pause + 30 * MS
        view.press(*"ssss")
        assert "Rank 2 is thinned: 984 events" in view.remarks()


def test_an_operator_chosen_in_the_shares_has_its_rows(show, browser, simulated):
    show(simulated("small"), view="shares")
    for operator, name in (("MatMulV3", "aclnnMatmul_MatMulV3_MatMulV3"), ("hcom_allReduce", "hcom_allReduce")):
        browser.show("shares")
        browser.click("#view-shares td button", operator)
        browser.show("timeline")
        rows = TimelineView(browser).figures()
        assert {row["Name"] for row in rows if row["Layer"] in ("Task", "Collective")} == {name}
        browser.press(Keys.ESCAPE)


def test_zoom_holds_the_time_under_the_pointer_and_a_drag_pans(show, browser, tmp_path):
    view = show(slow_job(tmp_path))
    x, pixel = round(view.x_of(16 * MS)), 2 * STEP / (view.x_of(2 * STEP) - view.x_of(0))
    view.mouse("mouseWheel", x, 200, deltaX=0, deltaY=-480)
    until(lambda: view.span()[0])
    assert view.span() == pytest.approx((12 * MS, 28 * MS), abs=pixel)
    view.drag(x + 200, x, 200)
    assert view.span()[0] == pytest.approx(12 * MS + 200 * pixel / 4, abs=pixel)
    view.drag(x, x + 700, 200)
    view.drag(x, x + 700, 200)
    assert view.span() == pytest.approx((0, 16 * MS))
    browser.click("button", "Dark")
    assert view.span() == pytest.approx((0, 16 * MS))
    assert view.class_at(5 * MS, lane_y(0, "device")) == "compute"
    browser.click("button", "Reset")
    assert view.span() == (0, 2 * STEP)


def test_rows_are_sorted_and_filtered(show, browser, tmp_path):
    plan = [Kernel("Zeta", 9 * MS), *[Kernel("Alpha", MS)] * 4, *[Kernel("Mid", 5 * MS)] * 2]
    view = show(write_job(tmp_path, lambda _rank, _step: plan), "--timeline_ranks", "0,1")

    def names():
        return [row["Name"] for row in view.figures() if row["Rank"] == 0]

    assert names() == ["Mid", "Zeta", "Alpha", "hcom_allReduce"]
    for order, expected in (("Count", "AMhZ"), ("Name", "AhMZ"), ("Longest", "ZMAh")):
        view.choose("Sort by", order)
        assert "".join(name[0] for name in names()) == expected
    assert view.hover(5 * MS, row_y(0, 0))["Name"] == "Zeta"
    browser.click(".timeline-legend button", "Compute")
    assert names() == ["hcom_allReduce"]
    assert view.class_at(5 * MS, lane_y(0, "device")) is None
    browser.press(Keys.ESCAPE)
    view.settle()
    view.click(40, row_y(0, 1))
    assert (names(), len(browser.texts(".chip"))) == (["Mid"], 1)
    view.click(view.x_of(40 * MS), STEPS_Y)
    assert view.span() == (24.5 * MS, 50 * MS), "the second step, with a margin of 2% that is cut at the end"
    browser.press(Keys.ESCAPE)
    assert (view.span(), len(names())) == ((0, 50 * MS), 4)
    browser.click("#view-timeline td button", "hcom_allReduce")
    assert view.hover(24.5 * MS, row_y(1, 0))["Name"] == "hcom_allReduce__576_0_1"


def test_the_keyboard_reaches_each_event_and_says_it(show, browser, tmp_path):
    view = show(slow_job(tmp_path))

    def said():
        return browser.texts(".timeline-stage [role=status]")[0]

    view.press(Keys.DOWN, Keys.DOWN)
    assert said() == "MatMul, Rank 0 (healthy): count 2, total 20.0 ms"
    view.press(Keys.RIGHT, Keys.RIGHT)
    assert said().startswith("MatMul, Start 33.000 ms, Duration 10.0 ms, Type MatMul, Shapes 8,8, Rank 0")
    view.press(Keys.RIGHT)
    assert (said(), view.card()["Start"]) == ("No further event in this row.", STEP + MS)
    view.press(Keys.ENTER)
    assert view.span() == (28 * MS, 48 * MS)
    view.press("w", "d")
    assert (view.span(), said()) == ((35 * MS, 45 * MS), "35.00 ms to 45.00 ms (10.0 ms)")
    browser.click("button", "中文")
    view.press("0", Keys.DOWN, Keys.RIGHT)
    assert view.card()["耗时"] == 15 * MS
    assert browser.axe_findings() == []


@pytest.mark.parametrize("reduced_motion", [False, True])
def test_the_cursor_plays_and_says_what_runs(show, browser, tmp_path, reduced_motion):
    view = show(slow_job(tmp_path), reduced_motion=reduced_motion)
    view.click(view.x_of(25 * MS), RULER_Y)
    view.settle()
    assert browser.texts(".timeline-cursor p") == [
        "Rank 2 · Device: MatMulGrad · Communication: idle",
        "Rank 0 · Device: idle · Communication: hcom_allReduce",
    ]
    view.click(view.x_of(62 * MS), RULER_Y)
    browser.run("window.timers = 0; const set = setInterval; setInterval = (...all) => (timers++, set(...all))")
    view.press(" ")
    browser.find(".timeline-cursor p", "Rank 2 · Device: idle · Communication: hcom_allReduce")
    browser.find(".timeline-play", "Play")
    assert browser.run("return timers") == reduced_motion, "only with animation off does it jump"


def kernel_figures(database):
    sql = """SELECT value, endNs - startNs FROM TASK JOIN COMPUTE_TASK_INFO k USING (globalTaskId)
             JOIN STRING_IDS s ON s.id = k.name"""
    durations = defaultdict(list)
    with closing(connect(database)) as db:
        for name, ns in db.execute(sql):
            durations[name].append(ns)
    return {
        name: (len(all_ns), sum(all_ns), sorted(all_ns)[math.ceil(len(all_ns) * 95 / 100) - 1], max(all_ns))
        for name, all_ns in durations.items()
    }


@pytest.mark.parametrize(("name", "events"), [("small", 500_000), ("small", 1000), ("db-level2", 1000)])
def test_thinning_is_stated_and_changes_no_figure(show, simulated, real, name, events):
    profiles = simulated(name) if name == "small" else real(name)
    view = show(profiles, "--timeline_ranks", 1, "--timeline_events", events)
    rows = view.figures()
    shown = {r["Name"]: (r["Count"], r["Total"], r["p95"], r["Longest"]) for r in rows if r["Layer"] == "Task"}
    expected = kernel_figures(database_of(profiles, 1))
    assert len(expected) > 10
    assert {name: shown[name] for name in expected} == expected
    total = f"{sum(row['Count'] for row in rows):,}"
    if events > 1000:
        assert f"all {total} events are drawn" in view.remarks()
    else:
        marks = re.search(f"is thinned: {total} events are drawn as ([0-9,]+) marks", view.remarks())
        assert int(marks[1].replace(",", "")) <= events


@pytest.mark.parametrize("seed", range(3))
def test_a_rows_marks_add_up_to_its_events(show, tmp_path, seed):
    draw = random.Random(seed)
    starts = sorted(START + draw.randrange(1 << 36) for _ in range(300))
    durations = [draw.randrange(1 << draw.choice([1, 8, 15, 22, 29] * 9 + [35])) for _ in starts]
    tasks = [task(n, start, start + ns) for n, (start, ns) in enumerate(zip(starts, durations, strict=True))]
    write_rank(tmp_path, 0, TASK=tasks, COMPUTE_TASK_INFO=kernels(*range(300)))
    view = show(tmp_path, "--timeline_events", 16)
    view.press(Keys.DOWN)
    cards = []
    for _ in range(int(re.search(r"as (\d+) marks", view.remarks())[1])):
        view.press(Keys.RIGHT)
        cards.append(view.card())
    assert sum(card.get("Events bundled", 1) for card in cards) == 300
    assert sum(card.get("Their total", card.get("Duration")) for card in cards) == sum(durations)
    assert {card["Start"] + starts[0] for card in cards} <= set(starts)


def test_names_stay_text_and_the_picture_saves(show, browser, tmp_path):
    name = "</script><img src=x onerror=alert(1)>|"
    view = show(write_job(tmp_path, lambda _rank, _step: [Kernel(name, shapes="<b>")]), "--timeline_ranks", "0,1")
    card = view.hover(5 * MS, row_y(0, 0))
    assert (card["Name"], card["Shapes"], view.figures()[0]["Name"]) == (name, "<b>", name)
    assert not browser.texts("#view-timeline img, #view-timeline b")
    browser.click("button", "PNG")
    picture, box = browser.downloaded("timeline.png"), view.box()
    assert struct.unpack(">8s8xII", picture[:24]) == (b"\x89PNG\r\n\x1a\n", 2 * box["width"], 2 * (box["height"] + 30))


def test_a_kernels_card_has_its_stream_and_call_stack(show, browser, real):
    view = show(real("db-level2"), "--timeline_ranks", 0)
    line = [row["Name"] for row in view.figures()].index("Conv2D1")
    view.press(*[Keys.DOWN] * (line + 1), Keys.RIGHT)
    assert (view.card()["Type"], view.card()["Stream"]) == ("Conv2D", "2")
    frames = browser.texts(".timeline-card li")
    assert (frames[0], frames[-1]) == ("…/modules/conv.py(456): _conv_forward", "<string>(1): <module>")
    assert browser.axe_findings() == []


def test_the_page_says_what_it_does_not_hold(tool, browser, tmp_path):
    job = slow_job(tmp_path / "job")
    run = tool.run("report", "-d", job, "--timeline_ranks", "1,9")
    assert "--timeline_ranks names 9, of which there is no profile" in run.stderr
    browser.open(job / "cluster_analysis_output/report.html", "actions")
    browser.click("#view-actions li button", "timeline")
    assert browser.find("#view-timeline .notice").text.startswith("Rank 2's timeline is not in this file.")
    run = tool.run("report", "-d", job / "cluster_analysis_output")
    assert "the page has no timelines" in run.stderr
    browser.open(job / "cluster_analysis_output/report.html", "timeline")
    assert browser.find("#view-timeline .notice").text.startswith("This file holds no timeline.")


def test_a_damaged_timeline_is_named_and_the_page_goes_on(tool, browser, tmp_path):
    tool.run("report", "-d", slow_job(tmp_path / "job"), "-o", tmp_path)
    path = tmp_path / "cluster_analysis_output/report.html"
    packed = base64.b64encode(zlib.compress(b'{"version": 2}\n')).decode()
    block = r'(id="block-timeline-2\.0" data-bytes=)[^<]*'
    path.write_text(re.sub(block, rf'\g<1>"15">{packed}', path.read_text("utf-8")), "utf-8")
    browser.open(path, "timeline")
    assert "the timeline's data is of another version" in browser.find("#view-timeline .notice").text


def test_the_decoder_reads_any_sound_window_and_names_any_damage():
    done = subprocess.run(["node", ROOT / "web/test/window.js"], capture_output=True, text=True, timeout=TIMEOUT_S)
    assert done.returncode == 0, done.stderr


def test_a_window_has_the_format_of_its_sample(tool, tmp_path):
    spans = [(0, 10), (20, 30), (1000, 1300)]
    tasks = [task(n, START + start, START + end) | {"streamId": 2} for n, (start, end) in enumerate(spans)]
    write_rank(tmp_path, 0, TASK=tasks, COMPUTE_TASK_INFO=kernels(0, 1, 2, opType="Add", inputShapes="2,3"))
    tool.run("report", "-d", tmp_path, "--timeline_events", 2)
    page = (tmp_path / "cluster_analysis_output/report.html").read_text("utf-8")
    window = zlib.decompress(base64.b64decode(re.search(r'id="block-timeline-0\.0"[^>]*>([^<]*)', page)[1]))
    starts, lengths, codes, totals = b"\x00\xe8\x07", b"\x1e\xac\x02", b"\x05\x00", b"\x14"
    assert window.partition(b"\n")[2] == starts + lengths + codes + totals
    assert window == (ROOT / "tests/samples/timeline-window-1.bin").read_bytes()
