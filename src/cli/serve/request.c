#include "cli/serve/request.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "base/number.h"
#include "report/timeline/window.h"

#define JOBS "/v1/jobs"

enum { MOST_NAME_BYTES = 1024, DEEPEST = 32 };

/* In a pattern, : stands for a job's id and * for a file's name. */
static const struct {
    const char *method, *pattern;
} ROUTES[] = {
    [ROUTE_START_PAGE] = {"GET", "/"},          [ROUTE_LIST_JOBS] = {"GET", JOBS},
    [ROUTE_CREATE_JOB] = {"POST", JOBS},        [ROUTE_SHOW_JOB] = {"GET", JOBS "/:"},
    [ROUTE_DELETE_JOB] = {"DELETE", JOBS "/:"}, [ROUTE_PUT_FILE] = {"PUT", JOBS "/:/files/*"},
    [ROUTE_REPORT] = {"GET", JOBS "/:/report"}, [ROUTE_TIMELINE] = {"GET", JOBS "/:/timeline"},
};

/* Any port will do, since a tunnel's end may have another. A name that merely resolves to loopback will not. */
static bool is_loopback(const char *host)
{
    static const char *const NAMES[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; host && i < COUNT_OF(NAMES); i++) {
        if (!strncasecmp(host, NAMES[i], strlen(NAMES[i]))) {
            const char *port = host + strlen(NAMES[i]);
            return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
        }
    }
    return false;
}

/* Its time does not tell how much of a guess was right. */
static bool is_token(const char *given, const char *token)
{
    if (!given || strlen(given) != strlen(token))
        return false;
    volatile unsigned difference = 0;
    for (size_t i = 0; token[i]; i++)
        difference |= (unsigned char)(given[i] ^ token[i]);
    return !difference;
}

/* The first value of that name. Tokens and numbers need no escapes, so none is undone. */
static const char *parameter(struct arena *arena, const char *target, const char *name)
{
    size_t size = strlen(name);
    for (const char *at = strchr(target, '?'); at; at = strchr(at + 1, '&'))
        if (!strncmp(at + 1, name, size) && at[1 + size] == '=')
            return arena_strndup(arena, at + size + 2, strcspn(at + size + 2, "&"));
    return NULL;
}

static bool check_sender(const struct head *head, const char *token, struct reply *reply)
{
    if (!is_loopback(head->host))
        return reply_refuse(reply, REFUSE_FOREIGN_SITE, "the Host must be 127.0.0.1, localhost or [::1]");
    if (head->origin && strcasecmp(head->origin, arena_printf(reply->arena, "http://%s", head->host)) != 0)
        return reply_refuse(reply, REFUSE_FOREIGN_SITE, "pages of other sites may not use this server");
    bool is_bearer = head->authorization && !strncasecmp(head->authorization, "Bearer ", strlen("Bearer "));
    const char *given =
        is_bearer ? head->authorization + strlen("Bearer ") : parameter(reply->arena, head->target, "token");
    return is_token(given, token) ||
           reply_refuse(reply, REFUSE_BAD_TOKEN, "this needs the token that the server printed when it started");
}

static bool matches(struct arena *arena, const char *pattern, const char *path, struct request *request)
{
    *request = (struct request){0};
    for (; *pattern && *pattern != '*'; pattern++) {
        if (*pattern == ':' && strspn(path, "0123456789abcdef") == JOB_ID_CHARS) {
            request->job = arena_strndup(arena, path, JOB_ID_CHARS);
            path += JOB_ID_CHARS;
        } else if (*pattern == ':' || *pattern != *path++) {
            return false;
        }
    }
    request->file = *pattern ? path : NULL;
    return *pattern || !*path;
}

static bool find_route(const struct head *head, struct request *request, struct reply *reply)
{
    const char *path = arena_strndup(reply->arena, head->target, strcspn(head->target, "?")), *allow = NULL;
    for (size_t i = 0; i < COUNT_OF(ROUTES); i++) {
        if (!matches(reply->arena, ROUTES[i].pattern, path, request))
            continue;
        request->route = (enum route)i;
        if (!strcmp(strcmp(head->method, "HEAD") ? head->method : "GET", ROUTES[i].method))
            return true;
        allow = allow ? arena_printf(reply->arena, "%s, %s", allow, ROUTES[i].method) : ROUTES[i].method;
    }
    if (!allow)
        return reply_refuse(reply, REFUSE_NOT_FOUND, "there is no such route");
    reply_refuse(reply, REFUSE_BAD_METHOD, "this route takes %s", allow);
    reply->allow = allow;
    return false;
}

static unsigned hex_digit(char digit)
{
    return (unsigned)(isdigit((unsigned char)digit) ? digit - '0' : tolower((unsigned char)digit) - 'a' + 10);
}

