#include "coordinator/nightly/attempt.h"

#include "base/file.h"
#include "base/machine.h"
#include "base/number.h"
#include "coordinator/nightly/child.h"
#include "coordinator/nightly/texts.h"
#include "output/json.h"

bool attempt_flag_word(struct arena *arena, const struct json_node *flag, const char **word, struct error *error)
{
    const json_t *value = flag->value;
    char number[NUMBER_SIZE];
    double real = json_real_value(value);
    if (real == floor(real) && fabs(real) < 0x1p53) /* a program that writes configs may put 2.0 for 2 */
        number_format_int(number, json_is_integer(value) ? json_integer_value(value) : (int64_t)real);
    else
        number_format_real(number, real);
    const char *text = json_is_number(value) ? number : json_string_value(value);
    *word = text                  ? arena_printf(arena, "--%s=%s", flag->name, text)
            : json_is_true(value) ? arena_printf(arena, "--%s", flag->name)
                                  : NULL;
    return text || json_is_boolean(value) || json_node_fail(flag, error, "takes text, a number, true or false");
}

const char *const *attempt_executor_words(struct arena *arena, const struct nightly_job *job)
{
    const char **words = ARENA_ZEROS(arena, const char *, 2);
    if (!strcmp(job->executor, "slurm"))
        words[0] = "--slurm";
    else if (!strcmp(job->executor, "local_workers"))
        words[0] = arena_printf(arena, "--local_workers=%zu", MIN_OF(machine_cpus(), (size_t)1024));
    return words;
}

/* It stays in the run's folder, as a record of what was in force. */
static bool write_thresholds(struct arena *arena, const struct table *thresholds, const char *path, struct error *error)
{
    json_t *values = json_object();
    for (size_t row = 0; row < thresholds->row_count; row++)
        if (table_reals(thresholds, "value")[row] != THRESHOLDS[row].value)
            json_object_set_new(values, THRESHOLDS[row].name, json_real(table_reals(thresholds, "value")[row]));
    const char *text =
        json_finish(arena, json_pack("{s:i, s:o}", "format", THRESHOLDS_FORMAT, "thresholds", values), JSON_INDENT(2));
    return file_write(path, text, strlen(text), error);
}

/* The user's flags come last, so that they win. A capture is analyzed once, so the cache is used only if asked for. */
static const char *const *command_words(struct arena *arena, const struct nightly_config *config,
                                        const struct nightly_job *job, const char *const *own)
{
    const struct json_node *flags = json_node_find(job->node, "flags");
    const char **words = NULL, *word;
    size_t count = 0;
    struct error checked_before;
    for (; *own; own++)
        ARENA_PUSH(arena, words, count, *own);
    for (own = attempt_executor_words(arena, job); *own; own++)
        ARENA_PUSH(arena, words, count, *own);
    if (config->language_name)
        ARENA_PUSH(arena, words, count, arena_printf(arena, "--lang=%s", config->language_name));
    if (!json_node_find(flags, "cache_dir"))
        ARENA_PUSH(arena, words, count, "--no_cache");
    for (size_t i = 0; flags && i < flags->count; i++)
        if (attempt_flag_word(arena, &flags->items[i], &word, &checked_before) && word)
            ARENA_PUSH(arena, words, count, word);
    ARENA_PUSH(arena, words, count, NULL);
    return words;
}

static struct phrase quoted(struct arena *arena, const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return phrase_plain(arena_strdup(arena, text ? text : ""));
}

static struct phrase describe_shortfall(struct arena *arena, const json_t *modes)
{
    struct phrase text = {0}, reason = {0};
    struct rank_set ranks = {0};
    for (size_t i = 0; i < json_array_size(modes); i++) {
        const json_t *mode = json_array_get(modes, i), *left_out = json_object_get(mode, "left_out");
        const char *status = quoted(arena, mode, "status").in[ENGLISH];
        if (!strcmp(status, "failed"))
            text = phrase_then(
                arena, text,
                PHRASE_FILL(arena, TELL.mode_failed, quoted(arena, mode, "name"), quoted(arena, mode, "error")));
        for (size_t at = 0; !strcmp(status, "partial") && at < json_array_size(left_out); at++) {
            const json_t *entry = json_array_get(left_out, at), *rank = json_object_get(entry, "rank");
            reason = reason.in[ENGLISH] ? reason : quoted(arena, entry, "reason");
            if (json_is_integer(rank))
                ARENA_PUSH(arena, ranks.items, ranks.count, json_integer_value(rank));
        }
    }
    if (!reason.in[ENGLISH])
        return text;
    struct phrase who =
        ranks.count ? phrase_ranks(arena, rank_set_of(arena, ranks.items, ranks.count)) : TELL.some_profiles;
    return phrase_then(arena, text, PHRASE_FILL(arena, TELL.left_out, who, reason));
}

bool attempt_run(struct arena *arena, const struct nightly_config *config, const struct nightly_job *job,
                 const char *profiles, const char *work, struct phrase *shortfall, struct error *error)
{
    const char *thresholds = path_join(arena, work, "thresholds.json"), *log = path_join(arena, work, "log.txt");
    const char *own[] = {"report",
                         "-d",
                         profiles,
                         "-o",
                         work,
                         "--json",
                         "--csv",
                         "--breakdown",
                         "--thresholds",
                         thresholds,
                         arena_printf(arena, "--mode=%s", job->modes),
                         NULL};
    struct child_result child;
    if (!write_thresholds(arena, job->thresholds, thresholds, error) ||
        !child_run(arena, command_words(arena, config, job, own), log, job->timeout_s, &child, error))
        return false;
    /* A site's Slurm prolog or a plugin may print before it. */
    const char *line = child.output;
    for (const char *next; (next = strstr(line, "\n{"));)
        line = next + 1;
    json_t *outcome = json_loads(line, JSON_DISABLE_EOF_CHECK, NULL);
    const char *failure = json_string_value(json_object_get(outcome, "error"));
    bool ok = outcome && !failure && (child.exit_code == 0 || child.exit_code == 3);
    if (ok)
        *shortfall = describe_shortfall(arena, json_object_get(outcome, "modes"));
    else if (failure)
        error_set(error, "%s", failure);
    else /* it printed no outcome, as when salloc is refused */
        error_set(error, "it exited with %d%s%s", child.exit_code, *child.last_words ? ": " : "", child.last_words);
    json_decref(outcome);
    return ok;
}
