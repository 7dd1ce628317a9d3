#include "proto/link.h"

#include <arpa/inet.h>
#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>
#include <zmq.h>

#include "base/dynlib.h"

// clang-format off
#define FUNCTIONS(X) \
    X(zmq_ctx_new) X(zmq_ctx_term) X(zmq_socket) X(zmq_close) X(zmq_setsockopt) X(zmq_getsockopt) X(zmq_bind) \
    X(zmq_connect) X(zmq_send) X(zmq_recv) X(zmq_msg_init) X(zmq_msg_recv) X(zmq_msg_close) X(zmq_msg_data) \
    X(zmq_msg_size) X(zmq_msg_more) X(zmq_curve_keypair) X(zmq_z85_decode) X(zmq_strerror) \
    X(zmq_msg_init_size) X(zmq_msg_send)
// clang-format on

enum { KEY_BYTES = 32, ROUTE_BYTES = 5, RECONNECT_MS = 50, BACKLOG = 4096 };

struct link {
    struct {
        FUNCTIONS(DYNLIB_POINTER)
    } api;
    void *context, *socket;
    void *gate; /* the coordinator's ZAP handler; NULL on a worker */
    uint8_t worker_key[KEY_BYTES];
    size_t refusals;
    int wake_fd;
    pthread_mutex_t lock; /* of `socket` and `outgoing` */
    struct arena *outgoing, *incoming;
    zmq_msg_t frame;
};

static void destroy(void *resource)
{
    struct link *link = resource;
    link->api.zmq_msg_close(&link->frame);
    if (link->socket)
        link->api.zmq_close(link->socket);
    if (link->gate)
        link->api.zmq_close(link->gate);
    while (link->context && link->api.zmq_ctx_term(link->context) && errno == EINTR) {
    }
    close(link->wake_fd);
    pthread_mutex_destroy(&link->lock);
}

static bool set_int(struct link *link, void *socket, int option, int value)
{
    return !link->api.zmq_setsockopt(socket, option, &value, sizeof value);
}

static int get_int(struct link *link, void *socket, int option)
{
    int value = 0;
    link->api.zmq_getsockopt(socket, option, &value, &(size_t){sizeof value});
    return value;
}

static bool set_key(struct link *link, int option, const char *key)
{
    return !link->api.zmq_setsockopt(link->socket, option, key, KEY_CHARS + 1);
}

static struct link *failed(const struct link *link, const char *what, const char *address, struct error *error)
{
    error_set(error, "cannot %s %s: %s", what, address, link->api.zmq_strerror(errno));
    return NULL;
}

static void *do_nothing(void *context)
{
    return context;
}

/* libzmq aborts if it cannot start its two threads, as under the `ulimit -u` of a busy login node. So they are tried
 * first, which also leaves their stacks for it to take. */
static bool check_threads(struct error *error)
{
    pthread_t threads[2];
    size_t count = 0;
    int failure = 0;
    while (count < COUNT_OF(threads) && !(failure = pthread_create(&threads[count], NULL, do_nothing, NULL)))
        count++;
    while (count)
        pthread_join(threads[--count], NULL);
    return !failure || error_errno(error, failure, "cannot start ZeroMQ's threads (out of memory, or of processes?)");
}

/* What is sent is bounded by slots and credit, so it needs no high-water mark. */
static bool open_socket(struct link *link, int type, int64_t most_bytes)
{
    return (link->socket = link->api.zmq_socket(link->context, type)) && set_int(link, link->socket, ZMQ_LINGER, 0) &&
           set_int(link, link->socket, ZMQ_SNDHWM, 0) &&
           !link->api.zmq_setsockopt(link->socket, ZMQ_MAXMSGSIZE, &most_bytes, sizeof most_bytes);
}

