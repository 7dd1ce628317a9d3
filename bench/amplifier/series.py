"""Reading the source's slices, and writing the target's."""

import json
import re
import shutil
import struct
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from .records import DEVICE_SIZES, HOST_SIZES, STARS_KINDS, Record, StreamKey, u16

_SLICE = re.compile(r"(.+)\.slice_(\d+)$")
_PLATFORMS = ("5", "7")


class UnusableCapture(Exception):
    """The source cannot be enlarged."""


@dataclass
class Series:
    """All slices of one kind of record in one folder."""

    stem: Path
    kind: str
    device: int | None
    mhz: float
    slice_bytes: int
    records: list[Record]
    _pending: bytearray = field(default_factory=bytearray)
    _slices: int = 0
    _written: int = 0

    def write(self, raw: bytearray) -> None:
        if self.kind in STARS_KINDS:  # these count themselves, in four bits
            struct.pack_into("<H", raw, 0, u16(raw, 0) & ~0x3C0 | self._written % 16 << 6)
        if len(self._pending) + len(raw) > self.slice_bytes:
            self.flush()
        self._pending += raw
        self._written += 1

    def flush(self) -> None:
        if self._pending:
            name = f"{self.stem}.slice_{self._slices}"
            Path(name).write_bytes(self._pending)
            Path(f"{name}.done").write_text(f"filesize:{len(self._pending)}\nstarttime:0\nendtime  :0\n")
            self._slices, self._pending = self._slices + 1, bytearray()


def _slices_in(part: Path) -> dict[str, bytes]:
    numbered = defaultdict(list)
    for path in part.glob("data/*"):
        if match := _SLICE.match(path.name):
            numbered[match[1]].append((int(match[2]), path))
    return {stem: b"".join(path.read_bytes() for _, path in sorted(paths)) for stem, paths in sorted(numbered.items())}


def _mhz_of(part: Path) -> float:
    info = json.loads(next(path for path in part.glob("info.json*") if path.suffix != ".done").read_text())
    if info["platform_version"] not in _PLATFORMS:
        raise UnusableCapture(f"platform {info['platform_version']} is not supported")
    return float(
        info["CPU"][-1]["Frequency"] or 1000 if part.name == "host" else info["DeviceInfo"][0]["hwts_frequency"]
    )


def load(source: Path, target: Path, slice_bytes: int) -> tuple[list[Series], set[StreamKey]]:
    """Copies what stays the same. Returns the series to repeat, and the streams of graphs, whose ids stay."""
    host = _slices_in(source / "host")
    wide_streams = host.get("unaging.compact.expand_stream_spec", b"")[24:25] == b"\1"
    graph = host.get("unaging.compact.task_track", b"")
    static: set[StreamKey] = {(u16(graph, at + 24), u16(graph, at + 26)) for at in range(0, len(graph) - 63, 64)}
    series = []
    for part in [source / "host", *sorted(source.glob("device_*"))]:
        device, mhz = None if part.name == "host" else int(part.name.removeprefix("device_")), _mhz_of(part)
        data_folder = target / part.name / "data"
        data_folder.mkdir(parents=True)
        kept = [path for path in part.iterdir() if path.is_file()]
        for stem, data in (host if device is None else {f"ts_track.data.{device}": b""} | _slices_in(part)).items():
            kind = stem.partition(".")[2] if device is None else stem.rpartition(".")[0]
            size = (HOST_SIZES if device is None else DEVICE_SIZES).get(kind)
            if not size or (static and stem.startswith("unaging.")):
                kept += part.glob(f"data/{stem}.slice_*")
                continue
            starts = range(len(data) % size, len(data), size)
            records = [Record(data[at : at + size], kind, device, wide_streams) for at in starts]
            series.append(Series(data_folder / stem, kind, device, mhz, slice_bytes, records))
        for path in kept:
            shutil.copyfile(path, target / path.relative_to(source))
    return series, static
