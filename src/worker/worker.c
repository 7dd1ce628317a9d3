#include "worker/worker.h"

#include <time.h>

#include "base/interrupt.h"
#include "base/machine.h"
#include "worker/crew.h"

enum { MS_NS = 1000000, POLL_MS = 100, FAREWELL_MS = 500, LEAST_REDIAL_MS = 1000 };

enum ending { GOES_ON, ENDS_WELL, ENDS_BADLY, ENDS_FOR_A_NEW_KEY };

struct session {
    const struct worker_options *options;
    struct arena *scratch;
    struct ticket ticket;
    struct link *link;
    struct crew *crew;
    int64_t number, timeout_ns, heard_ns, spoke_ns, dialled_ns;
    bool was_welcomed;
};

static bool read_ticket(struct arena *arena, const struct worker_options *options, struct ticket *ticket,
                        struct error *error)
{
    bool ok = options->key_file
                  ? ticket_load(arena, options->key_file, ticket, error)
                  : ticket_parse(arena, options->key, ticket, error) || error_prefix(error, TICKET_VARIABLE);
    if (options->address)
        ticket->address = options->address;
    return ok;
}

/* Workers are often started together with the coordinator, which writes the file. */
static bool await_ticket(struct arena *arena, struct session *session, struct error *error)
{
    while (!read_ticket(arena, session->options, &session->ticket, error)) {
        if (error->kind != ERROR_LACKING || clock_monotonic_ns() - session->heard_ns > session->timeout_ns ||
            !interrupt_check(error))
            return false;
        nanosleep(&(struct timespec){.tv_nsec = POLL_MS * MS_NS / 4}, NULL);
    }
    return true;
}

/* The file that we read may have been left by a coordinator that was killed. */
static bool has_new_ticket(const struct session *session)
{
    struct ticket ticket;
    struct error ignored;
    bool is_new = !session->was_welcomed && read_ticket(session->scratch, session->options, &ticket, &ignored) &&
                  strcmp(ticket.server_public, session->ticket.server_public) != 0;
    arena_reset(session->scratch);
    return is_new;
}

static void say_hello(struct session *session)
{
    crew_forget(session->crew);
    link_send(session->link, 0,
              &(struct message){SAY_HELLO, ++session->number, PROTOCOL_VERSION,
                                (int64_t)session->options->resources.threads, .text = session->options->node,
                                .bytes = MC_VERSION, .size = strlen(MC_VERSION)});
}

static enum ending give_up(struct session *session, const struct error *error)
{
    const char *reason = error->kind == ERROR_INTERRUPTED ? NULL : error->message;
    link_send(session->link, 0, &(struct message){SAY_BYE, session->number, .text = reason});
    link_linger(session->link, session->was_welcomed ? FAREWELL_MS : 0);
    return ENDS_BADLY;
}

static enum ending take_message(struct session *session, const struct message *message, struct error *error)
{
    session->heard_ns = clock_monotonic_ns();
    if (message->type == SAY_BYE && message->text)
        error_set(error, "the coordinator sent this worker away: %s", message->text);
    if (message->type == SAY_BYE)
        return message->text ? ENDS_BADLY : ENDS_WELL;
    if (message->session != session->number)
        return GOES_ON;
    if (message->type == SAY_WELCOME) {
        session->was_welcomed = true;
        session->timeout_ns = MIN_OF(message->timeout_ms, (int64_t)INT32_MAX) * MS_NS;
    } else if (message->type == SAY_RESET) {
        say_hello(session);
    } else if (message->type != SAY_HEARTBEAT && !crew_take(session->crew, message, error)) {
        return give_up(session, error);
    }
    return GOES_ON;
}

/* libzmq would never mend a link that it has given up, and waits 30 s for a handshake that has stalled. */
static bool mend_link(struct session *session, bool is_broken, int64_t now_ns, struct error *error)
{
    int64_t age_ns = now_ns - session->dialled_ns;
    bool is_unanswered = session->heard_ns <= session->dialled_ns && age_ns > session->timeout_ns / 3;
    if ((!is_broken && !is_unanswered) || age_ns < (int64_t)LEAST_REDIAL_MS * MS_NS)
        return true;
    session->dialled_ns = now_ns;
    if (!link_reconnect(session->link, &session->ticket, error))
        return false;
    say_hello(session);
    return true;
}

static enum ending keep_time(struct session *session, struct error *error)
{
    int64_t now_ns = clock_monotonic_ns();
    if (!interrupt_check(error))
        return give_up(session, error);
    if (now_ns - session->heard_ns > session->timeout_ns) {
        error_set(error,
                  session->was_welcomed ? "the coordinator at %s has been silent for %lld s, so this worker stops"
                                        : "no answer from a coordinator at %s in %lld s. Check that it is running, "
                                          "that the key is this run's, and that no firewall is in the way",
                  session->ticket.address, (long long)(session->timeout_ns / MS_NS / 1000));
        return ENDS_BADLY;
    }
    if (now_ns - session->spoke_ns < heartbeat_interval_ns(session->was_welcomed ? session->timeout_ns : 0))
        return GOES_ON;
    session->spoke_ns = now_ns;
    bool is_sent = link_send(session->link, 0, &(struct message){SAY_HEARTBEAT, session->number});
    if (!mend_link(session, !is_sent, now_ns, error))
        return ENDS_BADLY;
    return has_new_ticket(session) ? ENDS_FOR_A_NEW_KEY : GOES_ON;
}

static enum ending serve(struct session *session, struct error *error)
{
    enum ending ending = GOES_ON;
    say_hello(session);
    session->spoke_ns = session->dialled_ns = clock_monotonic_ns();
    while (ending == GOES_ON) {
        struct message message;
        route from;
        link_wait(session->link, POLL_MS);
        for (enum arrival arrival; ending == GOES_ON && (arrival = link_receive(session->link, &from, &message));) {
            if (arrival == ARRIVED_MALFORMED)
                error_set(error, "the coordinator sent a malformed message");
            ending = arrival == ARRIVED_MESSAGE ? take_message(session, &message, error) : give_up(session, error);
        }
        ending = ending == GOES_ON ? keep_time(session, error) : ending;
    }
    return ending;
}

bool worker_run(const struct worker_options *options, bool *is_busy, struct error *error)
{
    struct session session = {options, .timeout_ns = options->timeout_ns, .heard_ns = clock_monotonic_ns()};
    enum ending ending = ENDS_FOR_A_NEW_KEY;
    *is_busy = false;
    while (ending == ENDS_FOR_A_NEW_KEY) {
        struct arena *arena = arena_create();
        session.scratch = arena_child(arena);
        ending = ENDS_BADLY;
        if (await_ticket(arena, &session, error) && (session.link = link_connect(arena, &session.ticket, error)) &&
            (session.crew =
                 crew_create(session.link, options->recipe_path, &options->roots, &options->resources, error))) {
            ending = serve(&session, error);
            if ((*is_busy = !crew_destroy(session.crew)))
                break;
        }
        arena_destroy(arena);
    }
    return ending == ENDS_WELL;
}
