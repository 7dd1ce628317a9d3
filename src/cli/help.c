#include "cli/help.h"

#include "cli/terminal.h"

enum { TEXT_COLUMN = 32, LINE_WIDTH = 100 };

const char *const EXIT_CODE_MEANINGS[] = {
    "Complete",
    "Failed; earlier output is as it was",
    "Wrong usage",
    "Results were written, but some ranks or modes were left out (0 with --allow_partial)",
    "A threshold was crossed: nightly or history compare found a regression, or diff a difference",
    NULL,
};

const char *help_flag_form(struct arena *arena, const struct flag *flag)
{
    return arena_printf(arena, "%s--%s%s%s", flag->letter ? arena_printf(arena, "-%c, ", flag->letter) : "", flag->name,
                        flag->value_name ? " " : "", flag->value_name ? flag->value_name : "");
}

const char *help_flag_text(struct arena *arena, const struct flag *flag)
{
    return flag->fallback ? arena_printf(arena, "%s (default: %s)", flag->help, flag->fallback) : flag->help;
}

static void print_entry(FILE *stream, const char *term, const char *text)
{
    int column = fprintf(stream, "  %s", term);
    while (*text) {
        size_t size = strlen(text);
        if (size > LINE_WIDTH - TEXT_COLUMN) {
            const char *space = memrchr(text, ' ', LINE_WIDTH - TEXT_COLUMN + 1);
            size = space ? (size_t)(space - text) : strcspn(text, " ");
        }
        if (column >= TEXT_COLUMN - 1) {
            fputc('\n', stream);
            column = 0;
        }
        column += fprintf(stream, "%*s%.*s", TEXT_COLUMN - column, "", (int)size, text);
        text += size + (text[size] == ' ');
    }
    fputc('\n', stream);
}

static void print_title(FILE *stream, const char *title)
{
    fputc('\n', stream);
    terminal_print(stream, STYLE_BOLD, title);
    fputc('\n', stream);
}

static void print_flags(FILE *stream, struct arena *arena, const struct flag *flags, const char *indent)
{
    for (const struct flag *flag = flags; flag && flag->name; flag++)
        print_entry(stream, arena_printf(arena, "%s%s", indent, help_flag_form(arena, flag)),
                    help_flag_text(arena, flag));
}

void help_print(FILE *stream, const struct command *command, const struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    bool is_default = command == COMMANDS[0];
    fprintf(stream, "Usage: msprof-cluster %s%s%s %s\n\n%s.\n", is_default ? "[" : "", command->name,
            is_default ? "]" : "", command->usage, command->summary);
    for (size_t i = 0; i < MOST_FLAG_GROUPS && command->groups[i].flags; i++) {
        print_title(stream, command->groups[i].title);
        print_flags(stream, arena, command->groups[i].flags, "");
    }
    if (!is_default)
        return;
    print_title(stream, "Modes, and their flags");
    for (size_t i = 0; i < invocation->catalog.count; i++) {
        print_entry(stream, invocation->catalog.recipes[i]->name, invocation->catalog.recipes[i]->question);
        print_flags(stream, arena, invocation->catalog.recipes[i]->flags, "  ");
    }
    print_title(stream, "Other commands (each has its own --help)");
    for (const struct command *const *other = COMMANDS + 1; *other; other++)
        if (!(*other)->is_hidden)
            print_entry(stream, (*other)->name, (*other)->summary);
    print_title(stream, "Exit codes");
    for (size_t code = 0; EXIT_CODE_MEANINGS[code]; code++)
        fprintf(stream, "  %zu  %s\n", code, EXIT_CODE_MEANINGS[code]);
}
