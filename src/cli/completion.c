#include "cli/completion.h"

#include <stdio.h>

#include "base/buffer.h"

/* Adds the flags' names to `names`, and a case for each that takes a value to `cases`. */
static void add_flags(const struct flag *flags, struct buffer *names, struct buffer *cases)
{
    for (const struct flag *flag = flags; flag && flag->name; flag++) {
        buffer_printf(names, " --%s", flag->name);
        const char *label = arena_printf(cases->arena, "        --%s%s)", flag->name,
                                         flag->letter ? arena_printf(cases->arena, " | -%c", flag->letter) : "");
        if (flag->kind == FLAG_SWITCH || strstr(buffer_string(cases), label))
            continue;
        if (flag->kind == FLAG_CHOICE)
            buffer_printf(cases, "%s words='%s' ;;\n", label, flag->value_name);
        else
            buffer_printf(cases, "%s %s ;;\n", label, !strcmp(flag->name, "mode") ? "words=$modes" : "return");
    }
}

/* Each command has its own cases, since two may give one name to different flags. */
static void print_branch(struct arena *arena, const struct catalog *catalog, const struct command *command)
{
    struct buffer names = {.arena = arena}, cases = {.arena = arena};
    for (size_t i = 0; i < MOST_FLAG_GROUPS; i++)
        add_flags(command->groups[i].flags, &names, &cases);
    for (size_t i = 0; command->takes_mode_flags && i < catalog->count; i++)
        add_flags(catalog->recipes[i]->flags, &names, &cases);
    printf("    %s)\n        case $previous in\n%s        *) words='--help%s' ;;\n        esac\n        ;;\n",
           command == COMMANDS[0] ? "*" : command->name, buffer_string(&cases), buffer_string(&names));
}

void completion_print(struct arena *arena, const struct catalog *catalog)
{
    printf("# shellcheck shell=bash\n_msprof_cluster() {\n"
           "    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} before='' words\n"
           "    local modes='" EVERYTHING);
    for (size_t i = 0; i < catalog->count; i++)
        printf(" %s", catalog->recipes[i]->name);
    puts("'\n    case ${COMP_WORDS[1]} in");
    for (const struct command *const *command = COMMANDS + 1; *command; command++)
        if (!(*command)->is_hidden)
            print_branch(arena, catalog, *command);
    print_branch(arena, catalog, COMMANDS[0]);
    printf("    esac\n    ((COMP_CWORD == 1)) && words+='");
    for (const struct command *const *command = COMMANDS; *command; command++)
        if (!(*command)->is_hidden)
            printf(" %s", (*command)->name);
    puts("'\n    [[ $word == *,* ]] && before=${word%,*},\n"
         "    mapfile -t COMPREPLY < <(compgen -P \"$before\" -W \"${words//|/ }\" -- \"${word##*,}\")\n"
         "}\ncomplete -o default -F _msprof_cluster msprof-cluster");
}
