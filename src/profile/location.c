#include "profile/location.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/number.h"
#include "profile/info_file.h"
#include "profile/raw/source.h"

#define OUTPUT_FOLDER "ASCEND_PROFILER_OUTPUT"

struct listing {
    const char *path;
    struct folder_entry *entries;
    size_t count;
};

const char *layout_name(enum layout layout)
{
    static const char *const NAMES[] = {"PyTorch", "MindSpore", "msprof", "msmonitor", "PyPTO"};
    return NAMES[layout];
}

static bool ends_with(const char *name, const char *suffix)
{
    size_t size = strlen(name), suffix_size = strlen(suffix);
    return size >= suffix_size && !strcmp(name + size - suffix_size, suffix);
}

/* Whether the name is PREFIX, a number, SUFFIX. */
static bool is_numbered(const char *name, const char *prefix, const char *suffix, int64_t *number)
{
    size_t start = strlen(prefix), size = strlen(name);
    return !strncmp(name, prefix, start) && size > start + strlen(suffix) && ends_with(name, suffix) &&
           number_parse_int(name + start, size - start - strlen(suffix), number);
}

static const char *find_entry(struct arena *arena, const struct listing *listing, const char *name)
{
    for (size_t i = 0; i < listing->count; i++)
        if (!strcmp(listing->entries[i].name, name))
            return path_join(arena, listing->path, name);
    return NULL;
}

/* The entry PREFIX, a number, SUFFIX with the greatest number. */
static const char *find_numbered(struct arena *arena, const struct listing *listing, const char *prefix,
                                 const char *suffix, int64_t *number)
{
    const char *found = NULL;
    for (size_t i = 0; i < listing->count; i++) {
        int64_t candidate;
        if (is_numbered(listing->entries[i].name, prefix, suffix, &candidate) && (!found || candidate > *number)) {
            found = listing->entries[i].name;
            *number = candidate;
        }
    }
    return found ? path_join(arena, listing->path, found) : NULL;
}

static bool list(struct arena *arena, const char *path, struct listing *listing, struct error *error)
{
    listing->path = path;
    return folder_list(arena, path, &listing->entries, &listing->count, error);
}

/* The last 14 or 17 digits that stand alone in the name, or else the time of the last change to the file. */
static int64_t stamp_from(const char *name, const char *path)
{
    int64_t stamp = 0;
    for (const char *at = name; *at;) {
        size_t digits = strspn(at, "0123456789");
        if ((digits == 14 || digits == 17) && !isalpha((unsigned char)at[digits]) &&
            number_parse_int(at, digits, &stamp))
            stamp *= digits == 14 ? 1000 : 1;
        at += digits ? digits : 1;
    }
    struct stat status;
    struct tm time;
    if (stamp || stat(path, &status) || !localtime_r(&status.st_mtime, &time))
        return stamp;
    int64_t day = ((time.tm_year + 1900) % 10000 * 100 + time.tm_mon + 1) * 100 + time.tm_mday;
    return (((day * 100 + time.tm_hour) * 100 + time.tm_min) * 100 + time.tm_sec) * 1000 +
           status.st_mtim.tv_nsec / 1000000;
}

static int64_t stamp_of(const char *path)
{
    return stamp_from(path_name(path), path);
}

static void set_rank(struct location *location, int64_t rank)
{
    location->has_rank_id = rank >= 0 && rank <= INT32_MAX;
    location->rank = location->has_rank_id ? rank : -1;
}

static void set_database(struct location *location, const char *path)
{
    struct stat status;
    location->form = FORM_DATABASE;
    location->database = path;
    location->size_bytes = stat(path, &status) ? 0 : (uint64_t)status.st_size;
}

static bool has_text(const struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        if (ends_with(listing->entries[i].name, ".csv") || ends_with(listing->entries[i].name, ".json"))
            return true;
    return false;
}

static bool find_framework_database(struct arena *arena, const struct listing *output, struct location *location)
{
    static const char *const PREFIXES[] = {"ascend_pytorch_profiler_", "ascend_mindspore_profiler_"};
    static const char *const UNNUMBERED[] = {"ascend_pytorch_profiler.db", "ascend_mindspore_profiler.db"};
    for (enum layout layout = LAYOUT_PYTORCH; layout <= LAYOUT_MINDSPORE; layout++) {
        int64_t rank = -1;
        const char *path = find_numbered(arena, output, PREFIXES[layout], ".db", &rank);
        if (path || (path = find_entry(arena, output, UNNUMBERED[layout]))) {
            location->layout = layout;
            set_rank(location, rank);
            set_database(location, path);
            return true;
        }
    }
    return false;
}

static void inspect_framework(struct arena *arena, struct location *location)
{
    struct listing output, folder;
    struct error output_error, error;
    location->layout = ends_with(location->path, "ascend_ms") ? LAYOUT_MINDSPORE : LAYOUT_PYTORCH;
    bool listed = list(arena, path_join(arena, location->path, OUTPUT_FOLDER), &output, &output_error);
    bool has_database = find_framework_database(arena, &output, location);
    bool is_pytorch = location->layout == LAYOUT_PYTORCH;
    location->analysis = find_entry(arena, &output, is_pytorch ? "analysis.db" : "communication_analyzer.db");
    if (location->has_rank_id)
        return;

    int64_t rank = -1;
    if (!list(arena, location->path, &folder, &error) || (!listed && path_exists(output.path)))
        location->problem = arena_strdup(arena, folder.count ? output_error.message : error.message);
    find_numbered(arena, &folder, "profiler_info_", ".json", &rank);
    set_rank(location, rank);
    if (has_database)
        return;
    location->form = has_text(&output) ? FORM_TEXT : location->analysis ? FORM_DATABASE : FORM_RAW;
    if (location->form == FORM_DATABASE && !location->has_rank_id && !location->problem)
        location->problem = "it has neither a rank id nor its main database";
    if (location->form == FORM_DATABASE)
        location->database = arena_printf(arena, "%s/ascend_%s_profiler_%lld.db", output.path,
                                          is_pytorch ? "pytorch" : "mindspore", (long long)rank);
}

