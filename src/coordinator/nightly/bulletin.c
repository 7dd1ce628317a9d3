#include "coordinator/nightly/bulletin.h"

#include "base/buffer.h"
#include "base/quote.h"
#include "coordinator/nightly/folders.h"
#include "coordinator/nightly/json_forms.h"
#include "coordinator/nightly/names.h"
#include "coordinator/nightly/texts.h"

const char *bulletin_link(struct arena *arena, const struct nightly_config *config, const char *path)
{
    return config->url ? path_join(arena, config->url, url_quote(arena, path)) : path_join(arena, config->output, path);
}

static void add_line(struct buffer *text, const struct night *night, const char *indent, struct phrase line)
{
    buffer_printf(text, "%s%s\n", indent, utf8_clean(text->arena, line.in[night->config->language], true));
}

static bool is_about(const struct alert *alert, const struct past_run *run)
{
    return alert->job && alert->run && !strcmp(alert->job, run->job) && !strcmp(alert->run, run->name);
}

static void add_alert(struct buffer *text, const struct night *night, const struct alert *alert)
{
    struct arena *arena = night->arena;
    add_line(text, night, "", alert_line(arena, alert));
    for (const struct past_run *run = night->runs.items; run < night->runs.items + night->runs.count; run++) {
        const char *report = is_about(alert, run) ? folder_report(arena, night->config->output, run) : NULL;
        if (report)
            add_line(text, night, "  ",
                     PHRASE_FILL(arena, TELL.report, phrase_plain(bulletin_link(arena, night->config, report))));
    }
}

static bool needs_own_line(const struct night *night, const struct past_run *run)
{
    for (const struct alert *alert = night->alerts.items; alert < night->alerts.items + night->alerts.count; alert++)
        if (alert->kind != ALERT_PARTIAL && is_about(alert, run))
            return false;
    return true;
}

const char *bulletin_text(const struct night *night)
{
    struct arena *arena = night->arena;
    struct buffer text = {.arena = arena};
    size_t new_hosts = 0;
    for (size_t kind = 0; kind < ALERT_KINDS; kind++) {
        for (const struct alert *alert = night->alerts.items; alert < night->alerts.items + night->alerts.count;
             alert++) {
            if (alert->kind == kind)
                add_alert(&text, night, alert);
            new_hosts += alert->kind == kind && kind == ALERT_SLOW_HOST;
        }
    }
    for (const struct past_run *run = night->runs.items; run < night->runs.items + night->runs.count; run++)
        if (needs_own_line(night, run))
            add_line(&text, night, "", phrase_about(arena, run->job, run->name, run->summary));
    if (!text.size)
        add_line(&text, night, "", TELL.nothing_new);
    struct phrase hosts = {0};
    for (size_t i = 0; i < night->slow_hosts.count; i++)
        hosts = phrase_and(arena, hosts, phrase_plain(night->slow_hosts.items[i].name));
    if (night->slow_hosts.count > new_hosts)
        add_line(&text, night, "", PHRASE_FILL(arena, TELL.still_slow, hosts));
    return buffer_string(&text);
}

json_t *bulletin_json(const struct night *night)
{
    struct arena *arena = night->arena;
    json_t *json = json_envelope();
    json_object_set_new(json, "runs", json_of_runs(arena, night->history, night->config, night->runs));
    json_object_set_new(json, "alerts", json_of_alerts(arena, night->alerts, night->config->language));
    json_object_set_new(json, "slow_hosts", json_of_slow_hosts(arena, night->slow_hosts));
    return json;
}

static const char *title(const struct night *night)
{
    struct arena *arena = night->arena;
    struct phrase kinds = {0};
    for (size_t kind = 0; kind < ALERT_KINDS; kind++) {
        int64_t count = 0;
        for (size_t i = 0; i < night->alerts.count; i++)
            count += night->alerts.items[i].kind == kind;
        struct phrase word = nightly_word(ALERT_NAMES[kind]);
        if (count)
            kinds = phrase_and(arena, kinds,
                               count > 1 ? PHRASE_FILL(arena, TELL.counted, word, phrase_number(arena, count)) : word);
    }
    return PHRASE_FILL(arena, TELL.title_alerts, night->alerts.count ? kinds : TELL.title_quiet)
        .in[night->config->language];
}

struct notice bulletin_notice(const struct night *night, const char *id)
{
    const char *text = bulletin_text(night);
    return (struct notice){id, title(night), arena_strndup(night->arena, text, strlen(text) - 1),
                           bulletin_link(night->arena, night->config, INDEX_FILE),
                           json_text_of(night->arena, bulletin_json(night))};
}
