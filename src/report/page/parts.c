#include "report/page/parts.h"

#include "base/select.h"
#include "base/sort.h"
#include "report/facts/cluster.h"
#include "report/facts/figures.h"
#include "report/facts/run.h"
#include "report/facts/shares.h"
#include "report/facts/verdicts.h"

/* These keep the page small enough to send, whatever the job's size. docs/report.md states them. */
enum {
    MOST_STEP_ROWS = 100000,
    MOST_LINKS = 150000,
    MOST_BLAMES = 100000,
    MOST_OPERATORS_OF_SIDE = 1000,
    MOST_RANK_OPERATORS = 150000,
    MOST_COPIED_ROWS = 100000
};

/* A view is shown if its block is there. */
static void add_unless_empty(struct page *page, const char *name, const struct table *table)
{
    if (table->row_count)
        page_add_table(page, name, table);
}

static void add_verdicts(struct page *page, const struct report_source *source)
{
    static const char *const BLOCKS[VERDICT_TABLES] = {"findings", "evidence", "actions", "checks", "figures", "texts"};
    struct arena *arena = source->arena;
    struct verdicts verdicts = facts_verdicts(source->stored, ENGLISH);
    struct table *modes = table_new(arena, "modes", "Mode:text");
    for (const struct verdict *verdict = verdicts.items; verdict < verdicts.items + verdicts.count; verdict++) {
        TABLE_APPEND(modes, TEXT(text_of(arena, verdict->mode)));
        for (size_t i = 0; i < VERDICT_TABLES; i++)
            page_add_table(page, arena_printf(arena, "%s.%s", verdict->mode, BLOCKS[i]), verdict->tables[i]);
    }
    add_unless_empty(page, "verdicts", modes);
    page_add_table(page, "top-findings", verdicts_top_findings(arena, &verdicts));
    page_add_table(page, "top-actions", verdicts_top_actions(arena, &verdicts));
}

bool page_add_overview(struct page *page, const struct report_source *source, struct error *error)
{
    struct arena *arena = source->arena;
    const char *language = source->request->language;
    struct table *settings = table_new(arena, "settings", "Version:text, Language:text, HealthyRank");
    TABLE_APPEND(settings, TEXT(text_of(arena, MC_VERSION)), TEXT(language ? text_of(arena, language) : NULL),
                 INT(source->healthy_rank));
    page_add_table(page, "settings", settings);
    page_add_table(page, "run", facts_run(source->stored));
    page_add_table(page, "left-out", facts_left_out(source->stored));
    page_add_table(page, "notes", facts_notes(source->stored));
    page_add_table(page, "key-figures", facts_key_figures(source->stored));
    add_verdicts(page, source);
    return stored_check(source->stored, error);
}

bool page_add_cluster(struct page *page, const struct report_source *source, struct error *error)
{
    struct arena *arena = source->arena;
    struct stored *stored = source->stored;
    const struct table *links = facts_links(stored);
    struct table *sizes = table_new(arena, "sizes", "Steps, Links");
    TABLE_APPEND(sizes, INT(facts_step_count(stored)), INT(links->row_count));
    page_add_table(page, "cluster-sizes", sizes);
    add_unless_empty(page, "ranks", facts_ranks(stored));
    page_add_table(page, "steps",
                   table_select(arena, facts_steps(stored, MOST_STEP_ROWS),
                                "Rank, Step, StepNs:int, WorkNs:int, ExposedNs:int, IdleNs:int"));
    links = table_sort(arena, table_slice(arena, links, 0, MOST_LINKS), "Source, Target");
    page_add_table(page, "links",
                   table_select(arena, links, "Source, Target, Transport, Bytes:int, TimeNs:int, Speed"));
    page_add_table(page, "blames", facts_blames(stored, MOST_BLAMES));
    return stored_check(stored, error);
}

bool page_add_shares(struct page *page, const struct report_source *source, struct error *error)
{
    const struct table *shares = facts_shares(source->stored, MOST_OPERATORS_OF_SIDE);
    add_unless_empty(page, "shares", shares);
    add_unless_empty(page, "shares-by-rank", facts_shares_by_rank(source, shares, MOST_RANK_OPERATORS));
    return stored_check(source->stored, error);
}

bool page_add_copied(struct page *page, const struct report_source *source, struct error *error)
{
    static const char *const TABLES[] = {"BottleneckScores", "BubbleRuns", "BubbleCores"};
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        if (stored_has(source->stored, TABLES[i]))
            add_unless_empty(page, TABLES[i], stored_rows(source->stored, TABLES[i], MOST_COPIED_ROWS));
    return stored_check(source->stored, error);
}
