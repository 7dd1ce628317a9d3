/* `msprof-cluster export`: raw PROF_ folders to msprof's database, timeline and summaries. */
#include <stdlib.h>
#include <time.h>

#include "base/interrupt.h"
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

static int compare_locations(const void *a, const void *b)
{
    return strcmp(((const struct location *)a)->path, ((const struct location *)b)->path);
}

/* `names` gets what each is called in messages. */
static struct export_folder *plan_folders(struct arena *arena, const struct search *search, const char *output,
                                          const char **names)
{
    struct export_folder *folders = ARENA_ZEROS(arena, struct export_folder, search->count);
    qsort(search->locations, search->count, sizeof *search->locations, compare_locations);
    for (size_t i = 0; i < search->count; i++) {
        struct error error;
        const char *path = search->locations[i].path, *capture = raw_folder_in(arena, path, &error);
        const char *below = path_below(capture ? capture : path, search->root);
        names[i] = below && *below ? below : path_name(path);
        folders[i] = (struct export_folder){capture,
                                            !output            ? capture
                                            : below && !*below ? output
                                                               : path_join(arena, output, names[i]),
                                            {arena_child(arena)},
                                            .failure = capture ? NULL : arena_copy(arena, &error, 1, sizeof error)};
    }
    return folders;
}

static bool report(const struct export_folder *folder, const char *name)
{
    for (size_t i = 0; i < folder->reading.note_count; i++)
        terminal_message(MESSAGE_WARNING, "%s: %s", name, folder->reading.notes[i]);
    if (folder->failure && folder->failure->kind != ERROR_INTERRUPTED)
        terminal_message(MESSAGE_ERROR, "%s: %s", name, folder->failure->message);
    if (folder->failure)
        return false;
    terminal_print(stdout, STYLE_PLAIN, folder->output);
    printf(": %zu file%s\n", folder->file_count, folder->file_count == 1 ? "" : "s");
    return true;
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
    struct export_request request = {0, stamp, resources.threads, resources.memory_bytes, resources.scratch_folder};
    struct search search;
    struct error error;
    if (!(path || error_set_kind(&error, ERROR_USAGE, "export needs -d DIR")) ||
        !parse_types(arena, settings_text(flags, "type"), &request.types, &error) ||
        !search_profiles(arena, path, resources.threads, &search, &error) ||
        !(search.count || error_set(&error, "there is no PROF_ folder in %s", path)))
        return command_fail(&error);
    for (size_t i = 0; i < search.note_count; i++)
        terminal_message(MESSAGE_WARNING, "%s", search.notes[i]);
    const char **names = ARENA_ARRAY(arena, const char *, search.count);
    struct export_folder *folders = plan_folders(arena, &search, settings_text(flags, "output_path"), names);
    export_folders(&request, folders, search.count);
    size_t done_count = 0;
    for (size_t i = 0; i < search.count; i++)
        done_count += report(&folders[i], names[i]);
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
