"""Communication that a kernel on the AI CPU expands: an HCCL operator, as on the A3, and an MC2 operator."""

import struct

from . import stream as entries
from .capture import NODE, device_count
from .stream import Stream
from .worker import Transfer, Worker

_COMMUNICATION_TURN, _COMPUTE_TURN, _OPERATOR, _FLIP, _EDGE, _TASKS = 4, 5, 10, 11, 12, 13
_SIGNAL_ENTRY, _TASK_SIZE = 20, 116


class Group:
    """Its kernels run on one stream, and queue small tasks on the two after it."""

    def __init__(self, worker: Worker, name: str, member: int, first_stream: int) -> None:
        self.worker, self.member, self.hash = worker, member, worker.capture.hash(name)
        self.kernels = Stream(worker.capture, worker.device, first_stream)
        self.planes = [Stream(worker.capture, worker.device, first_stream + i, 65_529) for i in (1, 2)]
        body = struct.pack("<Q7I", self.hash, 2, member, member, first_stream, 2, first_stream + 1, first_stream + 2)
        worker.capture.host_record("additional.mc2_comm_info", NODE, worker.thread, worker.tick(), body, aging=False)

    def _record(self, kind: int, time_ns: int, body: bytes) -> None:
        head = struct.pack("<HHIIIQ", 0x5A5A, 6000, kind, 1, len(body), device_count(self.worker.device, time_ns))
        self.worker.capture.device_record(self.worker.device, "aicpu.data", (head + body).ljust(256, b"\0"))

    def _notify(self, name: str) -> int:
        one = Transfer(name, 0)
        return self.worker.queue_transfer(0, self.worker.describe(self.hash, self.member, 0, one), one)

    def _launch(self, name: str, op_type: str) -> int:
        worker, item = self.worker, self.worker.capture.hash(name)
        with worker.call(NODE, "launch", item):
            worker.record(
                "compact.node_basic_info", NODE, struct.pack("<QIQII", item, 9, worker.capture.hash(op_type), 0, 0)
            )
            return self.kernels.queue(worker.thread, worker.tick(), "KERNEL_AICPU")

    def _expand(self, planes: list[list[Transfer]], start_ns: int, signals: bool) -> tuple[list[int], int, int]:
        """Returns the main plane's tasks, and when they began and ended. The other plane ends before it."""
        described, spans = [], []
        for plane, (stream, transfers) in enumerate(zip(self.planes, planes, strict=True)):
            time_ns, tasks = start_ns + 2000 + 1000 * plane, []
            for one in transfers:
                tasks.append(task := stream.take_id())
                if stream.has_just_wrapped(task):
                    self._record(_FLIP, start_ns + 80, struct.pack("<HHI", stream.number, 0, 1))
                entry = entries.SDMA_ENTRY if one.size_bytes else entries.NOTIFY_ENTRY
                is_signal = signals and not plane and len(tasks) == 1
                stream.run(task, _SIGNAL_ENTRY if is_signal else entry, time_ns, time_ns + one.duration_ns)
                self.worker.note("expanded", one.name, time_ns, time_ns + one.duration_ns)
                time_ns += one.duration_ns + 40
                stamp = device_count(self.worker.device, start_ns + (60 if task > 60_000 else 100))
                head = (self.worker.capture.hash(one.name), 0, self.hash, self.member, one.peer, 2, 0, 77, stamp, 1.5)
                kinds = (0, 3, min(one.link, 255), one.transport, min(one.rdma_type, 255))
                tail = (0, 0, one.size_bytes, task, 0, stream.number, plane, *kinds)
                described.append(struct.pack("<3Q4I2Qd3Q2I2H5B", *head, *tail).ljust(_TASK_SIZE, b"\0"))
            spans.append((tasks, start_ns + 2000, stream.free_ns))
        for first in range(0, len(described) * bool(self.worker.capture.level), 2):
            self._record(_TASKS, start_ns + 100, b"".join(described[first : first + 2]))
        return spans[0]

    def all_reduce(self, planes: list[list[Transfer]]) -> None:
        """The host's own tasks hand over to the kernel, and wait for what it queued."""
        worker, stream = self.worker, self.worker.planes[0]
        name = worker.capture.hash("hcom_allReduce_")
        with worker.operator("c10d::allReduce"), worker.call(NODE, "launch", name):
            worker.describe_operator(name, self.hash)
            first = self._notify("Notify_Record")
            kernel = self._launch("allreduceAicpuKernel", "allreduceAicpuKernel")
            last = self._notify("Notify_Wait")
        start_ns = worker.start_on(stream)
        stream.run(first, entries.NOTIFY_ENTRY, start_ns, start_ns + 200)
        self.kernels.run(kernel, entries.AI_CPU_ENTRY, start_ns + 400, start_ns + 1400)
        info = (2, 3, worker.capture.hash("MESH-RING"), 4096, self.hash, 2, self.kernels.number, kernel)
        if worker.capture.level:
            self._record(_OPERATOR, start_ns + 420, struct.pack("<BBQQQIHI", *info))
        tasks, _, end_ns = self._expand(planes, start_ns + 400, signals=False)
        for is_last, task in enumerate((tasks[0], tasks[-1])):
            edge = struct.pack("<5H", self.kernels.number, kernel, self.planes[0].number, task, is_last)
            self._record(_EDGE, start_ns + 440 + 160 * (task < 60_000) + 20 * is_last, edge)
        stream.run(last, entries.NOTIFY_ENTRY, start_ns + 400, end_ns + 200)
        worker.note("communication", "hcom_allReduce_", start_ns, end_ns + 200)

    def fused_all_reduce(self, planes: list[list[Transfer]]) -> None:
        """The kernel serves until its tasks have ended."""
        worker = self.worker
        with worker.operator("npu::mm_all_reduce"):
            kernel = self._launch("MatmulAllReduceMc2AicpuKernel", "MatmulAllReduce")
        start_ns = worker.start_on(self.kernels)
        _, first_ns, last_ns = self._expand(planes, start_ns, signals=True)
        self.kernels.run(kernel, entries.AI_CPU_ENTRY, start_ns, last_ns + 400)
        worker.note("communication", "MatmulAllReduce", first_ns, last_ns)
        for kind, count in ((_COMMUNICATION_TURN, 7), (_COMPUTE_TURN, 3)):
            times = [device_count(worker.device, start_ns + 20 * i * i) for i in range(count)]
            ids = struct.pack("<QIHH3B", 0, worker.device, self.kernels.number, kernel, 0, 1, 1)
            self._record(kind, start_ns, struct.pack(f"<{count}Q", *times) + ids)
