"""A timeline spelled out as the profiler's event tables, in the current schema."""

from collections import defaultdict
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple

from .counters import CUBE_CORES
from .job import Job
from .model import CUBE, MIXED, VECTOR, Kernel, Shape
from .rank import HCCL_CALLS
from .schema import ENUMS, NO_ID
from .timeline import COMPUTE_STREAM, Annotation, CommRun, CopyRun, Dispatch, KernelRun, Link, Timeline

_API = ENUMS["ENUM_API_TYPE"]
_ACL, _NODE, _HCCL, _OP, _QUEUE, _MSTX = (_API[n] for n in ("acl", "node", "communication", "op", "queue", "mstx"))
_DATA_TYPES = ENUMS["ENUM_HCCL_DATA_TYPE"]
_INVALID = 65535
_SDMA, _RDMA, _LOCAL = (ENUMS["ENUM_HCCL_TRANSPORT_TYPE"][name] for name in ("SDMA", "RDMA", "LOCAL"))
_LINK_TYPES = {"LOCAL": 0, "HCCS": 1, "RDMA": 3}
_TASK_TYPES = {CUBE: "KERNEL_AICORE", VECTOR: "KERNEL_AIVEC", MIXED: "KERNEL_MIX_AIC"}

# CONNECTION_IDS.connectionId mixes four kinds of id, and CANN_API's own count up from 0.
_QUEUE_IDS = 100_000_000
_FLOW_IDS = 200_000_000
_MSTX_IDS = 4_000_000_000

NOTIFY_RECORD_NS = 600
_AI_CPU_STREAM = 40  # added to the group's own stream


class Tensors(NamedTuple):
    formats: str
    dtypes: str
    shapes: str


@cache
def describe_tensors(shapes: tuple[Shape, ...]) -> Tensors:
    return Tensors(
        ";".join("ND" if shape else "NULL" for shape in shapes),
        ";".join("DT_BF16" if shape else "DT_UNDEFINED" for shape in shapes),
        '"' + ";".join(",".join(map(str, shape)) for shape in shapes) + '"',
    )


def block_counts(kernel: Kernel) -> tuple[int, int]:
    return {CUBE: (CUBE_CORES, 0), VECTOR: (2 * CUBE_CORES, 0), MIXED: (CUBE_CORES, 2 * CUBE_CORES)}[kernel.core]


class StringIds(dict[str, int]):
    def __missing__(self, text: str) -> int:
        self[text] = len(self)
        return self[text]


