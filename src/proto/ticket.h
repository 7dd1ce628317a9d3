/* What admits a worker to one run: the coordinator's address and public key, and the workers' key pair. It is a secret,
 * so it travels in the environment or in a file that only its owner can read. */
#pragma once

#include "base/arena.h"

#define TICKET_VARIABLE "MSPROF_CLUSTER_KEY"

enum { KEY_CHARS = 40 }; /* Z85 */

struct ticket {
    const char *address; /* HOST:PORT */
    char server_public[KEY_CHARS + 1], worker_public[KEY_CHARS + 1], worker_secret[KEY_CHARS + 1];
};

/* One line. */
const char *ticket_format(struct arena *arena, const struct ticket *ticket);
bool ticket_parse(struct arena *arena, const char *line, struct ticket *ticket, struct error *error);

/* Appears whole, with mode 0600. It replaces an earlier key file, and no other kind of file. */
bool ticket_save(struct arena *arena, const struct ticket *ticket, const char *path, struct error *error);
/* Refuses a file that others can read. The error for an absent file is of kind ERROR_LACKING. */
bool ticket_load(struct arena *arena, const char *path, struct ticket *ticket, struct error *error);
