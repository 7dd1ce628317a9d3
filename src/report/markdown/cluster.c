/* The Markdown report's section on the ranks. A still picture cannot be drilled into, so it shows the worst few. */
#include "report/facts/cluster.h"
#include "base/aggregate.h"
#include "base/select.h"
#include "base/sort.h"
#include "report/markdown/document.h"
#include "report/wording.h"

enum { MOST_RANKS = 24, MOST_STEPS = 10, MOST_LINKS = 12, MOST_PAIRS = 12, MOST_STEP_ROWS = 1000000 };

// clang-format off
static const struct phrase
    TITLE = {{"Cluster", "集群"}},
    CHOSEN = {{"The charts show the {0} of {1} ranks that lie furthest over their stage's median.",
               "图中为 {1} 个 rank 里超出所在 stage 中位数最多的 {0} 个。"}},
    HEAT = {{"Computing and idle time in each step, over the median of the rank's pipeline stage",
             "每个 step 的计算与空闲时间超出所在流水线 stage 中位数的部分"}},
    TIMES = {{"Each rank's time in a mean step", "各 rank 平均每步的时间构成"}},
    RANK = {{"Rank {0}", "Rank {0}"}},
    STEP = {{"Step {0}", "Step {0}"}},
    WHOLE = {{"Whole capture", "整个采集区间"}},
    COMPUTE = {{"Compute", "计算"}},
    EXPOSED = {{"Exposed communication", "未掩盖的通信"}},
    IDLE = {{"Idle", "空闲"}},
    LINKS = {{"The bandwidth of the links that are slowest against like links", "与同类链路相比最慢的链路及其带宽"}},
    LINK = {{"{0} → {1} ({2}, {3})", "{0} → {1}（{2}，{3}）"}},
    WAITS = {{"Who waited longest for whom, in a mean step", "平均每步中谁等谁最久"}},
    PAIR = {{"Rank {0} for rank {1}", "Rank {0} 等待 rank {1}"}};
// clang-format on

#define NUMBER(table, column, row) document_quantity(document, table, column, row, UNIT_NUMBER)

/* The values of `key` with the greatest excess in any step, ascending. */
static struct rank_set worst_of(struct arena *arena, const struct table *steps, const char *key, size_t most)
{
    const struct table *top =
        table_top(arena, table_aggregate(arena, steps, key, "worst=max(ExcessNs)"), "-worst", most);
    return rank_set_of(arena, table_ints(top, key), top->row_count);
}

static void add_heat(struct document *document, const struct table *steps, struct rank_set ranks, const char **labels)
{
    const double least_scale = 0.05; /* of a step, so that a healthy job looks calm */
    struct arena *arena = document->arena;
    struct rank_set ids = worst_of(arena, steps, "Step", MOST_STEPS);
    const char *columns[MOST_STEPS], *texts[MOST_RANKS * MOST_STEPS];
    double heats[MOST_RANKS * MOST_STEPS], scale = 0;
    const double *excess = table_reals(steps, "ExcessNs"), *lengths = table_reals(steps, "StepNs");
    const int64_t *step_ranks = table_ints(steps, "Rank"), *step_ids = table_ints(steps, "Step");
    for (size_t i = 0; i < ids.count; i++)
        columns[i] =
            ids.items[i] == NULL_INT ? SAID(WHOLE) : SAID(PHRASE_FILL(arena, STEP, phrase_number(arena, ids.items[i])));
    for (size_t i = 0; i < COUNT_OF(heats); i++)
        heats[i] = NAN;
    for (size_t row = 0; row < steps->row_count; row++)
        scale = fmax(scale, fmax(fabs(excess[row]), least_scale * lengths[row]));
    for (size_t row = 0; row < steps->row_count; row++) {
        size_t y = rank_set_index(ranks, step_ranks[row]), x = rank_set_index(ids, step_ids[row]);
        if (y == ranks.count || x == ids.count)
            continue;
        heats[y * ids.count + x] = excess[row] / scale;
        texts[y * ids.count + x] = arena_printf(arena, "%+.1f ms", excess[row] / 1e6);
    }
    document_chart(document, "steps", SAID(HEAT),
                   svg_grid(arena, &(struct svg_grid){labels, columns, ranks.count, ids.count, heats, texts}));
}