class EventTables:
    """`rows` holds each table's rows; `strings` the ids that they use."""

    def __init__(self, job: Job, timeline: Timeline) -> None:
        self.rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
        self.strings = StringIds()
        self.kernel_tasks: list[int] = []  # the globalTaskId of each of timeline.kernels()
        self._pid = timeline.pid
        self._device = timeline.rank % job.devices_per_host
        self._python, self._queue, self._autograd = (self._pid << 32 | self._pid + n for n in range(3))
        self._on_device = job.level != "none"
        self._with_comm_tasks = self._on_device and job.layout != "msmonitor"
        self._with_ai_cpu = job.ai_cpu
        self._kernel_facts: dict[Kernel, tuple[int, tuple[int, ...]]] = {}
        self._connections = 0

        for run in timeline.runs:
            if isinstance(run, KernelRun):
                self._add_kernel(run)
            elif isinstance(run, CommRun):
                self._add_communication(run)
            else:
                self._add_copy(run)
        for start, end in timeline.synchronizations:
            self._call(start, end, _ACL, self._python, "aclrtSynchronizeStreamWithTimeout")
        for annotation in timeline.annotations:
            self._add_annotation(annotation)
        for step, (start, end) in timeline.steps.items():
            self._operator(start, end, self._python, f"ProfilerStep#{step}", _OP, None)
        for table in ("TASK", "MSTX_EVENTS"):
            self.rows[table].sort(key=itemgetter(0))

    def _call(self, start: int, end: int, level: int, thread: int, name: str) -> int:
        calls = self.rows["CANN_API"]
        calls.append((start, end, level, thread, len(calls), self.strings[name]))
        return len(calls) - 1

    def _task(self, start: int, end: int, connection: int, type_: str, stream: int) -> int:
        tasks = self.rows["TASK"]
        id_ = len(tasks)
        tasks.append(
            (
                start,
                end,
                self._device,
                connection,
                id_,
                self._pid,
                self.strings[type_],
                NO_ID,
                stream,
                id_ % 65536,
                NO_ID,
            )
        )
        return id_

    def _operator(self, start: int, end: int, thread: int, name: str, type_: int, linked_to: int | None) -> None:
        connection = None
        if linked_to is not None:
            connection = self._connections
            self._connections += 1
            self.rows["CONNECTION_IDS"].append((connection, linked_to))
        sequence, forward_thread = (-1, 0) if type_ == _OP else (None, None)
        self.rows["PYTORCH_API"].append(
            (start, end, thread, connection, self.strings[name], sequence, forward_thread, None, None, None, type_)
        )

    def _add_dispatch(self, host: Dispatch, thread: int, op: str, api: str, launch: int, flow: int = 0) -> None:
        """The framework's operator, the call inside it, and the two ends of the task queue."""
        start, end = host.op_start, host.op_end
        queued = _QUEUE_IDS + launch
        self._operator(start, end, thread, op, _OP, _FLOW_IDS + flow if flow else None)
        self._operator(start + 3000, end - 700, thread, api, _OP, launch if self._on_device else None)
        self._operator(end - 3500, end - 1200, thread, f"Enqueue@{api}", _QUEUE, queued)
        self._operator(host.dequeue_start, host.launch_end + 900, self._queue, f"Dequeue@{api}", _QUEUE, queued)

    def _add_kernel(self, run: KernelRun) -> None:
        kernel, host = run.kernel, run.host
        thread = self._autograd if run.backward else self._python
        sizing_end = (host.op_start + host.op_end) // 2
        tiling_end = (host.dequeue_start + host.launch_start) // 2
        self._call(host.op_start + 3500, sizing_end, _ACL, thread, f"{kernel.api}GetWorkspaceSize")
        self._call(host.dequeue_start + 300, host.launch_end + 500, _ACL, self._queue, kernel.api)
        self._call(host.dequeue_start + 900, tiling_end, _ACL, self._queue, f"{kernel.type}_Tiling")
        launch = self._call(host.launch_start, host.launch_end, _NODE, self._queue, "launch")
        self._add_dispatch(host, thread, kernel.op, kernel.api, launch, run.flow)
        if kernel.flops and not run.backward:
            message = f"{kernel.flops}-{kernel.op.partition('::')[2]}"
            self._mstx(host.op_start - 300, host.op_end + 300, False, message, "mfu_flops", NO_ID)
        if self._on_device:
            task = self._task(run.start, run.end, launch, _TASK_TYPES[kernel.core], COMPUTE_STREAM)
            name, facts = self._kernel_facts.get(kernel) or self._describe_kernel(kernel)
            self.rows["COMPUTE_TASK_INFO"].append((name, task, *facts))
            self.kernel_tasks.append(task)

    def _describe_kernel(self, kernel: Kernel) -> tuple[int, tuple[int, ...]]:
        tensors = (*describe_tensors(kernel.inputs), *describe_tensors((kernel.output,)))
        texts = (kernel.core, kernel.type, *tensors, "N/A", "dynamic", "NO")
        facts = (*block_counts(kernel), *(self.strings[text] for text in texts))
        self._kernel_facts[kernel] = (self.strings[kernel.name], facts)
        return self._kernel_facts[kernel]

    def _add_copy(self, run: CopyRun) -> None:
        call = self._call(run.host.launch_start, run.host.launch_end, _ACL, self._queue, "aclrtMemcpyAsync")
        self._add_dispatch(run.host, self._python, "aten::copy_", "acl_memcpy_host_to_device", call)
        if self._on_device:
            task = self._task(run.start, run.end, call, "MEMCPY_ASYNC", COMPUTE_STREAM)
            self.rows["MEMCPY_INFO"].append((task, run.size_bytes, ENUMS["ENUM_MEMCPY_OPERATION"]["host to device"]))

    def _add_communication(self, run: CommRun) -> None:
        host, type_, queue = run.host, f"hcom_{run.kind}_", self._queue
        middle = (host.dequeue_start + host.launch_start) // 2
        self._call(host.dequeue_start + 300, middle, _ACL, queue, "aclrtRecordEvent")
        self._call(middle + 200, host.launch_start - 400, _ACL, queue, "aclrtStreamWaitEvent")
        self._call(host.launch_start - 100, host.launch_end + 100, _ACL, queue, type_)
        launch = self._call(host.launch_start, host.launch_end, _NODE, queue, "launch")
        self._call(host.launch_start + 2500, host.launch_end - 600, _HCCL, queue, "Launch_Ffts")
        self._add_dispatch(host, self._python, f"c10d::{run.kind.lower()}_", HCCL_CALLS[run.kind], launch)

        operators, strings = self.rows["COMMUNICATION_OP"], self.strings
        operators.append(
            (
                strings[run.name], run.start, run.end, launch, strings[run.group.name], len(operators) + 1, 0, 0,
                _DATA_TYPES[run.dtype], strings["MESH-RING"], run.elements, strings[type_], self._device,
            )
        )  # fmt: skip
        if self._with_comm_tasks:
            self._add_communication_tasks(run, launch, len(operators))
        if self._with_ai_cpu:
            self._add_ai_cpu_kernel(run, launch)

    def _add_ai_cpu_kernel(self, run: CommRun, launch: int) -> None:
        """It starts a little before its operator, and ends a little before it too."""
        name = self.strings[f"{run.kind.lower()}AicpuKernel"]
        task = self._task(run.start - 1500, run.end - 100, launch, "KERNEL_AICPU", run.stream + _AI_CPU_STREAM)
        self.rows["COMMUNICATION_SCHEDULE_TASK_INFO"].append((name, task, self.strings["AI_CPU"], name))

    def _add_communication_tasks(self, run: CommRun, launch: int, op_id: int) -> None:
        """Announce, wait for the others, move the data, announce again, wait for the slowest."""
        name, group, peer = self.strings[run.name], self.strings[run.group.name], run.links[1].peer
        rows = self.rows["COMMUNICATION_TASK_INFO"]

        def add(start: int, end: int, kind: str, task_type: str, plane: int, facts: tuple[int, ...]) -> None:
            task = self._task(start, end, launch, task_type, run.stream)
            bytes_per_s = facts[5] * 10**9 // (end - start)
            rows.append((name, task, self.strings[kind], plane, group, *facts, op_id, int(plane == 0), bytes_per_s))

        def notify(start: int, end: int) -> None:
            head, tail = (2**32 + run.stream, _INVALID, run.member, peer), (0, _INVALID, _INVALID)
            add(start, start + NOTIFY_RECORD_NS, "Notify_Record", "Write Value", 0, (*head, _SDMA, *tail))
            add(start + NOTIFY_RECORD_NS, end, "Notify_Wait", "Notify Wait", 0, (*head, _LOCAL, *tail))

        notify(run.start, run.go)
        for plane, link in enumerate(run.links):
            kind, rdma_type, transport, dtype = _transfer_facts(run, link)
            facts = (2**63 - 1, rdma_type, run.member, link.peer, transport, link.size_bytes, dtype)
            task_type = "RDMA" if transport == _RDMA else "SDMA"
            add(run.go, run.go + link.duration_ns, kind, task_type, plane, (*facts, _LINK_TYPES[link.transport]))
        notify(run.go + run.transit_ns, run.end)

    def _add_annotation(self, annotation: Annotation) -> None:
        (start, end), connection = annotation.host, NO_ID
        if annotation.device:
            connection = _MSTX_IDS + len(self.rows["MSTX_EVENTS"])
            self._task(*annotation.device, connection, "MSTX", annotation.stream)
            if annotation.domain == "default":
                op = "mstx_mark_op" if annotation.is_mark else "mstx_range_start_op"
                self._operator(start - 1500, start + 200, self._python, op, _MSTX, connection)
        self._mstx(start, end, annotation.is_mark, annotation.message, annotation.domain, connection)

    def _mstx(self, start: int, end: int, is_mark: bool, message: str, domain: str, connection: int) -> None:
        events, strings, thread = self.rows["MSTX_EVENTS"], self.strings, self._python
        type_ = ENUMS["ENUM_MSTX_EVENT_TYPE"]["marker_ex" if is_mark else "start/end"]
        range_id = NO_ID if is_mark else len(events)
        events.append(
            (start, end, type_, range_id, NO_ID, strings[message], thread, thread, strings[domain], connection)
        )


def _transfer_facts(run: CommRun, link: Link) -> tuple[str, int, int, int]:
    """A transfer's task name, RDMA type, transport type and data type."""
    if link.transport == "RDMA":
        return "RDMASend", ENUMS["ENUM_HCCL_RDMA_TYPE"]["RDMA_SEND_PAYLOAD"], _RDMA, _INVALID
    if link.transport == "HCCS" and run.kind in ("allReduce", "reduceScatter"):
        return "Reduce_Inline", _INVALID, _SDMA, _DATA_TYPES[run.dtype]
    return "Memcpy", _INVALID, _SDMA, _INVALID
