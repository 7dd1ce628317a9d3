/* Running this program again, so that a crash, a hang or exhausted memory costs one capture and not the night. */
#pragma once

#include "base/arena.h"

struct child_result {
    int exit_code;
    const char *output;
    const char *last_words; /* of its log */
};

/* `words` follow the program's name, and end with NULL. Standard error is added to `log_path`. Fails if the child did
 * not exit by itself within `timeout_s`. It does not outlive this process. */
bool child_run(struct arena *arena, const char *const *words, const char *log_path, double timeout_s,
               struct child_result *result, struct error *error);
