#include "recipes/communication/matrix_json.h"

#include "base/group.h"
#include "base/join.h"
#include "base/number.h"
#include "base/select.h"
#include "recipes/communication/json_text.h"
#include "recipes/communication/matrix_links.h"
#include "recipes/communication/time_totals.h"

struct listing {
    const struct table *merged, *tuples;
};

static void put_operators(struct buffer *json, struct arena *arena, struct table *links)
{
    add_quotient(links, "bandwidth", "transit_size", "transit_time", round_like_python);
    struct groups operators = groups_find(arena, links, "hccl_op_name, group_name");
    struct group_rows list = groups_list_rows(arena, &operators);
    const struct text **labels = table_texts(links, "hccl_op_name"), **groups = table_texts(links, "group_name"),
                      **transports = table_texts(links, "transport_type"), **names = table_texts(links, "op_name");
    const int64_t *sources = table_ints(links, "src_rank"), *targets = table_ints(links, "dst_rank");
    const double *times = table_reals(links, "transit_time"), *sizes = table_reals(links, "transit_size"),
                 *rates = table_reals(links, "bandwidth");
    for (size_t op = 0; op < operators.count; op++) {
        put_operator_key(json, labels[operators.first_row[op]], groups[operators.first_row[op]]);
        buffer_puts(json, "{");
        for (size_t at = list.starts[op]; at < list.starts[op + 1]; at++) {
            size_t row = list.rows[at];
            if (sources[row] == NULL_INT || targets[row] == NULL_INT)
                continue;
            char key[2 * NUMBER_SIZE];
            size_t size = number_format_int(key, sources[row]);
            key[size] = '-';
            number_format_int(key + size + 1, targets[row]);
            put_key(json, key);
            buffer_puts(json, "{\"Transport Type\": ");
            put_string(json, transports[row]);
            buffer_puts(json, ", \"Transit Time(ms)\": ");
            put_number(json, times[row]);
            buffer_puts(json, ", \"Transit Size(MB)\": ");
            put_number(json, sizes[row]);
            buffer_puts(json, ", \"Op Name\": ");
            put_string(json, names[row]);
            buffer_puts(json, ", \"Bandwidth(GB/s)\": ");
            put_number(json, rates[row]);
            buffer_puts(json, "}");
        }
        buffer_puts(json, "}");
    }
}

static void put_tuple(struct buffer *json, struct arena *arena, const struct table *links)
{
    size_t step_count, total_count;
    struct table **steps = table_split(arena, links, "step", &step_count);
    const struct table *all_totals = table_drop_nulls(arena, links_total(arena, links), "src_rank, dst_rank");
    struct table **totals = table_split(arena, all_totals, "step", &total_count);
    for (size_t step = 0; step < step_count; step++) {
        const struct text *name = table_texts(steps[step], "step")[0];
        put_comma(json);
        put_string(json, name);
        buffer_puts(json, ": {");
        put_operators(json, arena, steps[step]);
        for (size_t i = 0; i < total_count; i++)
            if (text_equal(table_texts(totals[i], "step")[0], name))
                put_operators(json, arena, totals[i]);
        buffer_puts(json, "}");
    }
}

static void spool_file(struct spool *spool, const void *context)
{
    const struct listing *listing = context;
    struct buffer *json = &spool->buffer;
    struct arena *arena = json->arena, *scratch = arena_child(arena);
    const uint32_t *rows = table_lookup(arena, listing->merged, listing->tuples, "type, group_name");
    const struct table *keys =
        table_take(arena, table_select(arena, listing->tuples, "ranks"), rows, listing->merged->row_count);
    struct groups tuples = groups_find(arena, keys, "ranks");
    struct group_rows list = groups_list_rows(arena, &tuples);
    buffer_puts(json, "{");
    for (size_t i = 0; i < tuples.count; i++, arena_reset(scratch)) {
        put_key(json, keys->columns[0].texts[tuples.first_row[i]]->chars);
        buffer_puts(json, "{");
        put_tuple(json, scratch, table_take(scratch, listing->merged, list.rows + list.starts[i], tuples.sizes[i]));
        buffer_puts(json, "}");
        if (!spool_flush(spool))
            return;
    }
    buffer_puts(json, "}");
}

void reduce_matrix_json(struct reducer *reducer, const struct table *merged, const struct table *seen)
{
    struct listing *listing = ARENA_NEW(reducer->arena, struct listing);
    *listing = (struct listing){merged, rank_tuples(reducer->arena, seen)};
    reduce_file_spooled(reducer, "cluster_communication_matrix.json", spool_file, listing);
}
