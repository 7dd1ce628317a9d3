#include "profile/text/loose.h"

#include <string.h>

#include "profile/info_file.h"
#include "profile/text/contents.h"

bool location_is_loose(struct arena *arena, const struct location *location)
{
    return location->form == FORM_TEXT && location->layout == LAYOUT_PYTORCH &&
           !path_exists(path_join(arena, location->path, "ASCEND_PROFILER_OUTPUT"));
}

/* msprof cuts a large export into NAME_slice_0, NAME_slice_1 and so on. */
static bool is_slice_of(const char *path, const char *first)
{
    const char *mark = strstr(path_name(first), "_slice_");
    return mark && !strncmp(path, first, (size_t)(mark - first) + strlen("_slice_"));
}

static void take_file(struct arena *arena, const char *path, struct text_files *files, struct search *noted)
{
    enum text_kind kind = text_kind_of_file(path);
    if (kind == TEXT_KERNELS && files->of[kind].count && !is_slice_of(path, files->of[kind].paths[0]))
        kind = TEXT_OTHER_KERNELS;
    if (kind == TEXT_KIND_COUNT)
        return;
    if (!files->of[kind].count || is_slice_of(path, files->of[kind].paths[0]))
        ARENA_PUSH(arena, files->of[kind].paths, files->of[kind].count, path);
    else if (noted)
        ARENA_PUSH(arena, noted->notes, noted->note_count,
                   arena_printf(arena,
                                "%s is not used, since %s beside it is of the same kind; give each rank a folder", path,
                                path_name(files->of[kind].paths[0])));
}

void loose_files_find(struct arena *arena, const char *path, struct text_files *files, struct search *noted)
{
    struct folder_entry *entries;
    size_t count = 0;
    struct error ignored;
    *files = (struct text_files){0};
    if (!folder_list(arena, path, &entries, &count, &ignored))
        take_file(arena, path, files, noted);
    for (size_t i = 0; i < count; i++)
        if (!entries[i].is_folder && entries[i].name[0] != '.')
            take_file(arena, path_join(arena, path, entries[i].name), files, noted);
}

static int64_t rank_in(struct arena *arena, const char *info_path, struct search *noted)
{
    struct error error;
    json_t *info = info_file_load(info_path, &error);
    if (!info)
        ARENA_PUSH(arena, noted->notes, noted->note_count,
                   arena_printf(arena, "the rank's id is not known: %s", error.message));
    const json_t *id = json_object_get(info, "rank_id");
    int64_t rank = json_is_integer(id) ? json_integer_value(id) : -1;
    json_decref(info);
    return rank >= 0 && rank <= INT32_MAX ? rank : -1;
}

void loose_search(struct arena *arena, const char *path, struct search *search)
{
    struct text_files files;
    loose_files_find(arena, path, &files, search);
    size_t count = 0;
    for (enum text_kind kind = 0; kind < TEXT_KIND_COUNT; kind++)
        count += kind == TEXT_INFO || kind == TEXT_METADATA ? 0 : files.of[kind].count;
    int64_t rank = files.of[TEXT_INFO].count ? rank_in(arena, files.of[TEXT_INFO].paths[0], search) : -1;
    if (count)
        ARENA_PUSH(arena, search->locations, search->count,
                   (struct location){rank, rank >= 0, LAYOUT_PYTORCH, FORM_TEXT, path, .device = -1});
}
