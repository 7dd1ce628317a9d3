"""Real Chromium, through Selenium: one browser for all the tests of a process, and a page that must stay clean."""

# Selenium has few annotations.
# mypy: allow-untyped-calls

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chromium.remote_connection import ChromiumRemoteConnection

from .tool import ROOT

TIMEOUT_S = 90
AXE = ROOT / "web/node_modules/axe-core/axe.min.js"
QUIET_FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"


def until(condition: Callable[[], Any], what: str = "the condition") -> Any:
    """The first true value of `condition`."""
    deadline = time.monotonic() + TIMEOUT_S
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.03)
    return value


def _program(*names: str) -> str:
    found = [path for path in map(shutil.which, names) if path]
    assert found, f"{names[0]} is not installed: run scripts/setup"
    return str(found[0])


class Browser:
    """`driver` is Selenium's. Selectors are CSS."""

    def __init__(self, folder: Path, width: int = 1440, height: int = 900) -> None:
        self.downloads = folder / "downloads"
        self.size = width, height
        log = folder / "chromedriver.log"
        with log.open("w") as output:
            command = [_program("chromedriver"), "--port=0"]
            options: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            self._process = subprocess.Popen(command, start_new_session=True, **options)
        try:
            port = until(lambda: re.search(r"successfully on port (\d+)", log.read_text()), "chromedriver")[1]
            ChromiumRemoteConnection.set_timeout(TIMEOUT_S)
            link = ChromiumRemoteConnection(f"http://127.0.0.1:{port}", "goog", "chrome", ignore_proxy=True)
            self.driver = webdriver.Remote(link, options=self._options(folder))
            self.driver.set_script_timeout(TIMEOUT_S)
            self.driver.set_page_load_timeout(TIMEOUT_S)
            self.cdp("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(self.downloads))
        except BaseException:
            self.close()
            raise

    @staticmethod
    def _options(folder: Path) -> Any:
        options = webdriver.ChromeOptions()
        options.binary_location = _program("chromium", "chromium-browser", "google-chrome")
        flags = ["--headless", "--disable-component-update", "--disable-dev-shm-usage", "--no-proxy-server"]
        flags += [*QUIET_FLAGS.split(), "--lang=en-US", f"--user-data-dir={folder / 'profile'}"]
        for flag in flags + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        return options

    def close(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait(TIMEOUT_S)

    def cdp(self, method: str, **parameters: Any) -> Any:
        return self.driver.execute("executeCdpCommand", {"cmd": method, "params": parameters})["value"]

    def open(self, page: Path | str, view: str = "", dark: bool = False, reduced_motion: bool = True) -> None:
        """Loads a file or a URL afresh, with no preferences left from an earlier page."""
        url = page.resolve().as_uri() if isinstance(page, Path) else page
        self.leave()
        features = {
            "prefers-color-scheme": "dark" if dark else "light",
            "prefers-reduced-motion": "reduce" if reduced_motion else "no-preference",
        }
        self.cdp("Emulation.setEmulatedMedia", features=[{"name": n, "value": v} for n, v in features.items()])
        self.resize(*self.size)
        self.driver.get(url + (f"#{view}" if view else ""))

    def leave(self) -> None:
        self.run("try { localStorage.clear(); } catch {}")
        self.driver.get("about:blank")

    def resize(self, width: int, height: int) -> None:
        self.cdp("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def run(self, script: str, *arguments: Any) -> Any:
        """The value that the script returns, or that its promise gives. It reads `arguments[0]` and so on."""
        return self.driver.execute_script(script, *arguments)

    def find(self, selector: str, text: str | None = None) -> Any:
        """Waits for the first such element, or the first whose text holds `text`."""
        script = """return [...document.querySelectorAll(arguments[0])]
                        .find((element) => element.textContent.includes(arguments[1]))"""
        return until(lambda: self.run(script, selector, text or ""), f"{selector} {text or ''}")

    def click(self, selector: str, text: str | None = None) -> None:
        element = self.find(selector, text)
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def point_at(self, element: Any, x: float, y: float) -> dict[str, float]:
        """Moves the real pointer to that many pixels from the element's top left corner."""
        script = "arguments[0].scrollIntoView({block: 'center'}); return arguments[0].getBoundingClientRect()"
        box = self.run(script, element)
        at = {"x": box["x"] + x, "y": box["y"] + y}
        self.cdp("Input.dispatchMouseEvent", type="mouseMoved", **at)
        return at

    def click_at(self, element: Any, x: float, y: float) -> None:
        at = self.point_at(element, x, y)
        for kind in ("mousePressed", "mouseReleased"):
            self.cdp("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **at)

    def press(self, *keys: str) -> None:
        """Such as selenium.webdriver.Keys.ESCAPE, sent to whatever has the focus."""
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def show(self, view: str) -> None:
        self.click(f'.tabs a[href="#{view}"]')
        self.find(f"#view-{view}")

    def texts(self, selector: str) -> list[str]:
        return list(self.run("return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)", selector))

    def table(self, label: str) -> list[dict[str, Any]]:
        """The rows in sight of the table with that accessible name. Numbers are exact, not as they are rounded."""
        script = """
            const table = [...document.querySelectorAll("table")].find((t) => t.ariaLabel === arguments[0]);
            const titles = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
            const valueOf = (cell) => ("value" in cell.dataset ? Number(cell.dataset.value) : cell.textContent);
            return [...table.tBodies[0].rows].map((row) =>
                Object.fromEntries([...row.cells].map((cell, i) => [titles[i], valueOf(cell)])));"""
        return list(self.run(script, label))

    def downloaded(self, name: str) -> bytes:
        """Waits for the file that the page saved, and removes it."""
        path = self.downloads / name
        until(lambda: path.exists() and path.stat().st_size, f"the download of {name}")
        content = path.read_bytes()
        path.unlink()
        return content

    def screenshot(self, path: Path, whole: bool = True) -> None:
        if whole:
            self.resize(self.size[0], max(self.size[1], self.run("return document.documentElement.scrollHeight")))
        self.driver.save_screenshot(str(path))
        self.resize(*self.size)

    def axe_findings(self) -> list[str]:
        """What axe-core rates serious or critical on the page as it stands."""
        if not self.run("return 'axe' in window"):
            self.cdp("Runtime.evaluate", expression=AXE.read_text("utf-8"))
        violations = self.run("return axe.run({resultTypes: ['violations']}).then((results) => results.violations)")
        return [
            f"{violation['id']}: {node['html'][:200]}: {node['failureSummary']}"
            for violation in violations
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]

    def problems(self) -> list[str]:
        """Since the last call: the console's errors, and requests for anything but the page's own file or server."""
        found = [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]
        for entry in self.driver.get_log("performance"):
            event = json.loads(entry["message"])["message"]
            if event["method"] == "Network.requestWillBeSent":
                url, page = event["params"]["request"]["url"], event["params"]["documentURL"]
                own = page.partition("#")[0] if page.startswith("file:") else "/".join(page.split("/")[:3]) + "/"
                if not page.startswith("chrome") and not url.startswith((own, "data:", "blob:", "about:")):
                    found.append(f"request for {url}")
        return found
