/* `msprof-cluster nightly`: analyze the captures that are new, record them, and say what changed. */
#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/quote.h"
#include "cli/nightly_check.h"
#include "cli/nightly_plan.h"
#include "cli/terminal.h"
#include "coordinator/nightly/bulletin.h"
#include "coordinator/nightly/json_forms.h"
#include "coordinator/nightly/names.h"

static const struct flag FLAGS[] = {
    CONFIG_FLAG,
    {"init", FLAG_SWITCH, .help = "Write a config to start from to --config, or else print it"},
    {"dry_run", FLAG_SWITCH, .help = "Check the config and show what would be done, without doing it"},
    {"job", FLAG_TEXT, "NAME", NULL, "Only this job"},
    {"retry", FLAG_SWITCH, .help = "Try again the captures that failed or are incomplete"},
    {"json", FLAG_SWITCH, .help = "Print the outcome as JSON"},
    {0},
};

/* Only its owner may read it, since it may come to hold a webhook's address. */
static bool write_template(const char *path, struct error *error)
{
    if (!path)
        return fputs(CONFIG_TEMPLATE, stdout) >= 0 || error_errno(error, errno, "cannot write to standard output");
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno == EEXIST ? error_set_kind(error, ERROR_USAGE, "%s exists already, and is left as it is", path)
                               : error_errno(error, errno, "cannot write %s", path);
    if (!fd_finish(fd, fd_write(fd, CONFIG_TEMPLATE, strlen(CONFIG_TEMPLATE)), path, error))
        return false;
    terminal_message(MESSAGE_NOTE, "wrote %s. Set the job's path, and then try it with --dry_run", path);
    return true;
}

/* A real run reads the history only under the lock, since it may have to undo a killed run's last write. */
static bool open_history(struct night *night, bool is_dry, struct error *error)
{
    const char *output = night->config->output;
    return (is_dry || (night->lock = lock_take(night->arena, output, error))) &&
           (night->history = history_open(night->arena, output, !is_dry, error));
}

/* All that can be wrong with the config shows here, before any capture is looked at. */
static bool prepare(const struct invocation *invocation, struct nightly_config *config, struct night *night,
                    struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct settings *flags = &invocation->flags;
    const char *job = settings_text(flags, "job");
    if (!nightly_config_open(invocation, config, error) || (job && !(night->only_job = config_job(config, job, error))))
        return false;
    bool ok = nightly_check_jobs(arena, config, error) && config_read_secrets(arena, config, error) &&
              open_history(night, settings_given(flags, "dry_run"), error) &&
              nightly_check_baselines(arena, config, night->history, error);
    if (!ok && error->kind == ERROR_USAGE)
        error_prefix(error, "%s", settings_text(flags, "config"));
    return ok;
}

static bool work(struct night *night, struct error *error)
{
    const struct nightly_config *config = night->config;
    for (const struct nightly_job *job = config->jobs; job < config->jobs + config->job_count; job++)
        if ((!night->only_job || night->only_job == job) && !night_run_job(night, job, error))
            return false;
    return night_conclude(night, error);
}

static enum exit_code exit_code_of_night(const struct night *night)
{
    bool has[ALERT_KINDS] = {0}, has_results = false;
    for (size_t i = 0; i < night->alerts.count; i++)
        has[night->alerts.items[i].kind] = true;
    for (size_t i = 0; i < night->runs.count; i++)
        has_results |= strcmp(night->runs.items[i].status, "failed") != 0;
    if (has[ALERT_REGRESSION])
        return EXIT_THRESHOLD;
    if (has[ALERT_FAILED] && !has_results)
        return EXIT_FAILED;
    return has[ALERT_FAILED] || has[ALERT_PARTIAL] || night->has_trouble ? EXIT_PARTIAL : EXIT_COMPLETE;
}

static enum exit_code run_nightly(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    const struct settings *flags = &invocation->flags;
    bool as_json = settings_given(flags, "json"), is_dry = settings_given(flags, "dry_run");
    struct nightly_config config;
    struct night night = {arena, &config, .retries_all = settings_given(flags, "retry"), .warn = terminal_warn};
    struct error error;
    if (settings_given(flags, "init"))
        return write_template(is_dry ? NULL : settings_text(flags, "config"), &error) ? EXIT_COMPLETE
                                                                                      : command_fail(&error);
    if (!prepare(invocation, &config, &night, &error) ||
        !(is_dry ? nightly_plan_print(&night, as_json, &error) : work(&night, &error))) {
        if (as_json)
            puts(json_outcome_text(arena, json_envelope(), exit_code_of(&error), error.message));
        return command_fail(&error);
    }
    if (is_dry)
        return EXIT_COMPLETE;
    enum exit_code code = exit_code_of_night(&night);
    if (as_json)
        puts(json_outcome_text(arena, bulletin_json(&night), code, NULL));
    else
        printf("%s%s\n", bulletin_text(&night), utf8_clean(arena, bulletin_link(arena, &config, INDEX_FILE), true));
    return code;
}

const struct command nightly_command = {
    .name = "nightly",
    .usage = "--config FILE [--init | --dry_run] [FLAGS]",
    .summary = "Analyze the jobs' new captures and say what changed; exits with 4 on a regression",
    .groups = {{"Flags", FLAGS}},
    .run = run_nightly,
};
