"""Panning the page's timeline of a whole rank, in Chromium."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

from .process import BenchError, Command
from .setup import Row, Setup, verdict

FRAMES = 120
ZOOMS = (2, 32, 1024)

# One pan a frame, back and forth. Reading a pixel makes the browser finish the frame's drawing before the next.
PAN = """
const [frames, done] = arguments;
const canvas = document.querySelector(".timeline-stage canvas");
const [box, range] = [canvas.getBoundingClientRect(), document.querySelector(".timeline-range")];
const [times, starts] = [[], new Set()];
const frame = () => {
    canvas.getContext("2d").getImageData(0, 0, 1, 1);
    times.push(performance.now());
    starts.add(range.dataset.start);
    if (times.length > frames) return done([times.slice(1).map((time, i) => time - times[i]), starts.size]);
    const deltaX = times.length <= frames / 2 ? 7 : -5;
    canvas.dispatchEvent(new WheelEvent("wheel", {deltaX, clientX: box.right - 50, clientY: box.top + 200}));
    requestAnimationFrame(frame);
};
requestAnimationFrame(frame);
"""


@dataclass(frozen=True)
class Panning:
    preset: str
    frames_per_s: float  # the target

    name = "panning"
    method = (
        "`report` embeds one simulated rank with no thinning. Headless Chromium, without a GPU and at 1440 by 900, "
        f"pans its timeline once in each of {FRAMES} frames, zoomed in by {', '.join(map(str, ZOOMS))}. The figures "
        "are those of the slowest zoom, and the browser gives at most 60 frames a second. There is no peer."
    )

    def measure(self, setup: Setup) -> Row:
        # The other benchmarks need neither Selenium nor the tests' support.
        sys.path.append(str(Path(__file__).resolve().parents[2] / "tests/cli"))
        from support.browser import Browser
        from support.timeline_view import TimelineView

        flags = ["--timeline_ranks", "0", "--timeline_events", "10000000", "--rank_list", "0", "--no_cache"]
        output, profiles = setup.scratch / "panning", setup.profiles(self.preset)
        Command([str(setup.binary), "report", "-d", str(profiles), "-o", str(output), *flags], setup.scratch).wall_s()
        browser = Browser(output)
        try:
            browser.open(output / "cluster_analysis_output/report.html", "timeline")
            view = TimelineView(browser)
            if not (drawn := re.search("all ([0-9,]+) events are drawn", view.remarks())):
                raise BenchError(f"the timeline is not whole: {view.remarks()}")
            runs: dict[int, list[list[float]]] = {zoom: [] for zoom in ZOOMS}
            for zoom in ZOOMS * setup.repeat:
                view.press("0", *"w" * (zoom.bit_length() - 1))
                frames_ms, places = browser.driver.execute_async_script(PAN, FRAMES)
                if places < FRAMES / 2:
                    raise BenchError(f"only {places} different views were drawn in {FRAMES} frames")
                runs[zoom].append(frames_ms)
        finally:
            browser.close()
        rates = {zoom: [1000 * len(run) / sum(run) for run in own] for zoom, own in runs.items()}
        worst = min(ZOOMS, key=lambda zoom: median(rates[zoom]))
        rate = median(rates[worst])
        is_met = rate >= self.frames_per_s and int(drawn[1].replace(",", "")) >= 1_000_000
        return {
            "Events": drawn[1],
            "Frames a second": f"{rate:.1f} ({min(rates[worst]):.1f} to {max(rates[worst]):.1f})",
            "p95 of a frame, ms": f"{quantiles([ms for run in runs[worst] for ms in run], n=20)[-1]:.1f}",
            "Target": verdict(f"{self.frames_per_s:g} a second, of a million events", is_met),
        }
