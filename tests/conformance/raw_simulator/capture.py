"""One process's PROF_ folder: its clocks, dictionaries, small files and slices."""

import hashlib
import json
import struct
from collections import defaultdict
from pathlib import Path

# Simulated times are nanoseconds from the start of the capture, in multiples of a device's count.
START_NS = 1_780_000_000_000_000_000
HOST_NS_A_COUNT, DEVICE_NS_A_COUNT = 10, 20
DEVICE_MONOTONIC_NS = 3_000_000_000_000
PLATFORMS = {"910B": 5, "910": 1, "310P": 4}
ACL, MODEL, NODE, HCCL, RUNTIME = 20000, 15000, 10000, 5500, 5000

_MONOTONIC_NS = 5_000_000_000_000
_HOST_COUNT, _DEVICE_COUNT = 700_000_000_000, 90_000_000_000
_HOST_MAGIC = 0x5A5A
_FIRST_TYPES = {ACL: 0x30000, MODEL: 1, NODE: 5, HCCL: 0x10001, RUNTIME: 100}

# The cube's group, its events, and those of the vector core.
METRICS = {
    "PipeUtilization": ("PipeUtilizationExct", "416 417 9 302 c 303 54 55", "8 a 9 b c d 54 55"),
    "ArithmeticUtilization": ("", "49 4a 4b 4c 4d 4e 4f", ""),
    "Memory": ("", "15 16 31 32 f 10 12 13", ""),
    "MemoryL0": ("", "1b 1c 21 22 27 28 29 2a", ""),
    "MemoryUB": ("", "10 13 37 38 3d 3e 43 44", ""),
    "ResourceConflictRatio": ("", "64 65 66", ""),
    "L2Cache": ("", "500 502 504 506 508 50a", ""),
    "MemoryAccess": ("", "32 3d 3e 206 20c 50c 50d 50e", ""),
}


def host_count(time_ns: int) -> int:
    return _HOST_COUNT + time_ns // HOST_NS_A_COUNT


def device_count(device: int, time_ns: int) -> int:
    return _DEVICE_COUNT * (device + 1) + time_ns // DEVICE_NS_A_COUNT


