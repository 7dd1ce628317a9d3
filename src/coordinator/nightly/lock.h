/* One writer at a time in an output folder, from any number of hosts.
 *
 * A byte-range lock does it where the mount passes those to the server, and ends with its process. But NFS with nolock
 * or local_lock, and Lustre with localflock, grant it on each host alone. So the holder also keeps a lease: a symbolic
 * link, whose creation is atomic on NFS, that names it and that it touches as long as it lives. */
#pragma once

#include "base/arena.h"

enum { LEASE_S = 300 };

struct folder_lock;

/* Creates the folder. Does not wait: NULL, with an error that names the holder, if it is taken. Ends with the arena. */
struct folder_lock *lock_take(struct arena *arena, const char *folder, struct error *error);
/* False if this process stood still for so long that another took over. Ask before each change. */
bool lock_is_held(const struct folder_lock *lock, struct error *error);
