#include "report/markdown/document.h"

#include "base/file.h"
#include "report/facts/figures.h"
#include "report/facts/run.h"
#include "report/facts/verdicts.h"
#include "report/verdict_markdown.h"
#include "report/wording.h"

// clang-format off
static const struct phrase
    TITLE = {{"Performance report", "性能分析报告"}},
    RUN = {{"Of {0}, analyzed at {1} by msprof-cluster {2}.", "数据：{0}；由 msprof-cluster {2} 于 {1} 分析。"}},
    OVERVIEW = {{"Overview", "概览"}},
    NO_VERDICT = {{"These results hold no diagnosis. Run msprof-cluster report on the profiles to get one.",
                   "这些结果不含诊断。请对 profiling 数据运行 msprof-cluster report。"}},
    OF_STEP = {{"Of the step", "占 step 比例"}},
    FIRST = {{"Do first", "优先措施"}},
    LEFT_OUT = {{"Ranks left out", "未参与分析的 rank"}},
    RANKS = {{"Ranks", "Rank"}},
    MODES = {{"Of the modes", "涉及的模式"}},
    REASON = {{"Because", "原因"}},
    NOTES = {{"Notes on the data", "数据说明"}},
    GAINS = {{"What each finding costs in a mean step", "各项结论在平均每步中的代价"}};
// clang-format on

const char *document_fill(const struct document *document, struct phrase pattern, const char *const *values,
                          size_t count)
{
    struct phrase *plain = ARENA_ARRAY(document->arena, struct phrase, count);
    for (size_t i = 0; i < count; i++)
        plain[i] = phrase_plain(values[i]);
    return SAID(phrase_fill(document->arena, pattern, plain, count));
}

double document_number(const struct table *table, const char *column, size_t row)
{
    const struct column *cells = table_column(table, column);
    return cells->type == COLUMN_REAL     ? cells->reals[row]
           : cells->ints[row] == NULL_INT ? NAN
                                          : (double)cells->ints[row];
}

const char *document_quantity(const struct document *document, const struct table *table, const char *column,
                              size_t row, enum unit unit)
{
    double value = document_number(table, column, row);
    if (unit == UNIT_NUMBER && !isnan(value) && table_column(table, column)->type == COLUMN_INT)
        return SAID(phrase_number(document->arena, table_ints(table, column)[row]));
    return quantity_format(document->arena, value, unit);
}

static void add_file(struct document *document, const char *path, const char *text)
{
    ARENA_PUSH(document->arena, document->files, document->file_count, (struct result_file){path, text, strlen(text)});
}

void document_chart(struct document *document, const char *name, const char *caption, const char *svg)
{
    const char *path = arena_printf(document->arena, CHARTS_FOLDER "/%s.svg", name);
    add_file(document, path, svg);
    markdown_paragraph(&document->page, caption);
    buffer_printf(&document->page, "![%s](%s)\n\n", markdown_escape(document->arena, caption), path);
}

static void add_top_findings(struct document *document, const struct verdicts *verdicts)
{
    struct arena *arena = document->arena;
    const struct table *top = verdicts_top_findings(arena, verdicts);
    for (size_t i = 0; i < top->row_count; i++) {
        const struct verdict *verdict = &verdicts->items[table_ints(top, "Verdict")[i]];
        size_t row = (size_t)table_ints(top, "Row")[i];
        const char *summary = row_text(verdict->tables[VERDICT_FINDINGS], "Summary", row);
        const char *gain = finding_gain(arena, verdict, row);
        markdown_item(&document->page,
                      gain ? arena_printf(arena, "%s %s %s", summary, word_for(verdict, "expected gain"), gain)
                           : summary);
    }
    if (top->row_count)
        markdown_end(&document->page);
    else
        markdown_paragraph(&document->page,
                           verdicts->count ? verdict_headline(arena, verdicts->items) : SAID(NO_VERDICT));
}

static void add_key_figures(struct document *document)
{
    const struct verdict *words = &(struct verdict){.language = document->language};
    const struct table *figures = facts_key_figures(document->stored);
    if (!figures->row_count)
        return;
    markdown_header(&document->page,
                    MARKDOWN_CELLS(word_for(words, "figure"), word_for(words, "value"), SAID(OF_STEP)));
    for (size_t row = 0; row < figures->row_count; row++)
        markdown_row(&document->page,
                     MARKDOWN_CELLS(row_text(figures, document->language == CHINESE ? "Chinese" : "English", row),
                                    row_value(document->arena, figures, row),
                                    document_quantity(document, figures, "Share", row, UNIT_SHARE)));
    markdown_end(&document->page);
}

