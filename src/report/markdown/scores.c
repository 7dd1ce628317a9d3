/* The Markdown report's charts of the bottlenecks' scores and of a PyPTO kernel's cores. */
#include "report/markdown/document.h"
#include "report/wording.h"

enum { BOTTLENECKS = 4, MOST_PHASES = 3, MOST_CORES = 128 };

// clang-format off
static const struct phrase
    SCORES = {{"Each bottleneck's highest score on any rank, by phase", "各阶段中每类瓶颈在所有 rank 上的最高得分"}},
    NAMES[BOTTLENECKS] = {{{"Host scheduling", "Host 调度"}}, {{"NPU compute", "NPU 计算"}},
                          {{"Communication", "通信"}}, {{"Copies", "数据拷贝"}}},
    CORES_TITLE = {{"Cores", "核"}},
    CORES = {{"Each core's work and waits, in the newest run", "最近一次运行中各核的执行与等待时间"}},
    RUNS = {{"The kernel's time in each run", "各次运行的算子耗时"}},
    TASKS = {{"Running tasks", "执行任务"}},
    SCHEDULE = {{"Waiting for the scheduler", "等待调度"}},
    PREDECESSOR = {{"Waiting for a predecessor", "等待前驱"}};
// clang-format on

static const char **labels_of(struct arena *arena, const struct table *table, const char *column)
{
    const char **labels = ARENA_ARRAY(arena, const char *, table->row_count);
    for (size_t row = 0; row < table->row_count; row++)
        labels[row] = row_text(table, column, row);
    return labels;
}

void document_add_scores(struct document *document)
{
    if (!stored_has(document->stored, "BottleneckScores"))
        return;
    const struct table *phases =
        stored_query(document->stored, "phase:text, host:real, compute:real, communication:real, copies:real",
                     "SELECT Scope, max(Host), max(Compute), max(Communication), max(Copies) FROM BottleneckScores "
                     "GROUP BY Scope ORDER BY Scope != 'all', Scope DESC LIMIT %d",
                     MOST_PHASES);
    const char *names[BOTTLENECKS], *texts[MOST_PHASES * BOTTLENECKS];
    double heats[MOST_PHASES * BOTTLENECKS];
    for (size_t i = 0; i < BOTTLENECKS; i++)
        names[i] = SAID(NAMES[i]);
    for (size_t cell = 0; cell < phases->row_count * BOTTLENECKS; cell++) {
        double score = phases->columns[1 + cell % BOTTLENECKS].reals[cell / BOTTLENECKS];
        heats[cell] = score / 100;
        texts[cell] = arena_printf(document->arena, "%.0f", score);
    }
    struct svg_grid grid = {
        labels_of(document->arena, phases, "phase"), names, phases->row_count, BOTTLENECKS, heats, texts};
    document_chart(document, "scores", SAID(SCORES), svg_grid(document->arena, &grid));
}

void document_add_cores(struct document *document)
{
    struct arena *arena = document->arena;
    if (!stored_has(document->stored, "BubbleCores") || !stored_has(document->stored, "BubbleRuns"))
        return;
    const struct table *cores =
        stored_query(document->stored, "core:text, tasks:real, schedule:real, predecessor:real",
                     "SELECT Core, 1e3 * AicoreUs, 1e3 * ScheduleWaitUs, 1e3 * PredecessorWaitUs FROM BubbleCores "
                     "WHERE Kind != 'other' AND Run = (SELECT max(Run) FROM BubbleCores) LIMIT %d",
                     MOST_CORES);
    const struct svg_series parts[] = {{SAID(TASKS), svg_colour("compute"), table_reals(cores, "tasks")},
                                       {SAID(SCHEDULE), svg_colour("communication"), table_reals(cores, "schedule")},
                                       {SAID(PREDECESSOR), svg_colour("idle"), table_reals(cores, "predecessor")}};
    markdown_heading(&document->page, 2, SAID(CORES_TITLE));
    document_chart(
        document, "cores", SAID(CORES),
        svg_bars(arena, &(struct svg_bars){labels_of(arena, cores, "core"), cores->row_count, parts, 3, UNIT_NS}));

    const struct table *runs = stored_query(document->stored, "name:text, time:real",
                                            "SELECT Name, 1e3 * KernelUs FROM BubbleRuns ORDER BY Run");
    struct svg_series times = {"", svg_colour("compute"), table_reals(runs, "time")};
    if (runs->row_count > 1)
        document_chart(
            document, "runs", SAID(RUNS),
            svg_bars(arena, &(struct svg_bars){labels_of(arena, runs, "name"), runs->row_count, &times, 1, UNIT_NS}));
}
