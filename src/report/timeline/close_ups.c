#include "report/timeline/close_ups.h"

#include "recipes/timed_events.h"

/* The page shows a quarter of the evidence's length more on each side. */
#define MARGIN 0.3

/* Rank, StartNs and EndNs, on the clock of `rank`. Each finding's first evidence comes before any finding's second. */
static const struct table *evidence_for(const struct report_source *source, long long rank)
{
    return stored_query(source->stored, "Rank, StartNs, EndNs",
                        "SELECT e.Rank, StartNs + ahead, EndNs + ahead FROM "
                        "(SELECT *, row_number() OVER (PARTITION BY Finding ORDER BY rowid) AS place "
                        " FROM DiagnoseEvidence WHERE StartNs <= EndNs) e JOIN "
                        "(SELECT o.Rank, ifnull(own.ClockOffsetNs, 0) - ifnull(o.ClockOffsetNs, 0) AS ahead "
                        " FROM DiagnoseRanks o, DiagnoseRanks own WHERE own.Rank = %lld) USING (Rank) "
                        "WHERE e.Rank = %lld OR %d ORDER BY place, Finding",
                        rank, rank, rank == source->healthy_rank);
}

struct close_ups close_ups_of(const struct report_source *source, int64_t rank)
{
    struct close_ups chosen = {0};
    if (!stored_has(source->stored, "DiagnoseEvidence") || !stored_has(source->stored, "DiagnoseRanks"))
        return chosen;
    const struct table *evidence = evidence_for(source, rank);
    const int64_t *starts = table_ints(evidence, "StartNs"), *ends = table_ints(evidence, "EndNs");
    for (size_t row = 0; row < evidence->row_count && chosen.count < MOST_CLOSE_UPS; row++) {
        if (!rank_set_has(source->timeline_ranks, table_ints(evidence, "Rank")[row]) || starts[row] < 0 ||
            ends[row] < starts[row] || ends[row] > INT64_MAX / 2 || ends[row] - starts[row] > DAY_NS)
            continue;
        int64_t margin = (int64_t)(MARGIN * (double)(ends[row] - starts[row]));
        struct interval window = {starts[row] - margin, ends[row] + margin};
        bool is_new = true;
        for (size_t i = 0; i < chosen.count; i++)
            is_new &= chosen.windows[i].start_ns != window.start_ns || chosen.windows[i].end_ns != window.end_ns;
        if (is_new)
            chosen.windows[chosen.count++] = window;
    }
    return chosen;
}
