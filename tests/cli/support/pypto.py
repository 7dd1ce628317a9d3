"""Writing simulated runs of a PyPTO kernel."""

from pathlib import Path

LOG = "bubble_analysis.log"

Time = float | str


def core(
    name: str, work: Time, wait: Time = 0, schedule: Time = 0, predecessor: Time | None = None, tasks: int = 1
) -> str:
    """One core's lines. Times are microseconds, printed as they are given; the waits add up by default."""
    predecessor = float(wait) - float(schedule) if predecessor is None else predecessor
    return (
        f"[{name}] Execute task num:{tasks}\n"
        f"    Core Total Work Time: {work}\n"
        f"    Total Wait Time: {wait}\n"
        f"    Wait Schedule Time: {schedule}\n"
        f"    Wait Predecessor Time: {predecessor}\n"
    )


def task(number: int, label: str, wait: Time) -> str:
    return f"    Task:{number}, label:{label}, wait:                     {wait}\n"


def write_run(folder: Path, *parts: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / LOG).write_text("".join(parts), "utf-8")
    return folder
