#include "cli/summary.h"

#include "base/group.h"
#include "base/machine.h"
#include "base/select.h"
#include "cli/terminal.h"
#include "cli/verdict_summary.h"

/* One line for each cause, however many modes and ranks share it. */
static void print_left_out(struct arena *arena, const struct outcome *outcome)
{
    enum { MOST_LINES = 20 };
    struct table *left_out = table_new(arena, "left out", "reason:text, rank, mode:text, path:text");
    for (const struct mode_outcome *mode = outcome->modes; mode < outcome->modes + outcome->mode_count; mode++)
        for (const struct rank_outcome *rank = mode->ranks; rank < mode->ranks + mode->rank_count; rank++)
            if (rank->status != RANK_OK && (!mode->failure || rank->status == RANK_FAILED))
                TABLE_APPEND(left_out, TEXT(text_of(arena, rank->reason)), INT(rank->rank),
                             TEXT(text_of(arena, mode->recipe->name)), TEXT(text_of(arena, rank->path)));
    size_t count;
    struct table **causes = table_split(arena, left_out, "reason", &count);
    for (size_t i = 0; i < MIN_OF(count, (size_t)MOST_LINES); i++) {
        const struct table *numbered = table_drop_nulls(arena, causes[i], "rank");
        const struct table *modes = table_distinct(arena, causes[i], "mode");
        struct rank_set ranks = rank_set_of(arena, table_ints(numbered, "rank"), numbered->row_count);
        const struct text *path = table_texts(causes[i], "path")[0];
        const char *who = ranks.count ? arena_printf(arena, "%s%s %s", recipe_shard_word(outcome->modes->recipe),
                                                     ranks.count > 1 ? "s" : "", rank_set_format(arena, ranks))
                                      : "a profile";
        const char *where = modes->row_count == outcome->mode_count ? ""
                            : modes->row_count == 1
                                ? arena_printf(arena, " of %s", table_texts(modes, "mode")[0]->chars)
                                : arena_printf(arena, " of %zu modes", modes->row_count);
        terminal_message(MESSAGE_WARNING, "%s left out%s: %s%s", who, where, table_texts(causes[i], "reason")[0]->chars,
                         path && ranks.count <= 1 ? arena_printf(arena, " [%s]", path->chars) : "");
    }
    if (count > MOST_LINES)
        terminal_message(MESSAGE_WARNING, "%ss were left out for %zu more causes; --json lists them all",
                         recipe_shard_word(outcome->modes->recipe), count - MOST_LINES);
}

void summary_print_problems(struct arena *arena, const struct finished *finished)
{
    const struct outcome *outcome = &finished->outcome;
    for (size_t i = 0; i < outcome->note_count; i++)
        terminal_message(MESSAGE_NOTE, "%s", outcome->notes[i]);
    if (outcome->mode_count)
        print_left_out(arena, outcome);
    bool is_told = false;
    for (size_t m = 0; m < outcome->mode_count; m++) {
        const struct mode_outcome *mode = &outcome->modes[m];
        for (size_t i = 0; i < mode->results.note_count; i++)
            terminal_message(MESSAGE_WARNING, "%s: %s", mode->recipe->name, mode->results.notes[i]);
        if (mode->failure)
            terminal_message(mode->is_skipped ? MESSAGE_NOTE : MESSAGE_ERROR, "%s%s: %s",
                             mode->is_skipped ? "skipped " : "", mode->recipe->name, mode->failure->message);
        is_told |= mode->failure == finished->failure;
    }
    for (size_t i = 0; i < finished->documents.note_count; i++)
        terminal_message(MESSAGE_WARNING, "%s", finished->documents.notes[i]);
    if (finished->failure && !is_told)
        terminal_message(MESSAGE_ERROR, "%s", finished->failure->message);
}

static void print_line(enum style style, const char *text)
{
    terminal_print(stdout, style, text);
    putchar('\n');
}

static void print_mode(struct arena *arena, const struct mode_outcome *mode)
{
    size_t used = mode->rank_count - mode->left_out_count;
    terminal_print(stdout, STYLE_BOLD, mode->recipe->name);
    print_line(STYLE_DIM,
               arena_printf(arena, "  %zu %s%s%s", used, recipe_shard_word(mode->recipe), used == 1 ? "" : "s",
                            mode->left_out_count ? arena_printf(arena, ", %zu left out", mode->left_out_count) : ""));
    for (size_t i = 0; i < mode->results.remark_count; i++) {
        print_line(STYLE_PLAIN, mode->results.remarks[i].text);
        if (mode->results.remarks[i].table)
            terminal_table(stdout, mode->results.remarks[i].table, "  ", true);
    }
    if (mode->results.verdict && !mode->results.verdict->is_quiet)
        verdict_print(arena, mode->results.verdict);
    putchar('\n');
}

