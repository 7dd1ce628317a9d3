#include "profile/protobuf/field_map.h"

#include <jansson.h>
#include <string.h>

#include "base/file.h"
#include "base/number.h"

static const char *const KEYS[MAPPED_COUNT] = {"events", "name", "start", "duration", "end", "type", "host"};
static const struct {
    const char *name;
    int64_t ns;
} UNITS[] = {{"ns", 1}, {"us", 1000}, {"ms", 1000000}};

/* "2.1", or "2.1:real". */
static bool parse_path(const char *at, struct field_path *path)
{
    enum { GREATEST_NUMBER = (1 << 29) - 1 };
    for (; at && path->depth < DEEPEST_FIELD; at++) {
        size_t digits = strspn(at, "0123456789");
        int64_t number;
        if (!number_parse_int(at, digits, &number) || number < 1 || number > GREATEST_NUMBER)
            break;
        path->numbers[path->depth++] = (uint32_t)number;
        at += digits;
        if (*at != '.')
            return !*at || (path->is_real = !strcmp(at, ":real"));
    }
    return false;
}

static bool take_member(const char *key, const json_t *value, struct field_map *map, struct error *error)
{
    const char *text = json_string_value(value);
    if (!strcmp(key, "unit")) {
        for (size_t i = 0; text && i < COUNT_OF(UNITS); i++)
            map->unit_ns = strcmp(text, UNITS[i].name) ? map->unit_ns : UNITS[i].ns;
        return true;
    }
    for (size_t i = 0; i < MAPPED_COUNT; i++)
        if (!strcmp(key, KEYS[i]))
            return parse_path(text, &map->paths[i]) ||
                   error_set(
                       error,
                       "\"%s\" takes field numbers in a string, such as \"3\", \"2.1\" or \"4:real\", at most %d deep",
                       key, DEEPEST_FIELD);
    return !strcmp(key, "format") || error_set(error, "there is no key \"%s\"", key);
}

static bool take_root(json_t *root, struct field_map *map, struct error *error)
{
    json_int_t format = json_integer_value(json_object_get(root, "format"));
    if (format > FIELD_MAP_FORMAT)
        return error_set(error, "its format %lld needs a later version of msprof-cluster", (long long)format);
    for (void *entry = json_object_iter(root); entry; entry = json_object_iter_next(root, entry))
        if (!take_member(json_object_iter_key(entry), json_object_iter_value(entry), map, error))
            return false;
    const struct field_path *paths = map->paths;
    return (format == FIELD_MAP_FORMAT && map->unit_ns && paths[MAPPED_EVENTS].depth && paths[MAPPED_NAME].depth &&
            paths[MAPPED_START].depth && !paths[MAPPED_DURATION].depth != !paths[MAPPED_END].depth) ||
           error_set(error, "expected \"format\": 1, \"unit\" (ns, us or ms), \"events\", \"name\", \"start\", and "
                            "either \"duration\" or \"end\"");
}

bool field_map_parse(const char *json, size_t size, struct field_map *map, struct error *error)
{
    json_error_t problem;
    json_t *root = json_loadb(json, size, JSON_REJECT_DUPLICATES, &problem);
    *map = (struct field_map){0};
    bool ok = root ? take_root(root, map, error) : error_set(error, "line %d: %s", problem.line, problem.text);
    json_decref(root);
    if (!ok)
        error->kind = ERROR_USAGE;
    return ok;
}

bool field_map_load(struct arena *arena, const char *path, struct field_map *map, struct error *error)
{
    enum { MOST_BYTES = 1 << 16 };
    size_t size;
    const char *json = file_read(arena, path, MOST_BYTES, &size, error);
    if (json && field_map_parse(json, size, map, error))
        return true;
    error->kind = ERROR_USAGE;
    return error_prefix(error, "--field_map%s%s", json ? " " : "", json ? path : "");
}
