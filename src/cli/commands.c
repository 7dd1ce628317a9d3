#include "cli/command.h"

#include "cli/terminal.h"

/* In the order of the help. Each is defined as `const struct command NAME_command`. */
// clang-format off
#define EACH_COMMAND(X) \
    X(cluster) \
    X(report) \
    X(serve) \
    X(modes) \
    X(query) \
    X(schema) \
    X(recipe) \
    X(worker) \
    X(map) \
    X(reduce) \
    X(collect) \
    X(export) \
    X(diff) \
    X(nightly) \
    X(history) \
    X(sample) \
    X(manual) \
    /* end of the list */
// clang-format on

#define DECLARE(name) extern const struct command name##_command;
#define ADDRESS(name) &name##_command,
EACH_COMMAND(DECLARE)

const struct command *const COMMANDS[] = {EACH_COMMAND(ADDRESS) NULL};

enum exit_code exit_code_of(const struct error *error)
{
    return error->kind == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILED;
}

enum exit_code command_fail(const struct error *error)
{
    terminal_message(MESSAGE_ERROR, "%s", error->message);
    return exit_code_of(error);
}
