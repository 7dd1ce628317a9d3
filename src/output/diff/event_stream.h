/* A JSON file as a series of events: the items of an array, or else its one value. */
#pragma once

#include "base/arena.h"

struct event_member {
    const char *key, *text; /* a string's content, a number as written, or other JSON in a canonical form */
    enum { MEMBER_STRING, MEMBER_NUMBER, MEMBER_OTHER } kind;
    bool is_argument; /* a member of "args" */
};

/* A value that is not an object with "ph" has the one member "value". */
struct event {
    struct event_member *members;
    size_t count;
};

/* The event is the visitor's to change, and is gone after the call. */
typedef void event_visitor(void *context, struct event *event);
bool events_visit(const char *text, size_t size, event_visitor *visit, void *context, struct error *error);
/* NULL if it has none. */
const struct event_member *event_member(const struct event *event, const char *key, bool is_argument);