static void add_times(struct document *document, const struct table *ranks, struct rank_set shown, const char **labels)
{
    double times[3][MOST_RANKS] = {{0}};
    for (size_t row = 0; row < ranks->row_count; row++) {
        size_t bar = rank_set_index(shown, table_ints(ranks, "Rank")[row]);
        for (size_t i = 0; bar < shown.count && i < 3; i++)
            times[i][bar] = document_number(ranks, (const char *[]){"WorkNs", "ExposedNs", "IdleNs"}[i], row);
    }
    const struct svg_series series[] = {{SAID(COMPUTE), svg_colour("compute"), times[0]},
                                        {SAID(EXPOSED), svg_colour("communication"), times[1]},
                                        {SAID(IDLE), svg_colour("idle"), times[2]}};
    document_chart(document, "ranks", SAID(TIMES),
                   svg_bars(document->arena, &(struct svg_bars){labels, shown.count, series, 3, UNIT_NS}));
}

static void add_links(struct document *document)
{
    const struct table *links = table_drop_nulls(document->arena, facts_links(document->stored), "Speed");
    const char *labels[MOST_LINKS];
    double rates[MOST_LINKS];
    size_t count = MIN_OF(links->row_count, (size_t)MOST_LINKS);
    for (size_t row = 0; row < count; row++) {
        labels[row] =
            SAID_WITH(LINK, NUMBER(links, "Source", row), NUMBER(links, "Target", row),
                      row_text(links, "Transport", row), document_quantity(document, links, "Speed", row, UNIT_TIMES));
        rates[row] = document_number(links, "Bytes", row) / document_number(links, "TimeNs", row);
    }
    struct svg_series series = {"", svg_colour("communication"), rates};
    if (count)
        document_chart(document, "links", SAID(LINKS),
                       svg_bars(document->arena, &(struct svg_bars){labels, count, &series, 1, UNIT_GB_PER_S}));
}

static void add_waits(struct document *document)
{
    const struct table *pairs = table_top(
        document->arena, table_drop_nulls(document->arena, facts_blames(document->stored, MOST_STEP_ROWS), "WaitedFor"),
        "-WaitNs", MOST_PAIRS);
    const char *labels[MOST_PAIRS];
    double waits[MOST_PAIRS];
    for (size_t row = 0; row < pairs->row_count; row++) {
        labels[row] = SAID_WITH(PAIR, NUMBER(pairs, "Rank", row), NUMBER(pairs, "WaitedFor", row));
        waits[row] = document_number(pairs, "WaitNs", row);
    }
    struct svg_series series = {"", svg_colour("communication"), waits};
    if (pairs->row_count)
        document_chart(document, "waits", SAID(WAITS),
                       svg_bars(document->arena, &(struct svg_bars){labels, pairs->row_count, &series, 1, UNIT_NS}));
}

void document_add_cluster(struct document *document)
{
    struct arena *arena = document->arena;
    const struct table *ranks = facts_ranks(document->stored), *steps = facts_steps(document->stored, MOST_STEP_ROWS);
    if (!steps->row_count)
        return;
    struct rank_set shown = worst_of(arena, steps, "Rank", MOST_RANKS);
    const char *labels[MOST_RANKS];
    for (size_t i = 0; i < shown.count; i++)
        labels[i] = SAID(PHRASE_FILL(arena, RANK, phrase_number(arena, shown.items[i])));
    markdown_heading(&document->page, 2, SAID(TITLE));
    if (shown.count < ranks->row_count)
        markdown_paragraph(&document->page, SAID(PHRASE_FILL(arena, CHOSEN, phrase_number(arena, (int64_t)shown.count),
                                                             phrase_number(arena, (int64_t)ranks->row_count))));
    add_heat(document, steps, shown, labels);
    add_times(document, ranks, shown, labels);
    add_links(document);
    add_waits(document);
}