static void add_top_actions(struct document *document, const struct verdicts *verdicts)
{
    const struct table *top = verdicts_top_actions(document->arena, verdicts);
    if (!top->row_count)
        return;
    markdown_header(&document->page, MARKDOWN_CELLS(SAID(FIRST), word_for(verdicts->items, "gain")));
    for (size_t i = 0; i < top->row_count; i++) {
        const struct verdict *verdict = &verdicts->items[table_ints(top, "Verdict")[i]];
        const struct table *actions = verdict->tables[VERDICT_ACTIONS];
        size_t row = (size_t)table_ints(top, "Row")[i];
        markdown_row(&document->page, MARKDOWN_CELLS(row_text(actions, "Action", row),
                                                     action_gain(document->arena, verdict, actions, row)));
    }
    markdown_end(&document->page);
}

static void add_caveats(struct document *document)
{
    struct buffer *page = &document->page;
    const struct table *left_out = facts_left_out(document->stored), *notes = facts_notes(document->stored);
    if (left_out->row_count) {
        markdown_heading(page, 3, SAID(LEFT_OUT));
        markdown_header(page, MARKDOWN_CELLS(SAID(RANKS), SAID(MODES), SAID(REASON)));
        for (size_t row = 0; row < left_out->row_count; row++)
            markdown_row(page, MARKDOWN_CELLS(row_text(left_out, "Ranks", row), row_text(left_out, "Modes", row),
                                              row_text(left_out, "Reason", row)));
        markdown_end(page);
    }
    if (notes->row_count) {
        markdown_heading(page, 3, SAID(NOTES));
        for (size_t row = 0; row < notes->row_count; row++) {
            const char *mode = row_text(notes, "Mode", row);
            markdown_item(page,
                          arena_printf(page->arena, "%s%s%s", mode, *mode ? ": " : "", row_text(notes, "Note", row)));
        }
        markdown_end(page);
    }
}

static void add_gains(struct document *document, const struct verdict *verdict)
{
    enum { MOST_BARS = 20 };
    const struct table *findings = verdict->tables[VERDICT_FINDINGS];
    const char *labels[MOST_BARS];
    double gains[MOST_BARS];
    size_t count = 0;
    for (size_t row = 0; row < MIN_OF(findings->row_count, (size_t)MOST_BARS); row++) {
        labels[count] = arena_printf(document->arena, "%zu. %s", row + 1, row_text(findings, "Summary", row));
        gains[count] = document_number(findings, "SavingNs", row);
        count += !isnan(gains[count]);
    }
    struct svg_series series = {"", svg_colour("copy"), gains};
    if (count > 1)
        document_chart(document, arena_printf(document->arena, "%s_gains", verdict->mode), SAID(GAINS),
                       svg_bars(document->arena, &(struct svg_bars){labels, count, &series, 1, UNIT_NS}));
}

static void add_verdict(struct document *document, const struct verdict *verdict)
{
    markdown_heading(&document->page, 2, verdict->title);
    markdown_paragraph(&document->page, verdict_headline(document->arena, verdict));
    if (!strcmp(verdict->mode, "bottleneck"))
        document_add_scores(document);
    add_gains(document, verdict);
    verdict_markdown_body(&document->page, verdict, 3);
}

struct document document_write(const struct report_source *source)
{
    struct arena *arena = source->arena;
    struct document whole = {arena, source->stored, language_named(source->request->language), {.arena = arena}};
    struct document *document = &whole;
    struct verdicts verdicts = facts_verdicts(source->stored, document->language);
    const struct table *run = facts_run(source->stored);
    markdown_heading(&document->page, 1, SAID(TITLE));
    if (run->row_count) {
        const char *path = row_text(run, "Path", 0), *capture = row_text(run, "Capture", 0);
        markdown_paragraph(&document->page, SAID_WITH(RUN, *capture ? path_join(arena, path, capture) : path,
                                                      row_text(run, "StartedAt", 0), MC_VERSION));
    }
    markdown_heading(&document->page, 2, SAID(OVERVIEW));
    add_top_findings(document, &verdicts);
    add_key_figures(document);
    add_top_actions(document, &verdicts);
    add_caveats(document);
    document_add_cluster(document);
    document_add_shares(document);
    document_add_cores(document);
    for (size_t i = 0; i < verdicts.count; i++)
        add_verdict(document, &verdicts.items[i]);
    document->page.size--; /* the last blank line */
    add_file(document, MARKDOWN_FILE, buffer_string(&document->page));
    return whole;
}
