#include "cli/serve/reply.h"

#include "output/json.h"

static const struct {
    unsigned status;
    const char *code;
} REFUSALS[] = {
    [REFUSE_BAD_REQUEST] = {400, "bad_request"},     [REFUSE_BAD_TOKEN] = {401, "bad_token"},
    [REFUSE_FOREIGN_SITE] = {403, "foreign_site"},   [REFUSE_OUTSIDE_ROOTS] = {403, "outside_roots"},
    [REFUSE_NOT_FOUND] = {404, "not_found"},         [REFUSE_NO_SUCH_PATH] = {404, "no_such_path"},
    [REFUSE_NO_SUCH_JOB] = {404, "no_such_job"},     [REFUSE_BAD_METHOD] = {405, "bad_method"},
    [REFUSE_CONFLICT] = {409, "conflict"},           [REFUSE_LENGTH_REQUIRED] = {411, "length_required"},
    [REFUSE_TOO_LARGE] = {413, "too_large"},         [REFUSE_NO_TIMELINE] = {422, "no_timeline"},
    [REFUSE_TOO_MANY_JOBS] = {429, "too_many_jobs"}, [REFUSE_FAILED] = {500, "failed"},
    [REFUSE_NO_SPACE] = {507, "no_space"},
};

void reply_bytes(struct reply *reply, unsigned status, const char *type, const char *bytes, size_t size)
{
    *reply = (struct reply){reply->arena, status, type, bytes, size};
}

void reply_json(struct reply *reply, unsigned status, json_t *json)
{
    const char *text = json_finish(reply->arena, json, JSON_COMPACT);
    reply_bytes(reply, status, "application/json", text, strlen(text));
}

bool reply_refuse(struct reply *reply, enum refusal refusal, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *message = json_of_string(reply->arena, arena_vprintf(reply->arena, format, arguments));
    va_end(arguments);
    reply_json(reply, REFUSALS[refusal].status,
               json_pack("{s:{s:s, s:o}}", "error", "code", REFUSALS[refusal].code, "message", message));
    return false;
}
