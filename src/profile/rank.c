#include "profile/rank.h"

#include "base/cpu.h"
#include "base/names.h"
#include "base/select.h"
#include "profile/db/source.h"
#include "profile/pypto/source.h"
#include "profile/raw/derived.h"
#include "profile/raw/source.h"
#include "profile/text/source.h"

/* A source is opened at its first use, and a failure to open is remembered. */
struct lazy_source {
    struct source *source;
    struct error *failure;
};

struct cached_table {
    const char *name;
    struct field *fields; /* the first `read_count` have been asked of the source */
    size_t field_count, read_count;
    size_t expecters;
    struct table *columns; /* named by the fields' keys */
};

struct rank {
    struct reading *reading;
    const struct location *location;
    struct lazy_source main, analysis;
    struct cached_table **tables;
    size_t table_count;
};

struct rank *rank_open(struct reading *reading, const struct location *location)
{
    struct rank *rank = ARENA_NEW(reading->arena, struct rank);
    *rank = (struct rank){.reading = reading, .location = location};
    return rank;
}

struct rank *rank_of_source(struct reading *reading, const struct location *location, struct source *source)
{
    struct rank *rank = rank_open(reading, location);
    rank->main.source = source;
    return rank;
}

static struct source *open_raw(struct rank *rank, struct error *error)
{
    struct source *source = raw_source_open(rank->reading, rank->location, error);
    for (size_t i = 0; source && i < rank->table_count; i++)
        if (rank->tables[i]->expecters)
            raw_source_expect(source, rank->tables[i]->name, rank->tables[i]->fields, rank->tables[i]->field_count);
    return source;
}

static struct source *open_main(struct rank *rank, struct error *error)
{
    const struct location *location = rank->location;
    if (location->problem)
        error_set(error, "%s", location->problem);
    else if (location->layout == LAYOUT_PYPTO)
        return pypto_source_open(rank->reading, location, error);
    else if (location->form == FORM_DATABASE)
        return database_source_open(rank->reading, location->database, error);
    else if (location->form == FORM_TEXT)
        return text_source_open(rank->reading, location, error);
    else
        return open_raw(rank, error);
    return NULL;
}

static struct source *open_source(struct rank *rank, bool is_analysis, struct error *error)
{
    struct lazy_source *lazy = is_analysis ? &rank->analysis : &rank->main;
    if (!lazy->source && !lazy->failure) {
        lazy->source = !is_analysis               ? open_main(rank, error)
                       : rank->location->analysis ? database_source_open(rank->reading, rank->location->analysis, error)
                                                  : open_raw(rank, error);
        lazy->failure = lazy->source ? NULL : arena_copy(rank->reading->arena, error, 1, sizeof *error);
    }
    if (lazy->failure)
        *error = *lazy->failure;
    return lazy->source;
}

static struct source *source_of(struct rank *rank, const char *table, struct error *error)
{
    bool is_analysis = is_of_analysis(table);
    const struct location *location = rank->location;
    /* An export leaves out what `msprof --analyze` would add, which the raw records beside it still give. */
    bool is_exported = location->layout == LAYOUT_MSPROF && location->form == FORM_DATABASE;
    return open_source(rank, is_analysis && (location->analysis || (is_exported && raw_bytes_in(location->path))),
                       error);
}

static struct cached_table *find_cached(struct rank *rank, const char *name)
{
    for (size_t i = 0; i < rank->table_count; i++)
        if (!strcmp(rank->tables[i]->name, name))
            return rank->tables[i];
    struct cached_table *cached = ARENA_NEW(rank->reading->arena, struct cached_table);
    cached->name = arena_strdup(rank->reading->arena, name);
    ARENA_PUSH(rank->reading->arena, rank->tables, rank->table_count, cached);
    return cached;
}

/* Returns the field's number, adding it if it is new. */
static size_t want_field(struct arena *arena, struct cached_table *cached, const struct name_item *item)
{
    enum column_type type = column_type_named(item->type);
    for (size_t i = 0; i < cached->field_count; i++)
        if (cached->fields[i].type == type && !strcmp(cached->fields[i].name, item->name))
            return i;
    size_t size = strlen(item->name);
    char *key = arena_alloc(arena, size + 2, 1);
    key[0] = (char)('0' + type);
    memcpy(key + 1, item->name, size + 1);
    return ARENA_PUSH(arena, cached->fields, cached->field_count, (struct field){item->name, type, key});
}

void rank_expect(struct rank *rank, const char *table, const char *columns)
{
    struct cached_table *cached = find_cached(rank, table);
    struct name_list names = names_parse(rank->reading->arena, columns, false);
    cached->expecters += names.count > 0;
    for (size_t i = 0; i < names.count; i++)
        want_field(rank->reading->arena, cached, &names.items[i]);
}

VECTORISED static size_t count_implausible(const int64_t *durations_ns, size_t count)
{
    const uint64_t day_ns = 86400 * (uint64_t)1000000000;
    size_t found = 0;
    for (size_t row = 0; row < count; row++)
        found += ((uint64_t)durations_ns[row] > day_ns) & (durations_ns[row] != NULL_INT);
    return found;
}

static size_t count_strays(const struct table *table)
{
    const struct column *durations = table_find(table, "0" DURATION_COLUMN); /* its key, as an integer */
    return durations ? count_implausible(durations->ints, table->row_count) : 0;
}

static void note_strays(struct rank *rank, const char *table, size_t count)
{
    if (count)
        reading_note(rank->reading, "%s has %zu row%s whose duration is negative or over a day (a stray timestamp?)",
                     table, count, count == 1 ? "" : "s");
}

