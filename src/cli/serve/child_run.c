#include "cli/serve/child_run.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/process.h"
#include "cli/command.h"
#include "profile/search.h"

enum { MOST_MESSAGE_BYTES = 8 << 10 };

const char *job_subject(struct arena *arena, const struct served_job *job)
{
    struct folder_entry *entries;
    size_t count;
    struct error ignored;
    bool is_single = job->is_upload && folder_list(arena, job->input, &entries, &count, &ignored) && count == 1;
    return is_single ? path_join(arena, job->input, entries->name) : job->input;
}

const char *job_result(struct arena *arena, const struct served_job *job, const char *name)
{
    return arena_printf(arena, "%s/output/" RESULTS_FOLDER "/%s", job->folder, name);
}

static const char **command_for(struct arena *arena, const struct server_options *options, const struct served_job *job)
{
    const char *const first[] = {
        options->program, "report",   "-d", job_subject(arena, job), "-o", path_join(arena, job->folder, "output"),
        "--scratch",      job->folder};
    const char **words = NULL;
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(first); i++)
        ARENA_PUSH(arena, words, count, first[i]);
    for (size_t i = 0; i < options->analysis_word_count; i++)
        ARENA_PUSH(arena, words, count, options->analysis_words[i]);
    if (job->is_upload)
        ARENA_PUSH(arena, words, count, "--no_cache"); /* nothing of an upload outlasts its job */
    ARENA_PUSH(arena, words, count, NULL);
    return words;
}

static const char **environment_with(struct arena *arena, const char *variable)
{
    size_t count = 0;
    while (environ[count])
        count++;
    const char **variables = ARENA_ARRAY(arena, const char *, count + 2);
    variables[0] = variable;
    memcpy(variables + 1, environ, (count + 1) * sizeof *variables);
    return variables;
}

struct child_run child_run_start(const struct server_options *options, const struct served_job *job)
{
    struct arena *arena = arena_create();
    struct child_run analysis = {arena, .progress_file = path_join(arena, job->folder, "progress")};
    const char *variable = arena_printf(arena, PROGRESS_VARIABLE "=%s", analysis.progress_file);
    analysis.log_fd = open(path_join(arena, job->folder, "messages"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    struct process_plan plan = {command_for(arena, options, job), environment_with(arena, variable), -1,
                                analysis.log_fd, SIGKILL};
    pid_t pid = analysis.log_fd < 0 ? -1 : process_start(&plan);
    if (pid < 0)
        analysis.messages = arena_printf(arena, "cannot start the analysis: %s", strerror(errno));
    analysis.pid = MAX_OF(pid, 0);
    return analysis;
}

/* The last lines of the log. An upload's files are named as the client knows them. */
static const char *last_messages(struct arena *arena, int log_fd, const struct served_job *job)
{
    const char *rest = process_log_tail(arena, log_fd, MOST_MESSAGE_BYTES);
    struct buffer shown = {.arena = arena};
    for (const char *at; job->is_upload && (at = strstr(rest, job->input));) {
        const char *after = at + strlen(job->input);
        buffer_printf(&shown, "%.*s%s", (int)(at - rest), rest, *after == '/' ? "" : "the upload");
        rest = after + (*after == '/');
    }
    buffer_puts(&shown, rest);
    return buffer_string(&shown);
}

void child_run_poll(struct child_run *analysis, const struct served_job *job)
{
    struct arena *arena = analysis->arena;
    int status = 0;
    pid_t found = analysis->pid ? waitpid(analysis->pid, &status, WNOHANG) : 0;
    progress_record_read(analysis->progress_file, &analysis->progress);
    if (!found)
        return;
    int code = found > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILED;
    analysis->pid = 0;
    analysis->is_partial = code == EXIT_PARTIAL;
    analysis->has_report =
        (code == EXIT_COMPLETE || code == EXIT_PARTIAL) && path_exists(job_result(arena, job, REPORT_FILE));
    analysis->messages = last_messages(arena, analysis->log_fd, job);
    if (WIFSIGNALED(status))
        analysis->messages = arena_printf(arena, "%sthe analysis was ended by signal %d%s", analysis->messages,
                                          WTERMSIG(status), WTERMSIG(status) == SIGKILL ? " (is memory short?)" : "");
    else if (!analysis->has_report && !*analysis->messages)
        analysis->messages = arena_printf(arena, "the analysis exited with %d, and left no report", code);
}

/* All that it writes is in the job's folder or in the cache, whose entries appear whole, so it needs no time to tidy.
 */
void child_run_end(struct child_run *analysis)
{
    if (analysis->pid) {
        kill(-analysis->pid, SIGKILL);
        kill(analysis->pid, SIGKILL); /* it may not have its group yet */
        waitpid(analysis->pid, NULL, 0);
    }
    if (analysis->log_fd >= 0)
        close(analysis->log_fd);
    arena_destroy(analysis->arena);
    *analysis = (struct child_run){0};
}
