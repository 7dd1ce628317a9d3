"""Driving the page's timeline as a reader does, and reading its pixels."""

from typing import Any

from .browser import Browser, until

CANVAS = ".timeline-stage canvas"
FIGURES = "Operators' figures"

# The middle of each part, in pixels from the top of the canvas, with two ranks shown.
RULER_Y, STEPS_Y = 12, 34


def lane_y(slot: int, lane: str) -> int:
    return 56 + 56 * slot + 16 * ["host", "device", "communication"].index(lane)


def row_y(slot: int, line: int) -> int:
    """Of a device operator's bar."""
    return 191 + 32 * line + 14 * slot


class TimelineView:
    """Times are in nanoseconds, as the ruler counts them."""

    def __init__(self, browser: Browser) -> None:
        self.browser = browser
        browser.find(".timeline-range[data-end]")

    def settle(self) -> None:
        """Waits until what was done has been painted, with any detail that it asked for."""
        painted = "await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
        script = f"return (async () => {{ {painted}; return document.querySelector('{CANVAS}').ariaBusy; }})()"
        until(lambda: self.browser.run(script) == "false", "the timeline")

    def span(self) -> tuple[float, float]:
        self.settle()
        shown = self.browser.run("return {...document.querySelector('.timeline-range').dataset}")
        return float(shown["start"]), float(shown["end"])

    def box(self) -> Any:
        return self.browser.run(f"return document.querySelector('{CANVAS}').getBoundingClientRect()")

    def x_of(self, time_ns: float) -> float:
        start, end = self.span()
        width = float(self.box()["width"])
        gutter = round(min(max(0.27 * width, 170), 360))
        return gutter + (time_ns - start) / (end - start) * (width - gutter)

    def mouse(self, kind: str, x: float, y: float, **more: Any) -> None:
        box = self.box()
        self.browser.cdp("Input.dispatchMouseEvent", type=kind, x=box["x"] + x, y=box["y"] + y, **more)

    def click(self, x: float, y: float) -> None:
        self.drag(x, x, y)

    def drag(self, from_x: float, to_x: float, y: float) -> None:
        self.mouse("mouseMoved", from_x, y)
        self.mouse("mousePressed", from_x, y, button="left", clickCount=1)
        self.mouse("mouseMoved", to_x, y, button="left", buttons=1)
        self.mouse("mouseReleased", to_x, y, button="left", clickCount=1)

    def press(self, *keys: str) -> None:
        self.browser.run(f"document.querySelector('{CANVAS}').focus()")
        self.browser.press(*keys)
        self.settle()

    def hover(self, time_ns: float, y: float) -> dict[str, Any]:
        self.mouse("mouseMoved", self.x_of(time_ns), y)
        return self.card()

    def card(self) -> dict[str, Any]:
        """Its name and facts, with exact numbers. Empty if none shows."""
        self.settle()
        script = """
            const card = document.querySelector(".timeline-card");
            if (card.hidden) return {};
            const facts = [...card.querySelectorAll("dd")].map((cell) =>
                [cell.previousSibling.textContent, "value" in cell.dataset ? +cell.dataset.value : cell.textContent]);
            return Object.fromEntries([["Name", card.querySelector(".name").textContent], ...facts]);"""
        return dict(self.browser.run(script))

    def class_at(self, time_ns: float, y: float) -> str | None:
        """The class whose full colour that pixel has."""
        script = f"""
            const pixel = document.querySelector("{CANVAS}").getContext("2d").getImageData(...arguments, 1, 1).data;
            const hex = "#" + [...pixel.slice(0, 3)].map((value) => value.toString(16).padStart(2, "0")).join("");
            const style = getComputedStyle(document.documentElement);
            return ["compute", "communication", "fused", "copy", "scheduling", "other"]
                .find((name) => style.getPropertyValue(`--${{name}}`).trim() === hex);"""
        found = self.browser.run(script, int(self.x_of(time_ns)), y)
        return str(found) if found else None

    def remarks(self) -> str:
        self.settle()
        return " ".join(self.browser.texts(".timeline-remarks li"))

    def choose(self, menu: str, option: str) -> None:
        self.browser.click(f'select[data-key="{menu}"] option', option)

    def figures(self) -> list[dict[str, Any]]:
        """From every page of the table."""
        rows = self.browser.table(FIGURES)
        turn = """const next = [...document.querySelectorAll("#view-timeline button")]
                      .find((each) => each.textContent === "Next" && !each.disabled && !each.closest("[hidden]"));
                  next?.click(); return Boolean(next)"""
        while self.browser.run(turn):
            rows += self.browser.table(FIGURES)
        return rows
