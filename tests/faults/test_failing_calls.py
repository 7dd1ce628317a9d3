"""Whichever call of a run fails, and whenever it is killed, no output is torn and the next run is right."""

import errno
import math
import os
import signal
from dataclasses import dataclass

import pytest

from share import IS_FULL, chosen
from supervisor import KILL, Judge
from support.tool import binary
from workloads import WORKLOADS

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("workload", [each.name for each in WORKLOADS])]

KILLS = 200
SQLITES_WORDS = ["disk I/O error", "disk is full", "is the disk full"]
IS_SANITIZED = b"__asan_init" in binary().read_bytes()


@dataclass(frozen=True)
class Fault:
    kinds: tuple[str, ...]
    verdict: int
    times: float = 1  # of those calls, how many in a row


class Injection:
    """Strikes from the call numbered `first` on, of those that touch the scene."""

    def __init__(self, scene, fault, first):
        self.root, self.fault, self.first = str(scene.root), fault, first
        self.seen, self.struck = 0, None

    def __call__(self, call):
        if call.kind != "allocate" and not call.subject.startswith(self.root):
            return 0
        self.seen += 1
        if not self.first < self.seen <= self.first + self.fault.times:
            return 0
        self.struck = self.struck or str(call).replace(self.root, "")
        return self.fault.verdict


def strikes(scene, fault, wanted):
    """Runs the workload once for each chosen call, and yields that call with the ending."""
    scene.reset()
    counter = Injection(scene, fault, math.inf)
    assert scene.run(Judge(fault.kinds, counter)).code == 0 and scene.state() == scene.after
    for number in chosen(counter.seen, wanted, scene.workload.name, fault):
        for first in (number, 0):  # threads may make fewer calls this time, but never none
            scene.reset()
            injection = Injection(scene, fault, first)
            ending = scene.run(Judge(fault.kinds, injection))
            if injection.struck:
                yield f"call {first}, {injection.struck}", ending
                break


def try_failing(scene, tally, fault, *other_causes):
    for call, ending in strikes(scene, fault, 10**6 if IS_FULL else 2):
        problems = scene.problems_after_failure(ending, [os.strerror(fault.verdict), *other_causes])
        tally.add(call, ending.code, problems + scene.problems_of_next_run(), ending.said)
    tally.conclude()


def test_a_write_fails(scenes, workload, tally):
    try_failing(scenes(workload), tally, Fault(("write", "create"), errno.EIO), *SQLITES_WORDS)


def test_a_rename_or_removal_fails(scenes, workload, tally):
    try_failing(scenes(workload), tally, Fault(("rename", "remove"), errno.EIO), *SQLITES_WORDS)


def test_a_sync_fails(scenes, workload, tally):
    try_failing(scenes(workload), tally, Fault(("sync",), errno.EIO), *SQLITES_WORDS)


def test_the_disk_fills_and_stays_full(scenes, workload, tally):
    try_failing(scenes(workload), tally, Fault(("write", "create"), errno.ENOSPC, math.inf), *SQLITES_WORDS)


@pytest.mark.skipif(IS_SANITIZED, reason="the sanitizer has its own allocator")
def test_a_large_allocation_fails(scenes, workload, tally):
    """Twice in a row, since malloc tries again."""
    try_failing(scenes(workload), tally, Fault(("allocate",), errno.ENOMEM, 2), "out of memory")


def test_it_is_killed(scenes, workload, tally):
    scene, fault = scenes(workload), Fault(("write", "create", "rename", "remove", "sync"), KILL)
    for call, ending in strikes(scene, fault, math.ceil(KILLS / len(WORKLOADS)) if IS_FULL else 3):
        assert ending.code == -signal.SIGKILL
        tally.add(call, ending.code, scene.problems_after_kill() + scene.problems_of_next_run(), ending.said)
    tally.conclude()
