/* The host's records that describe an API call: node, tensor, context and HCCL information. */
#pragma once

#include "profile/raw/model.h"

struct detail {
    uint64_t time;
    uint32_t thread;
    uint32_t body; /* in `bodies` */
    uint32_t next; /* of the same call */
    uint16_t level;
    uint8_t kind; /* enum kind */
    bool is_aging;
};

struct details {
    ROWS_OF(struct detail, all);
    struct memo bodies; /* most repeat from step to step, and are kept once */
    uint32_t *first_of_api;
};

/* Where the fields of the bodies are. Each but the HCCL operator's starts with the hash of a name. */
enum { NODE_CORE_TYPE = 8, NODE_OP_TYPE = 12, NODE_BLOCKS = 20, NODE_FLAGS = 24, ATTRIBUTES_HASH = 12 };
enum { LIST_COUNT = 8, LIST_ITEMS = 12, TENSOR_SIZE = 44, MOST_TENSORS = 5, MOST_CONTEXTS = 55 };
enum { OP_FLAGS = 0, OP_DATA_TYPE = 1, OP_ALGORITHM = 2, OP_COUNT = 10, OP_GROUP = 18 };
enum {
    HCCL_TAG = 8,
    HCCL_GROUP = 16,
    HCCL_SOURCE = 24,
    HCCL_TARGET = 28,
    HCCL_RANKS = 32,
    HCCL_PLANE = 40,
    HCCL_CONTEXT = 44,
    HCCL_NOTIFY = 48,
    HCCL_ESTIMATE = 64,
    HCCL_ADDRESSES = 72,
    HCCL_SIZE = 88,
    HCCL_DATA_TYPE = 100,
    HCCL_LINK = 104,
    HCCL_TRANSPORT = 108,
    HCCL_RDMA_TYPE = 112,
};
enum { COPY_SIZE = 0, COPY_PIECE = 8, COPY_DIRECTION = 16 };

/* Needs nothing else of the capture, and so can run beside the other readers. */
bool details_read(struct arena *arena, const struct raw_setup *host, bool wants_shapes, struct reading *reading,
                  struct details *details, struct error *error);
/* Gives each record to the call that it lies in. */
void details_attach(struct arena *arena, struct details *details, const struct raw_capture *capture);

/* The first record of a kind from `number` on, along the call's list; NULL if there is none. */
const struct detail *detail_from(const struct details *details, uint32_t number, enum kind kind);

#define FOR_EACH_DETAIL(item, details, api, kind)                                                        \
    for (const struct detail *(item) = detail_from(details, (details)->first_of_api[api], kind); (item); \
         (item) = detail_from(details, (item)->next, kind))

static inline const uint8_t *detail_body(const struct details *details, const struct detail *detail)
{
    return (const uint8_t *)details->bodies.items[detail->body]->chars;
}
