#include "recipes/diagnosis/thresholds.h"

#include "base/file.h"
#include "base/json_node.h"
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

static bool unknown_name(struct arena *arena, const struct json_node *entry, size_t count, struct error *error)
{
    const char **names = ARENA_ARRAY(arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        names[i] = THRESHOLDS[i].name;
    const char *nearest = names_nearest(entry->name, names, count);
    return json_node_fail(entry, error, "there is no threshold \"%s\"%s", entry->name,
                          nearest ? arena_printf(arena, " (did you mean %s?)", nearest) : "");
}

bool thresholds_override(struct table *thresholds, const struct json_node *values, struct error *error)
{
    for (const struct json_node *entry = values->items; entry < values->items + values->count; entry++) {
        size_t place = place_of(entry->name);
        if (place == thresholds->row_count)
            return unknown_name(thresholds->arena, entry, thresholds->row_count, error);
        if (!json_is_number(entry->value) || json_number_value(entry->value) < 0)
            return json_node_fail(entry, error, "takes a number from 0 up (unit: %s; default: %g)",
                                  unit_name(THRESHOLDS[place].unit), THRESHOLDS[place].value);
        table_reals(thresholds, "value")[place] = json_number_value(entry->value);
    }
    return true;
}

static bool check_form(const struct json_node *root, struct error *error)
{
    json_int_t format = json_integer_value(json_object_get(root->value, "format"));
    if (format > THRESHOLDS_FORMAT)
        return error_set_kind(error, ERROR_USAGE, "its format %lld needs a later version of msprof-cluster",
                              (long long)format);
    if (format < 1 || !json_is_object(json_object_get(root->value, "thresholds")) || root->count != 2)
        return error_set_kind(error, ERROR_USAGE, "expected {\"format\": %d, \"thresholds\": {\"NAME\": NUMBER, ...}}",
                              THRESHOLDS_FORMAT);
    return true;
}

struct table *thresholds_parse(struct arena *arena, const char *json, size_t size, struct error *error)
{
    struct table *table = defaults(arena);
    const struct json_node *root = json_node_parse(arena, json, size, error);
    return root && check_form(root, error) && thresholds_override(table, json_node_find(root, "thresholds"), error)
               ? table
               : NULL;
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
