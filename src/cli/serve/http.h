/* Serving a site on 127.0.0.1 with libmicrohttpd, with a thread for each connection. */
#pragma once

#include "cli/serve/exchange.h"

struct http;

/* A `*port` of 0 is replaced by a free one. NULL on failure. */
struct http *http_start(struct arena *arena, const struct site *site, uint16_t *port, struct error *error);
/* Returns once every request has ended. */
void http_stop(struct http *http);
