/* --help, from the tables of commands and flags. */
#pragma once

#include <stdio.h>

#include "cli/command.h"

/* For the default command this also lists the other commands. */
void help_print(FILE *stream, const struct command *command, const struct invocation *invocation);

/* "-d, --profiling_path DIR" */
const char *help_flag_form(struct arena *arena, const struct flag *flag);
/* Its help, with its default. */
const char *help_flag_text(struct arena *arena, const struct flag *flag);
/* What each exit code means, by number. Ends with NULL. */
extern const char *const EXIT_CODE_MEANINGS[];
