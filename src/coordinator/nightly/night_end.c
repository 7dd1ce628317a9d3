/* The end of a night: what is news is told once, to every channel that wants it. */
#include <sys/random.h>
#include <time.h>

#include "base/interrupt.h"
#include "base/machine.h"
#include "coordinator/nightly/bulletin.h"
#include "coordinator/nightly/gauges.h"
#include "coordinator/nightly/index_page.h"
#include "coordinator/nightly/outbox.h"

static const char *new_notice_id(struct arena *arena)
{
    uint64_t nonce = (uint64_t)clock_monotonic_ns();
    if (getrandom(&nonce, sizeof nonce, GRND_NONBLOCK) < 0)
        nonce = ~nonce;
    return arena_printf(arena, "%lld-%016llx", (long long)time(NULL), (unsigned long long)nonce);
}

/* News stops being news in the transaction that puts it in the outbox. */
static bool gather_news(struct night *night, struct error *error)
{
    struct arena *arena = night->arena;
    struct sql *history = night->history;
    const struct nightly_config *config = night->config;
    sql_begin(history);
    night->slow_hosts = slow_hosts_find(arena, history, config->thresholds);
    slow_hosts_alert(arena, history, night->slow_hosts);
    night->runs = HISTORY_RUNS(arena, history, "NOT isTold ORDER BY runId");
    night->alerts = HISTORY_ALERTS(arena, history, "NOT isTold ORDER BY alertId");
    struct notice notice = bulletin_notice(night, new_notice_id(arena));
    for (size_t i = 0; i < config->channel_count; i++)
        if (night->alerts.count || config->channels[i].hears_all)
            outbox_add(history, config->channels[i].name, &notice);
    sql_script(history, "UPDATE Runs SET isTold = 1 WHERE NOT isTold; UPDATE Alerts SET isTold = 1 WHERE NOT isTold");
    return sql_commit(history, error);
}

static void note_trouble(struct night *night, const struct error *trouble)
{
    night->has_trouble = true;
    night->warn(trouble->message);
}

/* The page comes before the notices, which link to it. */
bool night_conclude(struct night *night, struct error *error)
{
    const struct nightly_config *config = night->config;
    struct error trouble;
    if (!interrupt_check(error) || !lock_is_held(night->lock, error) || !gather_news(night, error))
        return false;
    if (!index_page_write(night->arena, night->history, config, &trouble))
        note_trouble(night, &trouble);
    for (const struct nightly_channel *each = config->channels; each < config->channels + config->channel_count;
         each++) {
        if (!outbox_send(night->arena, night->history, each, &trouble)) {
            error_prefix(&trouble, "the next run will try again to notify %s", each->name);
            note_trouble(night, &trouble);
        }
    }
    if (config->prometheus_file && !gauges_write(night, &trouble))
        note_trouble(night, &trouble);
    return sql_is_sound(night->history, error);
}