/* NULL for a broken escape, or a control character. */
static const char *unescape(struct arena *arena, const char *text)
{
    char *plain = arena_zalloc(arena, strlen(text) + 1, 1);
    for (char *to = plain; *text; to++) {
        if (*text == '%' && !(isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])))
            return NULL;
        *to = (char)(*text == '%' ? hex_digit(text[1]) << 4 | hex_digit(text[2]) : (unsigned char)*text);
        text += *text == '%' ? 3 : 1;
        if ((unsigned char)*to < ' ')
            return NULL;
    }
    return plain;
}

static bool is_plain_name(const char *name)
{
    if (!name || strlen(name) > MOST_NAME_BYTES)
        return false;
    for (size_t depth = 1;; depth++) {
        size_t size = strcspn(name, "/");
        if ((size <= 2 && strspn(name, ".") == size) || size > NAME_MAX || depth > DEEPEST)
            return false;
        if (!name[size])
            return true;
        name += size + 1;
    }
}

static bool read_length(const struct head *head, struct request *request, struct reply *reply)
{
    bool takes_body = request->route == ROUTE_CREATE_JOB || request->route == ROUTE_PUT_FILE;
    const char *length = head->content_length;
    int64_t bytes = 0;
    if (head->transfer_encoding || (takes_body && !length))
        return reply_refuse(reply, REFUSE_LENGTH_REQUIRED, "a body needs a Content-Length, and cannot be chunked");
    if (length && !(isdigit((unsigned char)*length) && number_parse_int(length, strlen(length), &bytes)))
        return reply_refuse(reply, REFUSE_BAD_REQUEST, "the Content-Length is not a number of bytes");
    if (bytes && !takes_body)
        return reply_refuse(reply, REFUSE_BAD_REQUEST, "this route takes no body");
    if (request->route == ROUTE_CREATE_JOB && bytes > MOST_ORDER_BYTES)
        return reply_refuse(reply, REFUSE_TOO_LARGE, "this route takes at most %d bytes", MOST_ORDER_BYTES);
    request->body_bytes = (uint64_t)bytes;
    return true;
}

static bool read_window(const char *target, struct request *request, struct reply *reply)
{
    request->window = ALL_TIME;
    request->most_events = TIMELINE_SERVED_EVENTS;
    const struct {
        const char *name;
        int64_t *value;
    } numbers[] = {{"rank", &request->rank},
                   {"start_ns", &request->window.start_ns},
                   {"end_ns", &request->window.end_ns},
                   {"events", &request->most_events}};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const char *text = parameter(reply->arena, target, numbers[i].name);
        if (text ? !number_parse_int(text, strlen(text), numbers[i].value) : numbers[i].value == &request->rank)
            return reply_refuse(reply, REFUSE_BAD_REQUEST, "%s must be a whole number", numbers[i].name);
    }
    if (request->window.start_ns > request->window.end_ns)
        return reply_refuse(reply, REFUSE_BAD_REQUEST, "start_ns lies after end_ns");
    return (request->most_events >= 1 && request->most_events <= TIMELINE_MOST_EVENTS) ||
           reply_refuse(reply, REFUSE_BAD_REQUEST, "events must be from 1 to %d", TIMELINE_MOST_EVENTS);
}

bool request_parse(const struct head *head, const char *token, struct request *request, struct reply *reply)
{
    if (!check_sender(head, token, reply) || !find_route(head, request, reply) || !read_length(head, request, reply))
        return false;
    if (request->file && !is_plain_name(request->file = unescape(reply->arena, request->file)))
        return reply_refuse(reply, REFUSE_BAD_REQUEST,
                            "a file's name must be a relative path of at most %d bytes and %d levels, without . or .. "
                            "or control characters",
                            MOST_NAME_BYTES, DEEPEST);
    return request->route != ROUTE_TIMELINE || read_window(head->target, request, reply);
}

bool order_parse(const char *body, size_t size, struct job_order *order, struct reply *reply)
{
    json_t *json = json_loadb(body, size, JSON_REJECT_DUPLICATES, NULL);
    const char *text = "";
    json_int_t files = 0, bytes = 0;
    *order = (struct job_order){0};
    if (json && !json_unpack(json, "{s:s !}", "path", &text) && *text && strlen(text) < PATH_MAX)
        order->path = order->name = arena_strdup(reply->arena, text);
    else if (json && !json_unpack(json, "{s:s, s:I, s:I !}", "name", &text, "files", &files, "bytes", &bytes) &&
             *text && strlen(text) <= MOST_NAME_BYTES && files > 0 && bytes >= 0)
        *order = (struct job_order){NULL, arena_strdup(reply->arena, text), (uint64_t)files, (uint64_t)bytes};
    json_decref(json);
    if (!order->name)
        return reply_refuse(
            reply, REFUSE_BAD_REQUEST,
            "the body must be {\"path\": PATH} or {\"name\": NAME, \"files\": COUNT, \"bytes\": TOTAL}");
    return order->files <= MOST_FILES ||
           reply_refuse(reply, REFUSE_TOO_LARGE, "an upload may have at most %d files", MOST_FILES);
}
