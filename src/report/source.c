#include "report/source.h"

#include "base/select.h"

enum { MOST_SUSPECTS_SHOWN = 4 };

/* The ranks that were read, best candidates for the healthy one first. */
static const struct table *ranks_read(struct stored *stored, int64_t suspect)
{
    if (stored_has(stored, "DiagnoseRanks"))
        return stored_query(stored, "Rank",
                            "SELECT Rank FROM DiagnoseRanks ORDER BY Stage IS NOT "
                            "(SELECT Stage FROM DiagnoseRanks WHERE Rank = %lld), BlamedNs, Rank",
                            (long long)suspect);
    if (stored_has(stored, "RunRanks"))
        return stored_query(stored, "Rank",
                            "SELECT DISTINCT rank FROM RunRanks WHERE status = 'ok' AND mode != 'bubble' ORDER BY 1");
    return table_new(stored->arena, "ranks", "Rank");
}

/* Where the bottlenecks' evidence lies, the costliest first. */
static const struct table *ranks_with_evidence(struct stored *stored)
{
    return stored_has(stored, "BottleneckEvidence")
               ? stored_query(stored, "Rank",
                              "SELECT Rank FROM BottleneckEvidence WHERE StartNs NOT NULL ORDER BY Finding")
               : table_new(stored->arena, "ranks", "Rank");
}

static void choose_ranks(struct report_source *source)
{
    struct arena *arena = source->arena;
    struct stored *stored = source->stored;
    /* Each finding's first rank comes before any finding's second. */
    const struct table *named = table_new(arena, "named", "Rank");
    if (stored_has(stored, "DiagnoseFindings"))
        named = table_drop_nulls(arena,
                                 stored_query(stored, "Rank",
                                              "SELECT value FROM DiagnoseFindings, json_each(Ranks) ORDER BY key, "
                                              "Finding"),
                                 "Rank");
    const int64_t *suspects = table_ints(named, "Rank");
    const struct table *read = table_drop_nulls(arena, ranks_read(stored, named->row_count ? suspects[0] : -1), "Rank");
    struct rank_set present = rank_set_of(arena, table_ints(read, "Rank"), read->row_count), shown = {0};
    source->suspects = rank_set_of(arena, suspects, named->row_count);
    source->healthy_rank = NULL_INT;
    for (size_t i = 0; i < read->row_count && source->healthy_rank == NULL_INT; i++)
        if (!rank_set_has(source->suspects, table_ints(read, "Rank")[i]))
            source->healthy_rank = table_ints(read, "Rank")[i];

    named = table_concat(arena, (const struct table *[]){named, ranks_with_evidence(stored)}, 2);
    suspects = table_ints(named, "Rank");
    int64_t chosen[MOST_SUSPECTS_SHOWN + 1];
    for (size_t i = 0; i < named->row_count && shown.count < MOST_SUSPECTS_SHOWN; i++) {
        chosen[shown.count] = suspects[i];
        if (rank_set_has(present, suspects[i]))
            shown = rank_set_of(arena, chosen, shown.count + !rank_set_has(shown, suspects[i]));
    }
    chosen[shown.count] = source->healthy_rank;
    shown = rank_set_of(arena, chosen, shown.count + (source->healthy_rank != NULL_INT));
    source->timeline_ranks = source->request->timeline_ranks ? *source->request->timeline_ranks : shown;
}

struct report_source *report_source_open(struct arena *arena, const struct report_request *request,
                                         struct report_written *written, struct error *error)
{
    struct report_source *source = ARENA_NEW(arena, struct report_source);
    *source = (struct report_source){arena, request, stored_open(arena, request->database, error), .written = written};
    if (!source->stored)
        return NULL;
    choose_ranks(source);
    return stored_check(source->stored, error) ? source : NULL;
}

void report_note(const struct report_source *source, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ARENA_PUSH(source->arena, source->written->notes, source->written->note_count,
               arena_vprintf(source->arena, format, arguments));
    va_end(arguments);
}
