#include "profile/nsight.h"

#include "base/join.h"
#include "base/select.h"
#include "profile/db/database.h"

enum { PUSH_POP_RANGE = 59 };

/* A range has its own text, or that of a registered string. */
static struct table *name_ranges(struct arena *arena, const struct table *events, const struct table *strings)
{
    struct table *ranges = table_join(arena, table_between(arena, events, "eventType", PUSH_POP_RANGE, PUSH_POP_RANGE),
                                      strings, "textId=id", JOIN_LEFT);
    const struct text **own = table_texts(ranges, "text"), **registered = table_texts(ranges, "value");
    const struct text **names = table_add_texts(ranges, "name"), *unknown = text_of(arena, "Unknown_Region");
    for (size_t row = 0; row < ranges->row_count; row++)
        names[row] = own[row] ? own[row] : registered[row] ? registered[row] : unknown;
    return table_select(arena, ranges, "thread=globalTid, startNs=start, endNs=end, name");
}

static struct table *join_kernels(struct arena *arena, const struct table *calls, const struct table *kernels,
                                  const struct table *strings)
{
    calls = table_select(arena, calls, "thread=globalTid, launchNs=start, correlationId");
    kernels = table_between(arena, table_between(arena, kernels, "start", 0, INT64_MAX), "end", 0, INT64_MAX);
    struct table *joined = table_join(arena, table_join(arena, calls, kernels, "correlationId", JOIN_INNER), strings,
                                      "demangledName=id", JOIN_LEFT);
    const int64_t *starts_ns = table_ints(joined, "start"), *ends_ns = table_ints(joined, "end");
    int64_t *durations_ns = table_add_ints(joined, "durationNs");
    for (size_t row = 0; row < joined->row_count; row++)
        durations_ns[row] = ends_ns[row] - starts_ns[row];
    return table_select(arena, joined, "thread, launchNs, device=deviceId, durationNs, kernel=value");
}

bool nsight_read(struct arena *arena, const char *path, const char *scratch_folder, struct nsight *profile,
                 struct error *error)
{
    static const char *const TABLES[][2] = {
        {"StringIds", "id, value:text"},
        {"NVTX_EVENTS", "start, end, eventType, globalTid, text:text?, textId?"},
        {"CUPTI_ACTIVITY_KIND_RUNTIME", "start, globalTid, correlationId"},
        {"CUPTI_ACTIVITY_KIND_KERNEL", "start, end, deviceId, correlationId, demangledName"},
    };
    struct reading *reading = ARENA_NEW(arena, struct reading);
    *reading = (struct reading){arena, 1, scratch_folder};
    struct database *database = database_open(arena, path, reading, error);
    const struct table *tables[COUNT_OF(TABLES)];
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        if (!database || !(tables[i] = database_read(database, TABLES[i][0], TABLES[i][1], error)))
            return false;
    *profile =
        (struct nsight){name_ranges(arena, tables[1], tables[0]), join_kernels(arena, tables[2], tables[3], tables[0])};
    return true;
}
