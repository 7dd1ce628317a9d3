/* `msprof-cluster sample`: profiles to try the program on. They are simulated when it is built and installed as an
 * archive, since the machines that it runs on often have neither a network nor a recent Python. */
#include <stdio.h>

#include "base/process.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "profile/unpack.h"

/* From the program's own folder, so that an installation can be moved. The second is for the build folder. */
static const char *const PLACES[] = {MC_PATH_TO_DATA "/sample.tar.xz", "sample.tar.xz"};

static const char *find_archive(struct arena *arena, struct error *error)
{
    const char *program = process_own_program(arena, error);
    if (!program)
        return NULL;
    const char *folder = path_parent(arena, program);
    for (size_t i = 0; i < COUNT_OF(PLACES); i++)
        if (path_exists(path_join(arena, folder, PLACES[i])))
            return path_join(arena, folder, PLACES[i]);
    error_set(error, "the sample is not installed at %s (building it takes Python 3.10)",
              path_join(arena, folder, PLACES[0]));
    return NULL;
}

static bool write_sample(struct arena *arena, const char *folder, struct error *error)
{
    struct folder_entry *entries;
    size_t count, left_out;
    const char *archive = find_archive(arena, error);
    if (!archive || !folder_create(folder, error) || !folder_list(arena, folder, &entries, &count, error))
        return false;
    if (count)
        return error_set_kind(error, ERROR_USAGE, "%s is not empty; name a new or empty folder", folder);
    if (archive_unpack(arena, archive, folder, &left_out, error))
        return true;
    /* Half a job would look like one with damaged ranks. */
    struct error ignored;
    if (folder_list(arena, folder, &entries, &count, &ignored))
        for (size_t i = 0; i < count; i++)
            path_remove(path_join(arena, folder, entries[i].name), &ignored);
    return error_prefix(error, "cannot unpack %s", archive);
}

static enum exit_code run_sample(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    struct error error;
    if (!invocation->operand_count) {
        error_set_kind(&error, ERROR_USAGE, "sample needs a folder to write to");
        return command_fail(&error);
    }
    const char *folder = invocation->operands[0];
    if (!write_sample(arena, folder, &error))
        return command_fail(&error);
    terminal_print(stdout, STYLE_PLAIN, arena_printf(arena, "Wrote a simulated job of 8 ranks to %s.", folder));
    puts(
        "\nIts truth.json lists the faults that were planted. To find them, give that folder to -d, with -m diagnose.");
    return EXIT_COMPLETE;
}

const struct command sample_command = {
    .name = "sample",
    .usage = "DIR",
    .summary = "Write the profiles of a small simulated job, to try the other commands on",
    .most_operands = 1,
    .run = run_sample,
};
