/* A raw capture, decoded and joined. Rows refer to each other by number, with NO_ROW for none, and to strings by
 * name_id. Every table, CSV file and timeline is a view of this. */
#pragma once

#include "profile/raw/kinds.h"
#include "profile/raw/names.h"
#include "profile/raw/setup.h"

#define ROWS_OF(type, name) \
    struct {                \
        type *items;        \
        size_t count;       \
    } name

/* What API calls with the same level, type and item share. */
struct api_label {
    uint16_t level;
    bool is_model_load, is_event, is_master, hosts_kernels;
    name_id name, family, function, item;
    uint64_t item_id;
};

/* Its connection id is its number plus one. */
struct raw_api {
    uint64_t begin, end; /* in counts, which may be finer than nanoseconds */
    uint32_t thread, label;
};

/* A task's ids on one device: stream, context, batch and task, 16 bits each. The batch counts how often the task ids
 * of the stream have wrapped around. */
typedef uint64_t task_key;
enum { NO_CONTEXT = 0xffff };

static inline task_key task_key_of(uint16_t stream, uint16_t context, uint16_t task)
{
    return (uint64_t)stream << 48 | (uint64_t)context << 32 | task;
}

static inline uint16_t key_stream(task_key key)
{
    return (uint16_t)(key >> 48);
}

/* UINT32_MAX for none, as it is written. */
static inline uint32_t key_context(task_key key)
{
    return (uint16_t)(key >> 32) == NO_CONTEXT ? UINT32_MAX : (uint16_t)(key >> 32);
}

static inline uint16_t key_batch(task_key key)
{
    return (uint16_t)(key >> 16);
}

static inline uint16_t key_task(task_key key)
{
    return (uint16_t)key;
}

static inline task_key key_with_batch(task_key key, uint16_t batch)
{
    return (key & ~((uint64_t)0xffff << 16)) | (uint64_t)batch << 16;
}

static inline task_key key_with_context(task_key key, uint16_t context)
{
    return (key & ~((uint64_t)0xffff << 32)) | (uint64_t)context << 32;
}

enum { INPUT_FORMATS, INPUT_TYPES, INPUT_SHAPES, OUTPUT_FORMATS, OUTPUT_TYPES, OUTPUT_SHAPES, TENSOR_FIELDS };

/* What is known of a kernel. Launches with the same description share one. */
struct raw_kernel {
    name_id name, op_type, core_type, state, hf32, attributes;
    name_id tensors[TENSOR_FIELDS];
    uint32_t blocks, mix_blocks;
    uint32_t is_scheduler; /* it only starts communication on the AI CPU; as wide as the rest, to leave no padding */
};

/* A task as the host queued it. A graph's tasks are launched once, and run many times. Its global task id is its
 * number. */
struct raw_launch {
    uint64_t time; /* in the host's counts */
    task_key key;
    uint32_t connection, model;
    name_id type, binary;
    uint32_t kernel, transfer, copy;
    uint16_t device;
};

/* A kernel that expands communication, launched by a node inside that of its operator. */
struct nested_launch {
    uint32_t launch, outer_connection;
};

/* A communication operator as the host called it. */
struct raw_call {
    uint32_t connection, model;
    name_id name, type, algorithm;
    uint64_t group, count;
    uint32_t rank_count;
    uint16_t device, data_type;
    int8_t relay, retry;
    bool has_group;
};

/* One of the small tasks that a communication operator consists of, as launched. */
struct raw_transfer {
    uint64_t size_bytes, notify_id, group;
    double estimate_us;
    uint32_t call, source, target;
    int32_t plane;
    name_id name;
    uint16_t rdma_type, transport, data_type, link;
    bool is_master, is_described;
};

#define BLANK_TRANSFER                                                                                   \
    ((struct raw_transfer){UINT64_MAX, UINT64_MAX, 0, -1, NO_ROW, UINT32_MAX, UINT32_MAX, -1, NAME_NONE, \
                           HCCL_NOT_RECORDED, HCCL_NOT_RECORDED, HCCL_NOT_RECORDED, HCCL_NOT_RECORDED})

struct raw_copy {
    uint64_t size_bytes;
    uint16_t operation;
};

struct raw_counters {
    uint64_t cycles, values[PMU_COUNTERS];
    uint32_t blocks, mhz;
};

/* One run of a task on a device. */
struct raw_task {
    int64_t start_ns, end_ns;
    double duration_ns;
    task_key key;
    uint32_t id, launch;
    name_id type, device_type;
    uint32_t counters[CORE_KINDS];
    uint32_t run;    /* how often its launch has run before */
    uint16_t device; /* its place among the capture's devices */
    bool has_subtasks;
    /* These and `counters` are filled while the rest is read, so they share no byte with it. */
    bool has_counters : 1;
    unsigned main_core : 1;
};

/* One run of a communication operator. */
struct raw_operator {
    int64_t start_ns, end_ns;
    uint32_t call;
    name_id name, group;
    uint32_t first_step, step_count;
    bool is_shown; /* it has a task on its main stream, and did not begin before the capture */
    bool is_fused; /* the host launched only a kernel, as for MC2; msprof's summaries leave it out */
};

/* One run of a transfer. Those of an operator are together, by plane and then by start. */
struct raw_step {
    uint32_t task, operator, transfer;
    double bandwidth_gb_s;
};

struct raw_mark {
    int64_t start_ns, end_ns;
    int64_t connection, payload;
    uint32_t thread, category, payload_type, message_type;
    name_id message, domain;
    uint16_t type;
};