static struct link *create(struct arena *arena, struct error *error)
{
    static const char *const NAMES[] = {FUNCTIONS(DYNLIB_NAME) NULL};
    struct link *link = ARENA_NEW(arena, struct link);
    if (!dynlib_load((const char *[]){"libzmq.so.5", NULL}, NAMES, &link->api, error) || !check_threads(error))
        return NULL;
    /* libzmq allocates and frees several buffers for each chunk. By default each would be faulted in afresh. */
    mallopt(M_MMAP_THRESHOLD, 4 * CHUNK_BYTES);
    mallopt(M_TRIM_THRESHOLD, 128 * CHUNK_BYTES);
    link->outgoing = arena_child(arena);
    link->incoming = arena_child(arena);
    link->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    pthread_mutex_init(&link->lock, NULL);
    link->api.zmq_msg_init(&link->frame);
    arena_defer(arena, destroy, link);
    if (link->wake_fd < 0 || !(link->context = link->api.zmq_ctx_new()))
        return failed(link, "open", "a ZeroMQ socket", error);
    return link;
}

/* libzmq binds to an interface or a numeric address, but not to a host's name. */
static const char *bindable(struct arena *arena, const char *host)
{
    struct addrinfo *found;
    char numeric[INET_ADDRSTRLEN];
    if (getaddrinfo(host, NULL, &(struct addrinfo){.ai_family = AF_INET}, &found))
        return host;
    inet_ntop(AF_INET, &((struct sockaddr_in *)found->ai_addr)->sin_addr, numeric, sizeof numeric);
    freeaddrinfo(found);
    return arena_strdup(arena, numeric);
}

static bool bind_to(struct arena *arena, struct link *link, const char *address)
{
    const char *colon = strrchr(address, ':');
    if (!link->api.zmq_bind(link->socket, arena_printf(arena, "tcp://%s", address)))
        return true;
    if (errno != ENODEV || !colon)
        return false;
    const char *host = bindable(arena, arena_strndup(arena, address, (size_t)(colon - address)));
    return !link->api.zmq_bind(link->socket, arena_printf(arena, "tcp://%s%s", host, colon));
}

/* Where we are bound; by this machine's name if that is every interface. */
static const char *reachable_address(struct arena *arena, struct link *link)
{
    char endpoint[256] = "tcp://", host[HOST_NAME_MAX + 1] = "";
    link->api.zmq_getsockopt(link->socket, ZMQ_LAST_ENDPOINT, endpoint, &(size_t){sizeof endpoint});
    const char *address = endpoint + strlen("tcp://");
    if (strncmp(address, "0.0.0.0:", strlen("0.0.0.0:")) != 0 || gethostname(host, sizeof host - 1))
        return arena_strdup(arena, address);
    return arena_printf(arena, "%s%s", host, strchr(address, ':'));
}

struct link *link_listen(struct arena *arena, const char *address, struct ticket *ticket, struct error *error)
{
    struct rlimit files; /* each worker takes one */
    if (!getrlimit(RLIMIT_NOFILE, &files))
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    struct link *link = create(arena, error);
    char secret[KEY_CHARS + 1];
    if (!link)
        return NULL;
    if (!open_socket(link, ZMQ_ROUTER, MOST_BYTES_TO_COORDINATOR))
        return failed(link, "open", "a ZeroMQ socket", error);
    if (link->api.zmq_curve_keypair(ticket->server_public, secret) ||
        link->api.zmq_curve_keypair(ticket->worker_public, ticket->worker_secret) ||
        !link->api.zmq_z85_decode(link->worker_key, ticket->worker_public))
        return failed(link, "make CURVE keys for", address, error);
    /* With no handler, CURVE admits any client, so the handler is there before the port opens. */
    if (!(link->gate = link->api.zmq_socket(link->context, ZMQ_REP)) || !set_int(link, link->gate, ZMQ_LINGER, 0) ||
        link->api.zmq_bind(link->gate, "inproc://zeromq.zap.01") || !set_int(link, link->socket, ZMQ_CURVE_SERVER, 1) ||
        !set_key(link, ZMQ_CURVE_SECRETKEY, secret) || !set_int(link, link->socket, ZMQ_ROUTER_MANDATORY, 1) ||
        !set_int(link, link->socket, ZMQ_BACKLOG, BACKLOG) || !bind_to(arena, link, address))
        return failed(link, "listen at", address, error);
    ticket->address = reachable_address(arena, link);
    return link;
}

