#include "coordinator/hub.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/machine.h"

enum { TICK_MS = 50, MS_NS = 1000000, MOST_MESSAGES_A_STEP = 4096, FAREWELL_MS = 500, MOST_NAME_BYTES = 255 };

struct hub {
    struct arena *arena, *scratch;
    struct hub_options options;
    struct hub_listener *listener;
    struct link *link;
    struct ticket ticket;
    struct launcher *launcher;
    struct peer **peers;
    size_t peer_count, peer_capacity;
    const char **nodes;
    size_t node_count;
    int64_t ticked_ns, spoke_ns, alone_since_ns;
    char last_trouble[1024];
    pthread_t keeper;
    bool has_keeper;
    atomic_bool is_driven; /* by the caller, and not by the keeper */
};

static void warn(struct hub *hub, size_t node, const char *what)
{
    const char *message = arena_printf(hub->scratch, "the worker on %s %s", hub->nodes[node], what);
    *(char *)mempcpy(hub->last_trouble, message, strnlen(message, sizeof hub->last_trouble - 1)) = '\0';
    if (!interrupt_pending())
        hub->options.warn(message);
}

static bool is_launched(const struct hub *hub, size_t node)
{
    return node < hub->options.launch_count;
}

void hub_send(struct hub *hub, struct peer *peer, struct message message)
{
    message.session = peer->session;
    peer->is_unreachable = peer->is_unreachable || !link_send(hub->link, peer->route, &message);
}

/* `what` is NULL if there is nothing to tell the user. */
static void drop(struct hub *hub, size_t index, bool is_blamed, const char *what)
{
    struct peer *peer = hub->peers[index];
    hub->peers[index] = hub->peers[--hub->peer_count];
    hub->alone_since_ns = clock_monotonic_ns();
    if (what)
        warn(hub, peer->node, what);
    bool has_other = false;
    for (size_t i = 0; i < hub->peer_count; i++)
        has_other |= hub->peers[i]->node == peer->node;
    if (is_launched(hub, peer->node))
        launcher_note_connected(hub->launcher, peer->node, has_other);
    hub->listener->left(hub->listener, peer, is_blamed);
    arena_destroy(peer->arena);
}

static size_t node_named(struct hub *hub, const char *name)
{
    for (size_t node = 0; node < hub->node_count; node++)
        if (!strcmp(hub->nodes[node], name))
            return node;
    return ARENA_PUSH(hub->arena, hub->nodes, hub->node_count, arena_strdup(hub->arena, name));
}

static void send_away(struct hub *hub, route to, size_t node, const char *reason)
{
    link_send(hub->link, to, &(struct message){SAY_BYE, .text = reason});
    warn(hub, node, arena_printf(hub->scratch, "was sent away: %s", reason));
    if (is_launched(hub, node))
        launcher_retire(hub->launcher, node);
}

static void admit(struct hub *hub, route from, const struct message *hello)
{
    if (!hello->text || strlen(hello->text) > MOST_NAME_BYTES || !hello->slots || hello->slots > MOST_SLOTS) {
        link_send(hub->link, from, &(struct message){SAY_BYE, .text = "its hello is malformed"});
        return;
    }
    size_t node = node_named(hub, hello->text);
    const char *version = arena_strndup(hub->scratch, hello->bytes, MIN_OF(hello->size, (size_t)MOST_NAME_BYTES));
    if (hello->version != PROTOCOL_VERSION || strcmp(version, MC_VERSION) != 0) {
        send_away(hub, from, node,
                  arena_printf(hub->scratch, "it has version %s (protocol %lld), and the coordinator %s (protocol %d)",
                               version, (long long)hello->version, MC_VERSION, PROTOCOL_VERSION));
        return;
    }
    struct arena *arena = arena_create();
    struct peer *peer = ARENA_NEW(arena, struct peer);
    *peer = (struct peer){arena, from, hello->session, clock_monotonic_ns(), node, (size_t)hello->slots};
    if (hub->peer_count == hub->peer_capacity)
        ARENA_PUSH(hub->arena, hub->peers, hub->peer_capacity, NULL);
    hub->peers[hub->peer_count++] = peer;
    if (is_launched(hub, node))
        launcher_note_connected(hub->launcher, node, true);
    hub_send(hub, peer, (struct message){SAY_WELCOME, .timeout_ms = hub->options.timeout_ns / MS_NS});
    hub->listener->joined(hub->listener, peer);
}

