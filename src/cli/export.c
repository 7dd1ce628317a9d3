/* `msprof-cluster export`: raw PROF_ folders to msprof's database, timeline and summaries. */
#include <stdlib.h>
#include <time.h>

#include "base/interrupt.h"
#include "base/parallel.h"
#include "cli/command.h"
#include "cli/plan.h"
#include "cli/terminal.h"
#include "output/export/export.h"
#include "profile/raw/decode.h"
#include "profile/search.h"

static const struct flag FLAGS[] = {
    {"profiling_path", FLAG_PATH, "DIR", NULL, "A PROF_ folder, or any folder above some", .letter = 'd'},
    {"type", FLAG_TEXT, "TYPE,...", "db,timeline,summary", "What to write"},
    {"output_path", FLAG_PATH, "OUT", NULL,
     "Write under OUT, in folders named as under DIR (default: into each PROF_ folder)", .letter = 'o'},
    {"allow_partial", FLAG_SWITCH, .help = "Exit with 0, not 3, when some folders could not be exported"},
    {0},
};

struct folder {
    const char *shown;
    struct export_request request;
    struct reading reading;
    size_t file_count;
    struct error *failure;
};

static bool parse_types(struct arena *arena, const char *list, unsigned *types, struct error *error)
{
    static const struct enum_item TYPES[] = {
        {WRITE_DATABASE, "db"}, {WRITE_TIMELINE, "timeline"}, {WRITE_SUMMARY, "summary"}, {0}};
    for (char *rest = arena_strdup(arena, list), *word; (word = strsep(&rest, ","));) {
        const struct enum_item *type = TYPES;
        while (type->name && strcmp(type->name, word) != 0)
            type++;
        if (!type->name)
            return error_set_kind(error, ERROR_USAGE, "--type takes db, timeline and summary, not '%s'", word);
        *types |= type->value;
    }
    return true;
}

static void fail_folder(struct folder *folder, const struct error *error)
{
    folder->failure = arena_copy(folder->reading.arena, error, 1, sizeof *error);
}

static void export_folder(void *folders, size_t index, size_t thread)
{
    (void)thread;
    struct folder *folder = (struct folder *)folders + index;
    struct error error;
    if (!folder->failure &&
        !(interrupt_check(&error) && export_capture(&folder->request, &folder->reading, &folder->file_count, &error)))
        fail_folder(folder, &error);
}

static int compare_locations(const void *a, const void *b)
{
    return strcmp(((const struct location *)a)->path, ((const struct location *)b)->path);
}

static struct folder *plan_folders(struct arena *arena, const struct search *search, const char *output,
                                   struct export_request model)
{
    struct folder *folders = ARENA_ZEROS(arena, struct folder, search->count);
    qsort(search->locations, search->count, sizeof *search->locations, compare_locations);
    for (size_t i = 0; i < search->count; i++) {
        struct folder *folder = &folders[i];
        struct error error;
        *folder = (struct folder){search->locations[i].path, model, {arena_child(arena)}};
        const char *capture = folder->request.capture = raw_folder_in(arena, folder->shown, &error);
        const char *below = path_below(capture ? capture : folder->shown, search->root);
        folder->shown = below && *below ? below : path_name(folder->shown);
        folder->request.output = !output            ? capture
                                 : below && !*below ? output
                                                    : path_join(arena, output, folder->shown);
        if (!capture)
            fail_folder(folder, &error);
    }
    return folders;
}

/* As many folders at once as there are threads and room for. One that is too large even alone is paged. */
static void export_all(struct folder *folders, size_t count, const struct resources *resources)
{
    uint64_t largest_bytes = 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t memory_bytes = folders[i].failure ? 0 : export_memory_bytes(folders[i].request.capture);
        folders[i].request.is_paged = memory_bytes > resources->memory_bytes;
        largest_bytes = MAX_OF(largest_bytes, memory_bytes);
    }
    size_t at_once = MAX_OF(MIN_OF(MIN_OF(count, resources->threads), resources->memory_bytes / largest_bytes), 1);
    for (size_t i = 0; i < count; i++) {
        folders[i].reading.threads = resources->threads / at_once;
        folders[i].reading.scratch_folder = resources->scratch_folder;
    }
    parallel_for(at_once, count, export_folder, folders);
}

static size_t report(const struct folder *folders, size_t count)
{
    size_t done_count = 0;
    for (const struct folder *folder = folders; folder < folders + count; folder++) {
        for (size_t i = 0; i < folder->reading.note_count; i++)
            terminal_message(MESSAGE_WARNING, "%s: %s", folder->shown, folder->reading.notes[i]);
        if (folder->failure && folder->failure->kind != ERROR_INTERRUPTED)
            terminal_message(MESSAGE_ERROR, "%s: %s", folder->shown, folder->failure->message);
        if (folder->failure)
            continue;
        done_count++;
        terminal_print(stdout, STYLE_PLAIN, folder->request.output);
        printf(": %zu file%s\n", folder->file_count, folder->file_count == 1 ? "" : "s");
    }
    return done_count;
}

static enum exit_code run_export(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    const struct settings *flags = &invocation->flags;
    const char *path = settings_text(flags, "profiling_path");
    struct resources resources = resources_from_flags(flags);
    char stamp[sizeof "YYYYMMDDhhmmss"] = "";
    struct tm now;
    strftime(stamp, sizeof stamp, "%Y%m%d%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
    struct export_request model = {.stamp = stamp, .memory_bytes = resources.memory_bytes};
    struct search search;
    struct error error;
    if (!(path || error_set_kind(&error, ERROR_USAGE, "export needs -d DIR")) ||
        !parse_types(arena, settings_text(flags, "type"), &model.types, &error) ||
        !search_profiles(arena, path, resources.threads, &search, &error) ||
        !(search.count || error_set(&error, "there is no PROF_ folder in %s", path)))
        return command_fail(&error);
    for (size_t i = 0; i < search.note_count; i++)
        terminal_message(MESSAGE_WARNING, "%s", search.notes[i]);
    struct folder *folders = plan_folders(arena, &search, settings_text(flags, "output_path"), model);
    export_all(folders, search.count, &resources);
    size_t done_count = report(folders, search.count);
    if (!interrupt_check(&error))
        return command_fail(&error);
    return !done_count                                                            ? EXIT_FAILED
           : done_count == search.count || settings_given(flags, "allow_partial") ? EXIT_COMPLETE
                                                                                  : EXIT_PARTIAL;
}

const struct command export_command = {
    .name = "export",
    .usage = "-d DIR [--type TYPE,...] [-o OUT] [FLAGS]",
    .summary = "Write msprof's database, timeline and summaries for raw PROF_ folders",
    .groups = {{"Flags", FLAGS}, {"Resources", RESOURCE_FLAGS}},
    .run = run_export,
};
