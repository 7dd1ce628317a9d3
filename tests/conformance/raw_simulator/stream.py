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

    def take_id(self) -> int:
        if self._next_task > _LAST_TASK:
            self._next_task, self._flips = 0, self._flips + 1
        self._next_task += 1
        return self._next_task - 1

    def has_just_wrapped(self, task: int) -> bool:
        return task == 0 and self._flips > 0

    def queue(self, thread: int, time_ns: int, task_type: str, binary: int = 0, aging: bool = True) -> int:
        """Returns the task's id."""
        if self.has_just_wrapped(task := self.take_id()):
            flip = struct.pack("<HHHHQQ", self.device, self.number, 0, self._flips, _FLIP, 0)
            self.capture.host_record("compact.task_track", RUNTIME, thread, time_ns - 10, flip)
        body = struct.pack("<HHIQQ", self.device, self.number, task, self.capture.type(RUNTIME, task_type), binary)
        self.capture.host_record("compact.task_track", RUNTIME, thread, time_ns, body, aging)
        return task

    def run(self, task: int, entry: int, start_ns: int, end_ns: int) -> None:
        self._pass(task, start_ns)
        for kind, time_ns in ((0, start_ns), (1, end_ns)):
            if not self.capture.has_hwts:
                self._log(kind | entry << 10, task, time_ns, b"")
            elif self.capture.chip == "910" and entry == AI_CPU_ENTRY:
                self._trace(12, time_ns, struct.pack("<3HB17x", self.number, task, entry, kind + 1))
            else:
                self._hwts_log(kind, 9 if entry == SDMA_ENTRY else entry, task, time_ns)
        self.free_ns = end_ns

    def run_subtask(self, task: int, context: int, subtask: int, start_ns: int, end_ns: int) -> None:
        for kind, time_ns in ((34, start_ns), (35, end_ns)):
            self._log(kind, task, time_ns, struct.pack("<HHH", subtask, context, 4 << 13))

    def count(self, task: int, core: str, end_ns: int, rng: random.Random, vector_blocks: int = 0) -> None:
        """The task's counters, and for a mixed one those of its blocks on the vector cores."""
        if self.capture.has_hwts:
            values = [rng.randrange(100_000, 900_000), 0, *(rng.randrange(1, 90_000) for _ in range(8))]
            record = struct.pack("<BxH2xH8x10QI28x", self._serial("aicore"), _STARS_MAGIC, task, *values, self.number)
            self.capture.device_record(self.device, "aicore.data", record)
            return
        for block in range(1 + vector_blocks):
            cycles, end = rng.randrange(100_000, 900_000), device_count(self.device, end_ns)
            head = (41 if block else 40, _STARS_MAGIC, self.number, task, MIX_SUBTASK * (core == "mix"), 0)
            values = [rng.randrange(1, 90_000) for _ in range(8)]
            scheduling = _SCHEDULING[core] << 13 | (block > 0)
            record = struct.pack("<4H8x3H10xQ8x10Q", *head, scheduling, cycles, *values, end - 1, end)
            self.capture.device_record(self.device, "ffts_profile.data", record)

    def mark(self, mark: int, time_ns: int) -> None:
        self.trace(mark, 2**32 - 1, 11, time_ns)

    def trace(self, index: int, model: int, tag: int, time_ns: int) -> None:
        self._trace(10, time_ns, struct.pack("<QQHHHH", index, model, self.number, 0, tag, 0))

    def _serial(self, kind: str) -> int:
        """The top four bits of the first byte count the records."""
        return self.capture.device_bytes(self.device, f"{kind}.data") // (64 if kind == "hwts" else 128) % 16 << 4

    def _hwts_log(self, kind: int, entry: int, task: int, time_ns: int) -> None:
        fields = (
            self._serial("hwts") | kind,
            entry,
            _STARS_MAGIC,
            task,
            device_count(self.device, time_ns),
            self.number,
        )
        self.capture.device_record(self.device, "hwts.data", struct.pack("<BBH2xHQI44x", *fields))

    def _pass(self, task: int, time_ns: int) -> None:
        if task == 0 and self._last_run == _LAST_TASK:
            self._trace(14, time_ns - 20, struct.pack("<HHHH16x", self.number, self._flips, _FLIP, 0))
        self._last_run = task

    def _trace(self, kind: int, time_ns: int, body: bytes) -> None:
        head = struct.pack("<BBHIQ", 1, kind, 40, 0, device_count(self.device, time_ns))
        self.capture.device_record(self.device, "ts_track.data", head + body)

    def _log(self, kind: int, task: int, time_ns: int, body: bytes) -> None:
        head = struct.pack("<4HQ", kind, _STARS_MAGIC, self.number, task, device_count(self.device, time_ns))
        self.capture.device_record(self.device, "stars_soc.data", (head + body).ljust(64, b"\0"))