static struct link *dial(struct link *link, const struct ticket *ticket, struct error *error)
{
    if (!open_socket(link, ZMQ_DEALER, MOST_BYTES_TO_WORKER))
        return failed(link, "open", "a ZeroMQ socket", error);
    if (!set_key(link, ZMQ_CURVE_SERVERKEY, ticket->server_public) ||
        !set_key(link, ZMQ_CURVE_PUBLICKEY, ticket->worker_public) ||
        !set_key(link, ZMQ_CURVE_SECRETKEY, ticket->worker_secret))
        return failed(link, "use the key for", ticket->address, error);
    if (!set_int(link, link->socket, ZMQ_RECONNECT_IVL, RECONNECT_MS) ||
        link->api.zmq_connect(link->socket, arena_printf(link->outgoing, "tcp://%s", ticket->address)))
        return failed(link, "connect to", ticket->address, error);
    return link;
}

struct link *link_connect(struct arena *arena, const struct ticket *ticket, struct error *error)
{
    struct link *link = create(arena, error);
    return link ? dial(link, ticket, error) : NULL;
}

bool link_reconnect(struct link *link, const struct ticket *ticket, struct error *error)
{
    pthread_mutex_lock(&link->lock);
    link->api.zmq_close(link->socket);
    bool ok = dial(link, ticket, error) != NULL;
    pthread_mutex_unlock(&link->lock);
    return ok;
}

static bool has_input(struct link *link, void *socket)
{
    return get_int(link, socket, ZMQ_EVENTS) & ZMQ_POLLIN;
}

static bool send_frame(struct link *link, void *socket, const void *bytes, size_t size, int flags)
{
    int sent;
    while ((sent = link->api.zmq_send(socket, bytes, size, flags | ZMQ_DONTWAIT)) < 0 && errno == EINTR) {
    }
    return sent >= 0;
}

/* Built in libzmq's own buffer, so that a chunk is copied once. */
static bool send_message(struct link *link, const struct message *message)
{
    size_t head_size;
    const char *head = message_encode_head(link->outgoing, message, &head_size);
    zmq_msg_t frame;
    if (link->api.zmq_msg_init_size(&frame, head_size + message->size))
        fatal("out of memory for a message of %zu bytes", message->size);
    char *content = mempcpy(link->api.zmq_msg_data(&frame), head, head_size);
    if (message->size)
        memcpy(content, message->bytes, message->size);
    arena_reset(link->outgoing);
    int sent;
    while ((sent = link->api.zmq_msg_send(&frame, link->socket, ZMQ_DONTWAIT)) < 0 && errno == EINTR) {
    }
    link->api.zmq_msg_close(&frame);
    return sent >= 0;
}

bool link_send(struct link *link, route to, const struct message *message)
{
    uint8_t id[ROUTE_BYTES] = {0};
    memcpy(id + 1, &to, sizeof to);
    pthread_mutex_lock(&link->lock);
    bool ok =
        (!link->gate || send_frame(link, link->socket, id, sizeof id, ZMQ_SNDMORE)) && send_message(link, message);
    /* Sending can use up the signal that another thread's link_wait is polling for. */
    if (!link->gate && has_input(link, link->socket))
        link_wake(link);
    pthread_mutex_unlock(&link->lock);
    return ok;
}

