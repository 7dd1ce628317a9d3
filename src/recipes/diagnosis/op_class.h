/* What an operator, a device task or a host call does, from its names. */
#pragma once

#include "base/table.h"

enum op_class {
    OP_COMPUTE,
    OP_COMMUNICATION,
    OP_FUSED, /* computes and communicates in one kernel; its time is counted once */
    OP_COPY,
    OP_SCHEDULING,
    OP_OTHER,
    OP_CLASSES
};

/* "compute", "communication", "fused", "copy", "scheduling" or "other". */
const char *op_class_name(enum op_class class);

/* `type` is such as "MatMulV3", and `task_type` such as "AI_CORE" or "MEMCPY_ASYNC". Any may be NULL. A name that no
 * rule knows is compute if it has a type or ran on a core, and otherwise "other". */
enum op_class op_classify(const char *name, const char *type, const char *task_type);
/* A call on the host. The framework's and CANN's operators that no rule knows launch kernels, so they are compute. */
enum op_class op_classify_host(const char *name);
/* The class of each row, worked out once for each distinct operator. The arguments name text columns, or are NULL. */
enum op_class *op_classify_rows(struct arena *arena, const struct table *table, const char *name, const char *type,
                                const char *task_type);

/* Whether a task with this modelId is part of a graph. */
static inline bool model_is_graph(int64_t model)
{
    return model >= 0 && model < UINT32_MAX;
}
