#include "report/verdict_markdown.h"

#include "base/markdown.h"
#include "base/names.h"
#include "report/wording.h"

#define WORD(key) word_for(verdict, key)

static const struct phrase LEFT_OUT = {{"Left out, so not diagnosed: {0}.", "以下 rank 未能读取，未参与诊断：{0}。"}};

static void add_figures(struct buffer *page, const struct verdict *verdict, int level)
{
    const struct table *figures = verdict->tables[VERDICT_FIGURES];
    if (!figures->row_count)
        return;
    markdown_heading(page, level, WORD("figures"));
    markdown_header(page, MARKDOWN_CELLS(WORD("figure"), WORD("value")));
    for (size_t row = 0; row < figures->row_count; row++)
        markdown_row(page, MARKDOWN_CELLS(row_label(page->arena, figures, row), row_value(page->arena, figures, row)));
    markdown_end(page);
}

static void add_evidence(struct buffer *page, const struct verdict *verdict, const struct table *evidence)
{
    if (!evidence->row_count)
        return;
    markdown_header(
        page, MARKDOWN_CELLS(WORD("evidence"), WORD("value"), WORD("threshold"), WORD("formula"), WORD("source")));
    for (size_t row = 0; row < evidence->row_count; row++)
        markdown_row(page, MARKDOWN_CELLS(row_text(evidence, "Label", row), row_value(page->arena, evidence, row),
                                          row_threshold(page->arena, evidence, row), row_text(evidence, "Formula", row),
                                          row_text(evidence, "Source", row)));
    markdown_end(page);
}

static void add_actions(struct buffer *page, const struct verdict *verdict, const struct table *actions)
{
    if (!actions->row_count)
        return;
    markdown_header(page, MARKDOWN_CELLS(WORD("action"), WORD("priority"), WORD("verify"), WORD("risk"), WORD("gain")));
    for (size_t row = 0; row < actions->row_count; row++)
        markdown_row(page, MARKDOWN_CELLS(row_text(actions, "Action", row), WORD(row_text(actions, "Priority", row)),
                                          row_text(actions, "Verify", row), row_text(actions, "Risk", row),
                                          action_gain(page->arena, verdict, actions, row)));
    markdown_end(page);
    for (size_t row = 0; row < actions->row_count; row++)
        if (*row_text(actions, "Example", row))
            markdown_code(page, "", row_text(actions, "Example", row));
}

static void add_finding(struct buffer *page, const struct verdict *verdict, size_t row, int level)
{
    struct arena *arena = page->arena;
    const struct table *findings = verdict->tables[VERDICT_FINDINGS];
    buffer_printf(page, "%.*s %zu. %s\n\n", level, "######", row + 1,
                  markdown_escape(arena, row_text(findings, "Summary", row)));
    markdown_labelled(page, WORD("severity"), WORD(row_text(findings, "Severity", row)));
    add_evidence(page, verdict, finding_rows(arena, verdict, VERDICT_EVIDENCE, row));
    markdown_labelled(page, WORD("root cause"), row_text(findings, "RootCause", row));
    add_actions(page, verdict, finding_rows(arena, verdict, VERDICT_ACTIONS, row));
    const char *gain = finding_gain(arena, verdict, row);
    if (gain)
        markdown_labelled(page, WORD("expected gain"), gain);
}

static void add_checks(struct buffer *page, const struct verdict *verdict, int level)
{
    struct arena *arena = page->arena;
    const struct table *checks = verdict->tables[VERDICT_CHECKS];
    if (!checks->row_count)
        return;
    markdown_heading(page, level, WORD("checks"));
    markdown_header(page, MARKDOWN_CELLS(WORD("check"), WORD("worst"), WORD("threshold"), WORD("status"), WORD("note"),
                                         WORD("reason")));
    for (size_t row = 0; row < checks->row_count; row++)
        markdown_row(page, MARKDOWN_CELLS(row_label(arena, checks, row), row_value(arena, checks, row),
                                          row_threshold(arena, checks, row), WORD(row_text(checks, "Status", row)),
                                          row_text(checks, "Note", row), row_text(checks, "Reason", row)));
    markdown_end(page);
}

