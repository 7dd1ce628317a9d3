#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Formats into a copy first, so that an argument may be the error's own message. */
static void fill(struct error *error, const char *suffix, const char *format, va_list arguments)
{
    char message[sizeof error->message];
    vsnprintf(message, sizeof message, format, arguments);
    size_t size = strlen(message);
    if (suffix)
        snprintf(message + size, sizeof message - size, ": %s", suffix);
    memcpy(error->message, message, sizeof message);
}

bool error_set(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fill(error, NULL, format, arguments);
    va_end(arguments);
    error->kind = ERROR_FAILED;
    return false;
}

bool error_set_kind(struct error *error, enum error_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fill(error, NULL, format, arguments);
    va_end(arguments);
    error->kind = kind;
    return false;
}

bool error_errno(struct error *error, int number, const char *format, ...)
{
    char buffer[128];
    va_list arguments;
    va_start(arguments, format);
    fill(error, strerror_r(number, buffer, sizeof buffer), format, arguments);
    va_end(arguments);
    error->kind = ERROR_FAILED;
    return false;
}

bool error_prefix(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fill(error, error->message, format, arguments);
    va_end(arguments);
    return false;
}

void fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("msprof-cluster: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(1);
}
