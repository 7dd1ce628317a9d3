#include "report/verdict_json.h"

#include "base/buffer.h"
#include "base/sort.h"
#include "report/wording.h"

static const char *snake_case(struct arena *arena, const char *name)
{
    struct buffer key = {.arena = arena};
    for (const char *at = name; *at; at++) {
        bool is_capital = *at >= 'A' && *at <= 'Z';
        buffer_printf(&key, "%s%c", is_capital && at > name ? "_" : "", is_capital ? *at | 0x20 : *at);
    }
    return buffer_string(&key);
}

static json_t *row_json(struct arena *arena, const struct table *table, size_t row)
{
    json_t *object = json_object();
    for (const struct column *column = table->columns; column < table->columns + table->column_count; column++)
        if (strcmp(column->name, "Finding") != 0)
            json_object_set_new(object, snake_case(arena, column->name),
                                json_of_cell(arena, column->type, column->cells[row]));
    return object;
}

static json_t *rows_json(struct arena *arena, const struct table *table)
{
    json_t *rows = json_array();
    for (size_t row = 0; row < table->row_count; row++)
        json_array_append_new(rows, row_json(arena, table, row));
    return rows;
}

static json_t *finding_json(struct arena *arena, const struct verdict *verdict, size_t row)
{
    static const char *const LISTS[] = {"Ranks", "Hosts", "Devices", "Steps"};
    const struct table *findings = verdict->tables[VERDICT_FINDINGS];
    json_t *object = row_json(arena, findings, row);
    for (size_t i = 0; i < COUNT_OF(LISTS); i++)
        json_object_set_new(object, snake_case(arena, LISTS[i]),
                            json_loads(row_text(findings, LISTS[i], row), 0, NULL));
    json_object_set_new(object, "mode", json_of_string(arena, verdict->mode));
    json_object_set_new(object, "evidence", rows_json(arena, finding_rows(arena, verdict, VERDICT_EVIDENCE, row)));
    json_object_set_new(object, "actions", rows_json(arena, finding_rows(arena, verdict, VERDICT_ACTIONS, row)));
    return object;
}

json_t *findings_json(struct arena *arena, const struct outcome *outcome)
{
    struct table *all = table_new(arena, "findings", "mode, row, saving");
    for (size_t mode = 0; mode < outcome->mode_count; mode++) {
        const struct verdict *verdict = outcome->modes[mode].failure ? NULL : outcome->modes[mode].results.verdict;
        for (size_t row = 0; verdict && row < verdict->tables[VERDICT_FINDINGS]->row_count; row++)
            TABLE_APPEND(all, INT(mode), INT(row), INT(table_ints(verdict->tables[VERDICT_FINDINGS], "SavingNs")[row]));
    }
    all = table_sort(arena, all, "-saving");
    json_t *findings = json_array();
    for (size_t i = 0; i < all->row_count; i++)
        json_array_append_new(findings, finding_json(arena, outcome->modes[table_ints(all, "mode")[i]].results.verdict,
                                                     (size_t)table_ints(all, "row")[i]));
    return findings;
}

void verdict_add_json(struct arena *arena, const struct verdict *verdict, json_t *mode)
{
    json_object_set_new(mode, "checks", rows_json(arena, verdict->tables[VERDICT_CHECKS]));
    json_object_set_new(mode, "figures", rows_json(arena, verdict->tables[VERDICT_FIGURES]));
}
