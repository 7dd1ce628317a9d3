#include "recipes/communication/time_json.h"

#include "base/aggregate.h"
#include "base/join.h"
#include "base/number.h"
#include "base/select.h"
#include "recipes/communication/analyzer.h"
#include "recipes/communication/json_text.h"
#include "recipes/communication/time_totals.h"

#define ENTRY_COLUMNS "step, type, hccl_op_name, group_name, json"
#define TOTAL_KEYS "step, group_name, type"
/* The type of a total over a group's sends and its collectives, for when the same ranks took part in both. */
#define BOTH_TYPES "both"

static void put_column(struct buffer *json, const char *key, const struct table *table, const char *column, size_t row)
{
    put_key(json, key);
    put_number(json, row == NO_ROW ? 0 : table_reals(table, column)[row]);
}

/* `packets` are the rows of band_totals for one total. */
static void put_transport(struct buffer *json, const struct text *name, const struct table *packets)
{
    const struct text **names = table_texts(packets, "band_type");
    size_t first = 0;
    while (first < packets->row_count && !text_equal(names[first], name))
        first++;
    size_t row = first < packets->row_count ? first : NO_ROW;
    put_comma(json);
    put_string(json, name);
    buffer_puts(json, ": {");
    put_column(json, "Transit Time(ms)", packets, "transit_time", row);
    put_column(json, "Transit Size(MB)", packets, "transit_size", row);
    buffer_puts(json, ", \"Size Distribution\": {");
    for (size_t at = first; at < packets->row_count; at++) {
        char number[NUMBER_SIZE];
        double size = table_reals(packets, "package_size")[at];
        int64_t count = table_ints(packets, "count")[at];
        if (!text_equal(names[at], name) || (size == 0 && !count))
            continue;
        number_format_real(number, size);
        put_key(json, number);
        buffer_puts(json, "[");
        buffer_append(json, number, number_format_int(number, count));
        put_comma(json);
        put_number(json, table_reals(packets, "total_duration")[at]);
        buffer_puts(json, "]");
    }
    buffer_puts(json, "}");
    put_column(json, "Bandwidth(GB/s)", packets, "bandwidth", row);
    buffer_puts(json, "}");
}

static void put_times(struct buffer *json, const struct table *totals, size_t row)
{
    static const char *const KEYS[][2] = {{"Elapse Time(ms)", "elapsed_time"},
                                          {"Transit Time(ms)", "transit_time"},
                                          {"Wait Time(ms)", "wait_time"},
                                          {"Synchronization Time(ms)", "synchronization_time"},
                                          {"Idle Time(ms)", "idle_time"},
                                          {"Wait Time Ratio", "wait_time_ratio"},
                                          {"Synchronization Time Ratio", "synchronization_time_ratio"}};
    buffer_puts(json, "\"Communication Time Info\": {");
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        put_column(json, KEYS[i][0], totals, KEYS[i][1], row);
    buffer_puts(json, "}");
}

/* The transports that a rank's operators list, used or not, each once. */
static const struct table *transport_names(struct arena *arena, const struct table *times)
{
    const struct table *lists = table_distinct(arena, table_select(arena, times, "transports"), "transports");
    struct table *names = table_new(arena, "transports", "name:text");
    for (size_t row = 0; row < lists->row_count; row++) {
        char *rest = arena_strdup(arena, text_chars(lists->columns[0].texts[row]));
        for (const char *name; (name = strsep(&rest, ",")) && *name;)
            TABLE_APPEND(names, TEXT(text_of(arena, name)));
    }
    return table_distinct(arena, names, "name");
}

static struct table *total_entries(struct arena *arena, const struct table *times, const struct table *bands)
{
    const struct table *names = transport_names(arena, times);
    struct table *totals = time_totals(arena, times, TOTAL_KEYS, round_like_python);
    const struct table *packets = band_totals(arena, bands, TOTAL_KEYS, round_like_python);
    size_t part_count;
    struct table **parts = table_split(arena, packets, TOTAL_KEYS, &part_count);
    const uint32_t *part_of = table_lookup(arena, totals, table_distinct(arena, packets, TOTAL_KEYS), TOTAL_KEYS);
    const struct table *none = table_slice(arena, packets, 0, 0);
    union cell *entries = table_add_column(totals, "json", COLUMN_BLOB, NULL);
    struct buffer json = {.arena = arena};
    for (size_t row = 0; row < totals->row_count; row++, json.size = 0) {
        buffer_puts(&json, "{");
        put_times(&json, totals, row);
        buffer_puts(&json, ", \"Communication Bandwidth Info\": {");
        for (size_t i = 0; i < names->row_count; i++)
            put_transport(&json, names->columns[0].texts[i], part_of[row] == NO_ROW ? none : parts[part_of[row]]);
        buffer_puts(&json, "}}");
        struct text *entry = blob_new(arena, json.size);
        memcpy(entry->chars, json.bytes, json.size);
        entries[row].t = entry;
    }
    table_add_constant(totals, "hccl_op_name", TEXT(text_of(arena, TOTAL_NAME)));
    return table_select(arena, totals, ENTRY_COLUMNS);
}

static const struct table *of_both_types(struct arena *arena, const struct table *table)
{
    struct table *view = table_select(arena, table, NULL);
    table_add_constant(view, "type", TEXT(text_of(arena, BOTH_TYPES)));
    return view;
}