static void print_files(struct arena *arena, const struct written *written)
{
    enum { MOST_NAMED = 8 };
    struct buffer line = {.arena = arena};
    const char *folder = NULL;
    size_t unnamed = 0;
    for (size_t i = 0; i < written->file_count; i++) {
        const char *name = written->files[i], *suffix = strrchr(name, '.');
        if (i >= MOST_NAMED && (!suffix || strcmp(suffix, ".md") != 0)) { /* a report is always named */
            unnamed++;
            continue;
        }
        const char *parent = path_parent(arena, name);
        if (folder && !strcmp(parent, folder))
            buffer_printf(&line, ", %s", path_name(name));
        else
            buffer_printf(&line, "%s%s", i ? "; " : "  ", name);
        folder = parent;
    }
    if (unnamed)
        buffer_printf(&line, " and %zu more", unnamed);
    if (written->file_count)
        print_line(STYLE_PLAIN, buffer_string(&line));
}

void summary_print_answer(struct arena *arena, const struct finished *finished)
{
    const struct outcome *outcome = &finished->outcome;
    size_t table_count = 0;
    for (size_t i = 0; i < outcome->mode_count; i++) {
        /* A report's other modes only feed its charts and tables. */
        if (!outcome->modes[i].failure && (!finished->documents.file_count || outcome->modes[i].results.verdict))
            print_mode(arena, &outcome->modes[i]);
        table_count += finished->written[i].table_count;
    }
    terminal_print(stdout, STYLE_BOLD, "Results");
    print_line(STYLE_PLAIN, arena_printf(arena, " in %s", outcome->job->results_folder));
    if (table_count)
        print_line(STYLE_PLAIN, arena_printf(arena, "  " RESULTS_DATABASE " (%zu table%s)", table_count,
                                             table_count == 1 ? "" : "s"));
    for (size_t i = 0; i < outcome->mode_count; i++)
        print_files(arena, &finished->written[i]);
    print_files(arena,
                &(struct written){.files = finished->documents.files, .file_count = finished->documents.file_count});
}

void summary_print_stats(struct arena *arena, const struct run_stats *stats)
{
    const double mib = 1 << 20;
    struct table *table = table_new(arena, "stats", "Stage:text, WallNs, CPUNs, Peak memory(MiB):real");
    int64_t wall_ns = 0, cpu_ns = 0;
    for (enum stage stage = 0; stage < STAGES; stage++) {
        TABLE_APPEND(table, TEXT(text_of(arena, stage_name(stage))), INT(stats->wall_ns[stage]),
                     INT(stats->cpu_ns[stage]), REAL((double)stats->peak_bytes[stage] / mib));
        wall_ns += stats->wall_ns[stage];
        cpu_ns += stats->cpu_ns[stage];
    }
    TABLE_APPEND(table, TEXT(text_of(arena, "total")), INT(wall_ns), INT(cpu_ns),
                 REAL((double)machine_peak_memory_bytes() / mib));
    fflush(stdout);
    terminal_table(stderr, table, "", true);
    const int64_t *counts = stats->counts;
    fprintf(stderr, "%s rows (%s through libsqlite3), %.1f million rows a second in the map\n",
            count_format(arena, counts[COUNT_ROWS]), count_format(arena, counts[COUNT_LIBRARY_ROWS]),
            (double)counts[COUNT_ROWS] * 1e3 / (double)MAX_OF(stats->wall_ns[STAGE_MAP], 1));
    fprintf(stderr, "%.1f MiB read in %s calls\n", (double)counts[COUNT_READ_BYTES] / mib,
            count_format(arena, counts[COUNT_READ_CALLS]));
    fprintf(stderr, "%llu shard%s mapped, %llu from the cache; %.1f MiB of partials, %.1f MiB spilled\n",
            (unsigned long long)stats->shards, stats->shards == 1 ? "" : "s", (unsigned long long)stats->cached_shards,
            (double)stats->partial_bytes / mib, (double)stats->spilled_bytes / mib);
}
