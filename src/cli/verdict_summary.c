#include "cli/verdict_summary.h"

#include "cli/terminal.h"
#include "report/wording.h"

enum { MOST_FINDINGS = 5, MOST_EVIDENCE = 3 };

static void print_line(const char *indent, const char *label, enum style style, const char *text)
{
    fputs(indent, stdout);
    if (label) {
        terminal_print(stdout, STYLE_DIM, label);
        putchar(' ');
    }
    terminal_print(stdout, style, text);
    putchar('\n');
}

static const char *measurement(struct arena *arena, const struct verdict *verdict, const struct table *table,
                               size_t row)
{
    const char *threshold = row_threshold(arena, table, row);
    return arena_printf(arena, "%s: %s%s", row_label(arena, table, row), row_value(arena, table, row),
                        *threshold ? arena_printf(arena, " (%s %s)", word_for(verdict, "limit"), threshold) : "");
}

static void print_finding(struct arena *arena, const struct verdict *verdict, size_t row)
{
    const struct table *findings = verdict->tables[VERDICT_FINDINGS];
    const struct table *evidence = finding_rows(arena, verdict, VERDICT_EVIDENCE, row);
    const struct table *actions = finding_rows(arena, verdict, VERDICT_ACTIONS, row);
    const char *gain = finding_gain(arena, verdict, row);
    print_line("", NULL, STYLE_BOLD, arena_printf(arena, "%zu. %s", row + 1, row_text(findings, "Summary", row)));
    for (size_t i = 0; i < MIN_OF(evidence->row_count, (size_t)MOST_EVIDENCE); i++)
        print_line("   ", "-", STYLE_PLAIN, measurement(arena, verdict, evidence, i));
    print_line("   ", word_for(verdict, "root cause"), STYLE_PLAIN, row_text(findings, "RootCause", row));
    if (actions->row_count)
        print_line("   ", word_for(verdict, "do"), STYLE_PLAIN, row_text(actions, "Action", 0));
    if (gain)
        print_line("   ", word_for(verdict, "expected gain"), STYLE_PLAIN, gain);
}

void verdict_print(struct arena *arena, const struct verdict *verdict)
{
    const struct table *checks = verdict->tables[VERDICT_CHECKS];
    size_t count = verdict->tables[VERDICT_FINDINGS]->row_count;
    print_line("", NULL, STYLE_PLAIN, verdict_headline(arena, verdict));
    for (size_t row = 0; row < MIN_OF(count, (size_t)MOST_FINDINGS); row++)
        print_finding(arena, verdict, row);
    if (count > MOST_FINDINGS)
        print_line("", NULL, STYLE_DIM, word_for(verdict, "more"));
    for (size_t row = 0; !count && row < checks->row_count; row++)
        if (!isnan(table_reals(checks, "Value")[row]))
            print_line("   ", "-", STYLE_PLAIN, measurement(arena, verdict, checks, row));
    for (size_t row = 0; row < checks->row_count; row++)
        if (isnan(table_reals(checks, "Value")[row]))
            print_line("", word_for(verdict, "not checked"), STYLE_PLAIN,
                       arena_printf(arena, "%s. %s", row_label(arena, checks, row), row_text(checks, "Note", row)));
}
