"""The index page of `nightly`, in real Chromium."""

import pytest

from support.lockstep import HEALTHY, MS, Kernel
from support.nights import night, slower
from support.tool import THRESHOLD

pytestmark = pytest.mark.browser

HOSTILE = "</td><img src=x onerror=alert(1)>&amp;"


def test_the_page_shows_the_trend_in_both_languages_and_links_to_the_reports(site, browser):
    site.job.update(name="训练", keep_runs=2)
    site.add_job("absent", path="<b>nowhere")
    site.capture(1)
    site.capture(2, slower(0.01))
    site.capture(3, lambda rank, step: [*HEALTHY, Kernel(HOSTILE, 3 * MS)])
    site.nightly(expect=THRESHOLD)
    browser.open(site.output / "index.html")

    rows = browser.run("return [...document.querySelector('.wide table').rows].map((r) => r.innerText.split('\\t'))")
    assert [row[:4] for row in rows] == [
        ["Run", "Result", "Against the baseline", "Step time"],
        [night(3), "regression", "+13.1%", "25.0 ms"],  # against the median of 22 and 22.22
        [night(2), "no regression", "+1.0%", "22.2 ms"],
        [night(1), "no baseline", "-", "22.0 ms"],
    ]
    marks = browser.run("""return [...document.querySelector('svg').querySelectorAll('circle, .regression')]
        .map((mark) => [mark.tagName, mark.getBBox().y + mark.getBBox().height / 2])""")
    assert [tag for tag, _ in marks] == ["circle", "circle", "path"]
    assert (marks[0][1] - marks[1][1]) / (marks[0][1] - marks[2][1]) == pytest.approx(0.22 / 3, abs=0.002)
    assert HOSTILE in browser.texts("td.name")
    assert "no capture at all in <b>nowhere" in browser.find("#alerts").text
    assert browser.texts("img, #alerts b b") == []
    assert browser.axe_findings() == []

    browser.click("label[for=zh]")
    assert "step 耗时出现回退" in browser.find("#alerts").text
    assert "regress" not in browser.find("#alerts").text
    assert browser.texts(".wide a") == [night(3), night(2)]
    browser.click(".wide a", night(2))
    browser.find(".tabs")
    assert browser.driver.current_url.partition("#")[0] == (
        (site.output / "训练" / night(2) / "cluster_analysis_output/report.html").as_uri()
    )
