"""The order of one stage's work under DualPipeV, where each stage holds two chunks of the model."""

from enum import Enum


class Slot(Enum):
    """The values are the names that the instrumented MindSpeed gives its mstx ranges."""

    FORWARD = "forward_step_with_model_graph"
    BACKWARD = "backward_step_with_model_graph"
    OVERLAPPED = "forward_backward_overlaping"
    WEIGHTS = "WeightGradStore.pop"
    LOGITS = "backward_step"


def slots(stage: int, stages: int, microbatches: int) -> list[Slot]:
    """Twice `microbatches` passes each way. Stage 0 also holds the model's end, and so the loss."""
    after = stages - 1 - stage
    loss = [Slot.LOGITS] if stage == 0 else []
    order = [Slot.FORWARD] * (2 * stages)
    order += [*loss, Slot.BACKWARD, Slot.WEIGHTS, Slot.FORWARD] * after
    for turn in range(microbatches - stages - after):
        first = [Slot.FORWARD, Slot.BACKWARD] if turn == 0 and after == 0 else [Slot.OVERLAPPED]
        order += [*loss, *first, Slot.OVERLAPPED]
    order += [*loss, Slot.BACKWARD, Slot.OVERLAPPED] * after
    return order + loss + [Slot.BACKWARD] * (stage + 1 + stages)
