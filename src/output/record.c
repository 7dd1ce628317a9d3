#include "output/record.h"

#include <time.h>

#include "base/quote.h"

static const char SCHEMA[] =
    "CREATE TABLE IF NOT EXISTS RunRecord (runId INTEGER PRIMARY KEY, formatVersion INTEGER, toolVersion TEXT, "
    "startedAt TEXT, command TEXT, profilingPath TEXT, capture TEXT);"
    "CREATE TABLE IF NOT EXISTS RunModes (runId INTEGER, mode TEXT, flags TEXT, status TEXT, reason TEXT);"
    "CREATE TABLE IF NOT EXISTS RunRanks (runId INTEGER, mode TEXT, rank INTEGER, status TEXT, reason TEXT, path TEXT);"
    "CREATE TABLE IF NOT EXISTS RunNotes (runId INTEGER, mode TEXT, note TEXT);"
    "CREATE TABLE IF NOT EXISTS RunResults (runId INTEGER, mode TEXT, name TEXT, kind TEXT)";

static struct value clean(struct arena *arena, const char *string)
{
    return TEXT(string ? text_of(arena, utf8_clean(arena, string, false)) : NULL);
}

/* The first column of each row, as text. */
static struct table *query(struct sqlite_writer *writer, const char *sql, struct error *error)
{
    struct table *rows = table_new(writer->arena, "rows", "name:text");
    sqlite3_stmt *statement = NULL;
    int status = sqlite3_prepare_v2(writer->db, sql, -1, &statement, NULL);
    while ((status == SQLITE_OK || status == SQLITE_ROW) && (status = sqlite3_step(statement)) == SQLITE_ROW)
        TABLE_APPEND(rows, TEXT(text_of(writer->arena, (const char *)sqlite3_column_text(statement, 0))));
    if (status != SQLITE_DONE)
        sqlite_writer_error(writer, error);
    sqlite3_finalize(statement);
    return status == SQLITE_DONE ? rows : NULL;
}

static bool check_format(struct sqlite_writer *writer, struct error *error)
{
    const struct table *later =
        query(writer,
              arena_printf(writer->arena, "SELECT toolVersion FROM RunRecord WHERE formatVersion > %d", RECORD_FORMAT),
              error);
    if (later && later->row_count)
        return error_set(error, "%s was written by the later version %s; use that, or choose another place with -o",
                         writer->shown_path, text_chars(later->columns[0].texts[0]));
    return later != NULL;
}

static bool add_run(struct sqlite_writer *writer, const struct outcome *outcome, struct error *error)
{
    struct arena *arena = writer->arena;
    char started[32];
    struct tm time;
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){outcome->started_at}, &time));
    struct table *run =
        table_new(arena, "RunRecord", "runId, format, tool:text, at:text, command:text, path:text, capture:text");
    TABLE_APPEND(run, INT(NULL_INT), INT(RECORD_FORMAT), clean(arena, MC_VERSION), clean(arena, started),
                 clean(arena, outcome->command), clean(arena, outcome->job->root),
                 clean(arena, outcome->capture->name));
    return sqlite_writer_insert(writer, run->name, run, error);
}

static void add_ranks(struct table *ranks, int64_t run_id, const struct outcome *outcome,
                      const struct mode_outcome *mode)
{
    struct arena *arena = ranks->arena;
    struct value name = clean(arena, mode->recipe->name);
    struct rank_set named = {0};
    for (const struct rank_outcome *rank = mode->ranks; rank < mode->ranks + mode->rank_count; rank++) {
        TABLE_APPEND(ranks, INT(run_id), name, INT(rank->rank), TEXT(text_of(arena, rank_status_name(rank->status))),
                     clean(arena, rank->reason),
                     clean(arena, rank->path ? path_below(rank->path, outcome->job->root) : NULL));
        if (!rank->path)
            ARENA_PUSH(arena, named.items, named.count, rank->rank);
    }
    struct value absent = clean(arena, "absent"), reason = clean(arena, "it was not profiled");
    for (size_t i = 0; i < outcome->capture->absent.count; i++)
        if (!rank_set_has(named, outcome->capture->absent.items[i]))
            TABLE_APPEND(ranks, INT(run_id), name, INT(outcome->capture->absent.items[i]), absent, reason, TEXT(NULL));
}

