"""The server's pages in Chromium."""

import shutil
from contextlib import contextmanager

import pytest

from support.server import Server, eventually, files_of

pytestmark = pytest.mark.browser

HOSTILE = "<img src=x onerror=alert(1)> | 50% #1"


@contextmanager
def serving(browser, *arguments):
    """The page is left first, or it would log its failed polls."""
    with Server(*arguments) as server:
        yield server
        browser.leave()


def drop(browser, *paths):
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    browser.find(".drop")
    for kind in ("dragEnter", "dragOver", "drop"):
        browser.cdp("Input.dispatchDragEvent", type=kind, x=400, y=300, data=data)


def choose(browser, selector, path):
    browser.find(selector)
    element = browser.cdp("Runtime.evaluate", expression=f"document.querySelector('{selector}')")["result"]
    browser.cdp("DOM.setFileInputFiles", files=[str(path)], objectId=element["objectId"])


def give_path(browser, path):
    browser.find("#path").clear()
    browser.find("#path").send_keys(f"{path}\n")


def assert_only_refusals(browser, *statuses):
    """Chromium logs each answer with an error's status."""
    problems = browser.problems()
    assert len(problems) == len(statuses), problems
    assert all(f"status of {status}" in problem for status, problem in zip(statuses, problems, strict=True))


@pytest.mark.parametrize("way", ["dropped", "chosen"])
def test_a_folder_becomes_a_report(tool, simulated, browser, tmp_path, way):
    profiles = shutil.copytree(simulated("small"), tmp_path / HOSTILE)
    (profiles / "notes").mkdir()
    for number in range(110 if way == "dropped" else 1):  # more than Chromium lists at once
        (profiles / "notes" / str(number)).touch()
    with serving(browser, tool) as server:
        browser.open(server.address)
        if way == "dropped":
            drop(browser, profiles)
        else:
            choose(browser, "[webkitdirectory]", profiles)
        browser.find("[data-status=done]")
        assert browser.texts(".job h3") == [HOSTILE]
        assert browser.texts("[role=status]") == [f"{HOSTILE}: Done"]
        assert [files_of(folder) for folder in server.stored("input/*")] == [files_of(profiles)]
        assert browser.axe_findings() == []
        browser.click(".job .save")
        assert [browser.downloaded("report.html")] == [path.read_bytes() for path in server.stored("**/report.html")]
        browser.open(browser.find(".job .open").get_attribute("href"), "tables")
        browser.find(".contents button", "DiagnoseRanks")


def test_an_upload_shows_its_progress_and_is_cancelled(tool, browser, tmp_path):
    (tmp_path / "big.tar").write_bytes(bytes(64 << 20))
    with serving(browser, tool) as server:
        browser.open(server.address)
        limits = {"offline": False, "latency": 0, "downloadThroughput": -1}
        browser.cdp("Network.emulateNetworkConditions", **limits, uploadThroughput=500_000)
        try:
            choose(browser, "input[type=file]:not([webkitdirectory])", tmp_path / "big.tar")
            browser.find(".step", "iB of 64.0 MiB · files: 0 of 1")
            eventually(lambda: 0 < int(browser.find("[role=progressbar]").get_attribute("aria-valuenow")) < 100)
            assert browser.axe_findings() == []
            browser.click(".job button", "Cancel")
            eventually(lambda: not browser.texts(".job") and not server.stored())
        finally:
            browser.cdp("Network.emulateNetworkConditions", **limits, uploadThroughput=-1)
        assert browser.texts("[role=alert]") == [""]


def test_an_analysis_shows_its_progress_in_either_language_and_is_cancelled(tool, simulated, browser):
    files = files_of(simulated("small"))
    with serving(browser, tool, simulated("small")) as server:
        job = server.announce(files)
        with server.holding_back(job):
            server.upload(files, job)
            browser.open(server.address, dark=True)
            browser.find("[data-status=running] .step", "combining the ranks")
            give_path(browser, simulated("small"))
            browser.find("[data-status=queued]")
            browser.click("[data-key=language]")
            assert browser.texts(".status") == ["等待中", "分析中"]
            assert browser.find("#path").get_attribute("value") == str(simulated("small"))
            assert browser.axe_findings() == []
            browser.click("[data-status=running] button", "取消")
            browser.find("[data-status=done]")
        assert [each["name"] for each in server.jobs()] == [str(simulated("small"))]


def test_refusals_and_failures_are_explained(tool, browser, tmp_path):
    (tmp_path / "root").mkdir()
    (tmp_path / "large.zip").write_bytes(bytes(1025))
    (tmp_path / f"{HOSTILE}.zip").write_bytes(b"no archive")
    with serving(browser, tool, tmp_path / "root", "--max_upload", "1K") as server:
        browser.open(server.address)
        give_path(browser, tmp_path)
        browser.find("[role=alert]", "The server may not read this path.")
        drop(browser, tmp_path / "large.zip")
        browser.find("[role=alert]", "This upload is too large.")
        assert (server.jobs(), browser.axe_findings()) == ([], [])
        drop(browser, tmp_path / f"{HOSTILE}.zip")
        browser.find("[data-status=failed] pre", f"error: {HOSTILE}.zip")
        assert browser.axe_findings() == []
        assert_only_refusals(browser, 403, 413)

        browser.open(f"{server.origin}/v1/jobs/{'0' * 16}/report?token={server.token}")
        browser.find("[role=alert]", "it may have been deleted")
        browser.find("[data-status=failed]")
        assert_only_refusals(browser, 404)

        browser.open(server.origin)
        browser.find("[role=alert]", "This address lacks the server's token.")
        assert (browser.texts(".job, #path"), browser.axe_findings()) == ([], [])
        assert_only_refusals(browser, 401, 401)
