#include "profile/raw/stored/stored.h"

#include <sys/stat.h>

#include "base/file.h"
#include "profile/raw/kfc.h"
#include "profile/raw/operators.h"
#include "profile/raw/overlap.h"
#include "profile/raw/stored/store.h"
#include "profile/raw/tasks.h"

uint64_t stored_bytes_in(struct arena *arena, const char *folder)
{
    const char *path = path_join(arena, folder, "sqlite");
    struct folder_entry *entries;
    size_t count;
    struct error ignored;
    struct stat status;
    uint64_t size_bytes = 0;
    bool is_listed = folder_list(arena, path, &entries, &count, &ignored);
    for (size_t i = 0; is_listed && i < count; i++)
        if (!stat(path_join(arena, path, entries[i].name), &status) && S_ISREG(status.st_mode))
            size_bytes += (uint64_t)status.st_size;
    return size_bytes;
}

static void read_dictionary(struct store *store)
{
    struct raw_capture *capture = store->capture;
    const struct table *table =
        store_table(store, &capture->host, "ge_hash.db", "GeHashInfo", "hash_key:text, hash_value:text");
    struct {
        stored_text hash, text;
    } row;
    FOR_EACH_STORED(row, table)
    {
        name_id name = store_name(store, row.text);
        *keymap_at(&capture->names.hashes, store_unsigned(row.hash, 0)) = name;
    }
}

/* The tasks' times were converted when they were stored, so from here on each device's clock counts nanoseconds. */
static void join_tasks(struct store *store, const struct task_log *logs)
{
    struct raw_capture *capture = store->capture;
    for (size_t i = 0; i < capture->devices.count; i++) {
        struct raw_setup *setup = &capture->devices.items[i].setup;
        setup->clock = (struct raw_clock){0, setup->monotonic_offset_ns, 1, 1};
    }
    struct task_join *join = tasks_place(capture, logs);
    for (size_t i = 0; i < capture->devices.count; i++)
        tasks_join_device(join, i, capture->reading);
    tasks_gather(join);
}

bool stored_decode(struct raw_capture *capture, struct error *error)
{
    struct arena *scratch = arena_temporary(capture->arena);
    struct store store = {capture, scratch, error, false, {scratch}, {.index.arena = scratch}};
    struct task_log *logs = ARENA_ZEROS(scratch, struct task_log, capture->devices.count);
    struct kfc_records *kfc = ARENA_ZEROS(scratch, struct kfc_records, capture->devices.count);
    read_dictionary(&store);
    stored_read_apis(&store);
    stored_read_marks(&store);
    stored_read_groups(&store);
    stored_read_launches(&store);
    stored_read_operators(&store);
    for (size_t i = 0; i < capture->devices.count; i++) {
        if (capture->has_unknown_chip || capture->devices.items[i].is_left_out)
            continue;
        logs[i] = stored_read_log(&store, i);
        kfc[i] = stored_read_kfc(&store, &capture->devices.items[i].setup);
        stored_read_frequencies(&store, i);
        stored_read_samples(&store, i);
    }
    join_tasks(&store, logs);
    operators_join(capture);
    kfc_join(capture, kfc);
    overlaps_find(capture);
    stored_read_counters(&store);
    arena_destroy(scratch);
    return !store.has_failed;
}
