/* Hosts whose devices the diagnosis finds slow night after night, in any of the jobs. */
#pragma once

#include "coordinator/nightly/history.h"

enum { RECENT_NIGHTS = 14 };

struct slow_host {
    const char *uid, *name;
    int64_t slow_nights, seen_nights;
    const struct table *jobs;    /* `job` */
    const struct table *devices; /* `device`, `fault`, `nights` */
    struct phrase text;
};

struct slow_hosts {
    struct slow_host *items; /* the most nights first */
    size_t count;
};

struct slow_hosts slow_hosts_find(struct arena *arena, struct sql *history, const struct table *thresholds);
/* Adds an alert for each that has not had one since it became slow. */
void slow_hosts_alert(struct arena *arena, struct sql *history, struct slow_hosts hosts);
