/* The ZeroMQ socket of a coordinator (ROUTER) or a worker (DEALER). Every link is encrypted with CURVE, and only the
 * holder of the run's ticket gets in. libzmq is loaded when the first link is made. */
#pragma once

#include "proto/message.h"
#include "proto/ticket.h"

struct link;

/* Makes the run's keys, and listens at HOST:PORT. The host may be an interface or *, and port 0 is any free one.
 * Links are closed with their arena. */
struct link *link_listen(struct arena *arena, const char *address, struct ticket *ticket, struct error *error);
/* Connects in the background, and again whenever the connection breaks. But after a byte that fits neither ZeroMQ's
 * protocol nor the encryption, libzmq gives up for good, and link_send fails from then on. */
struct link *link_connect(struct arena *arena, const struct ticket *ticket, struct error *error);
/* Starts over, and drops what is under way. Only from the thread that receives. */
bool link_reconnect(struct link *link, const struct ticket *ticket, struct error *error);

/* A connection. A worker that connects again has another. Workers ignore it. */
typedef uint32_t route;

/* Never blocks. False if that connection is gone. A worker may send from any thread. */
bool link_send(struct link *link, route to, const struct message *message);

enum arrival { ARRIVED_NOTHING, ARRIVED_MESSAGE, ARRIVED_MALFORMED };
/* Never blocks. The message lasts until the next call. */
enum arrival link_receive(struct link *link, route *from, struct message *message);
/* Returns when something may have arrived, after `timeout_ms`, or on link_wake, which is safe from any thread. */
void link_wait(struct link *link, int timeout_ms);
void link_wake(struct link *link);

/* How many connections knew the coordinator's key but did not have the workers'. */
size_t link_refusals(const struct link *link);
/* How long closing may wait for messages that are not yet sent. At first, not at all. */
void link_linger(struct link *link, int timeout_ms);
