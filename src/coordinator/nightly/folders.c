#include "coordinator/nightly/folders.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/machine.h"
#include "coordinator/nightly/manifest.h"
#include "coordinator/nightly/names.h"
#include "profile/search.h"

static const char *inside(const struct job_folder *folder, const char *name)
{
    return path_join(folder->arena, folder->path, name);
}

static const char *links_of(const struct job_folder *folder, const char *name)
{
    return path_join(folder->arena, inside(folder, LINKS_FOLDER), name);
}

const char *folder_free_name(const struct job_folder *folder, const char *night, int64_t replaced_id)
{
    for (size_t number = 1;; number++) {
        const char *name = number == 1 ? night : arena_printf(folder->arena, "%s-%zu", night, number);
        struct stat status;
        if (lstat(inside(folder, name), &status) &&
            SQL_NUMBER(folder->history,
                       "SELECT 1 FROM Runs WHERE job = ? AND name = ? AND NOT (runId IS ? AND status = 'failed')",
                       {SQL_TEXT(folder->job->name), SQL_TEXT(name), SQL_INT(replaced_id)}) == NULL_INT)
            return name;
    }
}

/* The work folder's name is new each time, since a killed run's child may still be writing to the last. */
const char *folder_begin(const struct job_folder *folder, const char *name, struct error *error)
{
    SQL_DO(folder->history, "INSERT OR IGNORE INTO Leftovers VALUES (?, ?)",
           {SQL_TEXT(folder->job->name), SQL_TEXT(name)});
    const char *work = inside(
        folder, arena_printf(folder->arena, WORK_PREFIX "%d-%llx", getpid(), (unsigned long long)clock_monotonic_ns()));
    return sql_is_sound(folder->history, error) && folder_create(work, error) ? work : NULL;
}

const char *folder_link_profiles(const struct job_folder *folder, const char *name, const struct find *find,
                                 struct error *error)
{
    struct arena *arena = folder->arena;
    const char *links = links_of(folder, name);
    if (!path_remove(links, error) || !folder_create(links, error))
        return NULL;
    for (size_t i = 0; i < find->count; i++) {
        const char *target = find->profiles[i].path, *link = path_join(arena, links, path_name(target));
        if (path_exists(link)) /* two hosts' folders have one name */
            link = arena_printf(arena, "%s/%zu/%s", links, i, path_name(target));
        if (!folder_create(path_parent(arena, link), error) ||
            (symlink(target, link) && !error_errno(error, errno, "cannot create %s", link)))
            return NULL;
    }
    return links;
}

bool folder_finish(const struct job_folder *folder, const char *work, const char *name, struct error *error)
{
    return manifest_write(folder->arena, work, error) &&
           (!rename(work, inside(folder, name)) ||
            error_errno(error, errno, "cannot create %s", inside(folder, name))) &&
           file_sync(folder->path, error);
}

struct past_runs folder_expired(const struct job_folder *folder, size_t coming)
{
    const struct nightly_job *job = folder->job;
    const struct past_run *latest =
        coming ? NULL : history_run_named(folder->arena, folder->history, job->name, LATEST_LINK);
    return HISTORY_RUNS(
        folder->arena, folder->history,
        "job = ?1 AND hasFolder AND runId IS NOT ?2 AND name IS NOT ?3 AND runId NOT IN (SELECT runId FROM Pins) AND "
        "(runId NOT IN (SELECT runId FROM Runs WHERE job = ?1 AND hasFolder" NEWEST_FIRST " LIMIT ?4) OR "
        "(?5 > 0 AND (julianday('now') - julianday(recordedAt)) * 86400 > ?5))" OLDEST_FIRST,
        {SQL_TEXT(job->name), SQL_INT(latest ? latest->id : NULL_INT), SQL_TEXT(job->baseline),
         SQL_INT(MAX_OF(job->keep_runs - (int64_t)coming, 0)), SQL_REAL(job->keep_s)});
}

