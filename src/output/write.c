#include "output/write.h"

#include <stdatomic.h>

#include "base/parallel.h"
#include "base/quote.h"
#include "output/csv.h"
#include "output/notebook.h"
#include "output/record.h"
#include "output/result_insert.h"
#include "output/staging.h"
#include "output/xlsx.h"

/* One staged file: a result as CSV or as a database of its own, a workbook, what `fill` writes, or else these bytes. */
struct file_task {
    const char *path;
    const struct result *result;
    const char *bytes;
    size_t size;
    spool_filler *fill;
    const void *context;
    const char *name;
    bool is_database;
    const struct workbook *workbook;
};

struct writing {
    struct arena *arena; /* once the threads run, only the one that writes the database uses it */
    const struct outcome *outcome;
    struct staging *staging;
    struct written *written;
    struct file_task *files;
    size_t file_count;
    size_t database_threads; /* those that the files leave */
    atomic_bool failed;
    struct error *error;
};

static bool plan_file(struct writing *writing, struct written *written, const char *name, struct file_task task)
{
    /* Modes that overlap, such as all and communication_time, make the same file. */
    for (size_t i = 0; !strchr(name, '/') && i < writing->file_count; i++)
        if (!strcmp(writing->files[i].name, name))
            return true;
    task.name = name;
    task.path = staging_path(writing->staging, name, writing->error);
    ARENA_PUSH(writing->arena, writing->files, writing->file_count, task);
    ARENA_PUSH(writing->arena, written->files, written->file_count, name);
    return task.path != NULL;
}

static bool plan_workbooks(struct writing *writing, struct written *written, const char *folder,
                           const struct result *result)
{
    size_t count;
    const struct workbook *workbooks = xlsx_plan(writing->arena, result, &count);
    for (size_t i = 0; i < count; i++)
        if (!plan_file(writing, written, path_join(writing->arena, folder, workbooks[i].name),
                       (struct file_task){.workbook = &workbooks[i]}))
            return false;
    return true;
}

static bool plan_mode(struct writing *writing, const struct mode_outcome *mode, struct written *written)
{
    struct arena *arena = writing->arena;
    unsigned exports = writing->outcome->job->exports;
    bool ok = true;
    for (size_t i = 0; ok && i < mode->results.table_count; i++) {
        const struct result *result = &mode->results.tables[i];
        if (result->spec->table && (exports & EXPORT_DATABASE))
            ARENA_PUSH(arena, written->tables, written->table_count, result->spec->table);
        if (result->spec->csv && (exports & EXPORT_CSV))
            ok = plan_file(writing, written, path_join(arena, mode->recipe->folder, result->spec->csv),
                           (struct file_task){.result = result});
        if (ok && result->spec->has_own_database && !(exports & EXPORT_DATABASE))
            ok = plan_file(writing, written, path_join(arena, mode->recipe->folder, RESULTS_DATABASE),
                           (struct file_task){.result = result, .is_database = true});
        if (ok && result->spec->workbook.name && exports == EXPORT_CSV)
            ok = plan_workbooks(writing, written, mode->recipe->folder, result);
    }
    if (ok && written->file_count && (exports & EXPORT_NOTEBOOK)) {
        const char *text = notebook_text(arena, mode);
        ok = plan_file(writing, written, path_join(arena, mode->recipe->folder, "stats.ipynb"),
                       (struct file_task){.bytes = text, .size = strlen(text)});
    }
    for (size_t i = 0; ok && i < mode->results.file_count; i++) {
        const struct result_file *file = &mode->results.files[i];
        ok = plan_file(writing, written, file->path,
                       (struct file_task){NULL, file->csv, file->bytes, file->size, file->fill, file->context});
    }
    return ok;
}

/* MindStudio Insight leaves a database in WAL mode. Its side files must go into the copy, and must not outlive it. */
static bool copy_earlier_database(struct writing *writing, const char *earlier, const char *copy, struct error *error)
{
    static const char *const SIDE_FILES[] = {RESULTS_DATABASE "-wal", RESULTS_DATABASE "-shm",
                                             RESULTS_DATABASE "-journal"};
    bool has_side_files = false;
    for (size_t i = 0; i < COUNT_OF(SIDE_FILES); i++) {
        if (path_exists(path_join(writing->arena, writing->outcome->job->results_folder, SIDE_FILES[i]))) {
            staging_remove(writing->staging, SIDE_FILES[i]);
            has_side_files = true;
        }
    }
    if (!path_exists(earlier))
        return true;
    if (!has_side_files)
        return file_copy(earlier, copy, error);
    struct sqlite_writer reader = {writing->arena, NULL, earlier};
    bool ok =
        (!sqlite3_open_v2(earlier, &reader.db, SQLITE_OPEN_READWRITE, NULL) || sqlite_writer_error(&reader, error)) &&
        sqlite_writer_exec(&reader, error, "PRAGMA busy_timeout=10000; VACUUM INTO %s",
                           sql_quote(writing->arena, copy, '\''));
    sqlite3_close(reader.db);
    return ok;
}

