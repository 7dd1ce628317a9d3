/* The end of a run, for people. */
#pragma once

#include "cli/finished.h"

/* Notes, the ranks and modes that were left out, and the failure if any: on standard error. */
void summary_print_problems(struct arena *arena, const struct finished *finished);
/* Each mode's short answer, and where the files are: on standard output. */
void summary_print_answer(struct arena *arena, const struct finished *finished);
/* --stats: on standard error. */
void summary_print_stats(struct arena *arena, const struct run_stats *stats);
