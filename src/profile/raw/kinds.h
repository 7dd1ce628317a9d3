/* Every kind of record that is decoded. Any other that a capture holds is named in a warning. */
#pragma once

#include "profile/raw/setup.h"

enum kind {
    /* In host/data. */
    KIND_API,
    KIND_HASHES,
    KIND_TYPES,
    KIND_STREAM_SPEC,
    KIND_TASK_TRACK,
    KIND_NODE,
    KIND_ATTRIBUTES,
    KIND_TENSORS,
    KIND_CONTEXTS,
    KIND_HCCL_OP,
    KIND_HCCL_TASK,
    KIND_MEMCPY,
    KIND_MSTX,
    KIND_CAPTURED_STREAM,
    KIND_CAPTURED_KERNEL,
    KIND_CAPTURED_LONG_KERNEL,
    KIND_KFC_GROUP,
    /* In device_N/data. */
    KIND_STARS_LOG,
    KIND_STARS_PMU,
    KIND_SCHEDULER,
    KIND_FREQUENCY,
    KIND_LOW_POWER,
    KIND_HWTS_LOG,
    KIND_HWTS_PMU,
    KIND_AI_CPU,
    KIND_DEVICE_MEMORY,
    KIND_APP_MEMORY,
    KIND_MODULE_MEMORY,
    KIND_HBM,
    KIND_LLC,
    KIND_HCCS,
    KIND_PCIE,
    KIND_NIC,
    KIND_ROCE,
    KIND_COUNT
};

extern const struct record_kind RECORD_KINDS[KIND_COUNT];

/* Host records other than API calls start with the same 24 bytes. */
enum { HOST_LEVEL = 2, HOST_TYPE = 4, HOST_THREAD = 8, HOST_BODY_SIZE = 12, HOST_TIME = 16, HOST_BODY = 24 };

enum api_level {
    LEVEL_RUNTIME = 5000,
    LEVEL_HCCL = 5500,
    LEVEL_NODE = 10000,
    LEVEL_MODEL = 15000,
    LEVEL_ACL = 20000,
};

void kinds_note_unknown(const struct raw_setup *setup, struct reading *reading);