static bool read_new_fields(struct rank *rank, struct cached_table *cached, struct error *error)
{
    struct source *source = source_of(rank, cached->name, error);
    struct table *read = source ? source->read(source, cached->name, cached->fields + cached->read_count,
                                               cached->field_count - cached->read_count, error)
                                : NULL;
    if (!read)
        return false;
    if (!cached->columns)
        cached->columns = table_with_rows(rank->reading->arena, cached->name, read->row_count);
    if (read->row_count != cached->columns->row_count)
        return error_set(error, "table %s changed while it was read", cached->name);
    for (const struct column *column = read->columns; column < read->columns + read->column_count; column++)
        table_add_column(cached->columns, column->name, column->type, column->cells);
    note_strays(rank, cached->name, count_strays(read));
    cached->read_count = cached->field_count;
    return true;
}

/* The named columns, from those that were read, which go by their fields' keys. */
static struct table *present(struct arena *arena, struct cached_table *cached, const struct table *read,
                             struct name_list names, struct error *error)
{
    struct table *result = table_with_rows(arena, cached->name, read->row_count);
    for (const struct name_item *item = names.items; item < names.items + names.count; item++) {
        size_t index = want_field(arena, cached, item);
        const struct field *field = &cached->fields[index];
        const struct column *column = table_find(read, field->key);
        if (column) {
            table_add_column(result, item->alias, column->type, column->cells);
        } else if (item->optional) {
            table_add_constant(result, item->alias, (struct value){field->type, cell_null(field->type)});
        } else {
            error_set_kind(error, ERROR_LACKING, "table %s has no column %s", cached->name, field->name);
            return NULL;
        }
    }
    return result;
}

struct table *rank_read(struct rank *rank, const char *table, const char *columns, struct error *error)
{
    struct arena *arena = rank->reading->arena;
    struct cached_table *cached = find_cached(rank, table);
    struct name_list names = names_parse(arena, columns, false);
    bool is_read = cached->columns != NULL;
    for (size_t i = 0; i < names.count; i++)
        is_read &= want_field(arena, cached, &names.items[i]) < cached->read_count;
    return is_read || read_new_fields(rank, cached, error) ? present(arena, cached, cached->columns, names, error)
                                                           : NULL;
}

struct presenter {
    struct batch_sink sink;
    struct arena *arena;
    struct cached_table *cached;
    struct name_list names;
    struct batch_sink *next;
    size_t strays;
};

static bool present_batch(struct batch_sink *sink, struct table *batch, struct error *error)
{
    struct presenter *presenter = (struct presenter *)sink;
    presenter->strays += count_strays(batch);
    batch = present(presenter->arena, presenter->cached, batch, presenter->names, error);
    return batch && presenter->next->take(presenter->next, batch, error);
}

bool rank_stream(struct rank *rank, const char *table, const char *columns, struct batch_sink *sink,
                 struct error *error)
{
    struct arena *arena = rank->reading->arena;
    struct cached_table *cached = find_cached(rank, table);
    struct source *source = source_of(rank, table, error);
    if (!source || !source->stream || cached->columns || cached->expecters > 1) {
        struct table *whole = rank_read(rank, table, columns, error);
        return whole && sink->take(sink, whole, error);
    }
    struct presenter presenter = {{present_batch}, arena, cached, names_parse(arena, columns, false), sink};
    for (size_t i = 0; i < presenter.names.count; i++)
        want_field(arena, cached, &presenter.names.items[i]);
    struct table *rest =
        source->stream(source, cached->name, cached->fields, cached->field_count, &presenter.sink, error);
    if (!rest || !present_batch(&presenter.sink, rest, error))
        return false;
    note_strays(rank, table, presenter.strays);
    return true;
}

struct table *rank_describe(struct rank *rank, struct error *error)
{
    const struct table *parts[2];
    size_t count = rank->location->analysis ? 2 : 1;
    for (size_t i = 0; i < count; i++) {
        struct source *source = open_source(rank, i == 1, error);
        if (!source || !(parts[i] = source->describe(source, error)))
            return NULL;
    }
    return table_concat(rank->reading->arena, parts, count);
}

const char *table_recorded_by(const char *table)
{
    static const char LEVEL_1[] = "profiler_level=Level1 or higher (msprof: --task-time=l1)";
    static const char LEVEL_0[] = "ProfilerActivity.NPU and profiler_level=Level0 or higher (msprof: --task-time=l0)";
    static const char *const SETTINGS[][2] = {
        {"COMMUNICATION_OP", LEVEL_1},
        {"COMMUNICATION_TASK_INFO", LEVEL_1},
        {"CommAnalyzerTime", LEVEL_1},
        {"CommAnalyzerBandwidth", LEVEL_1},
        {"CommAnalyzerMatrix", LEVEL_1},
        {"CANN_API", "profiler_level=Level1 or higher (msprof: --ascendcl=on)"},
        {"TASK", LEVEL_0},
        {"COMPUTE_TASK_INFO", LEVEL_0},
        {"PYTORCH_API", "ProfilerActivity.CPU among the activities"},
        {"CONNECTION_IDS", "ProfilerActivity.CPU among the activities"},
        {"MSTX_EVENTS", "mstx=True (earlier msprof_tx=True; msprof: --msproftx=on), and mstx calls in the program"},
        {"MEMORY_RECORD", "profile_memory=True"},
        {"STEP_TIME", "a schedule, and a call of the profiler's step() in each step"},
    };
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++)
        if (!strcmp(table, SETTINGS[i][0]))
            return SETTINGS[i][1];
    return NULL;
}
