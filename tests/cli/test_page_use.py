"""Using the page: languages, themes, motion, the keyboard, help, saving, printing, and names that look like markup."""

import base64
import re
import struct
import subprocess
import unicodedata

import pytest

from support.ranks import alter, database_of
from support.reports import HOSTILE, report, write_job
from support.tool import TIMEOUT_S

pytestmark = pytest.mark.browser

ESCAPE, ENTER, TAB = "\ue00c", "\ue007", "\ue004"
VIEWS = ("overview", "cluster", "shares", "actions", "tables")
WORK = [[40, 40], [40, 40], [60, 60], [40, 40]]


@pytest.fixture
def page(tool, tmp_path):
    return report(tool, write_job(tmp_path / "job", WORK)).folder / "report.html"


def pdf_text(path):
    command = ["pdftotext", "-raw", path, "-"]
    text = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=TIMEOUT_S).stdout
    return re.sub(r"\s", "", text).replace("ﬁ", "fi")


@pytest.mark.parametrize(("language", "dark"), [("en", False), ("zh", True)])
def test_no_view_has_a_serious_axe_finding(tool, simulated, browser, language, dark):
    run = report(tool, simulated("small"), "--lang", language, "--timeline_ranks", "none")
    browser.open(run.folder / "report.html", "cluster", dark=dark)
    browser.click("summary")
    browser.click("td button")
    browser.find(".chip")
    for view in VIEWS:
        browser.show(view)
        assert browser.axe_findings() == [], view
    browser.press("?")
    browser.find("dialog[open]")
    assert browser.axe_findings() == []


def test_the_language_switches_findings_too_and_is_remembered(page, browser):
    browser.open(page)
    assert browser.texts(".top-findings a")[0].startswith("Slow device")
    browser.click("[data-key=language]")
    assert browser.texts(".tabs a")[0] == "概览"
    assert browser.run("return document.documentElement.lang") == "zh-CN"
    browser.driver.refresh()
    for view in VIEWS[:-1]:
        browser.show(view)
        prose = browser.texts("main :is(h2, h3, .card-title p, .top-findings a, .top-actions p:first-child)")
        assert prose
        assert [text for text in prose if not re.search("[\u4e00-\u9fff]", text)] == []


def test_theme_and_motion_follow_the_browser_until_they_are_switched(page, browser):
    def look():
        script = """const style = getComputedStyle(document.querySelector(".view"));
                    return [getComputedStyle(document.body).backgroundColor, style.animationName]"""
        background, animation = browser.run(script)
        return int(re.search(r"\d+", background)[0]) < 128, animation != "none"

    browser.open(page, dark=True, reduced_motion=True)
    assert look() == (True, False)
    browser.open(page, dark=False, reduced_motion=False)
    assert look() == (False, True)
    browser.click("[data-key=dark]")
    browser.click("[data-key=motion]")
    assert look() == (True, False)


def test_the_keyboard_alone_filters_and_opens_the_help(page, browser):
    def tab_to(key):
        for _ in range(40):
            browser.press(TAB)
            if browser.run("return document.activeElement.dataset.key") == key:
                return
        raise AssertionError(f"Tab never reaches {key}")

    browser.open(page)
    tab_to("cluster")
    browser.press(ENTER)
    browser.find("#view-cluster")
    tab_to("numbers:rank-by-step")
    browser.press(ENTER)
    tab_to("Rank:2")
    browser.press(ENTER)
    assert browser.texts(".chip") == ["Rank 2"]
    assert browser.run("return document.activeElement.dataset.key") == "Rank:2"
    browser.press("?")
    terms = browser.texts("dialog dt")
    assert terms[0] == "Compute"
    assert set(browser.texts("[aria-label=Metric] button")) <= set(terms)
    browser.press(ESCAPE)  # closes the help, and only that
    assert browser.texts(".chip") == ["Rank 2"]
    browser.press(ESCAPE)
    assert browser.texts(".chip") == []


def test_a_chart_saves_as_png(page, browser):
    browser.open(page, "shares")
    browser.click('[data-key="save:operators"]')
    png, size = browser.downloaded("operators.png"), browser.find("[data-chart=operators]").size
    assert png[:4] == b"\x89PNG"
    assert struct.unpack(">II", png[16:24]) == (2 * size["width"], 2 * size["height"])
    script = """return createImageBitmap(new Blob([new Uint8Array(arguments[0])])).then((image) => {
        const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
        pen.drawImage(image, 0, 0);
        return [0.25, 0.8].map((x) => [...pen.getImageData(x * image.width, image.height / 2, 1, 1).data]);
    })"""
    assert browser.run(script, list(png)) == [[230, 159, 0, 255], [0, 114, 178, 255]]  # 55% communication, then compute


def test_a_narrow_window_needs_no_sideways_scrolling(page, browser):
    browser.open(page)
    browser.resize(400, 800)
    for view in VIEWS[::-1]:
        browser.show(view)
        assert browser.run("return document.documentElement.scrollWidth") <= 400, view


def test_names_that_look_like_markup_stay_text(tool, tmp_path, browser):
    job = write_job(tmp_path / "<b>job", WORK, operator=HOSTILE)
    alter(database_of(job, 0), f"UPDATE STRING_IDS SET value = '|' WHERE value = '{HOSTILE}'")
    for rank in (2, 3):
        alter(database_of(job, rank), f"UPDATE HOST_INFO SET hostName = '{HOSTILE}'")
    run = report(tool, job, "--format", "html,pdf")

    browser.open(run.folder / "report.html")
    assert HOSTILE in browser.texts(".top-findings a")[0]
    assert browser.texts(".job strong") == ["<b>job"]
    browser.show("shares")
    assert {HOSTILE, "|"} <= {row["Operator"] for row in browser.table("Every operator")}
    browser.click("td button", HOSTILE)
    browser.find(".chip", HOSTILE)
    browser.point_at(browser.find("[data-chart=operators]"), 900, 100)
    browser.find(".hover", HOSTILE)
    assert browser.texts("img, b") == []
    for view in VIEWS:
        browser.show(view)
        assert browser.texts("img, b") == []

    text = pdf_text(run.folder / "report.pdf")
    name = HOSTILE.replace(" ", "")
    for part in (
        f"Slowdevice:kernelsonrank2({name},",
        f"{name}DeviceCompute6280,000,00035.0%",
        "|DeviceCompute280,000,00010.0%",
        "Rank2·100.0%",  # in the chart of waits
        "Cause",
        "Drainrank2",
        "Howneareachthresholdcame",
    ):
        assert part in text


def test_printing_lays_out_every_view_in_light_and_then_goes_back(tool, tmp_path, browser):
    run = report(tool, write_job(tmp_path / "job", WORK), "--lang", "zh")
    browser.open(run.folder / "report.html", "shares", dark=True)
    browser.run("addEventListener('beforeprint', () => (window.printed = document.documentElement.dataset.theme))")
    (tmp_path / "printed.pdf").write_bytes(base64.b64decode(browser.cdp("Page.printToPDF")["data"]))
    text = unicodedata.normalize("NFKC", pdf_text(tmp_path / "printed.pdf"))
    assert all(part in text for part in ("性能分析报告", "各rank的时间构成", "MatMul", "根因"))
    assert browser.run("return window.printed") == "light"
    browser.find("#view-shares")
    assert browser.run("return document.documentElement.dataset.theme") == "dark"
