"""Where a record's times and ids are, which is all that changes from copy to copy."""

import struct
from collections.abc import Callable

HOST_SIZES = {
    "api_event.data": 40,
    **{f"compact.{name}": 64 for name in "task_track node_basic_info node_attr_info hccl_op_info memcpy_info".split()},
    **{f"additional.{name}": 256 for name in "tensor_info context_id_info hccl_info fusion_op_info msproftx".split()},
}
DEVICE_SIZES = {"stars_soc.data": 64, "ffts_profile.data": 128, "ts_track.data": 40}
STARS_KINDS = ("stars_soc.data", "ffts_profile.data")

StreamKey = tuple[int | None, int]  # the device, and the stream

_EVENT, _HOST_FLIP, _DEVICE_FLIP, _STEP_TRACE = 2**64 - 1, 98, 14, 10
_pack_ids = struct.Struct("<HH").pack


def u16(raw: bytes | bytearray, at: int) -> int:
    return int.from_bytes(raw[at : at + 2], "little")


def u64(raw: bytes | bytearray, at: int) -> int:
    return int.from_bytes(raw[at : at + 8], "little")


def _stars_ids(raw: bytes, kind: str, wide_streams: bool) -> tuple[int, int, Callable[[int], bytes]]:
    """The stream, the task, and how to pack another task in the record's own form."""
    s, t = u16(raw, 4), u16(raw, 6)
    if wide_streams:
        if s & 0x8000 and not (kind == "stars_soc.data" and raw[1] >> 2 in (3, 4)):
            return (
                t & 0x7FFF,
                t & 0x8000 | s & 0x7FFF,
                lambda n: _pack_ids(0x8000 | n & 0x7FFF, n & 0x8000 | t & 0x7FFF),
            )
        return s & 0x7FFF, t, lambda n: _pack_ids(s, n)
    if s & 0x1000:
        return s & 0x7FF, t & 0x1FFF | s & 0xE000, lambda n: _pack_ids(s & 0x1FFF | n & 0xE000, t & 0xE000 | n & 0x1FFF)
    if s & 0x2000:
        return t & 0x7FF, s & 0xFFF | t & 0xF000, lambda n: _pack_ids(s & 0xF000 | n & 0xFFF, n & 0xF000 | t & 0xFFF)
    return s & 0x7FF, t, lambda n: _pack_ids(s, n)


class Record:
    def __init__(self, raw: bytes, kind: str, device: int | None, wide_streams: bool) -> None:
        self.raw, self.is_flip, self.task, self.task_at = raw, False, 0, 0
        self.stream: StreamKey | None = None
        self.serial: tuple[int, str] | None = None  # where it has the number of a mark or a step
        self.pack_task: Callable[[int], bytes] = struct.Struct("<H").pack
        times: tuple[int, ...] = (16,)
        if kind == "api_event.data" and u64(raw, 24) != _EVENT:
            times = (16, 24)
        elif kind == "compact.task_track":
            self._set_ids((u16(raw, 24), u16(raw, 26)), 28)
            self.is_flip = u64(raw, 32) == _HOST_FLIP
        elif kind == "additional.msproftx":
            times, self.serial = (16, 64, 72), (80, "mark")
        elif kind in STARS_KINDS:
            times = (8,) if kind == "stars_soc.data" else (112, 120)
            if raw[0] & 63 in (0, 1, 34, 35, 40, 41):
                stream, self.task, self.pack_task = _stars_ids(raw, kind, wide_streams)
                self.stream, self.task_at = (device, stream), 4
        elif kind == "ts_track.data":
            times, self.is_flip = (8,), raw[1] == _DEVICE_FLIP
            if raw[1] == _STEP_TRACE:
                self._set_ids((device, u16(raw, 32) & 0x7FF), 34)
                self.serial = (16, "mark" if u16(raw, 36) in (11, 12) else "step")
            elif raw[1] in (11, 12, _DEVICE_FLIP, 15):
                self._set_ids((device, u16(raw, 16) & 0x7FF), 22 if self.is_flip else 18)
        self.times = {at: u64(raw, at) for at in times if u64(raw, at)}
        self.time = next(iter(self.times.values()), 0)

    def _set_ids(self, stream: StreamKey, task_at: int) -> None:
        self.stream, self.task, self.task_at = stream, u16(self.raw, task_at), task_at

    def moved(self, counts: int, tasks: int, serials: int) -> bytearray:
        raw = bytearray(self.raw)
        for at, time in self.times.items():
            struct.pack_into("<Q", raw, at, time + counts)
        if self.serial:
            struct.pack_into("<Q", raw, self.serial[0], u64(raw, self.serial[0]) + serials)
        if tasks and not self.is_flip:
            ids = self.pack_task(self.task + tasks)
            raw[self.task_at : self.task_at + len(ids)] = ids
        return raw


def flip_record(on_host: bool, stream: StreamKey, time: int, number: int, thread: int) -> bytearray:
    if on_host:
        fields = (0x5A5A, 5000, 802, thread, 24, time, *stream, 0, number, _HOST_FLIP)
        return bytearray(struct.pack("<HHIIIQHHHHQ24x", *fields))
    return bytearray(struct.pack("<BBHIQHHHH16x", 1, _DEVICE_FLIP, 40, 0, time, stream[1], number, _HOST_FLIP, 0))
