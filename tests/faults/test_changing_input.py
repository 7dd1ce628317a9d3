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
UNCACHED = ("spilling", "export")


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


def victim_and_other(scene, pattern, folder):
    """The scene's file, and its like from another seed."""
    scene.workload.provide(folder / "other", 2)
    victim, other = (min(each.glob(pattern)) for each in (scene.root / "input", folder / "other"))
    assert victim.read_bytes() != other.read_bytes()
    return victim, other


def count_reads(scene, victim):
    counter = Change(victim)
    scene.run(Judge(["read"], counter))
    return counter.reads


def run_with_change(scene, victim, latest, act, command=None):
    """Returns the moment and the ending. A run that had to wait reads more at a time, so the moment may be earlier."""
    for moment in range(latest, -1, -1):
        scene.reset("input")
        change = Change(victim, moment, act)
        ending = scene.run(Judge(["read"], change), command)
        if change.reads > moment:
            return moment, ending
    pytest.fail(f"{victim.name} was never read: {ending.said}")


@pytest.mark.parametrize("change", [shrink, replace, overwrite])
@pytest.mark.parametrize(("workload", "pattern"), VICTIMS)
def test_an_input_changes_while_it_is_read(scenes, tally, tmp_path, workload, pattern, change):
    scene = scenes(workload)
    victim, other = victim_and_other(scene, pattern, tmp_path)
    reads = count_reads(scene, victim)

    scene.reset("input")
    change(victim, other)
    settled, settled_state = scene.run(), scene.state()  # what the changed file gives when it lies still
    for latest in chosen(reads, 6 if IS_FULL else 1, workload, pattern):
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


@pytest.mark.parametrize(("workload", "pattern"), [victim for victim in VICTIMS if victim[0] not in UNCACHED])
def test_an_input_that_is_put_back_has_its_own_results(scenes, tally, tmp_path, workload, pattern):
    """What was read from its stand-in must not be cached under its size and time."""
    scene = scenes(workload)
    victim, other = victim_and_other(scene, pattern, tmp_path)
    original = shutil.copy2(victim, tmp_path / "original")
    for latest in range(min(count_reads(scene, victim), 6 if IS_FULL else 2)):
        moment, ending = run_with_change(scene, victim, latest, lambda: replace(victim, other))
        shutil.copy2(original, victim)
        tally.add(f"read {moment}", ending.code, scene.problems_of_next_run(), ending.said)
    tally.conclude()


def test_a_part_made_from_a_stand_in_stays_stale(scenes, tmp_path):
    scene, flags = scenes("summaries"), "-d IN -o OUT -m compute_op_sum --parts OUT/parts --no_cache"
    victim, other = victim_and_other(scene, "*/*/ascend_pytorch_profiler_1.db", tmp_path)
    original = shutil.copy2(victim, tmp_path / "original")
    _, mapped = run_with_change(scene, victim, 0, lambda: replace(victim, other), f"map {flags} --part 0/1")
    assert mapped.code == COMPLETE, mapped.said
    shutil.copy2(original, victim)
    reduced = scene.run(command=f"reduce {flags}")
    assert reduced.code == PARTIAL and "is stale" in reduced.said, reduced.said


def test_an_archive_that_is_replaced_while_it_is_unpacked_is_named(scenes, tmp_path):
    scene = scenes("archive")
    victim, other = victim_and_other(scene, "job.tar.gz", tmp_path)
    _, ending = run_with_change(scene, victim, 0, lambda: replace(victim, other))
    assert ending.code == FAILED and "job.tar.gz: it changed while it was unpacked" in ending.said, ending.said