class Capture:
    def __init__(self, rank: int, devices: list[int], level: int, metrics: str, chip: str, version: str) -> None:
        self.rank, self.devices, self.level, self.metrics = rank, devices, level, metrics
        self.chip, self.version, self.pid = chip, version, 4000 + rank
        self.has_hwts = chip != "910B"
        self._hashes: dict[str, int] = {}
        self._types: dict[tuple[int, str], int] = {}
        self._series: dict[tuple[int | None, str], bytearray] = defaultdict(bytearray)
        self._sizes: dict[str, int] = {}

    def hash(self, text: str) -> int:
        if text not in self._hashes:
            self._hashes[text] = int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "little")
        return self._hashes[text]

    def type(self, level: int, name: str) -> int:
        return self._types.setdefault((level, name), _FIRST_TYPES[level] + len(self._types))

    def api(self, level: int, name: str, thread: int, start_ns: int, end_ns: int, item: int = 0) -> None:
        self._add_call(level, name, thread, host_count(start_ns), host_count(end_ns), item)

    def event(self, level: int, name: str, thread: int, time_ns: int, item: int) -> None:
        self._add_call(level, name, thread, host_count(time_ns), 2**64 - 1, item)

    def host_record(self, kind: str, level: int, thread: int, time_ns: int, body: bytes, aging: bool = True) -> None:
        head = struct.pack("<HHIIIQ", _HOST_MAGIC, level, 0, thread, len(body), host_count(time_ns))
        size = {"compact": 64, "additional": 256, "variable": 0}[kind.split(".")[0]]
        self._add_host(kind, (head + body).ljust(size, b"\0"), aging)

    def device_record(self, device: int, kind: str, record: bytes) -> None:
        self._series[device, f"{kind}.{device}"] += record

    def device_bytes(self, device: int, kind: str) -> int:
        return len(self._series[device, f"{kind}.{device}"])

    def device_line(self, device: int, kind: str, header: str, line: str) -> None:
        is_first = not self.device_bytes(device, kind)
        self.device_record(device, kind, (f"{header}\n" * is_first + f"{line}\n").encode())

    def write(self, folder: Path, end_ns: int, slice_bytes: int) -> None:
        for device in (None, *self.devices):
            self._write_setup(folder, device, end_ns)
        dictionaries = {
            "hash_dic": "".join(f"{number}:{text}\n" for text, number in self._hashes.items()),
            "type_info_dic": "".join(f"{level}_{number}:{name}\n" for (level, name), number in self._types.items()),
        }
        for name, text in dictionaries.items():
            _write_marked(folder / f"host/data/unaging.additional.{name}.slice_0", text.encode())
        for (device, stem), data in self._series.items():
            # The host's slices end with a record. A device's need not.
            size = self._sizes.get(stem, 1)
            step = max(1, slice_bytes // size) * size
            for number, at in enumerate(range(0, len(data), step)):
                _write_marked(folder / _part(device) / f"data/{stem}.slice_{number}", bytes(data[at : at + step]))

    def _add_call(self, level: int, name: str, thread: int, begin: int, end: int, item: int) -> None:
        record = struct.pack("<HHIIIQQQ", _HOST_MAGIC, level, self.type(level, name), thread, 0, begin, end, item)
        self._add_host("api_event.data", record, True)

    def _add_host(self, kind: str, record: bytes, aging: bool) -> None:
        stem = f"{'aging' if aging else 'unaging'}.{kind}"
        self._series[None, stem] += record
        self._sizes[stem] = len(record)

    def _write_setup(self, folder: Path, device: int | None, end_ns: int) -> None:
        part, suffix = folder / _part(device), "" if device is None else f".{device}"
        (part / "data").mkdir(parents=True)
        chip = {"id": device, "hwts_frequency": "50", "aic_frequency": "1800", "aiv_frequency": "1800"}
        info = {
            "platform_version": str(PLATFORMS[self.chip]), "drvVersion": 467992, "pid": str(self.pid),
            "pid_name": "simulated", "rank_id": self.rank, "hostname": "simulated",
            "hostUid": str(1000 + self.rank // 8), "version": self.version,
            "devices": suffix[1:], "memoryTotal": 1, "netCard": [], "jobInfo": "NA", "cpuNums": 1,
            "CPU": [{"Frequency": "100.000000"}],
            "DeviceInfo": [] if device is None else [chip | {"ai_core_num": 20, "aiv_num": 40}],
        }  # fmt: skip
        group, events, vector_events = METRICS[self.metrics]
        if self.has_hwts:  # its one kind of core counts what the 910B's vector core does
            group, events = "", vector_events or events
        devices = suffix[1:] or "64"  # the number that stands for the host
        sample: dict[str, object] = {"prof_level": f"level{self.level}", "devices": devices}
        sample |= {"llc_profiling": "read", "hbm_profiling_events": "read,write"}
        cores = (("ai_core", group or self.metrics, events), ("aiv", self.metrics, vector_events or events))
        for core, name, numbers in cores:
            sample[f"{core}_profiling"], sample[f"{core}_profiling_mode"] = "on", "task-based"
            sample[f"{core}_metrics"], sample[f"{core.replace('_', '')}_sampling_interval"] = name, 10
            sample[f"{core}_profiling_events"] = ",".join(f"0x{number}" for number in numbers.split())
        clock = "clock_monotonic_raw: {}\ncntvct: {}\n".format
        files = {
            f"info.json{suffix}": json.dumps(info),
            "sample.json": json.dumps(sample),
            f"start_info{suffix}": _moment("Begin", 0),
            f"end_info{suffix}": _moment("End", end_ns),
            f"host_start.log{suffix}": f"[{'Host' if device is None else f'Device{device}'}]\n"
            f"{clock(_MONOTONIC_NS, host_count(0))}cntvct_diff: 0\n",
        }
        if device is not None:
            files[f"dev_start.log{suffix}"] = clock(DEVICE_MONOTONIC_NS, device_count(device, 0))
        for name, text in files.items():
            _write_marked(part / name, text.encode())


def _part(device: int | None) -> str:
    return "host" if device is None else f"device_{device}"


def _moment(edge: str, time_ns: int) -> str:
    blank = {f"collection{what}{when}": "" for what in ("Time", "Date") for when in ("Begin", "End")}
    known = {f"collectionTime{edge}": (START_NS + time_ns) // 1000, "clockMonotonicRaw": _MONOTONIC_NS + time_ns}
    return json.dumps(blank | {key: str(value) for key, value in known.items()})


def _write_marked(path: Path, data: bytes) -> None:
    path.write_bytes(data)
    path.with_name(path.name + ".done").write_text(f"filesize:{len(data)}\n")
