/* Any bytes, as a bubble log, are refused or give a rating and no infinite figure. As a note, they give single lines.
 */
#include <stdlib.h>

#include "base/select.h"
#include "profile/pypto/bubble_log.h"
#include "profile/pypto/note.h"
#include "recipes/bubble/figures.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void rate(struct arena *arena, const struct bubble_log *log)
{
    struct table *cores = table_select(arena, log->cores,
                                       "Kind=kind, Tasks=tasks, WorkUs=workUs, WaitUs=waitUs, "
                                       "ScheduleWaitUs=scheduleWaitUs, PredecessorWaitUs=predecessorWaitUs");
    cores_add_figures(cores);
    const struct table *run = statistics_rate(arena, cores_statistics(arena, cores));
    for (const struct column *column = run->columns; column < run->columns + run->column_count; column++)
        if (column->type == COLUMN_REAL ? isinf(column->reals[0]) : column->ints[0] < 1 || column->ints[0] > 5)
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reading reading = {arena_create()};
    struct bubble_log log;
    struct error error;
    if (bubble_log_parse(input_of_text(&reading, "log", (const char *)data, size), &log, &error))
        rate(reading.arena, &log);
    struct run_note note = run_note_parse(input_of_text(&reading, "note", (const char *)data, size));
    if (text_contains(note.change, "\n") || text_contains(note.accuracy, "\n"))
        abort();
    arena_destroy(reading.arena);
    return 0;
}
