/* The note that a user leaves in a run's folder: what was changed, and whether the results were still right. */
#pragma once

#include "base/text.h"
#include "profile/text/input.h"

struct run_note {
    const struct text *change, *accuracy; /* each on one line; NULL if the note does not say */
};

bool run_note_is_name(const char *name);
/* A line that starts with "accuracy:" is that; every other line, with or without "change:", is the change.
 * See `input->failure` afterwards. */
struct run_note run_note_parse(struct input *input);
