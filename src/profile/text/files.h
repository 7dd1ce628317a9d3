/* Which files make up a rank's text profile. */
#pragma once

#include "profile/location.h"

enum text_kind {
    TEXT_TRACE,         /* trace_view.json, msprof_*.json */
    TEXT_KERNELS,       /* kernel_details.csv, op_summary_*.csv */
    TEXT_COMMUNICATION, /* communication.json */
    TEXT_MATRIX,        /* communication_matrix.json */
    TEXT_STEP_TRACE,    /* step_trace_time.csv */
    TEXT_METADATA,      /* profiler_metadata.json */
    TEXT_MEMORY,        /* memory_record.csv */
    TEXT_OP_STATISTIC,
    TEXT_API_STATISTIC,
    TEXT_OPERATOR_DETAILS,
    TEXT_INFO, /* profiler_info.json. This and the rest are looked for only among loose files */
    TEXT_OTHER_KERNELS,
    TEXT_PROTOBUF,
    TEXT_KIND_COUNT
};

struct text_files {
    struct {
        const char **paths; /* several only where msprof cut a large file into slices */
        size_t count;
    } of[TEXT_KIND_COUNT];
};

/* Names are matched in any letter case. Of several exports by msprof, the newest is taken. */
bool text_files_find(struct arena *arena, const struct location *location, struct text_files *files,
                     struct error *error);
/* What the profiler of this layout calls it, for messages. */
const char *text_kind_name(enum text_kind kind, enum layout layout);
