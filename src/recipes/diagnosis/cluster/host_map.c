#include "recipes/diagnosis/cluster/host_map.h"

#include "base/file.h"
#include "base/ranks.h"

#define SPACE " \t\r"
#define BY_RANK "ranks:"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool add_line(struct table *map, char *line, size_t *rank_count, struct error *error)
{
    struct arena *arena = map->arena;
    char *rest;
    line[strcspn(line, "#")] = 0;
    const char *key = strtok_r(line, SPACE, &rest), *name = key ? strtok_r(NULL, SPACE, &rest) : NULL;
    if (!key)
        return true;
    if (!name || strtok_r(NULL, SPACE, &rest))
        return error_set(error, "expected a hostUid or " BY_RANK "0-7, and then the host's name");
    struct value shown = TEXT(text_of(arena, name));
    if (strncmp(key, BY_RANK, strlen(BY_RANK)) != 0) {
        TABLE_APPEND(map, TEXT(text_of(arena, key)), INT(NULL_INT), INT(NULL_INT), shown);
        return true;
    }
    struct rank_set ranks;
    if (!rank_set_parse(arena, key + strlen(BY_RANK), &ranks, error))
        return false;
    if ((*rank_count += ranks.count) > MOST_RANKS_LISTED)
        return error_set(error, "the file names more than %d ranks", MOST_RANKS_LISTED);
    for (size_t first = 0, last = 0; first < ranks.count; first = ++last) {
        while (last + 1 < ranks.count && ranks.items[last + 1] == ranks.items[last] + 1)
            last++;
        TABLE_APPEND(map, TEXT(NULL), INT(ranks.items[first]), INT(ranks.items[last]), shown);
    }
    return true;
}

struct table *host_map_parse(struct arena *arena, const char *text, size_t size, struct error *error)
{
    struct table *map = table_new(arena, "hosts", "uid:text, first, last, name:text");
    if (memchr(text, 0, size)) {
        error_set_kind(error, ERROR_USAGE, "it has a zero byte; save it as UTF-8 text");
        return NULL;
    }
    char *rest = arena_strndup(arena, text, size);
    rest += strncmp(rest, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) ? 0 : strlen(BYTE_ORDER_MARK);
    for (size_t number = 1, rank_count = 0; rest; number++) {
        if (!add_line(map, strsep(&rest, "\n"), &rank_count, error)) {
            error_prefix(error, "line %zu", number);
            error->kind = ERROR_USAGE;
            return NULL;
        }
    }
    return map;
}

struct table *host_map_load(struct arena *arena, const char *path, struct error *error)
{
    enum { MOST_BYTES = 16 << 20 };
    size_t size;
    const char *text = file_read(arena, path, MOST_BYTES, &size, error);
    struct table *map = text ? host_map_parse(arena, text, size, error) : NULL;
    if (!map) {
        error_prefix(error, "--host_map%s%s", text ? " " : "", text ? path : "");
        error->kind = ERROR_USAGE;
    }
    return map;
}

const struct text *host_map_find(const struct table *map, const struct text *uid, int64_t rank)
{
    const struct text **uids = table_texts(map, "uid");
    const int64_t *first = table_ints(map, "first"), *last = table_ints(map, "last");
    for (size_t row = 0; row < map->row_count; row++)
        if (uids[row] ? text_equal(uids[row], uid) : first[row] <= rank && rank <= last[row])
            return table_texts(map, "name")[row];
    return NULL;
}
