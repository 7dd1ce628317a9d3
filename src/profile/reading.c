#include "profile/reading.h"

#include <string.h>

#include "base/interrupt.h"

bool reading_goes_on(const struct reading *reading, struct error *error)
{
    if (reading->is_cancelled && *reading->is_cancelled)
        return error_set_kind(error, ERROR_INTERRUPTED, "cancelled");
    return interrupt_check(error);
}

void reading_note(struct reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *note = arena_vprintf(reading->arena, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < reading->note_count; i++)
        if (!strcmp(reading->notes[i], note))
            return;
    ARENA_PUSH(reading->arena, reading->notes, reading->note_count, note);
}
