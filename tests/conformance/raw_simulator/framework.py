"""What torch_npu writes beside the PROF_ folder."""

import json
import struct
from pathlib import Path

from .capture import host_count


def _item(kind: int, value: bytes) -> bytes:
    return struct.pack("<HI", kind, len(value)) + value


class Framework:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._ranges, self._marks = bytearray(), bytearray()
        self._correlation = 0

    def operator(self, name: str, thread: int, start_ns: int, end_ns: int) -> None:
        fixed = struct.pack("<3q4QB?", host_count(start_ns), host_count(end_ns), -1, self._pid, thread, thread, 0, 0, 0)
        self._ranges += _item(1, fixed + _item(2, name.encode()))

    def hand_over(self, name: str, threads: tuple[int, int], times_ns: tuple[int, int, int, int]) -> None:
        """An entry of the task queue: the start and end of its enqueue, and of its dequeue."""
        self._correlation += 1
        for category, time_ns in enumerate(times_ns):
            fields = (host_count(time_ns), category, self._correlation, threads[category // 2], self._pid)
            self._marks += _item(2, struct.pack("<q4Q", *fields) + _item(1, name.encode()))

    def write(self, folder: Path, rank: int, ranks: int) -> None:
        (folder / "FRAMEWORK").mkdir(parents=True)
        (folder / "FRAMEWORK/torch.op_range").write_bytes(self._ranges)
        (folder / "FRAMEWORK/torch.op_mark").write_bytes(self._marks)
        info = {"rank_id": rank, "start_info": {"syscnt_enable": True}}
        (folder / f"profiler_info_{rank}.json").write_text(json.dumps(info))
        (folder / "profiler_metadata.json").write_text(json.dumps({"distributed_args": {"world_size": ranks}}))
