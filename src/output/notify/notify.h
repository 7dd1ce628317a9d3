/* Telling people and programs what a run found: webhooks, and a command of the user's. See docs/notifications.md.
 * No error from here holds a channel's address, secret or command, so errors may be logged and stored. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

enum channel_kind { CHANNEL_JSON, CHANNEL_SLACK, CHANNEL_FEISHU, CHANNEL_DINGTALK, CHANNEL_WECOM, CHANNEL_COMMAND };
/* In that order, with a NULL at the end. */
extern const char *const CHANNEL_KINDS[];

struct channel {
    enum channel_kind kind;
    const char *url;     /* of a webhook */
    const char *secret;  /* signs what goes to json, feishu and dingtalk; NULL for no signature */
    const char *command; /* for /bin/sh, which gets the notice on standard input and in variables */
    int64_t attempts;    /* from 1 to 10 */
    double backoff_s;    /* the wait before the second attempt; it doubles with each further one */
    double timeout_s;    /* of one attempt */
};
#define CHANNEL_DEFAULTS ((struct channel){.attempts = 3, .backoff_s = 2, .timeout_s = 30})

/* All is plain text of any length and any bytes: each channel escapes and shortens it as its service needs. */
struct notice {
    const char *id;      /* the same each time that this notice is sent, so that a receiver can drop a repeat */
    const char *title;   /* one line */
    const char *text;    /* what matters most comes first, since a chat service may get only the start */
    const char *link;    /* the report's address or path, which is kept when the text is cut; or NULL */
    const char *details; /* a JSON object, for the json webhook and the command; or NULL */
};

/* Checks the settings without sending. On failure `*field` is the name of the member at fault, such as "url". */
bool channel_check(const struct channel *channel, const char **field, struct error *error);

/* True once the receiver has accepted the notice. A failure that may pass is retried; a plain refusal is not. */
bool notify_send(const struct channel *channel, const struct notice *notice, struct error *error);
