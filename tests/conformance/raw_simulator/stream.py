"""A stream of one device: queueing a task on the host, and logging its run."""

import random
import struct

from .capture import RUNTIME, Capture, device_count

# Kinds of queue entry, and of FFTS+ subtask.
CORE_ENTRY, AI_CPU_ENTRY, EVENT_ENTRY, NOTIFY_ENTRY, SDMA_ENTRY = 0, 1, 4, 7, 11
NOTIFY_SUBTASK, MIX_SUBTASK, SDMA_SUBTASK = 3, 6, 8

_STARS_MAGIC = 0x6BD3
_FLIP, _LAST_TASK = 98, 65534
_SCHEDULING = {"cube": 0, "vector": 1, "mix": 4}


class Stream:
    def __init__(self, capture: Capture, device: int, number: int, first_task: int = 0) -> None:
        self.capture, self.device, self.number = capture, device, number
        self.free_ns = 0  # when its last task ends
        self._next_task, self._flips, self._last_run = first_task, 0, -1

    def queue(self, thread: int, time_ns: int, task_type: str, binary: int = 0, aging: bool = True) -> int:
        """Returns the task's id."""
        if self._next_task > _LAST_TASK:
            self._next_task, self._flips = 0, self._flips + 1
            flip = struct.pack("<HHHHQQ", self.device, self.number, 0, self._flips, _FLIP, 0)
            self.capture.host_record("compact.task_track", RUNTIME, thread, time_ns - 10, flip)
        task, self._next_task = self._next_task, self._next_task + 1
        body = struct.pack("<HHIQQ", self.device, self.number, task, self.capture.type(RUNTIME, task_type), binary)
        self.capture.host_record("compact.task_track", RUNTIME, thread, time_ns, body, aging)
        return task

    def run(self, task: int, entry: int, start_ns: int, end_ns: int) -> None:
        self._pass(task, start_ns)
        for kind, time_ns in ((0, start_ns), (1, end_ns)):
            self._log(kind | entry << 10, task, time_ns, b"")
        self.free_ns = end_ns

    def run_subtask(self, task: int, context: int, subtask: int, start_ns: int, end_ns: int) -> None:
        for kind, time_ns in ((34, start_ns), (35, end_ns)):
            self._log(kind, task, time_ns, struct.pack("<HHH", subtask, context, 4 << 13))

    def count(self, task: int, core: str, end_ns: int, rng: random.Random, vector_blocks: int = 0) -> None:
        """The task's counters, and for a mixed one those of its blocks on the vector cores."""
        for block in range(1 + vector_blocks):
            cycles, end = rng.randrange(100_000, 900_000), device_count(self.device, end_ns)
            head = (41 if block else 40, _STARS_MAGIC, self.number, task, MIX_SUBTASK * (core == "mix"), 0)
            values = (rng.randrange(1, 90_000) for _ in range(8))
            scheduling = _SCHEDULING[core] << 13 | (block > 0)
            record = struct.pack("<4H8x3H10xQ8x10Q", *head, scheduling, cycles, *values, end - 1, end)
            self.capture.device_record(self.device, "ffts_profile", record)

    def mark(self, mark: int, time_ns: int) -> None:
        self._trace(10, time_ns, struct.pack("<QQHHHH", mark, 2**32 - 1, self.number, 0, 11, 0))

    def _pass(self, task: int, time_ns: int) -> None:
        if task == 0 and self._last_run == _LAST_TASK:
            self._trace(14, time_ns - 20, struct.pack("<HHHH16x", self.number, self._flips, _FLIP, 0))
        self._last_run = task

    def _trace(self, kind: int, time_ns: int, body: bytes) -> None:
        head = struct.pack("<BBHIQ", 1, kind, 40, 0, device_count(self.device, time_ns))
        self.capture.device_record(self.device, "ts_track", head + body)

    def _log(self, kind: int, task: int, time_ns: int, body: bytes) -> None:
        head = struct.pack("<4HQ", kind, _STARS_MAGIC, self.number, task, device_count(self.device, time_ns))
        self.capture.device_record(self.device, "stars_soc", (head + body).ljust(64, b"\0"))