/* device_N/info.json.N has the rank id, if there is one, and the host. */
static void read_device_info(struct arena *arena, const struct listing *folder, struct location *location)
{
    for (size_t i = 0; i < folder->count; i++) {
        const char *name = folder->entries[i].name;
        if (!is_numbered(name, "device_", "", &location->device))
            continue;
        struct error ignored; /* the database may have the id too */
        json_t *info = info_file_load(
            arena_printf(arena, "%s/%s/info.json.%s", folder->path, name, name + strlen("device_")), &ignored);
        const json_t *rank = json_object_get(info, "rank_id");
        const char *digits = json_string_value(rank), *host = json_string_value(json_object_get(info, "hostUid"));
        int64_t number = json_is_integer(rank) ? json_integer_value(rank) : -1;
        set_rank(location, !digits || number_parse_int(digits, strlen(digits), &number) ? number : -1);
        location->host_uid = host ? arena_strdup(arena, host) : NULL;
        json_decref(info);
        return;
    }
}

/* A timeline without the summaries, or those without it, tells less than the slices that it came from. */
static bool is_better_as_text(struct arena *arena, const struct listing *folder)
{
    const char *path = find_entry(arena, folder, "mindstudio_profiler_output");
    struct listing output;
    struct error ignored;
    bool has_timeline = false, has_summary = false;
    if (!path || !list(arena, path, &output, &ignored))
        return path != NULL;
    for (size_t i = 0; i < output.count; i++) {
        has_timeline |= ends_with(output.entries[i].name, ".json");
        has_summary |= ends_with(output.entries[i].name, ".csv");
    }
    return (has_timeline && has_summary) || !raw_bytes_in(folder->path);
}

static void inspect_msprof(struct arena *arena, struct location *location)
{
    struct listing folder;
    struct error error;
    location->layout = LAYOUT_MSPROF;
    if (!list(arena, location->path, &folder, &error))
        location->problem = arena_strdup(arena, error.message);
    read_device_info(arena, &folder, location);
    int64_t stamp = 0;
    const char *database = find_numbered(arena, &folder, "msprof_", ".db", &stamp);
    const char *analysis = path_join(arena, location->path, "analyze/communication_analyzer.db");
    location->analysis = path_exists(analysis) ? analysis : NULL;
    if (database)
        set_database(location, database);
    else
        location->form = is_better_as_text(arena, &folder) ? FORM_TEXT : FORM_RAW;
}

static bool is_msprof_name(const char *name)
{
    return !strncmp(name, "PROF_", 5) && isdigit((unsigned char)name[5]);
}

bool location_is_rank_name(const char *name)
{
    return ends_with(name, "ascend_pt") || ends_with(name, "ascend_ms") || is_msprof_name(name);
}

bool location_is_rank_content(const struct folder_entry *entries, size_t count)
{
    int64_t number;
    for (size_t i = 0; i < count; i++)
        if (entries[i].is_folder ? !strcmp(entries[i].name, OUTPUT_FOLDER)
                                 : is_numbered(entries[i].name, "msprof_", ".db", &number))
            return true;
    return false;
}

struct location location_of_folder(struct arena *arena, const char *path)
{
    struct location location = {.rank = -1, .path = path, .device = -1, .stamp = stamp_of(path)};
    bool is_framework = location_is_rank_name(path_name(path)) ? !is_msprof_name(path_name(path))
                                                               : path_exists(path_join(arena, path, OUTPUT_FOLDER));
    if (is_framework)
        inspect_framework(arena, &location);
    else
        inspect_msprof(arena, &location);
    if (location.form == FORM_RAW)
        location.size_bytes = raw_bytes_in(path);
    return location;
}

bool location_of_file(const char *path, struct location *location)
{
    const char *name = path_name(path), *last = strrchr(name, '_');
    int64_t rank;
    if (strncmp(name, "msmonitor_", strlen("msmonitor_")) != 0 || !is_numbered(last, "_", ".db", &rank))
        return false;
    *location = (struct location){.layout = LAYOUT_MSMONITOR, .path = path, .device = -1, .stamp = stamp_of(path)};
    set_rank(location, rank);
    set_database(location, path);
    return true;
}

/* The folder is named like output_20260214_152549_401503. Its own time is no guide: leaving a note changes it. */
struct location location_of_run(struct arena *arena, const char *log_path)
{
    static const char DIGITS[] = "0123456789";
    const char *folder = path_parent(arena, log_path), *name = path_name(folder);
    for (const char *at = name; *(at += strcspn(at, DIGITS)); at += strspn(at, DIGITS))
        if (strspn(at, DIGITS) == 8 && at[8] == '_' && strspn(at + 9, DIGITS) == 6)
            name = arena_printf(arena, "%.8s%.6s", at, at + 9);
    return (struct location){.has_rank_id = true,
                             .layout = LAYOUT_PYPTO,
                             .form = FORM_TEXT,
                             .path = folder,
                             .device = -1,
                             .stamp = stamp_from(name, log_path)};
}
