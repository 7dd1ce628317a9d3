#include "recipes/diagnosis/thresholds.h"

#include <jansson.h>

#include "base/file.h"
#include "base/names.h"

static struct table *defaults(struct arena *arena)
{
    struct table *table = table_new(arena, "thresholds", "name:text, value:real");
    for (const struct threshold *threshold = THRESHOLDS; threshold->name; threshold++)
        TABLE_APPEND(table, TEXT(text_of(arena, threshold->name)), REAL(threshold->value));
    return table;
}

/* The place of the list's end if there is none. */
static size_t place_of(const char *name)
{
    size_t place = 0;
    while (THRESHOLDS[place].name && strcmp(THRESHOLDS[place].name, name) != 0)
        place++;
    return place;
}

static bool unknown_name(struct arena *arena, const char *name, size_t count, struct error *error)
{
    const char **names = ARENA_ARRAY(arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        names[i] = THRESHOLDS[i].name;
    const char *nearest = names_nearest(name, names, count);
    return error_set(error, "there is no threshold \"%s\"%s", name,
                     nearest ? arena_printf(arena, " (did you mean %s?)", nearest) : "");
}

static bool override(struct table *table, json_t *root, struct error *error)
{
    json_t *format = json_object_get(root, "format"), *values = json_object_get(root, "thresholds"), *value;
    if (json_integer_value(format) > THRESHOLDS_FORMAT)
        return error_set(error, "its format %lld needs a later version of msprof-cluster",
                         (long long)json_integer_value(format));
    if (json_integer_value(format) < 1 || !json_is_object(values) || json_object_size(root) != 2)
        return error_set(error, "expected {\"format\": %d, \"thresholds\": {\"NAME\": NUMBER, ...}}",
                         THRESHOLDS_FORMAT);
    for (void *entry = json_object_iter(values); entry; entry = json_object_iter_next(values, entry)) {
        const char *name = json_object_iter_key(entry);
        size_t place = place_of(name);
        value = json_object_iter_value(entry);
        if (place == table->row_count)
            return unknown_name(table->arena, name, table->row_count, error);
        if (!json_is_number(value) || json_number_value(value) < 0)
            return error_set(error, "%s takes a number from 0 up (unit: %s; default: %g)", name,
                             unit_name(THRESHOLDS[place].unit), THRESHOLDS[place].value);
        table_reals(table, "value")[place] = json_number_value(value);
    }
    return true;
}

struct table *thresholds_parse(struct arena *arena, const char *json, size_t size, struct error *error)
{
    struct table *table = defaults(arena);
    json_error_t problem;
    json_t *root = json_loadb(json, size, JSON_REJECT_DUPLICATES, &problem);
    bool ok = root ? override(table, root, error) : error_set(error, "line %d: %s", problem.line, problem.text);
    json_decref(root);
    if (!ok)
        error->kind = ERROR_USAGE;
    return ok ? table : NULL;
}

struct table *thresholds_load(struct arena *arena, const char *path, struct error *error)
{
    enum { MOST_BYTES = 1 << 20 };
    if (!path)
        return defaults(arena);
    size_t size;
    const char *json = file_read(arena, path, MOST_BYTES, &size, error);
    struct table *table = json ? thresholds_parse(arena, json, size, error) : NULL;
    if (!table) {
        error_prefix(error, "--thresholds%s%s", json ? " " : "", json ? path : "");
        error->kind = ERROR_USAGE;
    }
    return table;
}

struct threshold threshold_named(const struct table *thresholds, const char *name)
{
    size_t place = place_of(name);
    if (!THRESHOLDS[place].name || place >= thresholds->row_count)
        fatal("there is no threshold %s", name);
    struct threshold threshold = THRESHOLDS[place];
    threshold.value = table_reals(thresholds, "value")[place];
    return threshold;
}

double threshold_value(const struct table *thresholds, const char *name)
{
    return threshold_named(thresholds, name).value;
}

bool threshold_is_crossed(const struct table *thresholds, const char *name, double value)
{
    struct threshold threshold = threshold_named(thresholds, name);
    return threshold.crossing == WHEN_ABOVE ? value > threshold.value : value < threshold.value;
}
