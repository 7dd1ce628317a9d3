/* The end of a run, for programs: one line of JSON on standard output. docs/formats.md describes both forms. */
#pragma once

#include "cli/finished.h"

enum { JSON_FORMAT = 1 };

/* --json */
void json_print_finished(struct arena *arena, const struct finished *finished);
void json_print_failure(struct arena *arena, const struct error *error);

/* --agent, which has the peer's form. */
void agent_print_finished(struct arena *arena, const struct finished *finished);
void agent_print_failure(struct arena *arena, const struct error *error);
