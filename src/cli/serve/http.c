#include "cli/serve/http.h"

#include <errno.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/dynlib.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X(MHD_start_daemon) X(MHD_stop_daemon) X(MHD_lookup_connection_value) X(MHD_create_response_from_buffer) \
    X(MHD_create_response_from_fd64) X(MHD_add_response_header) X(MHD_queue_response) X(MHD_destroy_response)
/* clang-format on */

#if MHD_VERSION < 0x00097002
typedef int verdict;
#else
typedef enum MHD_Result verdict;
#endif

enum { MOST_CONNECTIONS = 128, IDLE_S = 120, CONNECTION_BYTES = 256 << 10 };

static const char *const HEADERS[][2] = {
    {"Cache-Control", "no-store"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"}, /* the page's address holds the token */
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Content-Security-Policy", "frame-ancestors 'none'; connect-src 'self'; form-action 'none'; base-uri 'none'"},
};

struct http {
    struct {
        FUNCTIONS(DYNLIB_POINTER)
    } lib;
    const struct site *site;
    struct MHD_Daemon *daemon;
};

struct call {
    struct exchange exchange;
    const char *target;
    bool has_begun;
};

/* The only place where the target is seen as it was sent: the library's decoding would end a name at %00. */
static void *open_call(void *context, const char *target, struct MHD_Connection *connection)
{
    (void)connection;
    struct arena *arena = arena_create();
    struct call *call = ARENA_NEW(arena, struct call);
    *call = (struct call){{((struct http *)context)->site, {arena}}, arena_strdup(arena, target ? target : "")};
    return call;
}

static void close_call(void *context, struct MHD_Connection *connection, void **state,
                       enum MHD_RequestTerminationCode reason)
{
    (void)context, (void)connection, (void)reason;
    struct call *call = *state;
    if (call) {
        exchange_end(&call->exchange);
        arena_destroy(call->exchange.reply.arena);
    }
    *state = NULL;
}

static struct MHD_Response *response_of(const struct http *http, struct reply *reply)
{
    if (reply->file) {
        struct stat status;
        int fd = open(reply->file, O_RDONLY | O_CLOEXEC);
        struct MHD_Response *response =
            fd < 0 || fstat(fd, &status) ? NULL : http->lib.MHD_create_response_from_fd64((uint64_t)status.st_size, fd);
        if (response)
            return response; /* which closes the file */
        reply_refuse(reply, REFUSE_FAILED, "cannot read %s: %s", path_name(reply->file), strerror(errno));
        if (fd >= 0)
            close(fd);
    }
    /* The bytes last until close_call, which comes after they were sent. */
    return http->lib.MHD_create_response_from_buffer(reply->size, (void *)reply->bytes, MHD_RESPMEM_PERSISTENT);
}

static verdict send_reply(const struct http *http, struct MHD_Connection *connection, struct reply *reply)
{
    struct MHD_Response *response = response_of(http, reply);
    if (!response)
        return MHD_NO;
    const char *const own[][2] = {{"Content-Type", reply->type},
                                  {"Allow", reply->allow},
                                  {"WWW-Authenticate", reply->status == MHD_HTTP_UNAUTHORIZED ? "Bearer" : NULL}};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (own[i][1])
            http->lib.MHD_add_response_header(response, own[i][0], own[i][1]);
    for (size_t i = 0; i < COUNT_OF(HEADERS); i++)
        http->lib.MHD_add_response_header(response, HEADERS[i][0], HEADERS[i][1]);
    verdict queued = http->lib.MHD_queue_response(connection, reply->status, response);
    http->lib.MHD_destroy_response(response);
    return queued;
}

static const char *header(const struct http *http, struct MHD_Connection *connection, const char *name)
{
    return http->lib.MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* Called after the head, for each part of the body, and after the body. An answer at the first call closes the
 * connection without reading the body, and none may be given for a part. */
static verdict handle(void *context, struct MHD_Connection *connection, const char *decoded_path, const char *method,
                      const char *version, const char *bytes, size_t *size, void **state)
{
    (void)decoded_path, (void)version;
    const struct http *http = context;
    struct call *call = *state;
    if (!call->has_begun) {
        call->has_begun = true;
        struct head head = {method,
                            call->target,
                            header(http, connection, "Host"),
                            header(http, connection, "Origin"),
                            header(http, connection, "Authorization"),
                            header(http, connection, "Accept"),
                            header(http, connection, "Content-Length"),
                            header(http, connection, "Transfer-Encoding")};
        if (exchange_begin(&call->exchange, &head))
            return MHD_YES;
    } else if (call->exchange.reply.status) {
        return MHD_NO; /* the answer could not be queued, as when the server stops */
    } else if (*size) {
        bool goes_on = exchange_receive(&call->exchange, bytes, *size);
        *size = 0;
        return goes_on ? MHD_YES : MHD_NO;
    } else {
        exchange_answer(&call->exchange);
    }
    return send_reply(http, connection, &call->exchange.reply);
}

/* Our own socket, since the library does not say why it could not bind one. */
static int listen_on(uint16_t *port, struct error *error)
{
    struct sockaddr_in address = {AF_INET, htons(*port), {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && !setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) &&
        !bind(fd, (struct sockaddr *)&address, size) && !listen(fd, MOST_CONNECTIONS) &&
        !getsockname(fd, (struct sockaddr *)&address, &size)) {
        *port = ntohs(address.sin_port);
        return fd;
    }
    error_errno(error, errno, "cannot listen on 127.0.0.1:%u", *port);
    if (fd >= 0)
        close(fd);
    return -1;
}

struct http *http_start(struct arena *arena, const struct site *site, uint16_t *port, struct error *error)
{
    static const char *const NAMES[] = {FUNCTIONS(DYNLIB_NAME) NULL};
    struct http *http = ARENA_NEW(arena, struct http);
    int fd;
    if (!dynlib_load((const char *[]){"libmicrohttpd.so.12", NULL}, NAMES, &http->lib, error) ||
        (fd = listen_on(port, error)) < 0)
        return NULL;
    signal(SIGPIPE, SIG_IGN); /* older versions do not keep it from sendfile */
    http->site = site;
    http->daemon = http->lib.MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_POLL | MHD_USE_ITC, 0, NULL, NULL,
        handle, http, MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_URI_LOG_CALLBACK, open_call, http,
        MHD_OPTION_NOTIFY_COMPLETED, close_call, http, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_S, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
        MHD_OPTION_END);
    if (!http->daemon)
        error_set(error, "libmicrohttpd cannot start");
    return http->daemon ? http : NULL;
}

void http_stop(struct http *http)
{
    http->lib.MHD_stop_daemon(http->daemon);
}
