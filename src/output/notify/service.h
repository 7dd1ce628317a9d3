/* What each kind of webhook wants to be sent, and what its answers mean. Private to output/notify/. */
#pragma once

#include "output/notify/attempt.h"

struct post {
    const char *url, *body;
    const char *header; /* one besides the content's type, or NULL */
};

bool service_compose(struct arena *arena, const struct channel *channel, const struct notice *notice, int64_t now_ms,
                     struct post *post, struct error *error);
struct attempt service_judge(struct arena *arena, const struct channel *channel, long status, const char *answer);
