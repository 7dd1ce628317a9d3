/* One job's part of the night: analyze, record, judge and tidy, a capture at a time. */
#include "base/interrupt.h"
#include "base/quote.h"
#include "coordinator/nightly/agenda.h"
#include "coordinator/nightly/attempt.h"
#include "coordinator/nightly/folders.h"
#include "coordinator/nightly/json_forms.h"
#include "coordinator/nightly/night.h"
#include "coordinator/nightly/texts.h"
#include "output/write.h"
#include "profile/search.h"

struct entry {
    struct job_folder folder;
    const struct errand *errand;
    const char *name;
    int64_t id;
};

static void alert(const struct entry *entry, enum alert_kind kind, struct phrase text, const char *details)
{
    history_add_alert(entry->folder.arena, entry->folder.history,
                      (struct alert){kind, entry->folder.job->name, entry->name, text, details});
}

/* A failure that was told once is not news when it happens again. */
static void add_run(struct entry *entry, const char *status, bool is_news)
{
    struct sql *history = entry->folder.history;
    const struct errand *errand = entry->errand;
    const struct find *find = errand->find;
    bool has_results = strcmp(status, "failed") != 0;
    SQL_DO(history, "DELETE FROM Runs WHERE runId = ? AND status = 'failed'", {SQL_INT(errand->earlier_id)});
    if (has_results)
        SQL_DO(history, "UPDATE Runs SET status = 'superseded' WHERE job = ? AND" STANDING "AND anchor = ?",
               {SQL_TEXT(entry->folder.job->name), SQL_TEXT(errand->anchor)});
    SQL_DO(history,
           "INSERT INTO Runs (job, name, night, capturedAt, recordedAt, toolVersion, capture, anchor, profiles, "
           "fingerprint, status, attempts, hasFolder, isTold) VALUES (?, ?, ?, ?, " SQL_NOW ", '" MC_VERSION
           "', ?, ?, ?, ?, ?, ?, ?, ?)",
           {SQL_TEXT(entry->folder.job->name), SQL_TEXT(entry->name), SQL_TEXT(find->night),
            SQL_TEXT(find->captured_at), SQL_TEXT(find->folder), SQL_TEXT(errand->anchor), SQL_INT(find->count),
            SQL_TEXT(errand->fingerprint), SQL_TEXT(status), SQL_INT(errand->attempt), SQL_INT(has_results),
            SQL_INT(!is_news)});
    entry->id = SQL_NUMBER(history, "SELECT last_insert_rowid()");
}

static void set_summary(const struct entry *entry, const char *verdict, double change, struct phrase text)
{
    struct arena *arena = entry->folder.arena;
    SQL_DO(entry->folder.history, "UPDATE Runs SET verdict = ?, change = ?, english = ?, chinese = ? WHERE runId = ?",
           {SQL_TEXT(verdict), SQL_REAL(change), SQL_TEXT(utf8_clean(arena, text.in[ENGLISH], true)),
            SQL_TEXT(utf8_clean(arena, text.in[CHINESE], true)), SQL_INT(entry->id)});
}

static void record_failure(struct entry *entry, const struct error *failure)
{
    struct arena *arena = entry->folder.arena;
    bool is_news = entry->errand->attempt == 1;
    struct phrase text =
        PHRASE_FILL(arena, TELL.failed, phrase_plain(entry->errand->find->folder), phrase_plain(failure->message));
    add_run(entry, "failed", is_news);
    set_summary(entry, NULL, NULL_REAL, text);
    if (is_news)
        alert(entry, ALERT_FAILED, phrase_then(arena, text, TELL.will_retry), NULL);
}

static void judge(const struct entry *entry)
{
    struct arena *arena = entry->folder.arena;
    struct sql *history = entry->folder.history;
    struct past_runs run = HISTORY_RUNS(arena, history, "runId = ? AND layout NOT NULL", {SQL_INT(entry->id)});
    if (!run.count) {
        set_summary(entry, NULL, NULL_REAL, TELL.no_figures);
        return;
    }
    struct comparison comparison = comparison_with_baseline(arena, history, entry->folder.job, run.items);
    bool has_regressed = !strcmp(comparison.verdict, "regression");
    bool is_other_layout = !strcmp(comparison.verdict, "layout_changed");
    set_summary(entry, comparison.verdict, is_other_layout ? NULL_REAL : comparison_change(&comparison, FIGURE_STEP),
                comparison.text);
    if (has_regressed || is_other_layout)
        alert(entry, has_regressed ? ALERT_REGRESSION : ALERT_LAYOUT, comparison.text,
              json_text_of(arena, json_of_comparison(arena, &comparison, false)));
}

static bool record_results(struct entry *entry, struct phrase shortfall, struct error *error)
{
    const struct job_folder *folder = &entry->folder;
    struct arena *arena = folder->arena;
    const char *results = arena_printf(arena, "%s/%s/" RESULTS_FOLDER "/" RESULTS_DATABASE, folder->path, entry->name);
    add_run(entry, shortfall.in[ENGLISH] ? "partial" : "complete", true);
    if (!key_figures_record(arena, folder->history, entry->id, results, error))
        return false;
    SQL_DO(folder->history, "DELETE FROM Leftovers WHERE job = ? AND name = ?",
           {SQL_TEXT(folder->job->name), SQL_TEXT(entry->name)});
    if (shortfall.in[ENGLISH])
        alert(
            entry, ALERT_PARTIAL,
            phrase_then(arena, PHRASE_FILL(arena, TELL.partial, phrase_plain(entry->errand->find->folder)), shortfall),
            NULL);
    judge(entry);
    return true;
}

