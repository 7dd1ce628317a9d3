"""What a device samples at intervals. Every rate grows by a fixed amount from one sample to the next."""

import struct

from .capture import DEVICE_MONOTONIC_NS, START_NS, Capture, host_count

# msprof keeps these times in doubles, which hold multiples of 256 ns exactly.
PERIOD_NS, COUNT = 320_000, 12
HBM_ACCESSES, HCCS_BYTES, PCIE_BYTES_US, PORT_BYTES_S = 100_000, 2_621_440, 100, 1_310_720_000
PORT_MEGABITS_S = 200_000
_CACHE_EVENTS = (0x00, 0x01, 0x02, 0x13, 0x20, 0x22, 0x34, 0x36)
_CACHE_COUNTS = (3000, 2000, 400, 300, 1500, 200, 500, 100)
_PORT_HEADER = "Time Bandwidth rxPacket/s rxByte/s rxPackets rxBytes rxErrors rxDropped txPacket/s txByte/s ..."


def _stamp(time_ns: int) -> str:
    seconds, rest_ns = divmod(DEVICE_MONOTONIC_NS + time_ns, 10**9)
    return f"{seconds}:{rest_ns:09}"


def _add_memory(capture: Capture, device: int, n: int, time_ns: int) -> None:
    time_us, is_new = time_ns // 1000, capture.version == "2.0"
    for owner, kind in enumerate(("npu_mem.app", "npu_mem.data")):
        head = (0, owner, time_us) if is_new else (time_us, owner, 0)
        capture.device_record(device, kind, struct.pack("<IIQQQ", *head, 4096 * n, (owner + 1) * n << 30))
    for module in (3, 7, 33):
        record = struct.pack("<IIQQ", module, 0, host_count(time_ns), module * n << 20)
        capture.device_record(device, "npu_module_mem.data", record)
    for unit in range(4):
        for event in (0, 1):
            count = HBM_ACCESSES * n * (unit + 1) + event
            new = struct.pack("<IIIIQQ", 0, 0, event, unit, count, START_NS + time_ns)
            capture.device_record(
                device, "hbm.data", new if is_new else struct.pack("<QQII", time_us, count, event, unit)
            )
        for event, count in zip(_CACHE_EVENTS, _CACHE_COUNTS, strict=True):
            new = struct.pack("<IIIIQ", 0, count * n + unit, event, unit, START_NS + time_ns)
            old = struct.pack("<QQII", time_us, count * n + unit, event, unit)
            capture.device_record(device, "llc.data", new if is_new else old)


def _add_links(capture: Capture, device: int, n: int, time_ns: int) -> None:
    total = HCCS_BYTES * n * (n + 1) // 2 * (n < COUNT)  # the last finds the counters reset
    capture.device_line(device, "hccs.data", "Time TxAmount RxAmount", f"{_stamp(time_ns)} {total} {2 * total}")
    figures = [PCIE_BYTES_US * n + 10 * kind + part for kind in range(7) for part in (0, 8, 4)]
    if n == COUNT:  # a period with no traffic
        figures[:2] = 2**20 - 1, 0
    capture.device_record(device, "pcie.data", struct.pack("<Q22I", DEVICE_MONOTONIC_NS + time_ns, 0, *figures))
    for kind in ("nic.data", "roce.data"):
        for port in (0, 1):
            sides = [
                f"{1000.5 * n} {PORT_BYTES_S * n * side}.25 {500 * n} {90_000 * n} {side} {port}" for side in (1, 2)
            ]
            line = f"{_stamp(time_ns)} {PORT_MEGABITS_S} {' '.join(sides)} {port}"
            capture.device_line(device, kind, _PORT_HEADER, line)


def add_samples(capture: Capture, device: int) -> None:
    for n in range(1, COUNT + 1):
        _add_memory(capture, device, n, n * PERIOD_NS)
        _add_links(capture, device, n, n * PERIOD_NS)
