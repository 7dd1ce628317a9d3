/* The script for bash's completion, from the tables of commands and flags. */
#pragma once

#include "cli/command.h"

void completion_print(struct arena *arena, const struct catalog *catalog);
