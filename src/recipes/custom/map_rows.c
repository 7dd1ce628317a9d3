#include "recipes/custom/map_rows.h"

#include "base/convert.h"
#include "recipes/custom/collect.h"
#include "recipes/custom/spill.h"

static const struct table *batch_of_rank(const struct result *result, size_t index, struct arena *arena)
{
    const struct map_rows *rows = result->context;
    int64_t rank = rows->reducer->ranks.items[index];
    store_release_pages(rows->reducer->store);
    const struct table *emitted = reduce_of_rank(rows->reducer, arena, rows->model->name, rank);
    struct table *batch = table_with_rows(arena, rows->model->name, emitted ? emitted->row_count : 0);
    table_add_constant(batch, "rank", INT(rank));
    for (size_t i = 1; i < rows->model->column_count; i++) {
        const struct column *wanted = &rows->model->columns[i];
        const struct column *found = emitted ? sql_find_column(emitted, wanted->name) : NULL;
        if (found)
            table_add_column(batch, wanted->name, wanted->type,
                             found->type == wanted->type
                                 ? found->cells
                                 : convert_column(arena, found, batch->row_count, wanted->type));
        else
            table_add_constant(batch, wanted->name, (struct value){wanted->type, cell_null(wanted->type)});
    }
    return batch;
}

struct map_rows *map_rows_find(const struct reducer *reducer, const char *name)
{
    struct map_rows *rows = ARENA_NEW(reducer->arena, struct map_rows);
    struct table *model = table_new(reducer->arena, name, "rank");
    *rows = (struct map_rows){{NULL, reducer->partial_count, batch_of_rank, rows}, model, .reducer = reducer};
    for (size_t i = 0; i < reducer->partial_count; i++) {
        const struct packed_table *packed = partial_table(reducer->partials[i], name);
        for (size_t c = 0; packed && c < packed->column_count; c++) {
            enum column_type type = MIN_OF(packed->columns[c].type, COLUMN_TEXT);
            struct column *known = sql_find_column(model, packed->columns[c].name);
            if (!known)
                table_add_column(model, packed->columns[c].name, type, NULL);
            else if (known != model->columns)
                known->type = MAX_OF(known->type, type);
        }
        rows->row_count += packed ? packed->row_count : 0;
        rows->size_bytes += packed ? packed->size_bytes : 0;
    }
    rows->size_bytes += rows->row_count * model->column_count * sizeof(union cell);
    return rows;
}

static const struct table *load_whole(const struct relation *relation, uint64_t used)
{
    (void)used;
    struct map_rows *rows = relation->context;
    if (!rows->whole)
        rows->whole = result_whole(rows->reducer->arena, &rows->batches);
    return rows->whole;
}

void map_rows_register(struct sandbox *sandbox, struct map_rows *rows, uint64_t room_bytes)
{
    enum { WORKING_SPACE = 4 }; /* the batches, the whole, and its orders */
    struct relation relation = {rows->model->name, rows->model, rows->row_count, load_whole, .context = rows};
    if (rows->size_bytes > room_bytes / WORKING_SPACE || rows->row_count >= INT32_MAX)
        relation.spill = spill_create(sandbox, &rows->batches, rows->model, rows->reducer->scratch_folder);
    relation_register(sandbox, relation);
}
