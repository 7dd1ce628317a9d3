/* Any bytes, as a notice, make a request that fits its service. As an answer, they give a reason without the token.
 * Nothing is sent. */
#include <stdlib.h>
#include <string.h>

#include "output/notify/service.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_create();
    const char *text = arena_strndup(arena, (const char *)data, size);
    for (enum channel_kind kind = CHANNEL_JSON; kind < CHANNEL_COMMAND; kind++) {
        struct channel channel = {kind, "http://127.0.0.1/send?key=t0ken"};
        struct post post;
        struct error error;
        if (!service_compose(arena, &channel, &(struct notice){text, text, text, text, text}, 0, &post, &error) ||
            (kind != CHANNEL_JSON && (strlen(post.body) >= 20000 || strstr(post.body, "<@"))))
            abort();
        struct attempt attempt = service_judge(arena, &channel, 200, text);
        if (attempt.fate != FATE_DELIVERED && (strstr(attempt.reason, "t0ken") || strchr(attempt.reason, '\n')))
            abort();
    }
    arena_destroy(arena);
    return 0;
}
