"""What torch_npu writes beside the PROF_ folder."""

import json
import struct
from pathlib import Path

from .capture import host_count

_CONFIG = {
    "common_config": {"activities": ["ProfilerActivity.CPU", "ProfilerActivity.NPU"]},
    "experimental_config": {"_profiler_level": "Level1", "_export_type": ["db"]},
}
_DETAILS = {3: "half;half", 4: "64,128;64,129", 8: "model.py(12): forward;train.py(80): main"}


def _item(kind: int, value: bytes) -> bytes:
    return struct.pack("<HI", kind, len(value)) + value


class Framework:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._ranges, self._marks = bytearray(), bytearray()
        self._correlation = 0

    def operator(
        self, name: str, thread: int, start_ns: int, end_ns: int, sequence: int = -1, forward: int = 0
    ) -> None:
        """One with a sequence number also has inputs and a stack."""
        times = (host_count(start_ns), host_count(end_ns))
        fixed = struct.pack("<3q4QB?", *times, sequence, self._pid, thread, thread, forward, 0, 0)
        fields = {2: name} | (_DETAILS if sequence >= 0 else {})
        self._ranges += _item(1, fixed + b"".join(_item(kind, text.encode()) for kind, text in fields.items()))

    def hand_over(self, name: str, threads: tuple[int, int], times_ns: tuple[int, int, int, int]) -> None:
        """An entry of the task queue: the start and end of its enqueue, and of its dequeue."""
        self._correlation += 1
        for category in (0, 2, 1, 3) if self._correlation % 2 else (3, 2, 1, 0):  # they are written in any order
            time_ns = times_ns[category]
            fields = (host_count(time_ns), category, self._correlation, threads[category // 2], self._pid)
            self._marks += _item(2, struct.pack("<q4Q", *fields) + _item(1, name.encode()))

    def write(self, folder: Path, rank: int, ranks: int) -> None:
        (folder / "FRAMEWORK").mkdir(parents=True)
        (folder / "FRAMEWORK/torch.op_range").write_bytes(self._ranges)
        (folder / "FRAMEWORK/torch.op_mark").write_bytes(self._marks)
        info = {"rank_id": rank, "start_info": {"syscnt_enable": True}, "config": _CONFIG}
        (folder / f"profiler_info_{rank}.json").write_text(json.dumps(info))
        (folder / "profiler_metadata.json").write_text(json.dumps({"distributed_args": {"world_size": ranks}}))