/* ZAP (ZeroMQ RFC 27): version, request id, domain, address, routing id, mechanism, and for CURVE the client's key. */
static void answer_gate(struct link *link)
{
    enum { REQUEST_ID = 1, MECHANISM = 5, KEY = 6, FRAMES = 7, FRAME_BYTES = 256 };
    while (has_input(link, link->gate)) {
        char frames[FRAMES + 1][FRAME_BYTES];
        int sizes[FRAMES + 1] = {0};
        size_t count = 0;
        do {
            size_t at = MIN_OF(count, (size_t)FRAMES);
            sizes[at] = link->api.zmq_recv(link->gate, frames[at], FRAME_BYTES, ZMQ_DONTWAIT);
            count++;
        } while (get_int(link, link->gate, ZMQ_RCVMORE));
        bool admits = count == FRAMES && sizes[MECHANISM] == 5 && !memcmp(frames[MECHANISM], "CURVE", 5) &&
                      sizes[KEY] == KEY_BYTES && !memcmp(frames[KEY], link->worker_key, KEY_BYTES);
        link->refusals += !admits;
        send_frame(link, link->gate, "1.0", 3, ZMQ_SNDMORE);
        send_frame(link, link->gate, frames[REQUEST_ID], (size_t)MIN_OF(MAX_OF(sizes[REQUEST_ID], 0), FRAME_BYTES),
                   ZMQ_SNDMORE);
        send_frame(link, link->gate, admits ? "200" : "400", 3, ZMQ_SNDMORE);
        for (int empty = 3; empty; empty--) /* status text, user id, metadata */
            send_frame(link, link->gate, "", 0, empty > 1 ? ZMQ_SNDMORE : 0);
    }
}

static bool next_frame(struct link *link)
{
    return link->api.zmq_msg_recv(&link->frame, link->socket, ZMQ_DONTWAIT) >= 0;
}

/* Leaves the message's last frame in `link->frame`. */
static enum arrival take_frames(struct link *link, route *from)
{
    bool is_sound = true;
    *from = 0;
    if (!next_frame(link))
        return ARRIVED_NOTHING;
    if (link->gate) {
        /* Routing ids that libzmq makes are a zero and four more bytes. A peer may not choose its own. */
        const uint8_t *id = link->api.zmq_msg_data(&link->frame);
        if ((is_sound = link->api.zmq_msg_size(&link->frame) == ROUTE_BYTES && !id[0]))
            memcpy(from, id + 1, sizeof *from);
        is_sound &= next_frame(link);
    }
    while (link->api.zmq_msg_more(&link->frame) && next_frame(link))
        is_sound = false;
    return is_sound ? ARRIVED_MESSAGE : ARRIVED_MALFORMED;
}

enum arrival link_receive(struct link *link, route *from, struct message *message)
{
    arena_reset(link->incoming);
    pthread_mutex_lock(&link->lock);
    enum arrival arrival = take_frames(link, from);
    pthread_mutex_unlock(&link->lock);
    if (arrival == ARRIVED_MESSAGE && !message_decode(link->incoming, link->api.zmq_msg_data(&link->frame),
                                                      link->api.zmq_msg_size(&link->frame), message))
        return ARRIVED_MALFORMED;
    return arrival;
}

/* Not zmq_poll, which would hold the socket while it waits. */
void link_wait(struct link *link, int timeout_ms)
{
    if (link->gate)
        answer_gate(link);
    pthread_mutex_lock(&link->lock);
    bool is_ready = has_input(link, link->socket);
    struct pollfd fds[] = {{link->wake_fd, POLLIN},
                           {get_int(link, link->socket, ZMQ_FD), POLLIN},
                           {link->gate ? get_int(link, link->gate, ZMQ_FD) : -1, POLLIN}};
    pthread_mutex_unlock(&link->lock);
    if (!is_ready && poll(fds, COUNT_OF(fds), timeout_ms) > 0 && fds[0].revents)
        eventfd_read(link->wake_fd, &(eventfd_t){0});
}

void link_wake(struct link *link)
{
    eventfd_write(link->wake_fd, 1);
}

size_t link_refusals(const struct link *link)
{
    return link->refusals;
}

void link_linger(struct link *link, int timeout_ms)
{
    pthread_mutex_lock(&link->lock);
    set_int(link, link->socket, ZMQ_LINGER, timeout_ms);
    pthread_mutex_unlock(&link->lock);
}
