/* The names of the numbers in records. */
#pragma once

#include <stdint.h>

/* A list ends with an item that has no name. */
struct enum_item {
    uint32_t value;
    const char *name;
};

/* Each of these is also a table of the database, under the same name. */
extern const struct enum_item ENUM_API_TYPE[];
extern const struct enum_item ENUM_HCCL_DATA_TYPE[];
extern const struct enum_item ENUM_HCCL_LINK_TYPE[];
extern const struct enum_item ENUM_HCCL_RDMA_TYPE[];
extern const struct enum_item ENUM_HCCL_TRANSPORT_TYPE[];
extern const struct enum_item ENUM_MEMCPY_OPERATION[];
extern const struct enum_item ENUM_MODULE[];
extern const struct enum_item ENUM_MSTX_EVENT_TYPE[];
extern const struct enum_item ENUM_OVERLAP_ANALYSIS_TYPE[];

extern const struct enum_item ENUM_TENSOR_TYPE[];
extern const struct enum_item ENUM_TENSOR_FORMAT[];
extern const struct enum_item ENUM_CORE_TYPE[];
extern const struct enum_item ENUM_ACL_FAMILY[];
extern const struct enum_item ENUM_QUEUE_ENTRY[];
extern const struct enum_item ENUM_HWTS_ENTRY[];
extern const struct enum_item ENUM_SUBTASK[];
extern const struct enum_item ENUM_FRAMEWORK_API_TYPE[];

/* The values that decoding itself depends on. */
enum { HCCL_NOT_RECORDED = 65534, HCCL_INVALID = 65535, MEMCPY_OTHER = 65535, HWTS_OTHER = 255 };
enum { LINK_ON_CHIP = 0, LINK_HCCS = 1, LINK_PCIE = 2, LINK_SIO = 4, LINK_HCCS_SWITCH = 5 };
enum { TRANSPORT_SDMA = 0, TRANSPORT_RDMA = 1, RDMA_PAYLOAD = 1 };
enum { CORE_TYPE_AI_CPU = 1, CORE_TYPE_FFTS_PLUS = 6, CORE_TYPE_HCCL = 9, CORE_TYPE_HCCL_AI_CPU = 256 };

/* NULL if the list has no such value. */
const char *enum_name(const struct enum_item *items, uint64_t value);