static bool write_own_database(const struct file_task *file, struct error *error)
{
    struct arena *arena = arena_create();
    struct sqlite_writer *writer = sqlite_writer_open(arena, file->path, file->name, error);
    bool ok = writer && result_insert(writer, file->result, 1, error) && sqlite_writer_finish(writer, error);
    arena_destroy(arena);
    return ok;
}

static bool drop_earlier_results(struct writing *writing, struct sqlite_writer *writer, const char *mode,
                                 const struct written *written, struct error *error)
{
    const struct table *names;
    if (writing->outcome->job->exports & EXPORT_DATABASE) {
        if (!(names = record_forget(writer, mode, "table", error)))
            return false;
        for (size_t row = 0; row < names->row_count; row++)
            if (!sqlite_writer_exec(writer, error, "DROP TABLE IF EXISTS %s",
                                    sql_quote(writing->arena, names->columns[0].texts[row]->chars, '"')))
                return false;
    }
    if (!written->file_count)
        return true;
    if (!(names = record_forget(writer, mode, "file", error)))
        return false;
    for (size_t row = 0; row < names->row_count; row++) {
        size_t i = 0;
        while (i < written->file_count && !text_is(names->columns[0].texts[row], written->files[i]))
            i++;
        if (i == written->file_count)
            staging_remove(writing->staging, names->columns[0].texts[row]->chars);
    }
    return true;
}

static bool write_mode(struct sqlite_writer *writer, int64_t run_id, const struct mode_outcome *mode,
                       const struct written *written, size_t threads, struct error *error)
{
    for (size_t i = 0; i < written->table_count; i++)
        if (!result_insert(writer, results_find(&mode->results, written->tables[i]), threads, error) ||
            !record_add_result(writer, run_id, mode->recipe->name, "table", written->tables[i], error))
            return false;
    for (size_t i = 0; i < written->file_count; i++)
        if (!record_add_result(writer, run_id, mode->recipe->name, "file", written->files[i], error))
            return false;
    return true;
}

static bool write_database(struct writing *writing, struct arena *arena, struct error *error)
{
    const struct outcome *outcome = writing->outcome;
    const char *shown = path_join(arena, outcome->job->results_folder, RESULTS_DATABASE);
    const char *path = staging_path(writing->staging, RESULTS_DATABASE, error);
    if (!path || !copy_earlier_database(writing, shown, path, error))
        return false;
    struct sqlite_writer *writer = sqlite_writer_open(arena, path, shown, error);
    int64_t run_id = 0;
    bool ok = writer && record_add_run(writer, outcome, &run_id, error);
    for (size_t i = 0; ok && run_id > 1 && i < outcome->mode_count; i++)
        if (!outcome->modes[i].failure)
            ok = drop_earlier_results(writing, writer, outcome->modes[i].recipe->name, &writing->written[i], error);
    for (size_t i = 0; ok && i < outcome->mode_count; i++)
        ok = write_mode(writer, run_id, &outcome->modes[i], &writing->written[i], writing->database_threads, error);
    return ok && record_prune(writer, run_id, error) && sqlite_writer_finish(writer, error);
}

/* Task 0 is the database, and the others are the files. */
static void write_one(void *context, size_t index, size_t thread)
{
    (void)thread;
    struct writing *writing = context;
    struct error error;
    bool ok;
    if (writing->failed)
        return;
    if (index) {
        const struct file_task *file = &writing->files[index - 1];
        ok = file->is_database ? write_own_database(file, &error)
             : file->workbook  ? xlsx_write(file->path, file->workbook, &error)
             : file->result    ? csv_write(file->path, file->result, &error)
             : file->fill      ? spool_write(file->path, file->fill, file->context, &error)
                               : file_write(file->path, file->bytes, file->size, &error);
    } else {
        struct arena *arena = arena_create();
        ok = write_database(writing, arena, &error);
        arena_destroy(arena);
    }
    if (!ok && !atomic_exchange(&writing->failed, true))
        *writing->error = error;
}

struct written *outcome_write(struct arena *arena, const struct outcome *outcome, size_t threads, struct error *error)
{
    struct writing writing = {arena, outcome, staging_begin(arena, outcome->job->results_folder, error),
                              ARENA_ZEROS(arena, struct written, outcome->mode_count), .error = error};
    if (!writing.staging)
        return NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < outcome->mode_count; i++)
        ok = plan_mode(&writing, &outcome->modes[i], &writing.written[i]);
    writing.database_threads = threads > writing.file_count ? threads - writing.file_count : 1;
    if (ok)
        parallel_for(threads, writing.file_count + 1, write_one, &writing);
    ok = ok && !writing.failed && staging_commit(writing.staging, error);
    staging_end(writing.staging);
    return ok ? writing.written : NULL;
}
