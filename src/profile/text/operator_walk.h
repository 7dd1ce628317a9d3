/* The frame that communication.json and communication_matrix.json share. A framework nests its operators by step and
 * by type ("p2p" or "collective"); msprof lists them at the top. An operator's key is NAME@GROUP. */
#pragma once

#include "profile/text/builder.h"
#include "profile/text/json_stream.h"

struct operator_walk {
    struct json_stream *json;
    struct text_pool *pool;
    const struct text *step, *type; /* NULL for msprof */
    const struct text *name, *group;
};

/* Reads the members of an operator's object, which has been entered. */
typedef void operator_reader(const struct operator_walk *walk, void *context);

/* The file's own totals are passed over. */
bool operators_walk(struct text_profile *profile, enum text_kind kind, operator_reader *read, void *context,
                    struct error *error);
