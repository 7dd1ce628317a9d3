#include "profile/protobuf/source.h"

#include "base/select.h"
#include "profile/protobuf/events.h"
#include "profile/text/loose.h"

struct proto_source {
    struct source source;
    struct arena *arena;
    struct table_list tables;
};

static struct table *read_table(struct source *source, const char *name, const struct field *fields, size_t count,
                                struct error *error)
{
    const struct proto_source *self = (struct proto_source *)source;
    const struct table *whole = table_list_find(&self->tables, name);
    if (!whole)
        error_set_kind(error, ERROR_LACKING, "a protobuf trace does not hold table %s", name);
    return whole ? source_project(self->arena, whole, fields, count) : NULL;
}

static bool is_not_call(const struct text *name, const char *prefix)
{
    return !text_starts_with(name, prefix);
}

static struct source *source_of(struct arena *arena, const struct table *events)
{
    struct proto_source *self = ARENA_NEW(arena, struct proto_source);
    *self = (struct proto_source){{read_table}, arena};
    struct table *host = table_between(arena, events, "isHost", true, true);
    struct table *device = table_between(arena, events, "isHost", false, false);
    int64_t *ids = table_add_ints(device, "globalTaskId");
    for (size_t row = 0; row < device->row_count; row++)
        ids[row] = (int64_t)row;
    table_list_put(arena, &self->tables, "TASK", table_select(arena, device, "startNs, endNs, globalTaskId"));
    table_list_put(arena, &self->tables, "COMPUTE_TASK_INFO",
                   table_select(arena, device, "globalTaskId, name, opType=type"));
    table_list_put(arena, &self->tables, "CANN_API", table_where(arena, host, "name", text_starts_with, "acl"));
    table_list_put(arena, &self->tables, "PYTORCH_API", table_where(arena, host, "name", is_not_call, "acl"));
    return &self->source;
}

static bool say_content(struct arena *arena, const char *path, struct proto_bytes trace, const char *problem,
                        struct error *error)
{
    return error_set_kind(error, ERROR_LACKING, "%s seems to be protobuf, and %s. By field number, it holds %s",
                          path_name(path), problem, proto_describe(arena, trace));
}

bool protobuf_rank_open(struct reading *reading, const struct location *location, const char *map_path,
                        struct rank **rank, struct error *error)
{
    struct arena *arena = reading->arena;
    struct text_files files;
    if (!location_is_loose(arena, location))
        return true;
    if (!text_files_find(arena, location, &files, error))
        return false;
    if (!files.of[TEXT_PROTOBUF].count || (!map_path && files.of[TEXT_TRACE].count + files.of[TEXT_KERNELS].count))
        return true;
    size_t size;
    const char *path = files.of[TEXT_PROTOBUF].paths[0];
    const uint8_t *bytes = (const uint8_t *)file_read(arena, path, INT32_MAX, &size, error);
    struct field_map map;
    if (!bytes || (map_path && !field_map_load(arena, map_path, &map, error)))
        return false;
    struct proto_bytes trace = {bytes, bytes + size};
    if (!map_path)
        return say_content(arena, path, trace, "needs --field_map to be read", error);
    const struct table *events = proto_events(arena, trace, &map, error);
    if (!events)
        return error_prefix(error, "%s", path_name(path));
    if (!table_drop_nulls(arena, events, "name, startNs, endNs")->row_count)
        return say_content(arena, path, trace, "--field_map finds no event with a name and times in it", error);
    *rank = rank_of_source(reading, location, source_of(arena, events));
    return true;
}
