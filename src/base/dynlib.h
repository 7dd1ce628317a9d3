/* Loading a large library only in the runs that use it. Linking libzmq, libarchive or libcurl would add milliseconds
 * to every start, which is much of a small run.
 *
 *     #define ZMQ_FUNCTIONS(X) X(zmq_ctx_new) X(zmq_socket)
 *     struct zmq { ZMQ_FUNCTIONS(DYNLIB_POINTER) };
 *     static const char *const NAMES[] = {ZMQ_FUNCTIONS(DYNLIB_NAME) NULL};
 *     dynlib_load((const char *[]){"libzmq.so.5", NULL}, NAMES, &zmq, error) */
#pragma once

#include "base/error.h"

#define DYNLIB_POINTER(function) __typeof__(function) *function; /* NOLINT(bugprone-macro-parentheses) */
#define DYNLIB_NAME(function) #function,

/* Opens the first of `files` that exists, for good, and fills `pointers` in the order of `names`. */
bool dynlib_load(const char *const *files, const char *const *names, void *pointers, struct error *error);
