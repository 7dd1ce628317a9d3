/* Each folder is one flow: the stages that decode it, and for each file those that write its sections in turn. */
#include "output/export/export.h"

#include "base/file.h"
#include "base/paging.h"
#include "output/csv.h"
#include "output/export/writers.h"
#include "output/staging.h"
#include "profile/raw/source.h"
#include "profile/raw/stages.h"

#define TEXT_FOLDER "mindstudio_profiler_output"

/* The longest first. A text file has one section, or else `sections`. */
static const struct export_file {
    enum export_type type;
    unsigned parts;
    const char *stem, *extension;
    void (*write)(struct sink *sink);
    const struct section *sections;
} FILES[] = {
    {WRITE_TIMELINE, 0, "msprof", ".json", .sections = TIMELINE_LAYERS},
    {WRITE_DATABASE, RAW_EVERYTHING, "msprof", ".db"},
    {WRITE_SUMMARY, RAW_TASKS | RAW_COUNTERS, "op_summary", ".csv", export_op_summary},
    {WRITE_SUMMARY, RAW_RUNS, "task_time", ".csv", export_task_time},
    {WRITE_SUMMARY, RAW_APIS, "api_statistic", ".csv", export_api_statistic},
    {WRITE_SUMMARY, RAW_RUNS, "op_statistic", ".csv", export_op_statistic},
    {WRITE_SUMMARY, RAW_OPERATORS, "communication_statistic", ".csv", export_communication_statistic},
    {WRITE_TIMELINE, RAW_RUNS | RAW_MARKS, "msprof_tx", ".json", export_mstx_timeline},
};

struct export_flow {
    struct export_job job;
    const struct export_request *request;
    struct export_folder *folder;
    struct arena *arena;
    struct staging *staging;
    const char **paths; /* for each of FILES: NULL if it is not wanted */
};

static unsigned parts_needed(unsigned types)
{
    unsigned parts = 0;
    for (const struct export_file *file = FILES; file < FILES + COUNT_OF(FILES); file++) {
        if (!(types & file->type))
            continue;
        parts |= file->parts;
        for (const struct section *section = file->sections; section && section->write; section++)
            parts |= section->parts;
    }
    return parts;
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

static const char *stage_file(const struct export_flow *self, const struct export_file *file, struct error *error)
{
    struct arena *arena = self->arena;
    const char *folder = file->type == WRITE_DATABASE ? "" : TEXT_FOLDER "/";
    struct folder_entry *entries;
    size_t count;
    struct error ignored;
    bool is_listed = folder_list(arena, path_join(arena, self->folder->output, folder), &entries, &count, &ignored);
    for (size_t i = 0; is_listed && i < count; i++)
        if (is_export_of(file, entries[i].name))
            staging_remove(self->staging, arena_printf(arena, "%s%s", folder, entries[i].name));
    return staging_path(self->staging,
                        arena_printf(arena, "%s%s_%s%s", folder, file->stem, self->request->stamp, file->extension),
                        error);
}

/* Returns the stage that syncs the file. */
static struct stage add_file(struct export_flow *self, size_t number)
{
    const struct export_file *file = &FILES[number];
    uint64_t turn = (uint64_t)1 << (RAW_FIRST_FREE_BIT + number);
    if (file->type == WRITE_DATABASE)
        return database_add_stages(&self->job, self->paths[number], turn);
    const struct section only[] = {{file->parts, file->write}, {0}};
    return sink_add_stages(&self->job, self->paths[number],
                           file->type == WRITE_TIMELINE ? trace_escape : csv_append_text,
                           file->sections ? file->sections : arena_copy(self->arena, only, 1, sizeof only), turn);
}

/* The syncs come last, so that no thread waits for the disk while there is still something to format. */
static bool add_files(struct export_flow *self, struct error *error)
{
    struct stage syncs[COUNT_OF(FILES)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        if (!(self->request->types & FILES[i].type))
            continue;
        if (!(self->paths[i] = stage_file(self, &FILES[i], error)))
            return false;
        syncs[count] = add_file(self, i);
        syncs[count++].needs = UINT64_MAX;
    }
    for (size_t i = 0; i < count; i++)
        flow_add(&self->job.flow, syncs[i]);
    return true;
}
_Static_assert(RAW_FIRST_FREE_BIT + COUNT_OF(FILES) <= 64, "each file has a bit");

static bool begin_folder(struct flow *flow, struct error *error)
{
    struct export_flow *self = (struct export_flow *)flow;
    const struct export_request *request = self->request;
    struct arena *arena = self->arena = arena_create();
    self->paths = ARENA_ZEROS(arena, const char *, COUNT_OF(FILES));
    self->folder->reading.scratch_folder = request->scratch_folder;
    self->folder->reading.is_cancelled = &flow->has_failed;
    struct arena *rows = flow->memory_bytes > request->memory_bytes
                             ? paged_arena(arena, request->scratch_folder, request->memory_bytes)
                             : arena_child(arena);
    struct raw_capture *capture = raw_open(rows, &self->folder->reading, self->folder->capture, error);
    if (!capture || !(self->staging = staging_begin(arena, self->folder->output, error)))
        return false;
    self->job.capture = capture;
    raw_add_stages(flow, capture, parts_needed(request->types));
    return add_files(self, error);
}

static void end_folder(struct flow *flow, const struct error *failure)
{
    struct export_flow *self = (struct export_flow *)flow;
    struct export_folder *folder = self->folder;
    struct error error;
    for (size_t i = 0; !failure && i < COUNT_OF(FILES); i++)
        folder->file_count += self->paths[i] && path_exists(self->paths[i]);
    if (!failure && !staging_commit(self->staging, &error))
        failure = &error;
    if (failure)
        folder->failure = arena_copy(folder->reading.arena, failure, 1, sizeof *failure);
    if (self->staging)
        staging_end(self->staging);
    arena_destroy(self->arena);
    folder->reading.is_cancelled = NULL;
}

void export_folders(const struct export_request *request, struct export_folder *folders, size_t count)
{
    /* A slot of each long file's queue takes up to a megabyte. The queues get at most an eighth of the memory. */
    enum { BUFFER_BYTES = 12 << 20, SLOT_BYTES = 3 << 20 };
    size_t depth = MIN_OF(MIN_OF(2 * request->threads - 1, DEEPEST_QUEUE), request->memory_bytes / 8 / SLOT_BYTES);
    depth = MAX_OF(depth, (size_t)1);
    struct arena *arena = arena_create();
    struct flow **flows = NULL;
    size_t flow_count = 0;
    for (struct export_folder *folder = folders; folder < folders + count; folder++) {
        if (folder->failure)
            continue;
        uint64_t memory_bytes = BUFFER_BYTES + depth * SLOT_BYTES + RAW_MEMORY_A_BYTE * raw_bytes_in(folder->capture);
        struct export_flow *self = ARENA_NEW(arena, struct export_flow);
        *self = (struct export_flow){{{begin_folder, end_folder, memory_bytes}, .queue_depth = depth}, request, folder};
        ARENA_PUSH(arena, flows, flow_count, &self->job.flow);
    }
    pipeline_run(flows, flow_count, request->threads, request->memory_bytes);
    arena_destroy(arena);
}
