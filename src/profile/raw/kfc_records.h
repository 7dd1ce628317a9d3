/* KFC: communication that a kernel on the AI CPU expands into small tasks, which the host never sees. HCCL does so on
 * the A3, and MC2 operators, which fuse a product with a collective, everywhere. These are its records. */
#pragma once

#include "profile/raw/captured.h"

/* A stream that a group's kernels run on, or one that they queue small tasks on. */
struct kfc_stream {
    uint64_t group;
    uint16_t stream;
    bool has_kernels;
};

struct kfc_streams {
    ROWS_OF(struct kfc_stream, all);
    struct keymap kernel_streams; /* to a place in `all` */
};

void kfc_streams_add(struct kfc_streams *streams, uint64_t group, uint16_t stream, bool has_kernels);
bool kfc_streams_read(struct arena *arena, const struct slices *host, struct reading *reading,
                      const struct captured *captured, struct kfc_streams *streams, struct error *error);

/* Each of these is written while the kernel runs, and its keys have no batch. */
struct kfc_task {
    int64_t time_ns;
    task_key key;
    uint64_t name; /* its hash, or 0 if the transfer has its name already */
    struct raw_transfer transfer;
};

/* Only HCCL's own kernels write this. */
struct kfc_operator {
    int64_t time_ns;
    uint64_t group;
    uint16_t kernel_stream;
    uint8_t flags;
};

/* The first or the last task on an operator's main stream. */
struct kfc_edge {
    int64_t time_ns;
    task_key key;
    uint16_t kernel_stream;
    bool is_last;
};

/* Each list is by time. */
struct kfc_records {
    ROWS_OF(struct kfc_task, tasks);
    ROWS_OF(struct kfc_operator, operators);
    ROWS_OF(struct kfc_edge, edges);
    ROWS_OF(struct kfc_phase, phases);
};

enum { MOST_TURN_TIMES = 7 };

/* `times` are the device's counts between which the phases lie: three of a turn that computes, or else seven. */
void kfc_add_turn(struct arena *arena, const struct raw_setup *setup, struct kfc_records *records, bool computes,
                  const uint64_t *times, task_key key, uint8_t turn);
void kfc_records_sort(struct arena *arena, struct kfc_records *records);
/* Reads only the capture's setup, and so can run beside the other readers. */
bool kfc_records_read(struct arena *arena, const struct raw_capture *capture, size_t device, struct reading *reading,
                      struct kfc_records *records, struct error *error);