static const char *cell_text(struct arena *arena, const struct column *column, size_t row)
{
    union cell cell = column->cells[row];
    if (cell_is_null(column->type, cell))
        return "";
    if (column->type >= COLUMN_TEXT)
        return cell.t->chars;
    double value = column->type == COLUMN_INT ? (double)cell.i : cell.r;
    if (name_is_duration(column->name))
        return duration_format(arena, value);
    return column->type == COLUMN_INT ? arena_printf(arena, "%lld", (long long)cell.i)
                                      : quantity_format(arena, value, UNIT_NUMBER);
}

static void add_section(struct buffer *page, const struct section *section, int level)
{
    struct arena *arena = page->arena;
    const struct table *table = section->table;
    markdown_heading(page, level, section->title);
    if (section->text)
        markdown_paragraph(page, section->text);
    if (!table || !table->row_count)
        return;
    const char **cells = ARENA_ARRAY(arena, const char *, table->column_count);
    for (size_t i = 0; i < table->column_count; i++) {
        const char *name = table->columns[i].name;
        cells[i] = arena_strndup(arena, name, strlen(name) - (name_is_duration(name) ? 2 : 0));
    }
    markdown_header(page, cells, table->column_count);
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t i = 0; i < table->column_count; i++)
            cells[i] = cell_text(arena, &table->columns[i], row);
        markdown_row(page, cells, table->column_count);
    }
    markdown_end(page);
}

void verdict_markdown_body(struct buffer *page, const struct verdict *verdict, int level)
{
    for (size_t row = 0; row < verdict->tables[VERDICT_FINDINGS]->row_count; row++)
        add_finding(page, verdict, row, level);
    add_figures(page, verdict, level);
    for (size_t i = 0; i < verdict->section_count; i++)
        add_section(page, &verdict->sections[i], level);
    add_checks(page, verdict, level);
}

const char *verdict_markdown(struct arena *arena, const struct verdict *verdict, const char *const *warnings,
                             size_t warning_count)
{
    struct buffer page = {.arena = arena};
    markdown_heading(&page, 1, verdict->title);
    markdown_paragraph(&page, verdict_headline(arena, verdict));
    for (size_t i = 0; i < warning_count; i++)
        markdown_item(&page, warnings[i]);
    if (warning_count)
        markdown_end(&page);
    verdict_markdown_body(&page, verdict, 2);
    page.size--; /* the last blank line */
    return buffer_string(&page);
}

static void add_report(struct arena *arena, struct mode_outcome *mode)
{
    struct results *results = &mode->results;
    const char **warnings = NULL;
    size_t count = 0;
    struct rank_set left_out = {0};
    for (size_t i = 0; i < mode->rank_count; i++)
        if (mode->ranks[i].status != RANK_OK && mode->ranks[i].rank != NULL_INT)
            ARENA_PUSH(arena, left_out.items, left_out.count, mode->ranks[i].rank);
    if (left_out.count)
        ARENA_PUSH(arena, warnings, count,
                   PHRASE_FILL(arena, LEFT_OUT, phrase_ranks(arena, left_out)).in[results->verdict->language]);
    for (size_t i = 0; i < results->note_count; i++)
        ARENA_PUSH(arena, warnings, count, results->notes[i]);
    const char *page = verdict_markdown(arena, results->verdict, warnings, count);
    ARENA_PUSH(arena, results->files, results->file_count,
               (struct result_file){results->verdict->report_path, page, strlen(page)});
}

void outcome_add_reports(struct arena *arena, struct outcome *outcome)
{
    for (size_t i = 0; i < outcome->mode_count; i++) {
        const struct verdict *verdict = outcome->modes[i].results.verdict;
        if (!outcome->modes[i].failure && verdict && verdict->report_path)
            add_report(arena, &outcome->modes[i]);
    }
}
