#include "recipes/mapper.h"

#include <inttypes.h>

#include "base/ranks.h"
#include "base/select.h"
#include "recipes/recipe.h"

static const char *step_columns(const struct need *need, const struct job *job)
{
    if (job->step_id == EVERY_STEP || need->step == STEP_IGNORED)
        return NULL;
    return need->step == STEP_STARTS_IN ? "first=startNs, last=startNs" : "first=startNs, last=endNs";
}

bool map_step(struct mapper *mapper, struct interval *step)
{
    int64_t wanted = mapper->job->step_id;
    *step = (struct interval){NULL_INT + 1, INT64_MAX};
    if (wanted == EVERY_STEP)
        return true;
    const struct table *steps = rank_read(mapper->profile, "STEP_TIME", "id, startNs, endNs", mapper->error);
    if (!steps && mapper->error->kind != ERROR_LACKING)
        return false;
    if (steps)
        steps = table_drop_nulls(mapper->arena, steps, "id, startNs, endNs");
    if (!steps || !steps->row_count)
        return error_set_kind(mapper->error, ERROR_USAGE,
                              "there is no step %" PRId64 ": the profile marks no steps. Leave out --step_id, or "
                              "record them with %s",
                              wanted, table_recorded_by("STEP_TIME"));
    const int64_t *ids = table_ints(steps, "id");
    for (size_t row = 0; row < steps->row_count; row++) {
        if (ids[row] == wanted) {
            *step = (struct interval){table_ints(steps, "startNs")[row], table_ints(steps, "endNs")[row]};
            return true;
        }
    }
    struct buffer present = {.arena = mapper->arena};
    enum { MOST_LISTED = 20 };
    struct rank_set set = rank_set_of(mapper->arena, ids, steps->row_count);
    for (size_t i = 0; i < set.count && set.count <= MOST_LISTED; i++)
        buffer_printf(&present, "%s%" PRId64, i ? ", " : "", set.items[i]);
    return error_set_kind(mapper->error, ERROR_USAGE, "there is no step %" PRId64 "; the steps are %s", wanted,
                          present.size ? buffer_string(&present) : rank_set_format(mapper->arena, set));
}

static bool keep_step(struct mapper *mapper, const char *table, const char *columns, bool *keep)
{
    const struct table *times = rank_read(mapper->profile, table, columns, mapper->error);
    if (!times)
        return false;
    const int64_t *first = table_ints(times, "first"), *last = table_ints(times, "last");
    for (size_t row = 0; row < times->row_count; row++)
        keep[row] &=
            (first[row] >= mapper->step.start_ns) & (last[row] <= mapper->step.end_ns) & (last[row] != NULL_INT);
    return true;
}

static bool keep_devices(struct mapper *mapper, const char *table, bool *keep)
{
    const struct table *devices = rank_read(mapper->profile, table, "deviceId?", mapper->error);
    if (!devices)
        return false;
    const int64_t *ids = table_ints(devices, "deviceId");
    for (size_t row = 0; row < devices->row_count; row++)
        keep[row] &= (ids[row] >= mapper->devices.least) & (ids[row] <= mapper->devices.greatest);
    return true;
}

struct table *map_read(struct mapper *mapper, const struct need *need)
{
    struct table *table = rank_read(mapper->profile, need->table, need->columns, mapper->error);
    if (!table && need->optional && mapper->error->kind == ERROR_LACKING)
        return table_new(mapper->arena, need->table, need->columns);
    const char *columns = step_columns(need, mapper->job);
    bool splits = need->by_device && mapper->devices.is_piece;
    if (!table || (!columns && !splits))
        return table;
    bool *keep = memset(ARENA_ARRAY(mapper->arena, bool, table->row_count), true, table->row_count);
    if ((columns && !keep_step(mapper, need->table, columns, keep)) ||
        (splits && !keep_devices(mapper, need->table, keep)))
        return NULL;
    return table_filter(mapper->arena, table, keep);
}

void map_emit_keyed(struct mapper *mapper, const char *name, const struct table *table, const char *key)
{
    struct table *view = table_select(mapper->arena, table, NULL);
    view->name = name;
    ARENA_PUSH(mapper->arena, mapper->emitted, mapper->emitted_count, (struct emitted){view, key});
}

void map_emit(struct mapper *mapper, const char *name, const struct table *table)
{
    map_emit_keyed(mapper, name, table, NULL);
}

void round_expect(const struct round *round, const struct job *job, struct rank *profile)
{
    for (size_t i = 0; i < MOST_NEEDS && round->needs[i]; i++) {
        rank_expect(profile, round->needs[i]->table, round->needs[i]->columns);
        rank_expect(profile, round->needs[i]->table, step_columns(round->needs[i], job));
    }
}

static bool say_how_to_record(struct mapper *mapper, const struct need *need, bool is_empty)
{
    if (is_empty)
        map_lacks(mapper, "table %s is empty", need->table);
    const char *setting = table_recorded_by(need->table);
    if (mapper->error->kind == ERROR_LACKING && setting)
        map_lacks(mapper, "%s. %s is recorded with %s", mapper->error->message, need->table, setting);
    return false;
}

static bool check_need(struct mapper *mapper, const struct need *need)
{
    const struct table *table = rank_read(mapper->profile, need->table, need->columns, mapper->error);
    if (!table || !table->row_count)
        return say_how_to_record(mapper, need, table != NULL);
    return rank_read(mapper->profile, need->table, step_columns(need, mapper->job), mapper->error) != NULL;
}

struct visit {
    struct batch_sink sink;
    batch_visitor *visit;
    void *context;
    struct arena *scratch;
    size_t row_count;
};

static bool visit_batch(struct batch_sink *sink, struct table *batch, struct error *error)
{
    (void)error;
    struct visit *visit = (struct visit *)sink;
    visit->row_count += batch->row_count;
    visit->visit(visit->context, visit->scratch, batch);
    arena_reset(visit->scratch);
    return true;
}

bool map_batches(struct mapper *mapper, const struct need *need, batch_visitor *visit, void *context)
{
    struct visit state = {{visit_batch}, visit, context, arena_child(mapper->arena)};
    if (step_columns(need, mapper->job))
        return check_need(mapper, need) && visit_batch(&state.sink, map_read(mapper, need), mapper->error);
    bool ok = rank_stream(mapper->profile, need->table, need->columns, &state.sink, mapper->error);
    return (ok && state.row_count) || say_how_to_record(mapper, need, ok);
}

bool round_map(const struct round *round, struct mapper *mapper)
{
    bool uses_step = false;
    for (size_t i = 0; i < MOST_NEEDS && round->needs[i]; i++) {
        if (!round->needs[i]->optional && !round->needs[i]->in_batches && !check_need(mapper, round->needs[i]))
            return false;
        uses_step |= round->needs[i]->step != STEP_IGNORED;
    }
    return (!uses_step || map_step(mapper, &mapper->step)) && round->map(mapper);
}
