/* A subcommand. To add one, write its file and name it in cli/commands.c. */
#pragma once

#include "base/flag.h"
#include "recipes/catalog.h"

enum exit_code { EXIT_COMPLETE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_PARTIAL = 3, EXIT_THRESHOLD = 4 };

enum { MOST_FLAG_GROUPS = 8 };

struct flag_group {
    const char *title;
    const struct flag *flags;
};

/* A flag that the command itself does not have, and that some mode may. */
struct mode_argument {
    const char *name;
    const char *value; /* after =, or else the next word if that is no flag; NULL if there is none */
};

struct invocation {
    struct arena *arena;
    const char *command_line;
    struct settings flags; /* of all the command's groups */
    const char **operands;
    size_t operand_count;
    struct mode_argument *mode_arguments;
    size_t mode_argument_count;
    struct catalog catalog;
    char *const *words; /* as they were given, after the program's name */
    size_t word_count;
};

struct command {
    const char *name;
    const char *usage; /* what follows the name */
    const char *summary;
    struct flag_group groups[MOST_FLAG_GROUPS];
    size_t most_operands;
    bool takes_mode_flags;
    bool is_hidden;
    /* Prints its own errors. */
    enum exit_code (*run)(struct invocation *invocation);
};

/* Ends with NULL. The first is the default. */
extern const struct command *const COMMANDS[];

/* Prints the error, and returns the exit code of its kind. */
enum exit_code command_fail(const struct error *error);
enum exit_code exit_code_of(const struct error *error);
