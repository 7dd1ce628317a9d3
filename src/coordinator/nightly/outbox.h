/* Notices wait in the history until their channel accepts them. */
#pragma once

#include "coordinator/nightly/history.h"

enum { MOST_WAITING = 30 };

/* Inside the caller's transaction. A channel keeps its newest MOST_WAITING. */
void outbox_add(struct sql *history, const char *channel, const struct notice *notice);
/* Sends a channel's notices, oldest first. Fails with the first refusal, and leaves what is left for the next run. */
bool outbox_send(struct arena *arena, struct sql *history, const struct nightly_channel *channel, struct error *error);
int64_t outbox_count(struct sql *history, const char *channel);
