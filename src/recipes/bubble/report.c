#include "recipes/bubble/report.h"

#include "base/select.h"
#include "base/sort.h"
#include "recipes/bubble/figures.h"
#include "recipes/bubble/report_words.h"

enum { CORES_SHOWN = 5, TASKS_SHOWN = 10 };

#define SAID(phrase) page_words(page, phrase)
#define FILLED(...) page_words(page, PHRASE_FILL(page->text.arena, __VA_ARGS__))

static struct phrase run_figure(const struct report *report, const char *column, enum shown_as as)
{
    return phrase_plain(cell_shown(report->findings->arena, report->run->row, column, 0, as));
}

static bool is_vector_only(const struct report *report)
{
    return statistics_balanced_group(report->run->statistics) == VECTOR_CORES;
}

const char *report_line(const struct report *report)
{
    struct arena *arena = report->findings->arena;
    size_t count = report->findings->count;
    struct phrase balance = run_figure(report, "RatedBalance", AS_SHARE);
    struct phrase line = PHRASE_FILL(
        arena, LINE, run_figure(report, "Utilization", AS_SHARE), run_figure(report, "BubbleRate", AS_SHARE),
        is_vector_only(report) ? PHRASE_FILL(arena, OF_VECTOR_CORES, balance) : balance,
        run_figure(report, "KernelUs", AS_TIME),
        count == 1 ? ONE_BOTTLENECK : PHRASE_FILL(arena, BOTTLENECKS, phrase_number(arena, (int64_t)count)));
    if (report->findings->reducer->capture->rank_count > 1)
        line = PHRASE_FILL(arena, TITLED, run_figure(report, "Name", AS_IS), line);
    return line.in[report->findings->verdict.language];
}

static void add_table(struct page *page, const char *title, const struct table *table,
                      const struct shown_column *columns)
{
    markdown_heading(&page->text, 3, title);
    if (table->row_count)
        page_table(page, table, columns);
    else
        markdown_paragraph(&page->text, SAID(NONE_LISTED));
}

static void add_cores(struct page *page, const struct report *report)
{
    struct arena *arena = page->text.arena;
    const struct table *cores = report->run->cores, *others = table_where(arena, cores, "Kind", text_is, "other");
    markdown_labelled(&page->text, SAID(KERNEL_TIME),
                      arena_printf(arena, "%s us", SAID(run_figure(report, "KernelUs", AS_TIME))));
    add_table(page, "AIC", cores_of_group(arena, cores, CUBE_CORES), CORE_COLUMNS);
    add_table(page, "AIV", cores_of_group(arena, cores, VECTOR_CORES), CORE_COLUMNS);
    if (others->row_count)
        add_table(page, SAID(NOT_RATED), others, CORE_COLUMNS);
}

static void add_statistics(struct page *page, const struct report *report)
{
    page_table(page, report->run->statistics, STATISTIC_COLUMNS);
    if (table_ints(report->run->statistics, "IdleCount")[ALL_CORES])
        markdown_paragraph(&page->text, SAID(ABOUT_IDLE));
}

static void add_ratings(struct page *page, const struct report *report)
{
    markdown_header(&page->text, MARKDOWN_CELLS(SAID(FIGURE), SAID(VALUE), SAID(TARGET), SAID(RATING)));
    for (size_t i = 0; i < COUNT_OF(RATINGS); i++)
        markdown_row(&page->text,
                     MARKDOWN_CELLS(SAID(RATINGS[i].label), SAID(run_figure(report, RATINGS[i].column, AS_SHARE)),
                                    RATINGS[i].target, SAID(run_figure(report, RATINGS[i].stars, AS_STARS))));
    markdown_end(&page->text);
    if (is_vector_only(report))
        markdown_paragraph(&page->text, SAID(VECTOR_ONLY));
    markdown_labelled(&page->text, SAID(OVERALL), SAID(run_figure(report, "Stars", AS_STARS)));
}

