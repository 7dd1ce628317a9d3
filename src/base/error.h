/* One error value, filled where a failure happens and given context by each layer above. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum error_kind {
    ERROR_FAILED,     /* something is damaged, or an operation did not work */
    ERROR_USAGE,      /* the user asked for something that makes no sense for this input */
    ERROR_LACKING,    /* the input is sound, but does not hold what is needed */
    ERROR_INTERRUPTED /* a signal asked us to stop */
};

struct error {
    enum error_kind kind;
    char message[2048];
};

/* These all return false, so that `return error_set(...)` reports and fails in one line. */
bool error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);
bool error_set_kind(struct error *error, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3);
/* Appends ": " and the system's text for `number`. */
bool error_errno(struct error *error, int number, const char *format, ...) PRINTF_LIKE(3);
/* Puts "CONTEXT: " before the message, and keeps the kind. */
bool error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* For exhausted memory and for mistakes in our own code: prints, and exits with 1. Earlier output stays whole. */
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1);
