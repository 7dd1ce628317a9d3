/* `msprof-cluster manual`: the man page and the bash completion, which the build installs. */
#include "cli/completion.h"
#include "cli/help.h"

static const char *roff(struct arena *arena, const char *text)
{
    struct buffer escaped = {.arena = arena};
    buffer_puts(&escaped, *text == '.' || *text == '\'' ? "\\&" : "");
    for (; *text; text++) {
        if (*text == '-' || *text == '\\')
            buffer_puts(&escaped, *text == '-' ? "\\-" : "\\e");
        else
            buffer_append(&escaped, text, 1);
    }
    return buffer_string(&escaped);
}

static void print_man_flags(struct arena *arena, const struct flag *flags)
{
    for (const struct flag *flag = flags; flag && flag->name; flag++)
        printf(".TP\n\\fB%s\\fR\n%s.\n", roff(arena, help_flag_form(arena, flag)),
               roff(arena, help_flag_text(arena, flag)));
}

static void print_man(struct arena *arena, const struct catalog *catalog)
{
    puts(".TH MSPROF\\-CLUSTER 1 \"\" \"msprof\\-cluster " MC_VERSION "\" \"User Commands\"\n"
         ".SH NAME\nmsprof\\-cluster \\- analyze the profiles of a job on an Ascend NPU cluster\n.SH SYNOPSIS");
    for (const struct command *const *command = COMMANDS; *command; command++)
        if (!(*command)->is_hidden)
            printf(command == COMMANDS ? ".B msprof\\-cluster\n[%s] %s\n" : ".br\n.B msprof\\-cluster %s\n%s\n",
                   (*command)->name, roff(arena, (*command)->usage));
    puts(".SH DESCRIPTION\nReads the folder that each rank's profiler left, and writes tables to\n"
         ".IR OUT/cluster_analysis_output .\nAnswers go to standard output; progress and warnings go to standard "
         "error.\n"
         "Long flags may be written with dashes in place of underscores.");
    for (const struct command *const *command = COMMANDS; *command; command++) {
        if ((*command)->is_hidden)
            continue;
        printf(".SH COMMAND %s\n%s.\n", (*command)->name, roff(arena, (*command)->summary));
        for (size_t i = 0; i < MOST_FLAG_GROUPS && (*command)->groups[i].flags; i++) {
            printf(".SS %s\n", roff(arena, (*command)->groups[i].title));
            print_man_flags(arena, (*command)->groups[i].flags);
        }
    }
    puts(".SH MODES");
    for (size_t i = 0; i < catalog->count; i++) {
        printf(".SS %s\n%s\n", catalog->recipes[i]->name, roff(arena, catalog->recipes[i]->question));
        print_man_flags(arena, catalog->recipes[i]->flags);
    }
    puts(".SH EXIT STATUS");
    for (size_t code = 0; EXIT_CODE_MEANINGS[code]; code++)
        printf(".TP\n.B %zu\n%s.\n", code, roff(arena, EXIT_CODE_MEANINGS[code]));
    puts(".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nIf set and not empty, nothing is coloured.\n"
         ".TP\n.B TMPDIR\nThe first choice for \\-\\-scratch.");
}

static enum exit_code print_manual(struct invocation *invocation)
{
    const char *kind = invocation->operand_count ? invocation->operands[0] : "";
    struct catalog catalog = catalog_built_in(invocation->arena);
    struct error error;
    if (!strcmp(kind, "man")) {
        print_man(invocation->arena, &catalog);
    } else if (!strcmp(kind, "bash")) {
        completion_print(invocation->arena, &catalog);
    } else {
        error_set_kind(&error, ERROR_USAGE, "manual takes man or bash");
        return command_fail(&error);
    }
    return EXIT_COMPLETE;
}

const struct command manual_command = {
    .name = "manual",
    .usage = "man|bash",
    .summary = "Print the man page or the bash completion",
    .most_operands = 1,
    .is_hidden = true,
    .run = print_manual,
};
