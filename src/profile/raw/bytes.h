/* The fields of a binary record: little-endian, and at any alignment. */
#pragma once

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "records are read in the machine's own byte order");

static inline uint16_t u16_at(const uint8_t *record, size_t offset)
{
    uint16_t value;
    memcpy(&value, record + offset, sizeof value);
    return value;
}

static inline uint32_t u32_at(const uint8_t *record, size_t offset)
{
    uint32_t value;
    memcpy(&value, record + offset, sizeof value);
    return value;
}

static inline uint64_t u64_at(const uint8_t *record, size_t offset)
{
    uint64_t value;
    memcpy(&value, record + offset, sizeof value);
    return value;
}