static const char *limit_of(const struct findings *findings, const char *name)
{
    if (!name)
        return NULL;
    struct threshold threshold = threshold_named(findings->thresholds, name);
    return arena_printf(findings->arena, "%c %s", threshold.crossing == WHEN_ABOVE ? '>' : '<',
                        quantity_format(findings->arena, threshold.value, threshold.unit));
}

static void add_bottleneck(struct page *page, const struct finding *finding)
{
    struct arena *arena = page->text.arena;
    struct phrase advice = {0};
    markdown_heading(&page->text, 3, SAID(rule_of(finding)->title));
    markdown_paragraph(&page->text, SAID(finding->summary));
    markdown_labelled(&page->text, SAID(SEVERITY), SAID(LEVELS[finding->severity]));
    markdown_header(&page->text,
                    MARKDOWN_CELLS(SAID(EVIDENCE), SAID(VALUE), SAID(THRESHOLD), SAID(FORMULA), SAID(SOURCE)));
    for (const struct evidence *each = finding->evidence; each < finding->evidence + finding->evidence_count; each++)
        markdown_row(&page->text,
                     MARKDOWN_CELLS(SAID(each->label), quantity_format(arena, each->value, each->unit),
                                    limit_of(finding->owner, each->threshold), each->formula, each->source));
    markdown_end(&page->text);
    markdown_labelled(&page->text, SAID(EFFECT), SAID(finding->root_cause));
    for (size_t i = 0; i < finding->action_count; i++)
        advice = phrase_then(arena, advice, finding->actions[i].text);
    markdown_labelled(&page->text, SAID(ADVICE), SAID(advice));
}

static void add_nearness(struct page *page, const struct findings *findings)
{
    markdown_paragraph(&page->text, SAID(NO_BOTTLENECK));
    markdown_header(&page->text, MARKDOWN_CELLS(SAID(FIGURE), SAID(VALUE), SAID(THRESHOLD)));
    for (const struct check *check = findings->checks; check < findings->checks + findings->check_count; check++) {
        struct threshold threshold = threshold_named(findings->thresholds, check->threshold);
        markdown_row(&page->text, MARKDOWN_CELLS(SAID(threshold.label),
                                                 quantity_format(findings->arena, check->value, threshold.unit),
                                                 limit_of(findings, check->threshold)));
    }
    markdown_end(&page->text);
}

static void add_bottlenecks(struct page *page, const struct report *report)
{
    struct arena *arena = page->text.arena;
    for (size_t i = 0; i < report->findings->count; i++)
        add_bottleneck(page, report->findings->items[i]);
    if (!report->findings->count)
        add_nearness(page, report->findings);
    add_table(page, SAID(WAITING_CORES),
              table_top(arena, cores_of_group(arena, report->run->cores, ALL_CORES), "-WaitUs", CORES_SHOWN),
              CORE_COLUMNS);
    add_table(page, SAID(WAITING_TASKS), table_slice(arena, report->run->tasks, 0, TASKS_SHOWN), TASK_COLUMNS);
}

static void add_action(struct page *page, const struct finding *finding, const struct action *action)
{
    markdown_heading(&page->text, 4, FILLED(TITLED, rule_of(finding)->title, action->text));
    markdown_code(&page->text, "python", action->example);
    markdown_labelled(&page->text, SAID(VERIFY), SAID(action->verify));
    markdown_labelled(&page->text, SAID(RISK), SAID(action->risk));
    if (action->basis == GAIN_DERIVED)
        markdown_labelled(&page->text, SAID(GAIN),
                          FILLED(UP_TO, phrase_quantity(page->text.arena, action->most_gain_ns, UNIT_NS)));
}

static void add_advice(struct page *page, const struct report *report)
{
    if (!report->findings->count)
        markdown_paragraph(&page->text, SAID(NO_ADVICE));
    for (enum level priority = LEVEL_HIGH; priority <= LEVEL_LOW; priority++) {
        size_t shown = 0;
        for (size_t i = 0; i < report->findings->count; i++) {
            const struct finding *finding = report->findings->items[i];
            for (const struct action *each = finding->actions; each < finding->actions + finding->action_count;
                 each++) {
                if (each->priority != priority)
                    continue;
                if (!shown++)
                    markdown_heading(&page->text, 3, SAID(PRIORITIES[priority]));
                add_action(page, finding, each);
            }
        }
    }
}