/* Where an mstx mark or range passed through a stream. */
struct device_mark {
    int64_t start_ns, end_ns;
    int64_t connection;
    uint32_t model;
    uint16_t device, stream, task;
};

struct raw_frequency {
    int64_t time_ns;
    uint32_t mhz;
    uint16_t device;
};

enum overlap_type { OVERLAP_COMPUTE, OVERLAP_COMMUNICATION, OVERLAP_EXPOSED, OVERLAP_FREE, OVERLAP_TYPES };

struct raw_overlap {
    int64_t start_ns, end_ns;
    uint16_t device, type;
};

/* A phase of one turn of a kernel on the AI CPU. */
struct kfc_phase {
    int64_t start_ns;
    double duration_ns;
    task_key key;
    const char *name;
    uint8_t turn;
};

/* The forward pass's start and the backward pass's end are 0 where they were not marked. */
struct raw_iteration {
    int64_t end_ns, start_ns, forward_ns, backward_ns;
    int64_t wait_ns; /* for data */
    uint32_t model, index;
};

/* In an iteration: fetching its data, or reducing its gradients. The end is -1 where it is missing. */
struct traced_stretch {
    int64_t start_ns, end_ns;
    uint32_t model, index;
    bool is_fetch;
};

struct step_trace {
    ROWS_OF(struct raw_iteration, iterations); /* by end */
    ROWS_OF(struct traced_stretch, stretches);
};

enum sample_kind {
    SAMPLE_MEMORY,
    SAMPLE_MODULE_MEMORY,
    SAMPLE_HBM,
    SAMPLE_LLC,
    SAMPLE_HCCS,
    SAMPLE_PCIE,
    SAMPLE_NIC,
    SAMPLE_ROCE,
    SAMPLE_KINDS
};

/* Rows of cells, end to end: see samples.h. */
struct raw_samples {
    union cell *items;
    size_t count;
};

struct raw_device {
    struct raw_setup setup;
    uint16_t id;
    bool is_left_out; /* another shard reads its logs */
    size_t first_task, task_count;
    struct raw_counters *counters;
    double *stored_metrics; /* in their place, from a stored capture: a row of all metrics for each */
    struct step_trace trace;
    ROWS_OF(struct kfc_phase, phases);
    struct raw_samples samples[SAMPLE_KINDS];
};

/* A figure worked out from counters. All devices of a capture count the same events. */
struct raw_metric {
    const struct metric *formula;
    enum core core;
    name_id name;                               /* in the database */
    const char *header;                         /* in op_summary; NULL if it is not shown there */
    uint8_t term_count, counters[PMU_COUNTERS]; /* which counter holds each event of the formula */
};

struct raw_capture {
    struct arena *arena;
    struct reading *reading;
    const char *path;
    int64_t rank;          /* -1, as msprof writes, unless a framework has told it */
    unsigned loaded;       /* of enum raw_part */
    bool has_wide_streams; /* `expand_stream_spec`: stream ids have 15 bits, and are packed differently */
    bool has_unknown_chip;
    bool is_stored; /* its slices are gone: see stored/stored.h */
    struct raw_setup host;
    struct raw_names names;
    const struct kfc_streams *kfc_streams; /* once the launches are joined */
    ROWS_OF(struct raw_device, devices);

    ROWS_OF(struct api_label, labels);
    ROWS_OF(struct raw_api, apis); /* by start */
    ROWS_OF(uint32_t, shown_apis); /* those that did not end before the capture began */
    ROWS_OF(struct raw_kernel, kernels);
    ROWS_OF(struct raw_launch, launches);
    ROWS_OF(struct nested_launch, nested_launches);
    ROWS_OF(struct raw_call, calls);
    ROWS_OF(struct raw_transfer, transfers);
    ROWS_OF(struct raw_copy, copies);
    ROWS_OF(struct raw_task, tasks); /* by device and start */
    size_t task_id_count;
    ROWS_OF(struct raw_operator, operators);
    ROWS_OF(struct raw_step, steps);
    ROWS_OF(struct device_mark, device_marks);
    name_id device_mark_type;
    ROWS_OF(struct raw_metric, metrics);
    ROWS_OF(struct raw_mark, marks);
    ROWS_OF(struct raw_frequency, frequencies);
    ROWS_OF(struct raw_overlap, overlaps);
};

/* An mstx mark with an id has this connection id plus its own; the others have the one before. */
#define FIRST_MARK_CONNECTION ((int64_t)4000000001)

static inline const struct text *raw_text(const struct raw_capture *capture, name_id name)
{
    return name_text(&capture->names, name);
}

static inline int64_t host_ns(const struct raw_capture *capture, uint64_t count)
{
    return raw_clock_ns(&capture->host.clock, count);
}

static inline const struct raw_launch *launch_of(const struct raw_capture *capture, const struct raw_task *task)
{
    return task->launch == NO_ROW ? NULL : &capture->launches.items[task->launch];
}

static inline const struct raw_kernel *kernel_of(const struct raw_capture *capture, const struct raw_task *task)
{
    const struct raw_launch *launch = launch_of(capture, task);
    return launch && launch->kernel != NO_ROW ? &capture->kernels.items[launch->kernel] : NULL;
}

static inline const struct raw_transfer *transfer_of(const struct raw_capture *capture, const struct raw_step *step)
{
    return &capture->transfers.items[step->transfer];
}
