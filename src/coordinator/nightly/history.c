#include "coordinator/nightly/history.h"

#include "base/file.h"
#include "base/quote.h"
#include "coordinator/nightly/names.h"

enum { APPLICATION_ID = 0x6d736368 }; /* "msch" */

static const char SCHEMA[] =
    "CREATE TABLE Runs (runId INTEGER PRIMARY KEY AUTOINCREMENT, job TEXT NOT NULL, name TEXT NOT NULL, "
    "night TEXT NOT NULL, capturedAt TEXT NOT NULL, recordedAt TEXT NOT NULL, toolVersion TEXT NOT NULL, "
    "capture TEXT NOT NULL, anchor TEXT NOT NULL, profiles INTEGER NOT NULL, fingerprint TEXT NOT NULL, "
    "status TEXT NOT NULL, attempts INTEGER NOT NULL, layout TEXT, verdict TEXT, change REAL, english TEXT, "
    "chinese TEXT, hasFolder INTEGER NOT NULL, isTold INTEGER NOT NULL, UNIQUE (job, name));"
    "CREATE INDEX RunsByAnchor ON Runs (job, anchor);"
    "CREATE TABLE Figures (runId INTEGER NOT NULL, name TEXT NOT NULL, value REAL NOT NULL, PRIMARY KEY (runId, name));"
    "CREATE TABLE Parts (runId INTEGER NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, ns REAL NOT NULL);"
    "CREATE INDEX PartsByRun ON Parts (runId);"
    "CREATE TABLE Ranks (runId INTEGER NOT NULL, rank INTEGER NOT NULL, host TEXT, hostUid TEXT, device INTEGER, "
    "fault TEXT, PRIMARY KEY (runId, rank));"
    "CREATE TABLE Findings (runId INTEGER NOT NULL, finding INTEGER NOT NULL, cause TEXT, scope TEXT, severity TEXT, "
    "ranks TEXT, savingNs INTEGER, english TEXT, chinese TEXT, PRIMARY KEY (runId, finding));"
    "CREATE TABLE Alerts (alertId INTEGER PRIMARY KEY AUTOINCREMENT, raisedAt TEXT NOT NULL, kind TEXT NOT NULL, "
    "job TEXT, run TEXT, english TEXT NOT NULL, chinese TEXT NOT NULL, details TEXT, isTold INTEGER NOT NULL);"
    "CREATE TABLE Pins (job TEXT PRIMARY KEY, runId INTEGER NOT NULL);"
    "CREATE TABLE NamedHosts (hostUid TEXT PRIMARY KEY);"
    "CREATE TABLE Outbox (entryId INTEGER PRIMARY KEY AUTOINCREMENT, channel TEXT NOT NULL, noticeId TEXT NOT NULL, "
    "title TEXT NOT NULL, text TEXT NOT NULL, link TEXT, details TEXT, refusals INTEGER NOT NULL, problem TEXT);"
    "CREATE TABLE Leftovers (job TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (job, name));";

const char *const ALERT_NAMES[ALERT_KINDS] = {"regression", "failed",         "partial",
                                              "slow_host",  "layout_changed", "no_capture"};

static bool is_blank(struct sql *history)
{
    return !SQL_NUMBER(history, "SELECT count(*) FROM sqlite_master");
}

/* On a mount without locks, the output folder's own lock still keeps writers apart. A reader there must not take a
 * writer's journal for that of a crash, so it cannot write at all. */
static struct sql *open_file(struct arena *arena, const char *path, bool to_write)
{
    int flags = SQLITE_OPEN_READWRITE | (to_write ? SQLITE_OPEN_CREATE : 0);
    struct sql *history = sql_open(arena, path, flags, NULL);
    is_blank(history);
    int code = sqlite3_extended_errcode(history->db);
    bool lacks_locks = code == SQLITE_IOERR_LOCK || code == SQLITE_IOERR_RDLOCK;
    return lacks_locks ? sql_open(arena, path, to_write ? flags : SQLITE_OPEN_READONLY, "unix-none") : history;
}

struct sql *history_open(struct arena *arena, const char *output, bool to_write, struct error *error)
{
    const char *path = path_join(arena, output, HISTORY_FILE);
    struct sql *history = to_write || path_exists(path) ? open_file(arena, path, to_write) : NULL;
    if (!to_write && (!history || is_blank(history)))
        history = sql_open(arena, ":memory:", SQLITE_OPEN_READWRITE, NULL);
    if (is_blank(history)) {
        sql_begin(history);
        sql_script(history, SCHEMA);
        sql_script(history, arena_printf(arena, "PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID,
                                         HISTORY_FORMAT));
        sql_commit(history, error);
    }
    int64_t id = SQL_NUMBER(history, "PRAGMA application_id"), format = SQL_NUMBER(history, "PRAGMA user_version");
    if (!sql_is_sound(history, error))
        return NULL;
    if (id != APPLICATION_ID)
        error_set(error, "%s is not a history of msprof-cluster; choose another output folder", path);
    else if (format > HISTORY_FORMAT)
        error_set(error, "%s: its format %lld needs a later version of msprof-cluster", path, (long long)format);
    return id == APPLICATION_ID && format <= HISTORY_FORMAT ? history : NULL;
}