static void add_files(struct page *page, const struct report *report)
{
    const struct table *files = report->run->files;
    markdown_paragraph(&page->text, SAID(ABOUT_FILES));
    for (size_t row = 0; row < files->row_count; row++) {
        const char *name = table_texts(files, "name")[row]->chars;
        const char *path = *report->folder ? path_join(page->text.arena, report->folder, name) : name;
        markdown_item(&page->text, table_ints(files, "isPresent")[row] ? path : FILLED(ABSENT, phrase_plain(path)));
    }
    markdown_end(&page->text);
}

static void add_stages(struct page *page, const struct report *report)
{
    for (const struct stage_advice *stage = STAGE_ADVICE; stage < STAGE_ADVICE + TUNING_STAGES; stage++)
        if (text_contains(table_texts(report->run->row, "TuneNext")[0], stage->name))
            markdown_item(&page->text, FILLED(TITLED, stage->title, stage->work));
    markdown_end(&page->text);
}

static void add_tuning_log(struct page *page, const struct report *report)
{
    page_table(page, report->runs, RUN_COLUMNS);
    markdown_paragraph(&page->text, SAID(ABOUT_NOTES));
}

static void add_summary(struct page *page, const struct report *report)
{
    struct arena *arena = page->text.arena;
    markdown_paragraph(&page->text, report_line(report));
    markdown_labelled(&page->text, SAID(OVERALL), SAID(run_figure(report, "Stars", AS_STARS)));
    if (report->runs->row_count > 1) {
        const struct table *fastest = table_top(arena, report->runs, "KernelUs", 1);
        struct phrase best = PHRASE_FILL(arena, FASTEST, phrase_number(arena, (int64_t)report->runs->row_count),
                                         phrase_plain(cell_shown(arena, fastest, "Name", 0, AS_IS)),
                                         phrase_plain(cell_shown(arena, fastest, "KernelUs", 0, AS_TIME)));
        struct phrase change = PHRASE_FILL(arena, SINCE_FIRST, run_figure(report, "SinceFirst", AS_SHARE_CHANGE));
        markdown_paragraph(&page->text, SAID(phrase_then(arena, best, change)));
    }
    if (report->findings->count)
        markdown_labelled(&page->text, SAID(START_WITH), SAID(report->findings->items[0]->actions[0].text));
}

static const struct {
    struct phrase title;
    void (*add)(struct page *page, const struct report *report);
} SECTIONS[] = {
    {{{"Each core", "各核指标"}}, add_cores},
    {{{"Statistics", "指标统计"}}, add_statistics},
    {{{"Ratings", "性能评级"}}, add_ratings},
    {{{"Bottlenecks", "瓶颈分析"}}, add_bottlenecks},
    {{{"Advice", "优化建议"}}, add_advice},
    {{{"Data files", "数据文件"}}, add_files},
    {{{"Where to tune next", "下一步调优方向"}}, add_stages},
    {{{"Tuning log", "调优记录"}}, add_tuning_log},
    {{{"Summary", "总结"}}, add_summary},
};

const char *report_markdown(const struct report *report)
{
    struct page *page = &(struct page){{.arena = report->findings->arena}, report->findings->verdict.language};
    markdown_heading(&page->text, 1, SAID(REPORT_TITLE));
    markdown_paragraph(&page->text, FILLED(ABOUT_RUN, run_figure(report, "Name", AS_IS)));
    for (size_t row = 0; row < report->unread->row_count; row++)
        markdown_paragraph(&page->text, FILLED(UNREAD, phrase_plain(table_texts(report->unread, "Name")[row]->chars)));
    for (size_t i = 0; i < COUNT_OF(SECTIONS); i++) {
        buffer_printf(&page->text, "## %zu. %s\n\n", i + 1, SAID(SECTIONS[i].title));
        SECTIONS[i].add(page, report);
    }
    page->text.size--; /* the last blank line */
    return buffer_string(&page->text);
}
