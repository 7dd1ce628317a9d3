/* The coordinator's end of its workers' links: who is connected, handshakes, heartbeats, and the processes that it
 * started. What the workers are asked to do is its listener's business. */
#pragma once

#include "coordinator/launcher.h"
#include "proto/link.h"

struct hub_options {
    const char *address;  /* to listen at */
    const char *key_file; /* for workers that others start; NULL for none */
    int64_t timeout_ns;
    struct launch *launches; /* their nodes are numbered first, in this order */
    size_t launch_count;
    const char **environment; /* the launched workers', without the key */
    size_t variable_count;
    void (*warn)(const char *message); /* called from one thread at a time */
};

struct peer {
    struct arena *arena; /* lasts as long as the peer */
    route route;
    int64_t session, heard_ns;
    size_t node, slots;
    bool is_unreachable;
    void *state; /* the listener's */
};

struct hub_listener {
    void (*joined)(struct hub_listener *listener, struct peer *peer);
    void (*left)(struct hub_listener *listener, struct peer *peer, bool is_blamed);
    /* Returns NULL, or what is wrong with the message, for which the peer is dropped. */
    const char *(*heard)(struct hub_listener *listener, struct peer *peer, const struct message *message);
};

struct hub;

/* Listens, and starts the workers; the caller is driving. With the arena, the workers are told to leave and the key
 * file is removed. */
struct hub *hub_create(struct arena *arena, const struct hub_options *options, struct hub_listener *listener,
                       struct error *error);

/* Between these two, the caller drives the hub with hub_step. At other times, such as during a reduce, a thread of the
 * hub's own does, so that the workers know that we are alive; the listener is then called from that thread. */
void hub_take_over(struct hub *hub);
void hub_hand_back(struct hub *hub);
/* Tells the workers to leave, for good. */
void hub_dismiss(struct hub *hub);
/* Waits briefly, and handles what has happened. True a few times a second, for the caller's own timers. */
bool hub_step(struct hub *hub);
/* Fills in the session. A peer that cannot be reached is dropped in a later step. */
void hub_send(struct hub *hub, struct peer *peer, struct message message);

struct peer *const *hub_peers(const struct hub *hub, size_t *count);
size_t hub_node_count(const struct hub *hub);
const char *hub_node_name(const struct hub *hub, size_t node);
/* Whether it is a node whose worker we start, and cannot. */
bool hub_has_given_up(const struct hub *hub, size_t node);
/* Fails, with the address and what to check, if no worker has been connected for the timeout or none can be started. */
bool hub_check_reach(const struct hub *hub, struct error *error);
