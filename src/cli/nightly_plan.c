#include "cli/nightly_plan.h"

#include <stdio.h>

#include "base/quote.h"
#include "coordinator/nightly/agenda.h"
#include "coordinator/nightly/folders.h"
#include "coordinator/nightly/json_forms.h"
#include "coordinator/nightly/outbox.h"
#include "coordinator/nightly/texts.h"

struct planner {
    const struct night *night;
    json_t *steps; /* NULL if they are printed */
};

static void say(const struct planner *self, const char *indent, struct phrase text)
{
    if (!self->steps)
        printf("%s%s\n", indent, utf8_clean(self->night->arena, text.in[self->night->config->language], true));
}

static void add_step(const struct planner *self, const char *job, const char *action, const char *path,
                     struct phrase text)
{
    struct arena *arena = self->night->arena;
    say(self, "  ", text);
    if (self->steps)
        json_array_append_new(self->steps, json_pack("{s:o, s:s, s:o}", "job", json_of_string(arena, job), "action",
                                                     action, "path", json_of_string(arena, path)));
}

static void plan_job(const struct planner *self, const struct nightly_job *job)
{
    static const char *const ACTIONS[] = {"analyze", "analyze_again", "retry", "wait"};
    const struct phrase texts[] = {TELL.plan_new, TELL.plan_changed, TELL.plan_retry, TELL.plan_wait};
    const struct night *night = self->night;
    struct arena *arena = night->arena;
    struct agenda agenda = agenda_make(arena, night->history, job, night->retries_all);
    say(self, "",
        PHRASE_FILL(arena, TELL.plan_job, phrase_plain(job->name), phrase_plain(job->pattern), phrase_plain(job->modes),
                    phrase_plain(job->executor), phrase_number(arena, (int64_t)agenda.finds.count)));
    for (size_t i = 0; i < agenda.finds.problem_count; i++)
        night->warn(agenda.finds.problems[i]);
    size_t coming = 0;
    for (const struct errand *errand = agenda.errands; errand < agenda.errands + agenda.count; errand++) {
        const struct find *find = errand->find;
        coming += errand->kind != ERRAND_WAIT;
        add_step(self, job->name, ACTIONS[errand->kind], find->folder,
                 PHRASE_FILL(arena, texts[errand->kind], phrase_plain(find->folder), phrase_plain(find->night),
                             phrase_number(arena, (int64_t)find->count)));
    }
    if (!agenda.count)
        say(self, "  ",
            PHRASE_FILL(arena, agenda.finds.count ? TELL.no_capture : TELL.no_match, phrase_plain(job->pattern)));
    struct job_folder folder = {arena, night->history, job, path_join(arena, night->config->output, job->name)};
    struct past_runs expired = folder_expired(&folder, coming);
    for (size_t i = 0; i < expired.count; i++) {
        const char *path = path_join(arena, folder.path, expired.items[i].name);
        add_step(self, job->name, "delete", path, PHRASE_FILL(arena, TELL.plan_delete, phrase_plain(path)));
    }
}

bool nightly_plan_print(const struct night *night, bool as_json, struct error *error)
{
    struct arena *arena = night->arena;
    const struct nightly_config *config = night->config;
    struct planner self = {night, as_json ? json_array() : NULL};
    for (const struct nightly_job *job = config->jobs; job < config->jobs + config->job_count; job++)
        if (!night->only_job || night->only_job == job)
            plan_job(&self, job);
    for (size_t i = 0; i < config->channel_count; i++) {
        int64_t waiting = outbox_count(night->history, config->channels[i].name);
        say(&self, "", PHRASE_FILL(arena, TELL.plan_notify, phrase_plain(config->channels[i].name)));
        if (waiting > 0)
            say(&self, "  ", PHRASE_FILL(arena, TELL.plan_unsent, phrase_number(arena, waiting)));
    }
    if (as_json) {
        json_t *json = json_envelope();
        json_object_set_new(json, "plan", self.steps);
        puts(json_outcome_text(arena, json, 0, NULL));
    }
    return sql_is_sound(night->history, error);
}
