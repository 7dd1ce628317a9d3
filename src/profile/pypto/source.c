#include "profile/pypto/source.h"

#include "profile/pypto/bubble_log.h"
#include "profile/pypto/note.h"

struct pypto_source {
    struct source source;
    struct arena *arena;
    const struct table *tables[4];
};

static struct table *read_table(struct source *source, const char *table, const struct field *fields, size_t count,
                                struct error *error)
{
    const struct pypto_source *self = (struct pypto_source *)source;
    for (size_t i = 0; i < COUNT_OF(self->tables); i++)
        if (!strcmp(self->tables[i]->name, table))
            return source_project(self->arena, self->tables[i], fields, count);
    error_set_kind(error, ERROR_LACKING, "a PyPTO run has no table %s", table);
    return NULL;
}

/* A note that cannot be read does not cost the run its figures. */
static struct run_note read_note(struct reading *reading, const char *path)
{
    struct error error;
    struct input *input = input_open(reading, path, &error);
    struct run_note note = input ? run_note_parse(input) : (struct run_note){0};
    if (!input || input->failure)
        reading_note(reading, "the note is not used: %s", input ? input->failure->message : error.message);
    return note;
}

static struct table *note_table(struct reading *reading, const char *folder)
{
    struct folder_entry *entries;
    size_t count, at = 0;
    struct error error;
    if (!folder_list(reading->arena, folder, &entries, &count, &error))
        reading_note(reading, "no note was looked for: %s", error.message);
    while (at < count && !run_note_is_name(entries[at].name))
        at++;
    struct run_note note =
        at < count ? read_note(reading, path_join(reading->arena, folder, entries[at].name)) : (struct run_note){0};
    struct table *table = table_new(reading->arena, "BUBBLE_NOTE", BUBBLE_NOTE_COLUMNS);
    TABLE_APPEND(table, TEXT(note.change), TEXT(note.accuracy));
    return table;
}

static struct table *file_table(struct arena *arena, const char *folder)
{
    static const char *const NAMES[] = {BUBBLE_LOG, "merged_swimlane.json", "machine_runtime_operator_trace.json"};
    struct table *table = table_new(arena, "BUBBLE_FILES", BUBBLE_FILE_COLUMNS);
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        TABLE_APPEND(table, TEXT(text_of(arena, NAMES[i])), INT(path_exists(path_join(arena, folder, NAMES[i]))));
    return table;
}

static struct table *describe(struct source *source, struct error *error)
{
    (void)source;
    error_set_kind(error, ERROR_LACKING, "only --mode bubble reads a PyPTO run");
    return NULL;
}

struct source *pypto_source_open(struct reading *reading, const struct location *location, struct error *error)
{
    struct arena *arena = reading->arena;
    struct bubble_log log;
    struct input *input = input_open(reading, path_join(arena, location->path, BUBBLE_LOG), error);
    if (!input || !bubble_log_parse(input, &log, error))
        return NULL;
    struct pypto_source *self = ARENA_NEW(arena, struct pypto_source);
    *self = (struct pypto_source){
        {read_table, describe},
        arena,
        {log.cores, log.tasks, note_table(reading, location->path), file_table(arena, location->path)}};
    return &self->source;
}
