/* A worker process: it connects to a coordinator, serves it until it says goodbye, and exits if it falls silent. */
#pragma once

#include "worker/roots.h"

struct worker_options {
    const char *node;     /* its name; workers with the same name see the same files */
    const char *address;  /* NULL for the one in the key */
    const char *key_file; /* NULL to use `key` */
    const char *key;
    int64_t timeout_ns; /* for the key file and the first answer. After that the coordinator's holds */
    struct roots roots;
    struct resources resources;
    const char *recipe_path;
};

/* Sets `*is_busy` if a thread is stuck in a shard. Then the process must end with _exit, and free nothing. */
bool worker_run(const struct worker_options *options, bool *is_busy, struct error *error);