static void take_farewell(struct hub *hub, size_t index, const char *reason)
{
    size_t node = hub->peers[index]->node;
    drop(hub, index, false, reason ? arena_printf(hub->scratch, "cannot take part: %s", reason) : "has left");
    if (reason && is_launched(hub, node))
        launcher_retire(hub->launcher, node);
}

/* `message` is NULL if it was malformed. */
static void take_message(struct hub *hub, route from, const struct message *message)
{
    size_t index = 0;
    while (index < hub->peer_count && hub->peers[index]->route != from)
        index++;
    struct peer *peer = index < hub->peer_count ? hub->peers[index] : NULL;
    const char *fault = message ? NULL : "it sent a malformed message";
    if (message && message->type == SAY_HELLO) {
        if (peer)
            drop(hub, index, true, "has started over");
        admit(hub, from, message);
    } else if (message && !peer) {
        link_send(hub->link, from, &(struct message){SAY_RESET, message->session});
    } else if (message && message->session == peer->session) {
        peer->heard_ns = clock_monotonic_ns();
        if (message->type == SAY_BYE)
            take_farewell(hub, index, message->text);
        else if (message->type != SAY_HEARTBEAT)
            fault = hub->listener->heard(hub->listener, peer, message);
    }
    if (fault)
        link_send(hub->link, from, &(struct message){SAY_BYE, .text = fault});
    if (fault && peer)
        drop(hub, index, true, arena_printf(hub->scratch, "was dropped: %s", fault));
}

/* A send to a connection that has closed fails at once, so heartbeats also find the workers that were killed. */
static void check_peers(struct hub *hub, int64_t now_ns)
{
    bool speaks = now_ns - hub->spoke_ns >= heartbeat_interval_ns(hub->options.timeout_ns);
    hub->spoke_ns = speaks ? now_ns : hub->spoke_ns;
    for (size_t index = hub->peer_count; index--;) {
        struct peer *peer = hub->peers[index];
        size_t node = peer->node;
        if (speaks)
            hub_send(hub, peer, (struct message){SAY_HEARTBEAT});
        if (peer->is_unreachable) {
            drop(hub, index, true, "has lost its connection");
        } else if (now_ns - peer->heard_ns > hub->options.timeout_ns / 3) {
            drop(hub, index, true, "has fallen silent");
            if (is_launched(hub, node))
                launcher_kill(hub->launcher, node);
        }
    }
}

static void tend_processes(struct hub *hub)
{
    for (size_t node = 0; node < hub->options.launch_count && !interrupt_pending(); node++) {
        const char *ending = launcher_tend(hub->launcher, node, hub->scratch);
        if (!ending)
            continue;
        for (size_t index = hub->peer_count; index--;)
            if (hub->peers[index]->node == node)
                drop(hub, index, true, NULL);
        warn(hub, node, ending);
    }
}

static bool exchange(struct hub *hub)
{
    struct message message;
    route from;
    enum arrival arrival;
    size_t count = 0;
    link_wait(hub->link, TICK_MS);
    /* If this process was itself held up, the workers' silence says nothing about them. */
    int64_t now_ns = clock_monotonic_ns();
    for (size_t i = 0; now_ns - hub->ticked_ns > hub->options.timeout_ns / 6 && i < hub->peer_count; i++)
        hub->peers[i]->heard_ns = now_ns;
    while (count++ < MOST_MESSAGES_A_STEP && (arrival = link_receive(hub->link, &from, &message)))
        take_message(hub, from, arrival == ARRIVED_MESSAGE ? &message : NULL);
    bool ticks = now_ns - hub->ticked_ns >= TICK_MS * MS_NS;
    if (ticks) {
        hub->ticked_ns = now_ns;
        check_peers(hub, now_ns);
    }
    arena_reset(hub->scratch);
    return ticks;
}

