#include "output/notify/notify.h"

#include <string.h>
#include <time.h>

#include "base/interrupt.h"
#include "base/machine.h"
#include "output/notify/attempt.h"

enum { MOST_ATTEMPTS = 10, LONGEST_WAIT_S = 600, LONGEST_TIMEOUT_S = 3600, NAP_NS = 20000000 };

const char *const CHANNEL_KINDS[] = {"json", "slack", "feishu", "dingtalk", "wecom", "command", NULL};

static bool is_web_address(const char *url)
{
    size_t scheme = !strncmp(url, "https://", 8) ? 8 : !strncmp(url, "http://", 7) ? 7 : 0;
    for (const char *at = url; *at; at++)
        if ((unsigned char)*at <= ' ' || *at == '#' || *at == 0x7f)
            return false;
    return scheme && !strchr("/?:", url[scheme]);
}

bool channel_check(const struct channel *channel, const char **field, struct error *error)
{
    enum channel_kind kind = channel->kind;
    bool is_hook = kind == CHANNEL_COMMAND;
    bool signs = kind == CHANNEL_JSON || kind == CHANNEL_FEISHU || kind == CHANNEL_DINGTALK;
    const struct {
        const char *field;
        bool is_wrong;
        const char *complaint;
    } checks[] = {
        {"command", is_hook && !(channel->command && *channel->command), "needs a command"},
        {"command", !is_hook && channel->command, "takes no command"},
        {"url", is_hook && channel->url, "takes no url"},
        {"url", !is_hook && !(channel->url && is_web_address(channel->url)),
         "needs a url that starts with https:// or http://, and has no space or #"},
        {"secret", !signs && channel->secret, "takes no secret, since it has no signature"},
        {"secret", channel->secret && !*channel->secret, "cannot sign with an empty secret"},
        {"attempts", channel->attempts < 1 || channel->attempts > MOST_ATTEMPTS, "makes from 1 to 10 attempts"},
        {"backoff_s", !(channel->backoff_s >= 0 && channel->backoff_s <= LONGEST_WAIT_S),
         "waits from 0 to 600 seconds between attempts"},
        {"timeout_s", !(channel->timeout_s > 0 && channel->timeout_s <= LONGEST_TIMEOUT_S),
         "needs a timeout of more than 0 and at most 3600 seconds"},
    };
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        if (checks[i].is_wrong) {
            *field = checks[i].field;
            return error_set_kind(error, ERROR_USAGE, "a %s channel %s", CHANNEL_KINDS[kind], checks[i].complaint);
        }
    }
    return true;
}

static void wait_for(double seconds)
{
    int64_t end_ns = clock_monotonic_ns() + (int64_t)(seconds * 1e9), left_ns;
    while (!interrupt_pending() && (left_ns = end_ns - clock_monotonic_ns()) > 0)
        nanosleep(&(struct timespec){.tv_nsec = MIN_OF(left_ns, NAP_NS)}, NULL);
}

static bool keep_trying(struct arena *arena, const struct channel *channel, const struct notice *notice,
                        struct error *error)
{
    double backoff_s = channel->backoff_s;
    for (int64_t count = 1; interrupt_check(error); count++) {
        struct attempt attempt = channel->kind == CHANNEL_COMMAND ? hook_attempt(arena, channel, notice)
                                                                  : webhook_attempt(arena, channel, notice);
        if (attempt.fate == FATE_DELIVERED)
            return true;
        if (!interrupt_check(error))
            return false;
        if (attempt.fate == FATE_REFUSED || count == channel->attempts || attempt.retry_after_s > LONGEST_WAIT_S)
            return error_set(error, "%s%s", attempt.reason,
                             count > 1 ? arena_printf(arena, " (attempt %lld)", (long long)count) : "");
        wait_for(MAX_OF(backoff_s, attempt.retry_after_s));
        backoff_s = MIN_OF(2 * backoff_s, LONGEST_WAIT_S);
    }
    return false;
}

bool notify_send(const struct channel *channel, const struct notice *notice, struct error *error)
{
    const char *field;
    struct arena *arena = arena_create();
    bool ok = channel_check(channel, &field, error) && keep_trying(arena, channel, notice, error);
    arena_destroy(arena);
    return ok;
}