static bool analyze(const struct night *night, const struct entry *entry, struct phrase *shortfall, struct error *error)
{
    const struct job_folder *folder = &entry->folder;
    const struct find *find = entry->errand->find;
    const char *work = folder_begin(folder, entry->name, error), *profiles = find->folder;
    return work && (!find->shares_folder || (profiles = folder_link_profiles(folder, entry->name, find, error))) &&
           attempt_run(folder->arena, night->config, folder->job, profiles, work, shortfall, error) &&
           lock_is_held(night->lock, error) && folder_finish(folder, work, entry->name, error);
}

/* The run, its figures and its alerts enter the history together or not at all. */
static bool run_errand(const struct night *night, struct entry *entry, struct error *error)
{
    struct sql *history = night->history;
    struct phrase shortfall;
    struct error failure;
    entry->name = folder_free_name(&entry->folder, entry->errand->find->night, entry->errand->earlier_id);
    bool ok = analyze(night, entry, &shortfall, &failure);
    if (!interrupt_check(error) || !lock_is_held(night->lock, error))
        return false;
    sql_begin(history);
    sql_script(history, "SAVEPOINT results");
    if (!ok || !record_results(entry, shortfall, &failure)) {
        sql_script(history, "ROLLBACK TO results");
        record_failure(entry, &failure);
    }
    return sql_commit(history, error);
}

static void alert_job(const struct job_folder *folder, enum alert_kind kind, struct phrase text)
{
    const char *job = folder->job->name;
    if (!SQL_NUMBER(folder->history, "SELECT count(*) FROM Alerts WHERE NOT isTold AND job = ? AND english = ?",
                    {SQL_TEXT(job), SQL_TEXT(utf8_clean(folder->arena, text.in[ENGLISH], true))}))
        history_add_alert(folder->arena, folder->history, (struct alert){kind, job, .text = text});
}

static void alert_trouble(const struct job_folder *folder, const char *message)
{
    alert_job(folder, ALERT_FAILED, PHRASE_FILL(folder->arena, TELL.job_failed, phrase_plain(message)));
}

static bool tidy(const struct night *night, const struct job_folder *folder, struct error *error)
{
    if (!lock_is_held(night->lock, error))
        return false;
    if (!folder_tidy(folder, error))
        alert_trouble(folder, error->message);
    return sql_is_sound(night->history, error);
}

/* Runs that are not told yet are new, even if it was a killed run that found them. */
static void note_absence(const struct job_folder *folder, const struct agenda *agenda)
{
    struct arena *arena = folder->arena;
    const struct nightly_job *job = folder->job;
    SQL_DO(folder->history, "DELETE FROM Alerts WHERE NOT isTold AND job = ? AND kind = 'no_capture'",
           {SQL_TEXT(job->name)});
    if (agenda->finds.problem_count ||
        SQL_NUMBER(folder->history,
                   "SELECT count(*) FROM Runs WHERE job = ?1 AND (NOT isTold OR attempts = 1 AND ?2 > 0 AND "
                   "(julianday('now') - julianday(recordedAt)) * 86400 < ?2)",
                   {SQL_TEXT(job->name), SQL_REAL(job->capture_every_s)}))
        return;
    struct phrase text =
        PHRASE_FILL(arena, agenda->finds.count ? TELL.no_capture : TELL.no_match, phrase_plain(job->pattern));
    struct past_runs last =
        HISTORY_RUNS(arena, folder->history, "job = ?" NEWEST_FIRST " LIMIT 1", {SQL_TEXT(job->name)});
    if (last.count)
        text = phrase_then(arena, text, PHRASE_FILL(arena, TELL.last_was, phrase_plain(last.items[0].night)));
    const struct errand *waiting = NULL;
    for (size_t i = 0; i < agenda->count; i++)
        waiting = agenda->errands[i].kind == ERRAND_WAIT ? &agenda->errands[i] : waiting;
    if (waiting)
        text = phrase_then(arena, text, PHRASE_FILL(arena, TELL.being_written, phrase_plain(waiting->find->folder)));
    alert_job(folder, ALERT_NO_CAPTURE, text);
}

static bool run_job(struct night *night, const struct job_folder *folder, struct error *error)
{
    if (!tidy(night, folder, error))
        return false;
    struct agenda agenda = agenda_make(folder->arena, night->history, folder->job, night->retries_all);
    if (!interrupt_check(error))
        return false;
    for (size_t i = 0; i < agenda.finds.problem_count; i++)
        alert_trouble(folder, agenda.finds.problems[i]);
    bool ok = sql_is_sound(night->history, error);
    for (size_t i = 0; ok && i < agenda.count; i++) {
        if (agenda.errands[i].kind == ERRAND_WAIT)
            continue;
        struct entry entry = {*folder, &agenda.errands[i]};
        entry.folder.arena = arena_create();
        ok = run_errand(night, &entry, error) && tidy(night, &entry.folder, error);
        arena_destroy(entry.folder.arena);
    }
    if (ok)
        note_absence(folder, &agenda);
    return ok && sql_is_sound(night->history, error);
}

bool night_run_job(struct night *night, const struct nightly_job *job, struct error *error)
{
    struct arena *arena = arena_create();
    bool ok = run_job(
        night, &(struct job_folder){arena, night->history, job, path_join(arena, night->config->output, job->name)},
        error);
    arena_destroy(arena);
    return ok;
}
