"""The thread that feeds one device: kernels, communication, copies and marks, each on the host and then on a stream."""

import itertools
import random
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from . import stream as entries
from .capture import ACL, HCCL, MODEL, NODE, RUNTIME, START_NS, Capture, host_count
from .framework import Framework
from .stream import Stream

NONE = 2**32 - 1
_GAP_NS = 200
# For each kind of core: the task's type, the node's, and the queue entry's.
_CORES = {
    "cube": ("KERNEL_AICORE", 0, entries.CORE_ENTRY),
    "vector": ("KERNEL_AIVEC", 2, entries.CORE_ENTRY),
    "mix": ("KERNEL_MIX_AIC", 4, entries.CORE_ENTRY),
    "cpu": ("KERNEL_AICPU", 1, entries.AI_CPU_ENTRY),
}


class Transfer(NamedTuple):
    """One of the small tasks of a communication operator."""

    name: str
    duration_ns: int
    peer: int = NONE
    size_bytes: int = 0
    link: int = NONE
    transport: int = 2
    rdma_type: int = NONE


def tensor_list(count: int) -> list[bytes]:
    """Inputs, and one output."""
    return [struct.pack("<11I", i == count - 1, 2, 1, 64, 128 + i, *[0] * 6) for i in range(count)]


class Worker:
    def __init__(self, capture: Capture, framework: Framework, device: int, rng: random.Random) -> None:
        self.capture, self.framework, self.device, self.rng = capture, framework, device, rng
        self.python_thread = capture.pid + 100 * (device + 1)
        self.thread = self.python_thread + 1
        self.now_ns = 1_000_000
        self.compute = Stream(capture, device, 2, first_task=65_520)  # so that even a short job flips
        self.planes = [Stream(capture, device, 5), Stream(capture, device, 6)]
        self.truth: list[dict[str, Any]] = []
        self._mark = 1_000_000 * device
        self.sequences = itertools.count(self._mark)

    def tick(self) -> int:
        self.now_ns += 20 * self.rng.randrange(10, 40)
        return self.now_ns

    @contextmanager
    def call(self, level: int, name: str, item: int = 0) -> Iterator[None]:
        start_ns = self.tick()
        yield
        self.capture.api(level, name, self.thread, start_ns, self.tick(), item)

    @contextmanager
    def operator(self, name: str, sequence: int = -1) -> Iterator[None]:
        """A PyTorch operator, whose work goes through the task queue."""
        start_ns, enqueued_ns, dequeued_ns = self.tick(), (self.tick(), self.tick()), self.tick()
        self.framework.operator(name, self.python_thread, start_ns, dequeued_ns, sequence)
        yield
        self.framework.hand_over(name, (self.python_thread, self.thread), (*enqueued_ns, dequeued_ns, self.tick()))

    def record(self, kind: str, level: int, body: bytes, aging: bool = True) -> None:
        """At the least time that is inside the call that has just begun."""
        if self.capture.level or "context" in kind:
            self.capture.host_record(kind, level, self.thread, self.now_ns + 10, body, aging)

    def start_on(self, stream: Stream) -> int:
        return max(self.now_ns + 2000, stream.free_ns + _GAP_NS)

    def note(self, kind: str, op_type: str, start_ns: int, end_ns: int) -> None:
        times = {"start_ns": START_NS + start_ns, "duration_ns": end_ns - start_ns}
        self.truth.append({"kind": kind, "type": op_type, "device": self.device, **times})

    def _core(self, core: str) -> str:
        return "cube" if self.capture.has_hwts and core != "cpu" else core

    def launch(self, op_type: str, core: str, tensors: int, stream: Stream, aging: bool = True) -> int:
        name = self.capture.hash(f"aclnn{op_type}_{op_type}")
        core = self._core(core)
        task_type, core_type, _ = _CORES[core]
        with self.call(NODE, "launch", name):
            blocks = 24 | (2 << 16) * (core == "mix")
            node = struct.pack("<QIQII", name, core_type, self.capture.hash(op_type), blocks, core == "cube")
            self.record("compact.node_basic_info", NODE, node, aging)
            listed = tensor_list(tensors)
            for first in range(0, tensors, 5):
                part = listed[first : first + 5]
                self.record("additional.tensor_info", NODE, struct.pack("<QI", name, len(part)) + b"".join(part), aging)
            if core == "cube":
                attributes = struct.pack("<QIQ", name, 0, self.capture.hash("transpose:false"))
                self.record("compact.node_attr_info", NODE, attributes, aging)
            if core == "mix":
                self.record("additional.context_id_info", NODE, struct.pack("<QII", name, 1, 0), aging)
            return stream.queue(self.thread, self.tick(), task_type, self.capture.hash(f"{op_type}_0"), aging)

    def run(self, op_type: str, core: str, stream: Stream, task: int) -> None:
        core, start_ns = self._core(core), self.start_on(stream)
        end_ns = start_ns + 20 * self.rng.randrange(200, 900)
        stream.run(task, _CORES[core][2], start_ns, end_ns)
        if core == "mix":
            stream.run_subtask(task, 0, entries.MIX_SUBTASK, start_ns, end_ns)
        if core != "cpu":
            stream.count(task, core, end_ns - 20, self.rng, vector_blocks=3 * (core == "mix"))
        self.note("kernel", op_type, start_ns, end_ns)

    def kernel(self, op_type: str, core: str, tensors: int) -> None:
        with self.operator(f"aten::{op_type.lower()}", next(self.sequences)), self.call(ACL, f"aclnn{op_type}"):
            self.run(op_type, core, self.compute, self.launch(op_type, core, tensors, self.compute))

    def load_graph(self, stream: Stream) -> list[int]:
        """Before the capture begins. Returns the graph's tasks."""
        resume_ns, self.now_ns = self.now_ns, -900_000
        self.capture.api(ACL, "aclrtMalloc", self.thread, self.tick(), self.tick())
        self.capture.event(MODEL, "ModelLoad", self.thread, self.tick(), 7)
        tasks = [self.launch("Graphed", "vector", 2, stream, aging=False) for _ in range(2)]
        self.capture.event(MODEL, "ModelLoad", self.thread, self.tick(), 7)
        self.now_ns = resume_ns
        return tasks

    def copy(self, size_bytes: int, piece_bytes: int) -> None:
        with self.call(ACL, "aclrtMemcpyAsync"):
            time_ns, body = self.tick(), struct.pack("<QQH", size_bytes, piece_bytes, 1)
            self.capture.host_record("compact.memcpy_info", RUNTIME, self.thread, time_ns, body)
            for _ in range(0, size_bytes, piece_bytes):
                self._plain_task(self.compute.queue(self.thread, time_ns, "MEMCPY_ASYNC"), entries.SDMA_ENTRY)

    def record_event(self) -> None:
        with self.call(ACL, "aclrtRecordEvent"):
            self._plain_task(self.compute.queue(self.thread, self.tick(), "EVENT_RECORD"), entries.EVENT_ENTRY)

    def _plain_task(self, task: int, entry: int) -> None:
        start_ns = self.start_on(self.compute)
        self.compute.run(task, entry, start_ns, start_ns + 1000)

    @contextmanager
    def mstx_range(self, message: str) -> Iterator[None]:
        mark = self._mark = self._mark + 1
        start_ns = self.tick()
        self.compute.mark(mark, self.start_on(self.compute))
        yield
        self._write_mark(mark, self.python_thread, 2, message, start_ns, self.tick())
        self.compute.mark(mark, self.start_on(self.compute))

    def _write_mark(self, mark: int, thread: int, kind: int, message: str, start_ns: int, end_ns: int) -> None:
        times, text = (host_count(start_ns), host_count(end_ns)), message.encode()
        for segment, at in enumerate(range(0, len(text), 155)):
            head = (1, segment, 0, 0x5A5A, 120, self.capture.pid, thread, 0, kind, 0, 0)
            body = struct.pack("<2HI2H4Ii5Qi", *head, *times, mark, self.capture.hash("default"), 0)
            self.capture.host_record("additional.msproftx", 20500, self.thread, start_ns, body + text[at : at + 155])

    def annotate(self) -> None:
        """What only the framework records: a pair of forward and backward operators, and a mark from Python."""
        sequence, start_ns = next(self.sequences), self.tick()
        self.framework.operator("aten::view", self.python_thread, self.tick(), self.tick(), sequence)
        self.framework.operator("aten::reshape", self.python_thread, start_ns, self.tick(), sequence)
        self.framework.operator("ViewBackward0", self.python_thread + 2, self.tick(), self.tick(), sequence, forward=1)
        with self.operator("mstx_mark_op"):
            self._mark += 1
            self._write_mark(self._mark, self.thread, 0, "checkpoint", self.tick(), self.now_ns)

    def communicate(self, kind: str, group: str, member: int, planes: list[list[Transfer]], fused: bool) -> None:
        """`fused` queues a plane as one FFTS+ task, with a context for each transfer."""
        fused = fused and not self.capture.has_hwts
        op_type, group_hash = f"hcom_{kind}_", self.capture.hash(group)
        name = self.capture.hash(op_type)
        with self.operator(f"c10d::{kind}"), self.call(NODE, "launch", name):
            self.describe_operator(name, group_hash)
            self.planes[0].free_ns = max(self.planes[0].free_ns, self.compute.free_ns - 3000)
            for plane, transfers in enumerate(planes):
                described = [(self.describe(group_hash, member, plane, one), one) for one in transfers]
                span = self._queue_fused(plane, described, name) if fused else self._queue_apart(plane, described)
                if not plane:
                    self.note("communication", op_type, *span)

    def describe_operator(self, name: int, group: int) -> None:
        self.record("compact.node_basic_info", NODE, struct.pack("<QIQII", name, 9, name, 0, 0))
        self.record(
            "compact.hccl_op_info", NODE, struct.pack("<BBQQQ", 0, 3, self.capture.hash("MESH-RING"), 4096, group)
        )

    def describe(self, group: int, member: int, plane: int, one: Transfer) -> bytearray:
        head = (self.capture.hash(one.name), 0, group, member, one.peer, 2, 0, plane, NONE, 2**63 + 5, 0, 0, 1.5)
        tail = (0, 0, one.size_bytes, 0, 3, one.link, one.transport, one.rdma_type, 0)
        return bytearray(struct.pack("<3Q6IQ2Id3Q6I", *head, *tail))

    def _queue_fused(self, plane: int, transfers: list[tuple[bytearray, Transfer]], name: int) -> tuple[int, int]:
        stream = self.planes[plane]
        with self.call(HCCL, "slave" if plane else "master", name):
            self.record("additional.context_id_info", HCCL, struct.pack("<QIII", name, 2, 0, len(transfers) - 1))
            for context, (body, _) in enumerate(transfers):
                struct.pack_into("<I", body, 44, context)
                self.record("additional.hccl_info", HCCL, bytes(body))
            task = stream.queue(self.thread, self.tick(), "FFTS_PLUS")
        start_ns = time_ns = self.start_on(stream)
        for context, (_, one) in enumerate(transfers):
            subtask = entries.SDMA_SUBTASK if one.size_bytes else entries.NOTIFY_SUBTASK
            stream.run_subtask(task, context, subtask, time_ns, time_ns + one.duration_ns)
            time_ns += one.duration_ns
        stream.run(task, entries.CORE_ENTRY, start_ns - 40, time_ns + 40)
        return start_ns, time_ns

    def queue_transfer(self, plane: int, body: bytearray, one: Transfer) -> int:
        with self.call(HCCL, "slave" if plane else "master", self.capture.hash(one.name)):
            self.record("additional.hccl_info", HCCL, bytes(body))
            return self.planes[plane].queue(self.thread, self.tick(), "SDMA" if one.size_bytes else "NOTIFY_WAIT")

    def _queue_apart(self, plane: int, transfers: list[tuple[bytearray, Transfer]]) -> tuple[int, int]:
        stream, starts_ns = self.planes[plane], []
        for body, one in transfers:
            task = self.queue_transfer(plane, body, one)
            starts_ns.append(self.start_on(stream))
            entry = entries.SDMA_ENTRY if one.size_bytes else entries.NOTIFY_ENTRY
            stream.run(task, entry, starts_ns[-1], starts_ns[-1] + one.duration_ns)
        return starts_ns[0], stream.free_ns
