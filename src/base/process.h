/* Starting another program that does not outlive this one, waiting for it, and quoting its log. */
#pragma once

#include <sys/types.h>

#include "base/arena.h"

struct process_plan {
    const char *const *words;       /* ends with NULL */
    const char *const *environment; /* likewise; NULL for ours */
    int output_fd;                  /* -1 to discard its standard output */
    int log_fd;
    int death_signal;     /* what it gets when the thread that started it ends */
    const char *program;  /* NULL for the first word, which is looked up on PATH */
    bool has_own_session; /* and so no terminal; otherwise only a process group of its own */
};

/* -1, with errno set, if no process could be made. One that cannot run its program logs that, and exits with 127. */
pid_t process_start(const struct process_plan *plan);

/* Whether it ended within the limit and, with `heeds_signals`, before a signal to us. It is not reaped, so that its
 * group's number is still its own. */
bool process_await(pid_t pid, double limit_s, bool heeds_signals);

/* The last whole lines of a log, within `most_bytes`. The second is one line, and "" for an empty log. */
char *process_log_tail(struct arena *arena, int log_fd, size_t most_bytes);
const char *process_last_words(struct arena *arena, int log_fd, size_t most_bytes);

/* This program's own file. NULL on failure. */
const char *process_own_program(struct arena *arena, struct error *error);