bool record_add_run(struct sqlite_writer *writer, const struct outcome *outcome, int64_t *run_id, struct error *error)
{
    struct arena *arena = writer->arena;
    if (!sqlite_writer_exec(writer, error, "%s", SCHEMA) || !check_format(writer, error) ||
        !add_run(writer, outcome, error))
        return false;
    int64_t id = *run_id = sqlite3_last_insert_rowid(writer->db);
    struct table *modes = table_new(arena, "RunModes", "runId, mode:text, flags:text, status:text, reason:text");
    struct table *ranks = table_new(arena, "RunRanks", "runId, mode:text, rank, status:text, reason:text, path:text");
    struct table *notes = table_new(arena, "RunNotes", "runId, mode:text, note:text");
    for (size_t i = 0; i < outcome->note_count; i++)
        TABLE_APPEND(notes, INT(id), TEXT(NULL), clean(arena, outcome->notes[i]));
    for (const struct mode_outcome *mode = outcome->modes; mode < outcome->modes + outcome->mode_count; mode++) {
        struct value name = clean(arena, mode->recipe->name);
        TABLE_APPEND(modes, INT(id), name, clean(arena, settings_format(arena, mode->flags)),
                     clean(arena, mode_status_name(mode)), clean(arena, mode->failure ? mode->failure->message : NULL));
        add_ranks(ranks, id, outcome, mode);
        for (size_t i = 0; i < mode->results.note_count; i++)
            TABLE_APPEND(notes, INT(id), name, clean(arena, mode->results.notes[i]));
    }
    return sqlite_writer_insert(writer, modes->name, modes, error) &&
           sqlite_writer_insert(writer, ranks->name, ranks, error) &&
           sqlite_writer_insert(writer, notes->name, notes, error);
}

struct table *record_forget(struct sqlite_writer *writer, const char *mode, const char *kind, struct error *error)
{
    const char *rows = arena_printf(writer->arena, "FROM RunResults WHERE mode = %s AND kind = '%s' AND name NOT NULL",
                                    sql_quote(writer->arena, mode, '\''), kind);
    struct table *names = query(writer, arena_printf(writer->arena, "SELECT name %s", rows), error);
    return names && (!names->row_count || sqlite_writer_exec(writer, error, "DELETE %s", rows)) ? names : NULL;
}

bool record_add_result(struct sqlite_writer *writer, int64_t run_id, const char *mode, const char *kind,
                       const char *name, struct error *error)
{
    name = sql_quote(writer->arena, name, '\'');
    /* Another mode of an earlier run may have made a result of this name. */
    return (run_id == 1 ||
            sqlite_writer_exec(writer, error, "DELETE FROM RunResults WHERE name = %s AND kind = '%s'", name, kind)) &&
           sqlite_writer_exec(writer, error, "INSERT INTO RunResults VALUES (%lld, %s, %s, '%s')", (long long)run_id,
                              sql_quote(writer->arena, mode, '\''), name, kind);
}

bool record_prune(struct sqlite_writer *writer, int64_t run_id, struct error *error)
{
    static const char *const TABLES[] = {"RunRecord", "RunModes", "RunRanks", "RunNotes"};
    for (size_t i = 0; i < COUNT_OF(TABLES) && run_id > 1; i++)
        if (!sqlite_writer_exec(writer, error,
                                "DELETE FROM %s WHERE runId < %lld AND runId NOT IN (SELECT runId FROM RunResults)",
                                TABLES[i], (long long)run_id))
            return false;
    return true;
}
