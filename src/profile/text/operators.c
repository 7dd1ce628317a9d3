/* COMMUNICATION_OP: from the trace, and from the kernel list where the trace lacks an operator. */
#include <inttypes.h>
#include <jansson.h>

#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"
#include "profile/group_hash.h"
#include "profile/text/builder.h"
#include "profile/text/operator_walk.h"
#include "profile/text/tasks.h"
#include "profile/text/timeline.h"

/* Where the three numbers of "hcom_allReduce__586_0_1" start: a hash of the group, a sequence number and a repeat. */
static size_t type_size(const struct text *name)
{
    size_t size = name->size;
    for (int part = 0; part < 3; part++) {
        size_t end = size;
        while (size && name->chars[size - 1] >= '0' && name->chars[size - 1] <= '9')
            size--;
        if (size == end || size < 2 || name->chars[--size] != '_')
            return name->size;
    }
    return size;
}

/* "Group NAME Communication". Older versions count the groups instead, differently on each rank. */
static const struct text *group_of_thread(struct text_pool *pool, const struct text *thread)
{
    static const char BEFORE[] = "Group ", AFTER[] = " Communication";
    enum { MOST_INDEX_DIGITS = 4 };
    if (!text_starts_with(thread, BEFORE) || !text_ends_with(thread, AFTER) ||
        thread->size <= strlen(BEFORE) + strlen(AFTER))
        return NULL;
    const char *name = thread->chars + strlen(BEFORE);
    size_t size = thread->size - strlen(BEFORE) - strlen(AFTER);
    return size <= MOST_INDEX_DIGITS && strspn(name, "0123456789") == size ? NULL : text_intern(pool, name, size);
}

static void list_name(const struct operator_walk *walk, void *names)
{
    TABLE_APPEND(names, TEXT(walk->name), TEXT(walk->group));
    for (struct scalar key; json_key(walk->json, &key);)
        continue;
}

/* communication.json has only a group's hash. The metadata may have the name that gives it. */
static void restore_names(struct text_profile *profile, struct table *listed)
{
    struct arena *arena = listed->arena;
    struct table *known = table_new(arena, "groups", "groupName:text, full:text");
    const struct table *metadata;
    struct error ignored;
    if (!text_get(profile, "META_DATA", &metadata, &ignored) || !metadata)
        return;
    metadata = table_where(arena, metadata, "name", text_is, "parallel_group_info");
    json_t *groups = metadata->row_count ? json_loads(text_chars(table_texts(metadata, "value")[0]), 0, NULL) : NULL;
    for (void *group = json_object_iter(groups); group; group = json_object_iter_next(groups, group)) {
        const struct text *name = text_of(arena, json_object_iter_key(group));
        TABLE_APPEND(known, TEXT(text_printf(arena, "%" PRIu64, group_hash(name))), TEXT(name));
    }
    json_decref(groups);
    const uint32_t *found = table_lookup(arena, listed, known, "groupName");
    const struct text **names = table_texts(listed, "groupName"), **full = table_texts(known, "full");
    for (size_t row = 0; row < listed->row_count; row++)
        if (found[row] != NO_ROW)
            names[row] = full[found[row]];
}

/* Failing the trace and communication.json, the hash in the operator's name stands for its group. */
static bool name_other_groups(struct text_profile *profile, struct text_pool *pool, struct table *operators,
                              struct error *error)
{
    struct arena *arena = profile->reading->arena;
    struct table *listed = table_new(arena, "names", "opName:text, groupName:text");
    if (!operators_walk(profile, TEXT_COMMUNICATION, list_name, listed, error) && error->kind != ERROR_LACKING)
        return false;
    restore_names(profile, listed);
    const uint32_t *found = table_lookup(arena, operators, listed, "opName");
    const struct text **names = table_texts(operators, "opName"), **groups = table_texts(operators, "groupName");
    const struct text **listed_groups = table_texts(listed, "groupName");
    for (size_t row = 0; row < operators->row_count; row++) {
        if (!groups[row] && found[row] != NO_ROW) {
            groups[row] = listed_groups[found[row]];
        } else if (!groups[row] && names[row] && type_size(names[row]) < names[row]->size) {
            const char *hash = names[row]->chars + type_size(names[row]) + 1;
            groups[row] = text_intern(pool, hash, strcspn(hash, "_"));
        }
    }
    return true;
}

