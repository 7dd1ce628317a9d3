/* One try at delivering a notice. Private to output/notify/. */
#pragma once

#include "output/notify/notify.h"

enum fate { FATE_DELIVERED, FATE_MAY_PASS, FATE_REFUSED };

struct attempt {
    enum fate fate;
    const char *reason;   /* free of secrets */
    double retry_after_s; /* what the receiver asked for, or 0 */
};

struct attempt webhook_attempt(struct arena *arena, const struct channel *channel, const struct notice *notice);
struct attempt hook_attempt(struct arena *arena, const struct channel *channel, const struct notice *notice);
