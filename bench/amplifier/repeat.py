"""Writing the copies, one period after another."""

import json
from collections import Counter, defaultdict
from pathlib import Path

from .records import Record, StreamKey, flip_record, u64
from .series import Series, UnusableCapture, load

_GAP_US, _TASK_IDS = 2000, 65536


class _Survey:
    """What the source spans: in time on each clock, in task ids on each stream, and in marks and steps."""

    def __init__(self, series: list[Series]) -> None:
        times: dict[int | None, list[int]] = defaultdict(list)
        self.tasks: dict[StreamKey, list[int]] = defaultdict(list)
        self.last_task: dict[tuple[int | None, StreamKey | None], int] = {}
        self.threads: dict[StreamKey, int] = {}
        self.serials: Counter[str] = Counter()
        for one in series:
            for record in one.records:
                times[one.device] += record.times.values()
                if record.serial:
                    at, name = record.serial
                    self.serials[name] = max(self.serials[name], u64(record.raw, at) + 1)
                if record.stream and not record.is_flip:
                    self.tasks[record.stream].append(record.task)
                    key = one.device, record.stream
                    self.last_task[key] = max(self.last_task.get(key, 0), record.time)
                    if one.device is None:
                        self.threads[record.stream] = u64(record.raw, 8) & 0xFFFFFFFF
        mhz = {one.device: one.mhz for one in series}
        self.first = {device: min(found) for device, found in times.items()}
        self.period_us = _GAP_US + int(max((max(found) - min(found)) / mhz[device] for device, found in times.items()))

    def is_closing(self, one: Series, record: Record) -> bool:
        """A flip after its stream's last task, which only the last copy keeps."""
        return record.is_flip and record.time > self.last_task.get((one.device, record.stream), 0)


def amplify(source: Path, target: Path, api_records: int, slice_bytes: int = 2 << 20) -> int:
    """Returns the number of copies."""
    series, static = load(source, target, slice_bytes)
    if not (per_copy := sum(len(one.records) for one in series if one.kind == "api_event.data")):
        raise UnusableCapture("the source has no API records to repeat")
    copies, survey = -(-api_records // per_copy), _Survey(series)
    # A stream that flips inside the source keeps its ids, and flips again after every copy.
    flipping = {r.stream for one in series for r in one.records if r.is_flip and not survey.is_closing(one, r)}
    moving = {
        stream: (max(ids), max(ids) - min(ids) + 1) for stream, ids in survey.tasks.items() if stream not in static
    }
    offsets: Counter[StreamKey | None] = Counter()
    flips: Counter[StreamKey] = Counter()
    for copy in range(copies):
        wrapped = {}
        for stream, (top, stride) in moving.items() if copy else ():
            offsets[stream] += _TASK_IDS if stream in flipping else stride
            if top + offsets[stream] >= _TASK_IDS - 1:
                offsets[stream] = 0
                wrapped[stream] = flips[stream] = flips[stream] % (_TASK_IDS - 2) + 1
        for one in series:
            shift = round(copy * survey.period_us * one.mhz)
            _write_flips(one, survey, wrapped, shift)
            for record in one.records:
                if copy == copies - 1 or not survey.is_closing(one, record):
                    serials = copy * survey.serials[record.serial[1]] if record.serial else 0
                    one.write(record.moved(shift, offsets[record.stream], serials))
    for one in series:
        one.flush()
    _move_end(target, (copies - 1) * survey.period_us)
    return copies


def _write_flips(one: Series, survey: _Survey, numbers: dict[StreamKey, int], shift: int) -> None:
    if one.kind != "ts_track.data" and one.stem.name != "aging.compact.task_track":
        return
    for stream, number in numbers.items():
        if (one.device, stream) in survey.last_task:
            time = survey.first[one.device] + shift - round(_GAP_US / 2 * one.mhz)
            one.write(flip_record(one.device is None, stream, time, number, survey.threads.get(stream, 0)))


def _move_end(target: Path, later_us: int) -> None:
    for path in target.glob("*/end_info*"):
        if path.suffix != ".done":
            end = json.loads(path.read_text())
            for key, scale in (("collectionTimeEnd", 1), ("clockMonotonicRaw", 1000)):
                end[key] = str(int(end[key]) + later_us * scale)
            path.write_text(json.dumps(end, separators=(",", ":")))
            Path(f"{path}.done").write_text(f"filesize:{path.stat().st_size}\n")