static void give_up(const struct job_folder *folder, const struct past_run *run)
{
    SQL_DO(folder->history, "UPDATE Runs SET hasFolder = 0 WHERE runId = ?", {SQL_INT(run->id)});
    SQL_DO(folder->history, "INSERT OR IGNORE INTO Leftovers VALUES (?, ?)", {SQL_TEXT(run->job), SQL_TEXT(run->name)});
}

/* Those that somebody deleted by hand. */
static void forget_vanished(const struct job_folder *folder)
{
    struct past_runs runs =
        HISTORY_RUNS(folder->arena, folder->history, "job = ? AND hasFolder", {SQL_TEXT(folder->job->name)});
    struct stat status;
    for (const struct past_run *run = runs.items; run < runs.items + runs.count; run++)
        if (lstat(inside(folder, run->name), &status) && errno == ENOENT)
            give_up(folder, run);
}

static bool move_latest(const struct job_folder *folder, struct error *error)
{
    const struct past_run *latest = history_run_named(folder->arena, folder->history, folder->job->name, LATEST_LINK);
    const char *link = inside(folder, LATEST_LINK), *next = inside(folder, WORK_PREFIX LATEST_LINK);
    char target[256] = "";
    if (!latest && !path_exists(link))
        unlink(link); /* if it dangles */
    if (!latest)
        return sql_is_sound(folder->history, error);
    if (readlink(link, target, sizeof target - 1) < 0 && errno == EINVAL)
        return error_set(error, "%s is not a link, and so is not ours to replace", link);
    if (!strcmp(target, latest->name))
        return true;
    unlink(next);
    return (!symlink(latest->name, next) && !rename(next, link)) || error_errno(error, errno, "cannot move %s", link);
}

/* Whatever the history says, nothing outside the job's folder is touched. */
static bool is_run_name(const char *name)
{
    return name && *name && strspn(name, "0123456789-") == strlen(name);
}

static bool delete_leftovers(const struct job_folder *folder, struct error *error)
{
    const char *job = folder->job->name;
    const struct table *rows = SQL_ROWS(folder->arena, folder->history, "name:text",
                                        "SELECT name FROM Leftovers WHERE job = ?", {SQL_TEXT(job)});
    bool ok = true;
    for (size_t row = 0; row < rows->row_count; row++) {
        const char *name = cell_string(rows, "name", row);
        if (is_run_name(name) && !(manifest_delete(folder->arena, inside(folder, name), error) &&
                                   path_remove(links_of(folder, name), error)))
            ok = false;
        else
            SQL_DO(folder->history, "DELETE FROM Leftovers WHERE job = ? AND name = ?",
                   {SQL_TEXT(job), SQL_TEXT(name)});
    }
    return ok && sql_is_sound(folder->history, error);
}

/* One that a dying child still writes to goes next time. */
static void delete_work_folders(const struct job_folder *folder)
{
    struct folder_entry *entries;
    size_t count;
    struct error ignored;
    if (folder_list(folder->arena, folder->path, &entries, &count, &ignored))
        for (size_t i = 0; i < count; i++)
            if (!strncmp(entries[i].name, WORK_PREFIX, strlen(WORK_PREFIX)))
                path_remove(inside(folder, entries[i].name), &ignored);
}

bool folder_tidy(const struct job_folder *folder, struct error *error)
{
    delete_work_folders(folder);
    forget_vanished(folder);
    /* As long as the link cannot move, what it points to must stay. */
    if (!move_latest(folder, error))
        return false;
    struct past_runs expired = folder_expired(folder, 0);
    sql_begin(folder->history);
    for (size_t i = 0; i < expired.count; i++)
        give_up(folder, &expired.items[i]);
    return sql_commit(folder->history, error) && delete_leftovers(folder, error);
}

/* A build without the page writes Markdown. */
const char *folder_report(struct arena *arena, const char *output, const struct past_run *run)
{
    static const char *const NAMES[] = {"report.html", "report.md", "report.pdf"};
    for (size_t i = 0; run->has_folder && i < COUNT_OF(NAMES); i++) {
        const char *path = arena_printf(arena, "%s/%s/" RESULTS_FOLDER "/%s", run->job, run->name, NAMES[i]);
        if (path_exists(path_join(arena, output, path)))
            return path;
    }
    return NULL;
}
