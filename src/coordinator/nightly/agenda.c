#include "coordinator/nightly/agenda.h"

#include "base/interrupt.h"

/* A run keeps the anchor of one profile, and is known by it whichever others come later. */
static const struct table *earlier_run(struct arena *arena, struct sql *history, const char *job, struct errand *errand)
{
    for (size_t i = 0; i < errand->find->count; i++) {
        const char *anchor = profile_anchor(arena, &errand->find->profiles[i]);
        const struct table *run = SQL_ROWS(arena, history, "id, status:text, profiles, fingerprint:text, attempts",
                                           "SELECT runId, status, profiles, fingerprint, attempts FROM Runs "
                                           "WHERE job = ? AND anchor = ? ORDER BY runId DESC",
                                           {SQL_TEXT(job), SQL_TEXT(anchor)});
        if (!i || run->row_count)
            errand->anchor = anchor;
        if (run->row_count)
            return run;
    }
    return NULL;
}

/* False if there is nothing to do. A capture that someone is thinning out is left alone. */
static bool plan_errand(struct arena *arena, const struct nightly_job *job, const struct table *earlier,
                        bool retries_all, struct errand *errand)
{
    const struct text *status = earlier ? table_texts(earlier, "status")[0] : NULL;
    int64_t added = earlier ? (int64_t)errand->find->count - table_ints(earlier, "profiles")[0] : 1;
    if (added < 0 || (!added && text_is(status, "complete")))
        return false;
    struct find_state state = find_examine(arena, errand->find);
    errand->fingerprint = state.fingerprint;
    if (earlier) {
        bool has_changed = added || !text_is(table_texts(earlier, "fingerprint")[0], state.fingerprint);
        errand->kind = has_changed ? ERRAND_CHANGED : ERRAND_RETRY;
        errand->earlier_id = table_ints(earlier, "id")[0];
        errand->attempt = has_changed || retries_all ? 1 : table_ints(earlier, "attempts")[0] + 1;
        if (errand->attempt > (text_is(status, "failed") ? MOST_ATTEMPTS : 1))
            return false;
    }
    errand->kind = state.quiet_s < job->settle_s ? ERRAND_WAIT : errand->kind;
    return true;
}

/* A glob may reach one capture twice, as through a link to the newest. */
static bool is_listed(const struct agenda *agenda, const struct find *find)
{
    for (size_t i = 0; i < agenda->count; i++)
        if (!strcmp(agenda->errands[i].find->profiles[0].path, find->profiles[0].path))
            return true;
    return false;
}

struct agenda agenda_make(struct arena *arena, struct sql *history, const struct nightly_job *job, bool retries_all)
{
    struct agenda agenda = {finds_list(arena, job->pattern)};
    for (size_t i = 0; i < agenda.finds.count && !interrupt_pending(); i++) {
        struct errand errand = {ERRAND_NEW, &agenda.finds.items[i], .earlier_id = NULL_INT, .attempt = 1};
        if (is_listed(&agenda, errand.find) ||
            !plan_errand(arena, job, earlier_run(arena, history, job->name, &errand), retries_all, &errand))
            continue;
        ARENA_PUSH(arena, agenda.errands, agenda.count, errand);
    }
    return agenda;
}
