#include "output/notify/service.h"

#include <ctype.h>

#include "base/buffer.h"
#include "output/json.h"
#include "output/notify/notice.h"
#include "output/notify/signature.h"

enum { QUOTED_BYTES = 200, SECRET_CHARS = 8 };

/* Slack has escapes. The others have none in a text message, so the characters that start a mention or a tag become
 * their full-width forms. Feishu and DingTalk limit the whole request to 20 KB. */
static const struct service {
    const char *name;
    struct manner manner;
    const char *code_key, *words_key; /* of a service that also refuses with status 200 */
    json_int_t passing_codes[3];      /* busy, or too many messages */
} SERVICES[] = {
    [CHANNEL_JSON] = {"the webhook"},
    [CHANNEL_SLACK] = {"Slack", {4000, {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}}}},
    [CHANNEL_FEISHU] = {"Feishu", {19000, {{'<', "＜"}, {'@', "＠"}}}, "code", "msg", {11232}},
    [CHANNEL_DINGTALK] = {"DingTalk", {19000, {{'@', "＠"}}}, "errcode", "errmsg", {-1, 130101, 410100}},
    [CHANNEL_WECOM] = {"WeCom", {2048, {{'<', "＜"}, {'@', "＠"}}}, "errcode", "errmsg", {-1, 45009}},
};

static json_t *chat_message(enum channel_kind kind, const char *text)
{
    if (kind == CHANNEL_SLACK)
        return json_pack("{s:s, s:b, s:b, s:b}", "text", text, "mrkdwn", 0, "unfurl_links", 0, "unfurl_media", 0);
    if (kind == CHANNEL_FEISHU)
        return json_pack("{s:s, s:{s:s}}", "msg_type", "text", "content", "text", text);
    return json_pack("{s:s, s:{s:s}}", "msgtype", "text", "text", "content", text);
}

static bool sign_header(struct arena *arena, const char *secret, struct post *post, struct error *error)
{
    const char *sign = signature_of(arena, secret, post->body, SIGNATURE_HEX, error);
    post->header = sign ? arena_printf(arena, "X-Msprof-Cluster-Signature: sha256=%s", sign) : NULL;
    return sign;
}

/* Feishu makes the time and the secret the key, and signs nothing. */
static bool sign_body(struct arena *arena, const char *secret, int64_t now_s, json_t *body, struct error *error)
{
    const char *time = arena_printf(arena, "%lld", (long long)now_s);
    const char *sign = signature_of(arena, arena_printf(arena, "%s\n%s", time, secret), "", SIGNATURE_BASE64, error);
    if (sign) {
        json_object_set_new(body, "timestamp", json_string(time));
        json_object_set_new(body, "sign", json_string(sign));
    }
    return sign;
}

static bool sign_url(struct arena *arena, const char *secret, int64_t now_ms, struct post *post, struct error *error)
{
    const char *message = arena_printf(arena, "%lld\n%s", (long long)now_ms, secret);
    const char *sign = signature_of(arena, secret, message, SIGNATURE_BASE64, error);
    struct buffer url = {.arena = arena};
    buffer_printf(&url, "%s%ctimestamp=%lld&sign=", post->url, strchr(post->url, '?') ? '&' : '?', (long long)now_ms);
    for (const char *at = sign; at && *at; at++)
        buffer_printf(&url, isalnum((unsigned char)*at) ? "%c" : "%%%02X", *at);
    post->url = buffer_string(&url);
    return sign;
}

bool service_compose(struct arena *arena, const struct channel *channel, const struct notice *notice, int64_t now_ms,
                     struct post *post, struct error *error)
{
    const char *secret = channel->secret;
    *post = (struct post){channel->url};
    if (channel->kind == CHANNEL_JSON) {
        post->body = notice_as_json(arena, notice, now_ms / 1000);
        return !secret || sign_header(arena, secret, post, error);
    }
    json_t *body = chat_message(channel->kind, notice_as_text(arena, notice, &SERVICES[channel->kind].manner));
    bool ok = !secret || (channel->kind == CHANNEL_FEISHU ? sign_body(arena, secret, now_ms / 1000, body, error)
                                                          : sign_url(arena, secret, now_ms, post, error));
    post->body = json_finish(arena, body, JSON_COMPACT);
    return ok;
}

