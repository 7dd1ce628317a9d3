#include "profile/identity.h"

#include <jansson.h>

#include "base/ranks.h"
#include "base/select.h"
#include "profile/rank.h"

static const struct table *read_rows(struct rank *rank, const char *table, const char *columns)
{
    struct error ignored;
    const struct table *rows = rank_read(rank, table, columns, &ignored);
    return rows && rows->row_count ? rows : NULL;
}

void identity_complete(struct arena *arena, struct location *location, const char *scratch_folder)
{
    if (location->form == FORM_TEXT || location->node_count)
        return;
    struct reading reading = {arena_create(), 1, scratch_folder};
    struct rank *rank = rank_open(&reading, location);
    const struct table *host = read_rows(rank, "HOST_INFO", "hostUid:text");
    const struct table *device = read_rows(rank, "NPU_INFO", "id");
    const struct table *map = read_rows(rank, "RANK_DEVICE_MAP", "rankId");
    if (host && !location->host_uid)
        location->host_uid = arena_strdup(arena, text_chars(table_texts(host, "hostUid")[0]));
    if (device && location->device < 0)
        location->device = table_ints(device, "id")[0];
    int64_t id = map ? table_ints(map, "rankId")[0] : -1;
    /* Only where info.json was lost. A framework's unnamed profile is rank -1, as for the peer. */
    if (location->layout == LAYOUT_MSPROF && id >= 0 && id <= INT32_MAX) {
        location->has_rank_id = true;
        location->rank = id;
    }
    arena_destroy(reading.arena);
}

void identity_devices(struct arena *arena, struct location *location, const char *scratch_folder)
{
    enum { MOST_DEVICES = 64 };
    if (location->form == FORM_TEXT)
        return;
    struct reading reading = {arena_create(), 1, scratch_folder};
    const struct table *devices = read_rows(rank_open(&reading, location), "NPU_INFO", "id");
    if (devices && (devices = table_between(reading.arena, devices, "id", 0, INT32_MAX))->row_count <= MOST_DEVICES)
        location->devices = rank_set_of(arena, table_ints(devices, "id"), devices->row_count);
    arena_destroy(reading.arena);
}

static int64_t size_from_metadata(struct rank *rank)
{
    const struct table *metadata = read_rows(rank, "META_DATA", "name:text, value:text");
    int64_t size = 0;
    for (size_t row = 0; metadata && row < metadata->row_count; row++) {
        if (!text_is(table_texts(metadata, "name")[row], "distributed_args"))
            continue;
        json_t *arguments = json_loads(text_chars(table_texts(metadata, "value")[row]), 0, NULL);
        size = json_integer_value(json_object_get(arguments, "world_size"));
        json_decref(arguments);
    }
    return size;
}

/* These are ranks within a group, which cannot be larger than the job. */
static int64_t size_from_links(struct rank *rank)
{
    const struct table *links = read_rows(rank, "CommAnalyzerMatrix", "dst_rank");
    int64_t size = 0;
    for (size_t row = 0; links && row < links->row_count; row++)
        if (links->columns[0].ints[row] < MOST_RANKS_LISTED)
            size = MAX_OF(size, links->columns[0].ints[row] + 1);
    return size;
}

int64_t identity_world_size(const struct location *location, const char *scratch_folder)
{
    if (location->node_count)
        return location->world_size;
    struct reading reading = {arena_create(), 1, scratch_folder};
    struct rank *rank = rank_open(&reading, location);
    int64_t size = size_from_metadata(rank);
    if (size <= 0 && location->analysis)
        size = size_from_links(rank);
    arena_destroy(reading.arena);
    return size > 0 && size <= MOST_RANKS_LISTED ? size : 0;
}
