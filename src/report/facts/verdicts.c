#include "report/facts/verdicts.h"

#include "base/join.h"
#include "base/select.h"
#include "base/sort.h"

enum { TOP_FINDINGS = 5, TOP_ACTIONS = 3 };

static const struct {
    const char *mode, *prefix;
    struct phrase title;
} MODES[MOST_VERDICTS] = {
    {"diagnose", "Diagnose", {{"Slow ranks, hosts and links", "慢卡、慢节点与慢链路"}}},
    {"bottleneck", "Bottleneck", {{"Bottlenecks", "瓶颈分析"}}},
    {"bubble", "Bubble", {{"The PyPTO kernel", "PyPTO 算子"}}},
};
static const char *const SUFFIXES[VERDICT_TABLES] = {"Findings", "Evidence", "Actions", "Checks", "Figures", "Texts"};
static const char *const SAID[] = {"Summary", "RootCause", "Label", "Action", "Verify", "Risk", "Note", "Reason"};

static struct table *read_table(struct stored *stored, const char *prefix, enum verdict_table which)
{
    struct arena *arena = stored->arena;
    struct table *empty = table_new(arena, "verdict", VERDICT_COLUMNS[which]);
    const char *name = arena_printf(arena, "%s%s", prefix, SUFFIXES[which]), *list = empty->columns[0].name;
    for (size_t i = 1; i < empty->column_count; i++)
        list = arena_printf(arena, "%s, %s", list, empty->columns[i].name);
    return stored_has(stored, name) ? stored_query(stored, VERDICT_COLUMNS[which], "SELECT %s FROM %s", list, name)
                                    : empty;
}

static void translate(struct arena *arena, struct table *table, const struct table *texts, enum language language)
{
    const struct text **wanted = texts->columns[language].texts;
    for (size_t i = 0; i < COUNT_OF(SAID); i++) {
        struct column *column = table_find(table, SAID[i]);
        if (!column)
            continue;
        const char *on = arena_printf(arena, "%s=%s", SAID[i], language == ENGLISH ? "Chinese" : "English");
        const uint32_t *found = table_lookup(arena, table, texts, on);
        for (size_t row = 0; row < table->row_count; row++)
            if (found[row] != NO_ROW)
                column->texts[row] = wanted[found[row]];
    }
}

struct verdicts facts_verdicts(struct stored *stored, enum language language)
{
    struct verdicts verdicts = {0};
    for (size_t m = 0; m < COUNT_OF(MODES); m++) {
        const struct table *texts = read_table(stored, MODES[m].prefix, VERDICT_TEXTS);
        if (!texts->row_count)
            continue;
        struct verdict *verdict = &verdicts.items[verdicts.count++];
        *verdict = (struct verdict){MODES[m].mode, language, MODES[m].title.in[language]};
        verdict->tables[VERDICT_TEXTS] = texts;
        for (enum verdict_table which = 0; which < VERDICT_TEXTS; which++) {
            struct table *table = read_table(stored, MODES[m].prefix, which);
            translate(stored->arena, table, texts, language);
            verdict->tables[which] = table;
        }
    }
    return verdicts;
}

/* Each verdict's costliest finding has a place, and the earlier verdicts fill the rest. */
struct table *verdicts_top_findings(struct arena *arena, const struct verdicts *verdicts)
{
    struct table *all = table_new(arena, "findings", "Verdict, Row, isLater");
    for (size_t v = 0; v < verdicts->count; v++)
        for (size_t row = 0; row < MIN_OF(verdicts->items[v].tables[VERDICT_FINDINGS]->row_count, TOP_FINDINGS); row++)
            TABLE_APPEND(all, INT(v), INT(row), INT(row > 0));
    all = table_top(arena, all, "isLater, Verdict, Row", TOP_FINDINGS);
    return table_select(arena, table_sort(arena, all, "Verdict, Row"), "Verdict, Row");
}

/* Every top finding's first action comes before any finding's second. */
struct table *verdicts_top_actions(struct arena *arena, const struct verdicts *verdicts)
{
    const struct table *top = verdicts_top_findings(arena, verdicts);
    struct table *all = table_new(arena, "actions", "Verdict, Row, place");
    for (size_t i = 0; i < top->row_count; i++) {
        int64_t v = table_ints(top, "Verdict")[i];
        size_t first = all->row_count;
        const struct table *const *tables = verdicts->items[v].tables;
        int64_t finding = table_ints(tables[VERDICT_FINDINGS], "Finding")[table_ints(top, "Row")[i]];
        for (size_t row = 0; row < tables[VERDICT_ACTIONS]->row_count; row++)
            if (table_ints(tables[VERDICT_ACTIONS], "Finding")[row] == finding)
                TABLE_APPEND(all, INT(v), INT(row), INT(all->row_count - first));
    }
    return table_select(arena, table_top(arena, all, "place", TOP_ACTIONS), "Verdict, Row");
}
