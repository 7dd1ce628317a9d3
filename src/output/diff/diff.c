#include "output/diff/diff.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/machine.h"
#include "base/parallel.h"

enum { DEEPEST_FOLDER = 16, STAMP_DIGITS = 14 };

struct found_file {
    const char *name; /* the same on both sides: without the time of export, the slice, or msprof's folder for text */
    const char *path;
    size_t side;
};

struct finder {
    struct arena *arena;
    const struct diff_options *options;
    struct found_file *files;
    size_t count;
};

static const char *extension_of(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && (!strcmp(dot, ".db") || !strcmp(dot, ".csv") || !strcmp(dot, ".json")) ? dot : NULL;
}

static const char *plain_name(struct arena *arena, const char *name)
{
    const char *extension = extension_of(name), *slice = strstr(name, "_slice_"), *end = slice ? slice : extension;
    const char *stamp = !slice && extension - name > STAMP_DIGITS ? extension - STAMP_DIGITS - 1 : NULL;
    if (stamp && *stamp == '_' && strspn(stamp + 1, "0123456789") == STAMP_DIGITS)
        end = stamp;
    return arena_printf(arena, "%.*s%s", (int)(end - name), name, extension);
}

static bool holds_input(const char *name)
{
    return !strcmp(name, "host") || !strncmp(name, "device_", strlen("device_")) || !strcmp(name, "FRAMEWORK");
}

static bool find_files(struct finder *finder, size_t side, const char *folder, const char *prefix, int depth,
                       struct error *error)
{
    struct folder_entry *entries;
    size_t count;
    if (!folder_list(finder->arena, folder, &entries, &count, error))
        return false;
    for (const struct folder_entry *entry = entries; entry < entries + count; entry++) {
        const char *path = path_join(finder->arena, folder, entry->name);
        bool is_result =
            entry->is_folder ? !holds_input(entry->name) && depth < DEEPEST_FOLDER : extension_of(entry->name) != NULL;
        const char *name = is_result && !entry->is_folder ? plain_name(finder->arena, entry->name) : entry->name;
        if (!is_result || *name == '.' || diff_is_ignored(finder->options, name))
            continue;
        const char *whole = arena_printf(finder->arena, "%s%s%s", prefix, name, entry->is_folder ? "/" : "");
        if (!entry->is_folder)
            ARENA_PUSH(finder->arena, finder->files, finder->count, (struct found_file){whole, path, side});
        else if (!find_files(finder, side, path, strcmp(name, "mindstudio_profiler_output") ? whole : prefix, depth + 1,
                             error))
            return false;
    }
    return true;
}

static int compare_files(const void *first, const void *second)
{
    const struct found_file *a = first, *b = second;
    return strcmp(a->name, b->name) ? strcmp(a->name, b->name) : strcmp(a->path, b->path);
}

static bool read_file(struct diff_side *side, const struct found_file *file, struct error *error)
{
    const char *extension = extension_of(file->path);
    if (!strcmp(extension, ".db"))
        return diff_read_database(side, file->path, file->name, error) || error_prefix(error, "%s", file->path);
    struct arena *scratch = arena_create();
    size_t size;
    const char *text = file_read(scratch, file->path, (size_t)64 << 30, &size, error);
    diff_begin_set(side, file->name);
    bool ok = text && ((strcmp(extension, ".csv") ? diff_read_json : diff_read_csv)(side, text, size, error) ||
                       error_prefix(error, "%s", file->path));
    arena_destroy(scratch);
    return ok;
}

static void compare_sides(struct diff_side sides[2], struct buffer *report, struct diff_totals *totals)
{
    for (size_t side = 0; side < 2; side++) {
        for (struct diff_set *set = sides[side].sets; set && set < sides[side].sets + sides[side].count; set++) {
            struct diff_set *other = NULL;
            for (size_t i = 0; i < sides[!side].count; i++)
                other = strcmp(sides[!side].sets[i].name, set->name) ? other : &sides[!side].sets[i];
            if (!other) {
                buffer_printf(report, "%s: only in %c\n", set->name, "AB"[side]);
                totals->differences++;
            } else if (side == 0) {
                totals->rows += set->count;
                totals->differences += diff_compare(set, other, sides->options, report);
            }
        }
    }
}

struct side_readers {
    const struct found_file *files;
    size_t count;
    struct diff_side sides[2];
    bool has_failed[2];
    struct error errors[2];
};

static void read_side(void *context, size_t side, size_t thread)
{
    (void)thread;
    struct side_readers *readers = context;
    struct diff_side own = readers->sides[side]; /* out of the other thread's cache lines */
    for (const struct found_file *file = readers->files; file < readers->files + readers->count; file++)
        if (file->side == side && (readers->has_failed[side] = !read_file(&own, file, &readers->errors[side])))
            return;
    diff_sort_side(&own);
    readers->sides[side] = own;
}

/* The `count` files all have one name. */
static bool compare_name(const struct found_file *files, size_t count, const struct diff_options *options,
                         struct buffer *report, struct diff_totals *totals, struct error *error)
{
    bool has_both = false;
    for (size_t i = 1; i < count; i++)
        has_both |= files[i].side != files->side;
    if (!has_both) {
        buffer_printf(report, "%s: only in %c\n", files->name, "AB"[files->side]);
        totals->differences++;
        return true;
    }
    struct arena *arena = arena_create();
    struct side_readers readers = {files, count, {{arena, options}, {arena_child(arena), options}}};
    parallel_for(machine_cpus(), COUNT_OF(readers.sides), read_side, &readers);
    bool ok = !readers.has_failed[0] && !readers.has_failed[1];
    if (ok)
        compare_sides(readers.sides, report, totals);
    else
        *error = readers.errors[!readers.has_failed[0]];
    totals->files++;
    arena_destroy(arena);
    return ok;
}

bool diff_paths(const char *const paths[2], const struct diff_options *options, struct buffer *report,
                struct diff_totals *totals, struct error *error)
{
    struct finder finder = {report->arena, options};
    for (size_t side = 0; side < 2; side++) {
        struct stat status;
        size_t known = finder.count;
        if (!stat(paths[side], &status) && S_ISREG(status.st_mode) && extension_of(paths[side]) &&
            extension_of(paths[0]))
            ARENA_PUSH(finder.arena, finder.files, finder.count,
                       (struct found_file){plain_name(finder.arena, path_name(paths[0])), paths[side], side});
        else if (!find_files(&finder, side, paths[side], "", 0, error))
            return false;
        if (finder.count == known)
            return error_set(error, "%s holds no database, CSV or JSON to compare", paths[side]);
    }
    qsort(finder.files, finder.count, sizeof *finder.files, compare_files);
    for (size_t first = 0, end; first < finder.count; first = end) {
        for (end = first + 1; end < finder.count && !strcmp(finder.files[end].name, finder.files[first].name);)
            end++;
        if (!compare_name(finder.files + first, end - first, options, report, totals, error))
            return false;
    }
    return true;
}
