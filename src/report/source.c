#include "report/source.h"

#include "base/select.h"

enum { MOST_SUSPECTS_SHOWN = 4 };

/* Rank and HasKernels of the ranks that were read, best candidates for the healthy one first. Without a diagnosis,
 * those are the ranks that had the data for the most modes. */
static const struct table *ranks_read(struct stored *stored, int64_t suspect)
{
    const char *columns = "Rank, HasKernels";
    if (stored_has(stored, "DiagnoseRanks") && stored_has(stored, "DiagnoseSteps"))
        return stored_query(stored, columns,
                            "SELECT Rank, Rank IN (SELECT Rank FROM DiagnoseSteps WHERE ComputeNs > 0 OR FusedNs > 0) "
                            "FROM DiagnoseRanks ORDER BY Stage IS NOT "
                            "(SELECT Stage FROM DiagnoseRanks WHERE Rank = %lld), BlamedNs, Rank",
                            (long long)suspect);
    if (stored_has(stored, "RunRanks"))
        return stored_query(stored, columns,
                            "SELECT rank, 1 FROM RunRanks WHERE status = 'ok' AND mode != 'bubble' GROUP BY rank "
                            "ORDER BY count(DISTINCT mode) DESC, rank");
    return table_new(stored->arena, "ranks", columns);
}

/* A rank with no kernels is never blamed, but shows nothing of a healthy one, unless no rank has any. */
static int64_t healthy_rank(struct arena *arena, const struct table *read, struct rank_set suspects)
{
    const struct table *working = table_between(arena, read, "HasKernels", 1, 1);
    const struct table *candidates = working->row_count ? working : read;
    const int64_t *ranks = table_ints(candidates, "Rank");
    for (size_t i = 0; i < candidates->row_count; i++)
        if (!rank_set_has(suspects, ranks[i]))
            return ranks[i];
    return NULL_INT;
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
    source->healthy_rank = healthy_rank(arena, read, source->suspects);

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