bool hub_step(struct hub *hub)
{
    bool ticks = exchange(hub);
    if (ticks)
        tend_processes(hub);
    return ticks;
}

static void *keep(void *argument)
{
    struct hub *hub = argument;
    while (!hub->is_driven)
        exchange(hub);
    return NULL;
}

void hub_take_over(struct hub *hub)
{
    hub->is_driven = true;
    if (hub->has_keeper) {
        link_wake(hub->link);
        pthread_join(hub->keeper, NULL);
    }
    hub->has_keeper = false;
    hub->alone_since_ns = clock_monotonic_ns();
}

void hub_hand_back(struct hub *hub)
{
    hub->is_driven = false;
    hub->has_keeper = !pthread_create(&hub->keeper, NULL, keep, hub);
}

void hub_dismiss(struct hub *hub)
{
    hub_take_over(hub);
    if (hub->options.key_file)
        unlink(hub->options.key_file);
    hub->options.key_file = NULL;
    link_linger(hub->link, FAREWELL_MS);
    for (size_t i = 0; i < hub->peer_count; i++) {
        hub_send(hub, hub->peers[i], (struct message){SAY_BYE});
        arena_destroy(hub->peers[i]->arena);
    }
    hub->peer_count = 0;
}

static void dismiss(void *hub)
{
    hub_dismiss(hub);
}

struct hub *hub_create(struct arena *arena, const struct hub_options *options, struct hub_listener *listener,
                       struct error *error)
{
    struct hub *hub = ARENA_NEW(arena, struct hub);
    *hub = (struct hub){arena_child(arena), arena_child(arena), *options, listener, .ticked_ns = clock_monotonic_ns()};
    if (!(hub->link = link_listen(arena, options->address, &hub->ticket, error)) ||
        (options->key_file && !ticket_save(arena, &hub->ticket, options->key_file, error)))
        return NULL;
    const char **environment = ARENA_ZEROS(arena, const char *, options->variable_count + 2);
    const char *key = ticket_format(arena, &hub->ticket);
    environment[0] = arena_printf(arena, TICKET_VARIABLE "=%.*s", (int)strcspn(key, "\n"), key);
    for (size_t i = 0; i < options->variable_count; i++)
        environment[i + 1] = options->environment[i];
    for (size_t i = 0; i < options->launch_count; i++)
        ARENA_PUSH(hub->arena, hub->nodes, hub->node_count, options->launches[i].node);
    hub->launcher = launcher_start(arena, options->launches, options->launch_count, environment, options->timeout_ns);
    arena_defer(arena, dismiss, hub);
    return hub;
}

struct peer *const *hub_peers(const struct hub *hub, size_t *count)
{
    *count = hub->peer_count;
    return hub->peers;
}

size_t hub_node_count(const struct hub *hub)
{
    return hub->node_count;
}

const char *hub_node_name(const struct hub *hub, size_t node)
{
    return hub->nodes[node];
}

bool hub_has_given_up(const struct hub *hub, size_t node)
{
    return is_launched(hub, node) && launcher_has_given_up(hub->launcher, node);
}

bool hub_check_reach(const struct hub *hub, struct error *error)
{
    if (hub->peer_count)
        return true;
    bool has_hope = hub->options.key_file != NULL;
    for (size_t node = 0; node < hub->options.launch_count; node++)
        has_hope |= !hub_has_given_up(hub, node);
    if (!has_hope)
        return error_set(error, "no worker can be used; %s", hub->last_trouble);
    if (clock_monotonic_ns() - hub->alone_since_ns < hub->options.timeout_ns)
        return true;
    return error_set(error,
                     "no worker has reached %s in %lld s%s%s%s. Check that the workers were started with this run's "
                     "key, that their nodes can reach that address (see --interface and --listen), and that no "
                     "firewall is in the way; `map` and `reduce` need no sockets",
                     hub->ticket.address, (long long)(hub->options.timeout_ns / MS_NS / 1000),
                     link_refusals(hub->link) ? "; a client with the wrong key was refused" : "",
                     *hub->last_trouble ? "; " : "", hub->last_trouble);
}
