/* What the server answers, apart from HTTP's details. */
#pragma once

#include <jansson.h>

#include "base/arena.h"

/* Each has a status and a code, which docs/serve.md lists. */
enum refusal {
    REFUSE_BAD_REQUEST,
    REFUSE_BAD_TOKEN,
    REFUSE_FOREIGN_SITE,
    REFUSE_OUTSIDE_ROOTS,
    REFUSE_NOT_FOUND,
    REFUSE_NO_SUCH_PATH,
    REFUSE_NO_SUCH_JOB,
    REFUSE_BAD_METHOD,
    REFUSE_CONFLICT,
    REFUSE_LENGTH_REQUIRED,
    REFUSE_TOO_LARGE,
    REFUSE_NO_TIMELINE,
    REFUSE_TOO_MANY_JOBS,
    REFUSE_FAILED,
    REFUSE_NO_SPACE
};

/* One request's. Its memory is the arena's. */
struct reply {
    struct arena *arena;
    unsigned status; /* 0 until there is an answer */
    const char *type;
    const char *bytes;
    size_t size;
    const char *file; /* to send in place of the bytes */
    const char *allow;
};

/* Returns false, as error_set does. */
bool reply_refuse(struct reply *reply, enum refusal refusal, const char *format, ...) PRINTF_LIKE(3);
/* Takes the reference. */
void reply_json(struct reply *reply, unsigned status, json_t *json);
void reply_bytes(struct reply *reply, unsigned status, const char *type, const char *bytes, size_t size);

#define HTML_TYPE "text/html; charset=utf-8"
