/* `msprof-cluster diff A B`: whether two exports, or two folders of results, hold the same. */
#include "output/diff/diff.h"
#include "base/quote.h"
#include "cli/command.h"
#include "cli/terminal.h"

static const struct flag FLAGS[] = {
    {"tolerance_ns", FLAG_INT, "N", "2", "How far two times may be apart"},
    {"relative_tolerance", FLAG_REAL, "SHARE", "0.0001", "How far two numbers with a fraction may be apart"},
    {"ignore", FLAG_TEXT, "NAME,...", NULL, "Files, tables, columns and events to leave out, such as msprof.json"},
    {"show", FLAG_INT, "N", "3", "How many differing rows to print for each table and side"},
    {0},
};

static enum exit_code run_diff(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    const struct settings *flags = &invocation->flags;
    struct diff_options options = {
        (double)settings_int(flags, "tolerance_ns"), settings_real(flags, "relative_tolerance"),
        arena_printf(arena, ",%s,", settings_given(flags, "ignore") ? settings_text(flags, "ignore") : ""),
        (size_t)settings_int(flags, "show")};
    struct buffer report = {.arena = arena};
    struct diff_totals totals = {0};
    struct error error;
    bool ok =
        invocation->operand_count == 2 || error_set_kind(&error, ERROR_USAGE, "diff takes two folders, or two files");
    ok =
        ok && (options.relative >= 0 || error_set_kind(&error, ERROR_USAGE, "--relative_tolerance cannot be negative"));
    if (!ok || !diff_paths(invocation->operands, &options, &report, &totals, &error))
        return command_fail(&error);
    for (char *rest = buffer_string(&report), *line; (line = strsep(&rest, "\n")) && *line;)
        puts(utf8_clean(arena, line, true));
    printf("%s: %s rows in %zu file%s compared, times within %g ns and fractions within %g\n",
           totals.differences ? "Different" : "Equal", count_format(arena, (int64_t)totals.rows), totals.files,
           totals.files == 1 ? "" : "s", options.tolerance_ns, options.relative);
    return totals.differences ? EXIT_THRESHOLD : EXIT_COMPLETE;
}

const struct command diff_command = {
    .name = "diff",
    .usage = "A B [FLAGS]",
    .summary = "Compare two exports, or two folders of results, by content; exits with 4 if they differ",
    .groups = {{"Flags", FLAGS}},
    .most_operands = 2,
    .run = run_diff,
};
