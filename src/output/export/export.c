#include "output/export/export.h"

#include <stdatomic.h>

#include "base/file.h"
#include "base/paging.h"
#include "base/parallel.h"
#include "output/csv.h"
#include "output/export/writers.h"
#include "output/staging.h"
#include "profile/raw/decode.h"
#include "profile/raw/source.h"

#define TEXT_FOLDER "mindstudio_profiler_output"

/* The longest first. */
static const struct export_file {
    enum export_type type;
    unsigned parts;
    const char *stem, *extension;
    void (*write)(struct sink *sink);
} FILES[] = {
    {WRITE_DATABASE, RAW_EVERYTHING, "msprof", ".db"},
    {WRITE_TIMELINE, RAW_EVERYTHING & ~RAW_COUNTERS, "msprof", ".json", export_timeline},
    {WRITE_SUMMARY, RAW_COUNTERS, "op_summary", ".csv", export_op_summary},
    {WRITE_SUMMARY, RAW_TASKS, "task_time", ".csv", export_task_time},
    {WRITE_SUMMARY, RAW_APIS, "api_statistic", ".csv", export_api_statistic},
    {WRITE_SUMMARY, RAW_TASKS, "op_statistic", ".csv", export_op_statistic},
    {WRITE_SUMMARY, RAW_TASKS, "communication_statistic", ".csv", export_communication_statistic},
    {WRITE_TIMELINE, RAW_TASKS | RAW_MARKS, "msprof_tx", ".json", export_mstx_timeline},
};

struct export
{
    struct export_job job;
    struct {
        const char *path; /* NULL if it is not wanted */
        bool has_failed;
        struct error error;
    } files[COUNT_OF(FILES)];
};

uint64_t export_memory_bytes(const char *capture)
{
    enum { BUFFER_BYTES = 16 << 20, BYTES_A_RAW_BYTE = 2 };
    return BUFFER_BYTES + BYTES_A_RAW_BYTE * raw_bytes_in(capture);
}

static void write_file(void *context, size_t index, size_t thread)
{
    (void)thread;
    struct export *export = context;
    const struct export_file *file = &FILES[index];
    const char *path = export->files[index].path;
    struct error *error = &export->files[index].error;
    if (!path || export->job.has_failed)
        return;
    struct arena *arena = arena_temporary(export->job.capture->arena);
    if (file->write) {
        struct sink sink =
            sink_create(arena, &export->job, path, file->type == WRITE_TIMELINE ? trace_escape : csv_append_text);
        file->write(&sink);
        export->files[index].has_failed = !sink_finish(&sink, error);
    } else {
        export->files[index].has_failed = !export_database(arena, &export->job, path, error);
    }
    if (export->files[index].has_failed)
        export->job.has_failed = true;
    arena_destroy(arena);
}

/* STEM_DIGITS.EXTENSION, or msprof's STEM_slice_N_DIGITS.EXTENSION. */
static bool is_export_of(const struct export_file *file, const char *name)
{
    if (strncmp(name, file->stem, strlen(file->stem)) != 0)
        return false;
    name += strlen(file->stem);
    name += strncmp(name, "_slice", strlen("_slice")) ? 0 : strlen("_slice");
    size_t size = strspn(name, "_0123456789");
    return size >= strlen("_YYYYMMDDhhmmss") && !strcmp(name + size, file->extension);
}

static const char *stage_file(struct arena *arena, struct staging *staging, const struct export_request *request,
                              const struct export_file *file, struct error *error)
{
    const char *folder = file->write ? TEXT_FOLDER "/" : "";
    struct folder_entry *entries;
    size_t count;
    struct error ignored;
    bool is_listed = folder_list(arena, path_join(arena, request->output, folder), &entries, &count, &ignored);
    for (size_t i = 0; is_listed && i < count; i++)
        if (is_export_of(file, entries[i].name))
            staging_remove(staging, arena_printf(arena, "%s%s", folder, entries[i].name));
    return staging_path(staging, arena_printf(arena, "%s%s_%s%s", folder, file->stem, request->stamp, file->extension),
                        error);
}

static bool write_files(const struct export_request *request, const struct raw_capture *capture,
                        struct staging *staging, size_t *file_count, struct error *error)
{
    struct reading *reading = capture->reading;
    struct export *export = ARENA_NEW(reading->arena, struct export);
    export->job.capture = capture;
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        if (request->types & FILES[i].type &&
            !(export->files[i].path = stage_file(reading->arena, staging, request, &FILES[i], error)))
            return false;
    parallel_for(reading->threads, COUNT_OF(FILES), write_file, export);
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        *file_count += export->files[i].path && path_exists(export->files[i].path);
        if (export->files[i].has_failed) {
            *error = export->files[i].error;
            return false;
        }
    }
    return staging_commit(staging, error);
}

bool export_capture(const struct export_request *request, struct reading *reading, size_t *file_count,
                    struct error *error)
{
    struct arena *owner = arena_create();
    struct arena *arena =
        request->is_paged ? paged_arena(owner, reading->scratch_folder, request->memory_bytes) : owner;
    unsigned parts = 0;
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        parts |= request->types & FILES[i].type ? FILES[i].parts : 0;
    struct raw_capture *capture = raw_open(arena, reading, request->capture, error);
    struct staging *staging =
        capture && raw_decode(capture, parts, error) ? staging_begin(reading->arena, request->output, error) : NULL;
    bool ok = staging && write_files(request, capture, staging, file_count, error);
    if (staging)
        staging_end(staging);
    arena_destroy(owner);
    return ok;
}