static const char *hide(struct arena *arena, const char *text, const char *secret, size_t size)
{
    struct buffer hidden = {.arena = arena};
    for (const char *at; size && (at = memmem(text, strlen(text), secret, size)); text = at + size)
        buffer_printf(&hidden, "%.*s***", (int)(at - text), text);
    buffer_puts(&hidden, text);
    return buffer_string(&hidden);
}

/* A service may repeat what it was sent. Of the address, the secret parts are the password, the parameters' values, the
 * last part, and any other that is long enough to be a token. */
static const char *quote_safely(struct arena *arena, const struct channel *channel, const char *words)
{
    if (channel->secret)
        words = hide(arena, words, channel->secret, strlen(channel->secret));
    for (const char *part = channel->url; *part;) {
        size_t size = strcspn(part, "/?&=:@");
        char next = part[size];
        bool is_value = part > channel->url && part[-1] == '=';
        if (is_value || !next || next == '@' || (size >= SECRET_CHARS && next != '='))
            words = hide(arena, words, part, size);
        part += size + (next != '\0');
    }
    return notice_line(arena, words, QUOTED_BYTES);
}

static struct attempt judge_status(struct arena *arena, const struct channel *channel, long status, const char *answer)
{
    const struct service *service = &SERVICES[channel->kind];
    bool is_slack = channel->kind == CHANNEL_SLACK;
    if (status / 100 == 2 && !service->code_key && (!is_slack || !strcmp(answer, "ok") || !strcmp(answer, "ok\n")))
        return (struct attempt){FATE_DELIVERED};
    /* Slack names the fault in one word. Any other answer may be a proxy's page, which is not quoted. */
    bool is_word = is_slack && *answer && !answer[strspn(answer, "abcdefghijklmnopqrstuvwxyz_")];
    const char *more = is_word             ? arena_printf(arena, ": %s", quote_safely(arena, channel, answer))
                       : status / 100 == 2 ? ", but not in its own form (is the kind right, or a proxy in the way?)"
                       : status / 100 == 3 ? ", and redirections are not followed"
                                           : "";
    return (struct attempt){status == 408 || status == 429 || status >= 500 ? FATE_MAY_PASS : FATE_REFUSED,
                            arena_printf(arena, "%s answered with status %ld%s", service->name, status, more)};
}

struct attempt service_judge(struct arena *arena, const struct channel *channel, long status, const char *answer)
{
    const struct service *service = &SERVICES[channel->kind];
    struct attempt attempt = judge_status(arena, channel, status, answer);
    json_t *json = service->code_key ? json_loads(answer, 0, NULL) : NULL;
    json_t *code = json ? json_object_get(json, service->code_key) : NULL;
    if (!code && channel->kind == CHANNEL_FEISHU)
        code = json_object_get(json, "StatusCode"); /* its older form */
    json_int_t number = json_integer_value(code);
    if (number) {
        const char *words = json_string_value(json_object_get(json, service->words_key));
        attempt.reason = arena_printf(arena, "%s answered with error %lld%s%s", service->name, (long long)number,
                                      words ? ": " : "", words ? quote_safely(arena, channel, words) : "");
        for (size_t i = 0; i < COUNT_OF(service->passing_codes); i++)
            if (service->passing_codes[i] == number)
                attempt.fate = FATE_MAY_PASS;
    } else if (json_is_integer(code) && status / 100 == 2) {
        attempt = (struct attempt){FATE_DELIVERED};
    }
    json_decref(json);
    return attempt;
}
