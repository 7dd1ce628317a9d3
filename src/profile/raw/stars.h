/* The fields that the records of STARS, the task scheduler of the 910B, A3 and 310B, have in common. */
#pragma once

#include "profile/raw/bytes.h"
#include "profile/raw/model.h"

enum { STARS_STREAM = 4, STARS_TASK = 6, STARS_SUBTASK_TYPE = 16, STARS_CONTEXT = 18 };

static inline unsigned stars_record_type(const uint8_t *record)
{
    return record[0] & 63;
}

/* The stream field's top bits say how the two fields share the ids: in places they have swapped bits. `is_plain` is
 * for the two kinds of queue entry that never swap under `expand_stream_spec`. */
static inline task_key stars_ids(uint16_t stream, uint16_t task, uint16_t context, bool has_wide_streams, bool is_plain)
{
    if (has_wide_streams && stream & 0x8000 && !is_plain)
        return task_key_of(task & 0x7fff, context, (task & 0x8000) | (stream & 0x7fff));
    if (has_wide_streams)
        return task_key_of(stream & 0x7fff, context, task);
    if (stream & 0x1000)
        return task_key_of(stream & 0x7ff, context, (task & 0x1fff) | (stream & 0xe000));
    if (stream & 0x2000)
        return task_key_of(task & 0x7ff, context, (stream & 0xfff) | (task & 0xf000));
    return task_key_of(stream & 0x7ff, context, task);
}

static inline task_key stars_key(const uint8_t *record, uint16_t context, bool has_wide_streams, bool is_plain)
{
    return stars_ids(u16_at(record, STARS_STREAM), u16_at(record, STARS_TASK), context, has_wide_streams, is_plain);
}
