/* Finding ranks that lie on the nodes' own disks: each node's worker lists its own, and the listings are merged. */
#pragma once

#include "coordinator/hub.h"
#include "profile/search.h"

struct survey {
    struct arena *arena;
    const char *path;
    struct node_report *nodes; /* by the hub's numbers */
    size_t node_count;
    int64_t news_ns; /* when a node last joined or sent a page */
};

/* What a survey could not see. */
struct blind_spots {
    struct location *items; /* each with a `problem` */
    size_t count;
};

/* Asks the peer, unless its node has answered or is being asked. */
void survey_ask(struct survey *survey, struct hub *hub, struct peer *peer);
void survey_forget(struct survey *survey, const struct peer *peer);
/* Takes a LISTING. False if it is malformed. */
bool survey_take(struct survey *survey, const struct peer *peer, const struct message *message);
/* Whether at least `expected` nodes, and all that are known, have answered or never will. */
bool survey_is_complete(const struct survey *survey, const struct hub *hub, size_t expected);
/* A rank that several nodes list is one location, which all of them can see. */
void survey_merge(struct survey *survey, const struct hub *hub, size_t expected, struct search *search,
                  struct blind_spots *blind_spots);
