"""The size of report.html, and how soon Chromium shows its overview."""

import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from .process import BenchError, Command
from .setup import Row, Setup, verdict

# The page draws in one go, so its first paint has all of the overview. Milliseconds since the navigation began.
SHOWN = """
const [drawn, painted] = ["drawn", "first-contentful-paint"].map((name) => performance.getEntriesByName(name)[0]);
return drawn && painted && Math.max(drawn.startTime, painted.startTime);
"""


@dataclass(frozen=True)
class Opening:
    preset: str
    most_mb: float  # the targets
    most_s: float

    method = (
        "`report` writes the page with its default timelines. Headless Chromium, without a GPU and at 1440 by 900, "
        "opens the file anew for each run; the time is from the start of the navigation to the paint of the overview "
        "with its chart. There is no peer."
    )

    @property
    def name(self) -> str:
        return f"opening.{self.preset}"

    def measure(self, setup: Setup) -> Row:
        # The other benchmarks need neither Selenium nor the tests' support.
        sys.path.append(str(Path(__file__).resolve().parents[2] / "tests/cli"))
        from support.browser import Browser, until

        output, profiles = setup.scratch / self.name, setup.profiles(self.preset)
        arguments = [str(setup.binary), "report", "-d", str(profiles), "-o", str(output), "--no_cache"]
        writing_s = median(Command(arguments, setup.scratch).wall_s() for _ in range(setup.repeat))
        page, times_s = output / "cluster_analysis_output/report.html", []
        browser = Browser(output)
        try:
            for _ in range(setup.repeat):
                browser.open(page)
                times_s.append(until(lambda: browser.run(SHOWN), "the first paint") / 1000)
                if not (browser.texts(".top-findings li") and browser.texts("[data-chart=ranks] canvas")):
                    raise BenchError("the overview has no findings or no chart")
        finally:
            browser.close()
        megabytes, shown_s = page.stat().st_size / 1e6, median(times_s)
        is_met = megabytes < self.most_mb and shown_s <= self.most_s
        return {
            "Preset": f"`{self.preset}`",
            "`report`, s": f"{writing_s:.2f}",
            "File, MB": f"{megabytes:.2f}",
            "Overview shown, s": f"{shown_s:.2f} ({min(times_s):.2f} to {max(times_s):.2f})",
            "Target": verdict(f"under {self.most_mb:g} MB and {self.most_s:g} s", is_met),
        }
