"""A graph that marks the points of its iterations, and graphs that are captured from a stream and replayed."""

import struct

from .capture import ACL, RUNTIME
from .stream import Stream
from .worker import NONE, Worker, tensor_list

LOADED_MODEL, CAPTURED_MODELS = 7, (48, 49)
_MODEL_START, _MODEL_END, _FORWARD, _BACKWARD, _ITERATION_END = range(5)
_REDUCE, _FETCH, _STEP = 10_000, 20_000, 60_000


def trace_step(worker: Worker, stream: Stream, step: int) -> None:
    """A run of the loaded graph that loops twice, inside a step that the application marks."""

    def point(tag: int, model: int = LOADED_MODEL) -> int:
        stream.trace(step, model, tag, worker.tick())
        return worker.now_ns

    step_ns, start_ns = point(_STEP, NONE), point(_MODEL_START)
    for _ in range(2):
        worker.note("stretch", "GetNext", point(_FETCH), point(_FETCH + 1))
        forward_ns = point(_FORWARD)
        for number in (0, 2):
            worker.note("stretch", "Reduce", point(_REDUCE + number), point(_REDUCE + number + 1))
        worker.note("stretch", "FP_BP", forward_ns, point(_BACKWARD))
        worker.note("stretch", "Iteration", start_ns, start_ns := point(_ITERATION_END))
    point(_MODEL_END)
    worker.note("stretch", "Iteration", step_ns, point(_STEP + 1, NONE))


def capture_graph(worker: Worker, model: int) -> list[tuple[str, Stream, int]]:
    """Returns the kernels to replay. Those of an odd model are described by records of the older, fixed size."""
    capture, kernels = worker.capture, []
    stream = Stream(capture, worker.device, model - 8)
    body = struct.pack("<5H", 0, stream.number, worker.compute.number, model, worker.device)
    capture.host_record("compact.capture_stream_info", RUNTIME, worker.thread, worker.tick(), body, aging=False)
    for op_type in (f"Replayed{model}", f"AlsoReplayed{model}"):
        with worker.call(ACL, "aclmdlRICaptureEnd"):
            task = stream.queue(worker.thread, worker.tick(), "KERNEL_AIVEC", capture.hash("binary"), aging=False)
        tensors = tensor_list(2 if model % 2 else 7)
        names = (capture.hash(f"aclnn{op_type}_{op_type}"), capture.hash(op_type), 0, 0)
        body = struct.pack("<6I4Q2I", model, worker.device, stream.number, task, 2, 12, *names, 1, len(tensors))
        kind = f"{'additional' if model % 2 else 'variable'}.capture_op_info"
        capture.host_record(kind, RUNTIME, worker.thread, worker.now_ns, body + b"".join(tensors), aging=False)
        kernels.append((op_type, stream, task))
    return kernels
