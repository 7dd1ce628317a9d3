#include "report/facts/run.h"

#include "base/aggregate.h"
#include "base/ranks.h"
#include "base/select.h"

/* The record keeps an earlier run's rows while any of its modes' results are left. */
#define IS_CURRENT "(runId, mode) IN (SELECT runId, mode FROM RunResults)"
#define LAST_RUN "(SELECT max(runId) FROM RunRecord)"

enum { MOST_CAUSES = 50, MOST_NOTES = 100 };

struct table *facts_run(struct stored *stored)
{
    const char *columns = "Path:text, Capture:text, StartedAt:text, Ranks";
    if (!stored_has(stored, "RunRecord"))
        return table_new(stored->arena, "run", columns);
    return stored_query(stored, columns,
                        "SELECT profilingPath, capture, startedAt, (SELECT count(DISTINCT rank) FROM RunRanks WHERE "
                        "status = 'ok' AND mode != 'bubble' AND " IS_CURRENT
                        ") FROM RunRecord WHERE runId = " LAST_RUN);
}

struct table *facts_left_out(struct stored *stored)
{
    struct arena *arena = stored->arena;
    struct table *causes = table_new(arena, "causes", "Status:text, Reason:text, Modes:text, Ranks:text, Count");
    if (!stored_has(stored, "RunRecord"))
        return causes;
    const struct table *ranks =
        stored_query(stored, "status:text, reason:text, modes:text, rank",
                     "SELECT status, reason, group_concat(CASE WHEN status != 'absent' THEN mode END, ', '), rank FROM "
                     "(SELECT DISTINCT status, reason, mode, "
                     "rank, path FROM RunRanks WHERE status != 'ok' AND " IS_CURRENT " ORDER BY mode) "
                     "GROUP BY status, reason, rank, path ORDER BY status = 'absent', rank");
    size_t count = 0;
    struct table **same = ranks->row_count ? table_split(arena, ranks, "status, reason, modes", &count) : NULL;
    if (count > MOST_CAUSES) {
        struct table *rest =
            table_concat(arena, (const struct table *const *)same + MOST_CAUSES - 1, count - MOST_CAUSES + 1);
        table_add_constant(rest, "reason", TEXT(text_of(arena, "other causes: see the table RunRanks")));
        table_add_texts(rest, "modes");
        same[(count = MOST_CAUSES) - 1] = rest;
    }
    for (size_t i = 0; i < count; i++) {
        const struct table *known = table_drop_nulls(arena, same[i], "rank");
        struct rank_set set = rank_set_of(arena, table_ints(known, "rank"), known->row_count);
        TABLE_APPEND(causes, TEXT(table_texts(same[i], "status")[0]), TEXT(table_texts(same[i], "reason")[0]),
                     TEXT(table_texts(same[i], "modes")[0]),
                     TEXT(text_of(arena, set.count ? rank_set_format(arena, set) : "?")),
                     INT(set.count + same[i]->row_count - known->row_count));
    }
    return causes;
}

struct table *facts_notes(struct stored *stored)
{
    const char *columns = "Mode:text, Note:text";
    if (!stored_has(stored, "RunRecord"))
        return table_new(stored->arena, "notes", columns);
    return stored_query(
        stored, columns,
        "SELECT DISTINCT mode, 'its results are of another capture: ' || run.profilingPath || ' ' || run.capture "
        "FROM RunResults JOIN RunRecord AS run USING (runId), RunRecord AS last WHERE last.runId = " LAST_RUN
        " AND (run.profilingPath, run.capture) != (last.profilingPath, last.capture) "
        "UNION ALL SELECT mode, status || ': ' || reason FROM RunModes WHERE reason NOT NULL AND runId = " LAST_RUN
        " UNION ALL SELECT mode, note FROM RunNotes WHERE runId = " LAST_RUN " OR " IS_CURRENT " LIMIT %d",
        MOST_NOTES);
}
