"""An input that shrinks or is replaced while it is read gives the old file's results, the new one's, or an error."""

import os
import shutil
from pathlib import Path

import pytest

from share import IS_FULL, chosen
from supervisor import Judge
from support.tool import COMPLETE, FAILED, PARTIAL

pytestmark = pytest.mark.slow


def shrink(victim, other):
    os.truncate(victim, victim.stat().st_size // 2)


def replace(victim, other):
    """As rsync does."""
    Path(shutil.copy(other, victim.with_name(".incoming"))).replace(victim)


def overwrite(victim, other):
    """As cp does."""
    shutil.copyfile(other, victim)


# The workload, and the file of it that changes.
VICTIMS = [
    ("summaries", "*/*/ascend_pytorch_profiler_1.db"),
    ("spilling", "*/*/ascend_pytorch_profiler_1.db"),
    ("workers", "*/*/ascend_pytorch_profiler_1.db"),
    ("text", "*/*/communication.json"),
    ("text_summaries", "*/*/kernel_details.csv"),
    ("text_summaries", "*/*/trace_view.json"),
    ("archive", "job.tar.gz"),
    ("export", "**/host/data/*api_event*slice_0"),
    ("export", "**/device_*/data/stars_soc*slice_0"),
]


class Change:
    """Acts just before the read numbered `moment` of the victim."""

    def __init__(self, victim, moment=None, act=None):
        self.victim, self.moment, self.act, self.reads = str(victim), moment, act, 0

    def __call__(self, call):
        if call.subject == self.victim:
            if self.reads == self.moment:
                self.act()
            self.reads += 1
        return 0


def run_with_change(scene, victim, latest, act):
    """Returns the moment and the ending. A run that had to wait reads more at a time, so the moment may be earlier."""
    for moment in range(latest, -1, -1):
        scene.reset("input")
        change = Change(victim, moment, act)
        ending = scene.run(Judge(["read"], change))
        if change.reads > moment:
            return moment, ending
    pytest.fail(f"{victim.name} was never read: {ending.said}")


@pytest.mark.parametrize("change", [shrink, replace, overwrite])
@pytest.mark.parametrize(("workload", "pattern"), VICTIMS)
def test_an_input_changes_while_it_is_read(scenes, tally, tmp_path, workload, pattern, change):
    scene = scenes(workload)
    scene.workload.provide(tmp_path / "other", 2)
    victim, other = (min(folder.glob(pattern)) for folder in (scene.root / "input", tmp_path / "other"))
    assert victim.read_bytes() != other.read_bytes()
    counter = Change(victim)
    scene.run(Judge(["read"], counter))

    scene.reset("input")
    change(victim, other)
    settled, settled_state = scene.run(), scene.state()  # what the changed file gives when it lies still
    for latest in chosen(counter.reads, 6 if IS_FULL else 1, workload, pattern):
        moment, ending = run_with_change(scene, victim, latest, lambda: change(victim, other))
        state, problems = scene.state(), []
        if ending.code in (FAILED, PARTIAL):
            names = [victim.name, victim.relative_to(scene.root / "input").parts[0]]
            problems += [] if any(name in ending.said for name in names) else ["the file is not named"]
            problems += ["earlier output changed"] if ending.code == FAILED and state != scene.before else []
        elif ending.code != COMPLETE:
            problems.append(f"exit code {ending.code}")
        elif state != scene.after and (state, ending.code) != (settled_state, settled.code):
            problems.append("the results are of neither the old file nor the new")
        if settled.code == COMPLETE:  # nothing of the old file may linger in the cache
            problems += scene.problems_of_next_run(settled_state)
        tally.add(f"read {moment}", ending.code, problems, ending.said)
    tally.conclude()
