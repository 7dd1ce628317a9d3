#include "base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

/* The program's only global state: a signal handler takes no argument. */
static atomic_int pending;

static void note_signal(int number)
{
    atomic_store(&pending, number);
}

void interrupt_install(void)
{
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESETHAND | SA_RESTART}, old;
    for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS; i++)
        if (!sigaction(SIGNALS[i], NULL, &old) && old.sa_handler != SIG_IGN) /* nohup ignores SIGHUP */
            sigaction(SIGNALS[i], &action, NULL);
    signal(SIGXFSZ, SIG_IGN); /* so that a file size limit is an error with a message */
}

int interrupt_pending(void)
{
    return atomic_load_explicit(&pending, memory_order_relaxed);
}

bool interrupt_check(struct error *error)
{
    return !interrupt_pending() || error_set_kind(error, ERROR_INTERRUPTED, "interrupted");
}

void interrupt_reraise(void)
{
    if (interrupt_pending()) {
        signal(interrupt_pending(), SIG_DFL);
        raise(interrupt_pending());
    }
}