static const char *filled(const struct table *rows, const char *column, size_t row)
{
    return text_chars(table_texts(rows, column)[row]);
}

static struct phrase said(const struct table *rows, size_t row)
{
    return (struct phrase){{filled(rows, "english", row), filled(rows, "chinese", row)}};
}

struct past_runs history_runs(struct arena *arena, struct sql *history, struct statement where)
{
    where.text = arena_printf(arena,
                              "SELECT runId, job, name, night, capturedAt, recordedAt, capture, status, layout, "
                              "verdict, change, english, chinese, hasFolder, runId IN (SELECT runId FROM Pins) "
                              "FROM Runs WHERE %s",
                              where.text);
    const struct table *rows = sql_rows(arena, history,
                                        "id, job:text, name:text, night:text, captured:text, recorded:text, "
                                        "capture:text, status:text, layout:text, verdict:text, change:real, "
                                        "english:text, chinese:text, folder, pinned",
                                        &where);
    struct past_runs runs = {ARENA_ARRAY(arena, struct past_run, rows->row_count), rows->row_count};
    for (size_t row = 0; row < runs.count; row++)
        runs.items[row] = (struct past_run){.id = table_ints(rows, "id")[row],
                                            .job = filled(rows, "job", row),
                                            .name = filled(rows, "name", row),
                                            .night = filled(rows, "night", row),
                                            .captured_at = filled(rows, "captured", row),
                                            .recorded_at = filled(rows, "recorded", row),
                                            .capture = filled(rows, "capture", row),
                                            .status = filled(rows, "status", row),
                                            .layout = cell_string(rows, "layout", row),
                                            .verdict = cell_string(rows, "verdict", row),
                                            .change = table_reals(rows, "change")[row],
                                            .summary = said(rows, row),
                                            .has_folder = table_ints(rows, "folder")[row],
                                            .is_pinned = table_ints(rows, "pinned")[row]};
    return runs;
}

static const struct past_run *first_of(struct past_runs runs)
{
    return runs.count ? runs.items : NULL;
}

const struct past_run *history_run_named(struct arena *arena, struct sql *history, const char *job, const char *name)
{
    if (!strcmp(name, LATEST_LINK))
        return first_of(HISTORY_RUNS(arena, history, "job = ? AND hasFolder AND" STANDING NEWEST_FIRST " LIMIT 1",
                                     {SQL_TEXT(job)}));
    return first_of(HISTORY_RUNS(arena, history, "job = ? AND name = ?", {SQL_TEXT(job), SQL_TEXT(name)}));
}

const struct past_run *history_baseline(struct arena *arena, struct sql *history, const struct nightly_job *job)
{
    if (job->baseline)
        return first_of(HISTORY_RUNS(arena, history, "job = ? AND name = ? AND layout NOT NULL",
                                     {SQL_TEXT(job->name), SQL_TEXT(job->baseline)}));
    return first_of(HISTORY_RUNS(arena, history, "layout NOT NULL AND runId = (SELECT runId FROM Pins WHERE job = ?)",
                                 {SQL_TEXT(job->name)}));
}

void history_add_alert(struct arena *arena, struct sql *history, struct alert alert)
{
    SQL_DO(history, "INSERT INTO Alerts VALUES (NULL, " SQL_NOW ", ?, ?, ?, ?, ?, ?, 0)",
           {SQL_TEXT(ALERT_NAMES[alert.kind]), SQL_TEXT(alert.job), SQL_TEXT(alert.run),
            SQL_TEXT(utf8_clean(arena, alert.text.in[ENGLISH], true)),
            SQL_TEXT(utf8_clean(arena, alert.text.in[CHINESE], true)), SQL_TEXT(alert.details)});
}

struct alerts history_alerts(struct arena *arena, struct sql *history, struct statement where)
{
    where.text = arena_printf(arena, "SELECT kind, job, run, english, chinese, details, raisedAt FROM Alerts WHERE %s",
                              where.text);
    const struct table *rows = sql_rows(
        arena, history, "kind:text, job:text, run:text, english:text, chinese:text, details:text, at:text", &where);
    struct alerts alerts = {0};
    for (size_t row = 0; row < rows->row_count; row++)
        for (size_t kind = 0; kind < ALERT_KINDS; kind++)
            if (!strcmp(filled(rows, "kind", row), ALERT_NAMES[kind]))
                ARENA_PUSH(arena, alerts.items, alerts.count,
                           (struct alert){(enum alert_kind)kind, cell_string(rows, "job", row),
                                          cell_string(rows, "run", row), said(rows, row),
                                          cell_string(rows, "details", row), filled(rows, "at", row)});
    return alerts;
}
