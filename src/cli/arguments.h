/* The command line, parsed against a command's flag tables. Not getopt: which flags exist depends on the modes. */
#pragma once

#include "cli/command.h"

/* `words` follow the command's name. Fills in the invocation's flags, operands and mode arguments. */
bool arguments_parse(const struct command *command, char *const *words, size_t count, struct invocation *invocation,
                     struct error *error);
/* Fails for an unknown flag, suggesting the nearest of the command's and the catalog's. */
bool arguments_unknown_flag(const struct invocation *invocation, const char *name, struct error *error);