void map_time_json(struct mapper *mapper, const struct table *times, const struct table *bands)
{
    struct arena *arena = mapper->arena;
    struct table *seen = table_distinct(arena, table_select(arena, times, "type, group_name"), "type, group_name");
    table_add_constant(seen, "rank_id", INT(mapper->rank));
    map_emit(mapper, "seen", seen);

    const struct table *parts[3] = {table_select(arena, times, ENTRY_COLUMNS)};
    size_t count = 1;
    if (groups_find(arena, seen, "group_name").count < seen->row_count)
        parts[count++] = total_entries(arena, of_both_types(arena, times), of_both_types(arena, bands));
    parts[count++] = total_entries(arena, times, bands);
    struct table *entries = table_concat(arena, parts, count);
    table_add_constant(entries, "rank_id", INT(mapper->rank));
    map_emit(mapper, "entries", entries);
}

/* The entries of the groups that have one tuple. `seen` has their types, names and ranks. */
static const struct table *gather_entries(struct arena *arena, const struct reducer *reducer, const struct table *seen)
{
    struct table *groups = table_distinct(arena, table_select(arena, seen, "type, group_name"), "type, group_name");
    const struct table *sizes = table_aggregate(arena, groups, "group_name", "types=size(type)");
    const struct table *wanted[] = {groups, of_both_types(arena, table_between(arena, sizes, "types", 2, INT64_MAX))};
    groups = table_concat(arena, wanted, 2);
    struct rank_set ranks = rank_set_of(arena, table_ints(seen, "rank_id"), seen->row_count);
    const struct table **parts = ARENA_ARRAY(arena, const struct table *, ranks.count);
    struct arena *scratch = arena_temporary(arena);
    for (size_t i = 0; i < ranks.count; i++, arena_reset(scratch)) {
        const struct table *rows = table_join(scratch, reduce_of_rank(reducer, scratch, "entries", ranks.items[i]),
                                              groups, "type, group_name", JOIN_SEMI);
        struct table *kept = table_select(arena, rows, "step, hccl_op_name, group_name, json, rank_id");
        for (struct column *column = kept->columns; column < kept->columns + kept->column_count; column++)
            column->cells = arena_copy(arena, column->cells, kept->row_count, sizeof *column->cells);
        parts[i] = kept;
    }
    arena_destroy(scratch);
    return table_concat(arena, parts, ranks.count);
}

static bool spool_step(struct spool *spool, struct arena *arena, const struct table *entries)
{
    struct buffer *json = &spool->buffer;
    struct groups operators = groups_find(arena, entries, "hccl_op_name, group_name");
    struct group_rows list = groups_list_rows(arena, &operators);
    const struct text **names = table_texts(entries, "hccl_op_name"), **groups = table_texts(entries, "group_name"),
                      **texts = table_column(entries, "json")->texts;
    const int64_t *ranks = table_ints(entries, "rank_id");
    put_comma(json);
    put_string(json, table_texts(entries, "step")[0]);
    buffer_puts(json, ": {");
    for (size_t op = 0; op < operators.count; op++) {
        put_operator_key(json, names[operators.first_row[op]], groups[operators.first_row[op]]);
        buffer_puts(json, "{");
        for (size_t at = list.starts[op]; at < list.starts[op + 1]; at++) {
            char number[NUMBER_SIZE];
            size_t row = list.rows[at];
            if (at > list.starts[op] && ranks[row] == ranks[list.rows[at - 1]])
                continue; /* the total of one type, after that of both */
            number_format_int(number, ranks[row]);
            put_key(json, number);
            buffer_append(json, texts[row]->chars, texts[row]->size);
            if (!spool_flush(spool))
                return false;
        }
        buffer_puts(json, "}");
    }
    buffer_puts(json, "}");
    return true;
}

struct listing {
    const struct reducer *reducer;
    struct table **tuples;
    size_t count;
};

static void spool_file(struct spool *spool, const void *context)
{
    const struct listing *listing = context;
    struct arena *arena = arena_child(spool->buffer.arena);
    bool goes_on = true;
    buffer_puts(&spool->buffer, "{");
    for (size_t i = 0; goes_on && i < listing->count; i++, arena_reset(arena)) {
        size_t step_count;
        struct table **steps =
            table_split(arena, gather_entries(arena, listing->reducer, listing->tuples[i]), "step", &step_count);
        put_key(&spool->buffer, table_texts(listing->tuples[i], "ranks")[0]->chars);
        buffer_puts(&spool->buffer, "{");
        for (size_t step = 0; goes_on && step < step_count; step++)
            goes_on = spool_step(spool, arena, steps[step]);
        buffer_puts(&spool->buffer, "}");
        store_release_pages(listing->reducer->store);
    }
    buffer_puts(&spool->buffer, "}");
}

void reduce_time_json(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    const struct table *seen = reduce_gather(reducer, "seen");
    struct listing *listing = ARENA_NEW(arena, struct listing);
    listing->reducer = reducer;
    listing->tuples =
        table_split(arena, table_join(arena, seen, rank_tuples(arena, seen), "type, group_name", JOIN_INNER), "ranks",
                    &listing->count);
    reduce_file_spooled(reducer, "cluster_communication.json", spool_file, listing);
}
