/* `msprof-cluster serve`: the report page, live, for one user on loopback. */
#include <sys/stat.h>
#include <time.h>

#include "base/interrupt.h"
#include "base/process.h"
#include "cli/plan.h"
#include "cli/serve/http.h"
#include "cli/serve/workspace.h"
#include "cli/terminal.h"
#include "report/page/bundle.h"

enum { TOKEN_BYTES = 24, TEND_NS = 50000000, LONGEST_EXPIRY_S = 366 * 86400 };

static const struct flag FLAGS[] = {
    {"port", FLAG_INT, "PORT", "0", "The port on 127.0.0.1; 0 takes a free one"},
    {"follow_links", FLAG_SWITCH, .help = "Follow links that lead from below a ROOT to elsewhere"},
    {"max_upload", FLAG_SIZE, "SIZE", "20G", "The most bytes in one job's upload"},
    {"max_jobs", FLAG_INT, "N", "16", "The most jobs that are kept at once; one runs at a time", .least = 1},
    {"expire", FLAG_INT, "SECONDS", "28800", "Delete a job, with its upload, this long after its last use", .least = 1},
    {0},
};

static bool roots_from_operands(const struct invocation *invocation, struct roots *roots, struct error *error)
{
    static const struct flag ROOT = {"root", FLAG_PATH};
    size_t count = MAX_OF(invocation->operand_count, (size_t)1);
    const char **folders = ARENA_ARRAY(invocation->arena, const char *, count);
    *roots = (struct roots){folders, count, settings_given(&invocation->flags, "follow_links"), "server"};
    for (size_t i = 0; i < count; i++) {
        const char *given = invocation->operand_count ? invocation->operands[i] : ".";
        struct setting root = {&ROOT};
        struct stat status;
        if (!setting_assign(invocation->arena, &root, given, error) || stat(root.value, &status) ||
            !S_ISDIR(status.st_mode))
            return error_set_kind(error, ERROR_USAGE, "the ROOT \"%s\" is not a folder", given);
        folders[i] = root.value;
    }
    return true;
}

/* Each job has a scratch folder of its own. */
static void pass_on(const struct invocation *invocation, const struct flag *flags, struct server_options *options)
{
    struct arena *arena = invocation->arena;
    for (const struct flag *flag = flags; flag->name; flag++)
        if (settings_given(&invocation->flags, flag->name) && strcmp(flag->name, "scratch") != 0)
            ARENA_PUSH(arena, options->analysis_words, options->analysis_word_count,
                       flag->kind == FLAG_SWITCH
                           ? arena_printf(arena, "--%s", flag->name)
                           : arena_printf(arena, "--%s=%s", flag->name, settings_text(&invocation->flags, flag->name)));
}

static bool options_from_flags(const struct invocation *invocation, struct server_options *options, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct settings *flags = &invocation->flags;
    *options =
        (struct server_options){.token = random_hex(arena, TOKEN_BYTES),
                                .most_upload_bytes = (uint64_t)settings_int(flags, "max_upload"),
                                .most_jobs = (size_t)settings_int(flags, "max_jobs"),
                                .expire_ns = MIN_OF(settings_int(flags, "expire"), LONGEST_EXPIRY_S) * 1000000000,
                                .program = process_own_program(arena, error)};
    if (!options->program)
        return false;
    if (settings_int(flags, "port") > UINT16_MAX)
        return error_set_kind(error, ERROR_USAGE, "--port takes a number from 0 to %d", UINT16_MAX);
    if (!bundled_serve_page())
        return error_set(error, "this build has no page, since it was made without Node.js; `report` writes Markdown");
    pass_on(invocation, RESOURCE_FLAGS, options);
    pass_on(invocation, CACHE_FLAGS, options);
    return roots_from_operands(invocation, &options->roots, error) &&
           (options->workspace = workspace_create(arena, resources_from_flags(flags).scratch_folder, error));
}

static enum exit_code run_serve(struct invocation *invocation)
{
    struct server_options options;
    struct jobs jobs = {&options, PTHREAD_MUTEX_INITIALIZER};
    struct site site = {&jobs, bundled_serve_page()};
    struct error error;
    struct http *http;
    uint16_t port = (uint16_t)settings_int(&invocation->flags, "port");
    if (!options_from_flags(invocation, &options, &error) ||
        !(http = http_start(invocation->arena, &site, &port, &error)))
        return command_fail(&error);
    printf("http://127.0.0.1:%u/?token=%s\n", port, options.token);
    terminal_message(MESSAGE_NOTE,
                     "open this address, and keep it to yourself. From another machine, first run: ssh -L "
                     "%u:127.0.0.1:%u THIS_HOST. Ctrl-C stops the server and deletes its jobs",
                     port, port);
    while (!interrupt_pending()) {
        jobs_tend(&jobs);
        nanosleep(&(struct timespec){.tv_nsec = TEND_NS}, NULL);
    }
    http_stop(http);
    jobs_close(&jobs);
    return EXIT_COMPLETE;
}

const struct command serve_command = {
    .name = "serve",
    .usage = "[ROOT...] [--port PORT] [FLAGS]",
    .summary = "Show reports live in a browser, for uploads or for profiles below a ROOT (default: this folder)",
    .groups = {{"The server", FLAGS}, {"Resources of each analysis", RESOURCE_FLAGS}, {"The cache", CACHE_FLAGS}},
    .most_operands = SIZE_MAX,
    .run = run_serve,
};
