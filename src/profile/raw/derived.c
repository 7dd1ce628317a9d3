#include "profile/raw/derived.h"

#include <jansson.h>
#include <stdlib.h>

#include "base/file.h"
#include "profile/raw/decode.h"
#include "profile/raw/torch_api.h"
#include "profile/raw/traffic.h"

static void put(struct derived *derived, const struct table *table)
{
    table_list_put(derived->capture->arena, &derived->tables, table->name, table);
}

static bool read_framework(struct derived *derived, struct error *error)
{
    if (!derived->framework)
        derived->framework = framework_read(derived->capture, derived->framework_folder, error);
    return derived->framework != NULL;
}

static bool find_steps(struct derived *derived, struct error *error)
{
    if (!read_framework(derived, error))
        return false;
    if (!derived->steps)
        derived->steps = device_steps_find(derived->capture, derived->framework);
    return true;
}

static bool build_traffic(struct derived *derived, struct error *error)
{
    if (derived->framework_folder && !find_steps(derived, error))
        return false;
    struct traffic traffic = traffic_analyze(derived->capture, derived->steps);
    put(derived, traffic.times);
    put(derived, traffic.bandwidths);
    put(derived, traffic.links);
    return true;
}

static bool build_step_trace(struct derived *derived, struct error *error)
{
    if (!find_steps(derived, error))
        return false;
    put(derived, device_steps_table(derived->capture, derived->steps));
    return true;
}

static bool build_step_time(struct derived *derived, struct error *error)
{
    if (!read_framework(derived, error))
        return false;
    put(derived, derived->framework->steps);
    return true;
}

static bool build_torch_api(struct derived *derived, struct error *error)
{
    if (!read_framework(derived, error))
        return false;
    struct torch_tables tables = torch_tables_build(derived->capture, derived->framework);
    put(derived, tables.apis);
    put(derived, tables.connections);
    put(derived, tables.stacks);
    return true;
}

static bool build_api_types(struct derived *derived, struct error *error)
{
    (void)error;
    struct arena *arena = derived->capture->arena;
    struct table *table = table_new(arena, "ENUM_API_TYPE", "id, name:text");
    const struct enum_item *lists[] = {ENUM_API_TYPE, ENUM_FRAMEWORK_API_TYPE};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const struct enum_item *item = lists[i]; item->name; item++)
            TABLE_APPEND(table, INT(item->value), TEXT(text_of(arena, item->name)));
    put(derived, table);
    return true;
}

static bool build_metadata(struct derived *derived, struct error *error)
{
    (void)error;
    struct arena *arena = derived->capture->arena;
    struct table *table = table_new(arena, "META_DATA", "name:text, value:text");
    const char *path = path_join(arena, derived->framework_folder, "profiler_metadata.json"), *key;
    struct error ignored;
    size_t size;
    const char *text = file_read(arena, path, 64 << 20, &size, &ignored);
    json_t *metadata = text ? json_loads(text, 0, NULL) : NULL, *value;
    if (!metadata && path_exists(path))
        reading_note(derived->capture->reading, "profiler_metadata.json is not JSON, and is left out");
    json_object_foreach(metadata, key, value)
    {
        char *dump = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
        TABLE_APPEND(table, TEXT(text_of(arena, key)), TEXT(dump ? text_of(arena, dump) : NULL));
        free(dump);
    }
    json_decref(metadata);
    put(derived, table);
    return true;
}

const struct derived_table DERIVED_TABLES[] = {
    {"CommAnalyzerTime", RAW_OPERATORS, false, build_traffic},
    {"CommAnalyzerBandwidth", RAW_OPERATORS, false, build_traffic},
    {"CommAnalyzerMatrix", RAW_OPERATORS, false, build_traffic},
    {"StepTraceTime", RAW_OPERATORS, true, build_step_trace},
    {"STEP_TIME", 0, true, build_step_time},
    {"PYTORCH_API", RAW_APIS | RAW_MARKS, true, build_torch_api},
    {"CONNECTION_IDS", RAW_APIS | RAW_MARKS, true, build_torch_api},
    {"PYTORCH_CALLCHAINS", RAW_APIS | RAW_MARKS, true, build_torch_api},
    {"ENUM_API_TYPE", 0, true, build_api_types},
    {"META_DATA", 0, true, build_metadata},
    {0},
};

const struct derived_table *derived_find(const struct derived *derived, const char *name)
{
    for (const struct derived_table *table = DERIVED_TABLES; table->name; table++)
        if (!strcmp(table->name, name) && (derived->framework_folder || !table->needs_framework))
            return table;
    return NULL;
}

const struct table *derived_read(struct derived *derived, const struct derived_table *table, struct error *error)
{
    if (!table_list_find(&derived->tables, table->name) && !table->build(derived, error))
        return NULL;
    return table_list_find(&derived->tables, table->name);
}