static struct table *traced_operators(struct text_pool *pool, const struct table *events, const struct table *threads)
{
    struct table *operators = table_select(events->arena, events, NULL);
    const uint32_t *thread = table_lookup(events->arena, events, threads, "pid, tid");
    const struct text **groups = table_add_texts(operators, "groupName"), **names = table_texts(threads, "name");
    const int64_t *pids = table_ints(operators, "pid");
    int64_t *devices = table_add_ints(operators, "deviceId");
    for (size_t row = 0; row < operators->row_count; row++) {
        groups[row] = thread[row] == NO_ROW ? NULL : group_of_thread(pool, names[thread[row]]);
        devices[row] = timeline_device_of(pids[row]);
    }
    return operators;
}

/* The operators of the kernel list that the trace lacks, after the trace's own. */
static struct table *add_listed(struct arena *arena, struct table *traced, const struct table *kernels)
{
    const struct text **names = table_texts(kernels, "name"), **cores = table_texts(kernels, "taskType");
    bool *is_operator = ARENA_ARRAY(arena, bool, kernels->row_count);
    for (size_t row = 0; row < kernels->row_count; row++)
        is_operator[row] = kernel_is_operator(names[row], cores[row]);
    const struct table *rows = table_select(arena, kernels, "opName=name, startNs, endNs, deviceId");
    struct table *listed = table_filter(arena, rows, is_operator);
    if (traced)
        listed = table_join(arena, listed, traced, "opName", JOIN_ANTI);
    static const char *const NUMBERS[] = {"pid", "tid", "connectionId", "count"};
    static const char *const TEXTS[] = {"groupName", "dataType", "algType"};
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
        table_add_ints(listed, NUMBERS[i]);
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        table_add_texts(listed, TEXTS[i]);
    return traced ? table_concat(arena, (const struct table *[]){traced, listed}, 2) : listed;
}

static bool build_operators(struct text_profile *profile, struct error *error)
{
    struct arena *arena = profile->reading->arena;
    struct text_pool *pool = text_pool_create(arena);
    const struct table *events, *threads, *kernels;
    if (!text_get(profile, "operators", &events, error) || !text_get(profile, "threads", &threads, error) ||
        !text_get(profile, "kernels", &kernels, error) || (!events && !kernels))
        return false;
    struct table *operators = events ? traced_operators(pool, events, threads) : NULL;
    operators = table_sort(arena, kernels ? add_listed(arena, operators, kernels) : operators, "startNs");
    if (table_drop_nulls(arena, operators, "groupName")->row_count < operators->row_count &&
        !name_other_groups(profile, pool, operators, error))
        return false;
    const struct text **names = table_texts(operators, "opName"), **types = table_add_texts(operators, "opType");
    int64_t *ids = table_add_ints(operators, "opId");
    for (size_t row = 0; row < operators->row_count; row++) {
        types[row] = names[row] ? text_intern(pool, names[row]->chars, type_size(names[row])) : NULL;
        ids[row] = (int64_t)row + 1;
    }
    text_put(profile, "placed_operators", operators);
    text_put_filled(profile, "COMMUNICATION_OP",
                    table_select(arena, operators,
                                 "opName, startNs, endNs, connectionId, groupName, opId, dataType, algType, count, "
                                 "opType, deviceId"));
    return true;
}

const struct text_builder operator_builder = {{"COMMUNICATION_OP", "placed_operators"}, build_operators};
