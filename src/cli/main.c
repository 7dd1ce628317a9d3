/* Chooses the subcommand and runs it. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/names.h"
#include "base/quote.h"
#include "cli/arguments.h"
#include "cli/custom_modes.h"
#include "cli/help.h"
#include "cli/machine_output.h"

static bool has_word(char *const *words, size_t count, const char *word)
{
    for (size_t i = 0; i < count && strcmp(words[i], "--") != 0; i++)
        if (!strcmp(words[i], word))
            return true;
    return false;
}

static const struct command *find_command(struct arena *arena, const char *name, struct error *error)
{
    const char **names = NULL;
    size_t count = 0;
    for (const struct command *const *command = COMMANDS; *command; command++) {
        if (!strcmp((*command)->name, name))
            return *command;
        ARENA_PUSH(arena, names, count, (*command)->name);
    }
    const char *nearest = names_nearest(name, names, count);
    error_set_kind(error, ERROR_USAGE, "there is no command \"%s\"%s; see --help", name,
                   nearest ? arena_printf(arena, " (did you mean %s?)", nearest) : "");
    return NULL;
}

static const char *command_line(struct arena *arena, char *const *words, size_t count)
{
    struct buffer line = {.arena = arena};
    buffer_puts(&line, "msprof-cluster");
    for (size_t i = 0; i < count; i++)
        buffer_printf(&line, " %s", shell_quote(arena, words[i]));
    return buffer_string(&line);
}

static enum exit_code dispatch(struct arena *arena, char *const *words, size_t count)
{
    struct invocation invocation = {arena, command_line(arena, words, count), .catalog = catalog_built_in(arena), words,
                                    count};
    struct error error;
    bool is_named = count && *words[0] != '-';
    const struct command *command = is_named ? find_command(arena, words[0], &error) : COMMANDS[0];
    if (!command)
        return command_fail(&error);
    if (!count || has_word(words, count, "--help") || has_word(words, count, "-h") || has_word(words, count, "-H")) {
        if (command == COMMANDS[0])
            custom_modes_add_for_help(&invocation, words + is_named, count - is_named);
        help_print(count ? stdout : stderr, command, &invocation);
        return count ? EXIT_COMPLETE : EXIT_USAGE;
    }
    if (has_word(words, count, "--version") || has_word(words, count, "-V")) {
        puts("msprof-cluster " MC_VERSION);
        return EXIT_COMPLETE;
    }
    if (arguments_parse(command, words + is_named, count - is_named, &invocation, &error))
        return command->run(&invocation);
    if (has_word(words, count, "--agent"))
        agent_print_failure(arena, &error);
    else if (has_word(words, count, "--json"))
        json_print_failure(arena, &error);
    return command_fail(&error);
}

/* What our starter may have left odd. Children's exit codes are lost while SIGCHLD is ignored, and a closed stream's
 * number would go to the next file that is opened, and our messages with it. Writing to one still fails. */
static void mend_inheritance(void)
{
    signal(SIGCHLD, SIG_DFL);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            return;
}

int main(int argc, char **argv)
{
    mend_inheritance();
    interrupt_install();
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* or every thread's allocations in SQLite would share one lock */
    struct arena *arena = arena_create();
    enum exit_code code = dispatch(arena, argv + 1, argc > 1 ? (size_t)argc - 1 : 0);
    arena_destroy(arena);
    struct error error;
    if (fflush(stdout) || ferror(stdout)) {
        error_errno(&error, errno, "cannot write to standard output");
        code = command_fail(&error);
    }
    if (code == EXIT_FAILED)
        interrupt_reraise();
    return (int)code;
}
