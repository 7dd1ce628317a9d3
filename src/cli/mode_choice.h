/* From --mode and the modes' own flags to the list of modes to run. */
#pragma once

#include "cli/command.h"
#include "coordinator/mode_run.h"

struct mode_choice {
    struct mode_request *modes; /* each after those that it needs */
    size_t count;
    const char **notes; /* flags that none of the modes takes */
    size_t note_count;
};

/* `names` is a comma-separated list. */
bool mode_choice_parse(const struct invocation *invocation, const char *names, struct mode_choice *choice,
                       struct error *error);
