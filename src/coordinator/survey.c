#include "coordinator/survey.h"

#include <stdlib.h>

#include "base/machine.h"
#include "worker/listing.h"

struct node_report {
    const struct peer *asked;
    struct search found;
    const char *failure;
    bool is_done;
};

static struct node_report *report_of(struct survey *survey, size_t node)
{
    while (survey->node_count <= node)
        ARENA_PUSH(survey->arena, survey->nodes, survey->node_count, (struct node_report){0});
    return &survey->nodes[node];
}

void survey_ask(struct survey *survey, struct hub *hub, struct peer *peer)
{
    struct node_report *report = report_of(survey, peer->node);
    if (report->is_done || report->asked)
        return;
    /* A worker that dies at each try must not put the timeout off for ever. */
    survey->news_ns = report->found.root ? survey->news_ns : clock_monotonic_ns();
    *report = (struct node_report){peer, {survey->path}};
    hub_send(hub, peer, (struct message){SAY_LIST, .text = survey->path});
}

void survey_forget(struct survey *survey, const struct peer *peer)
{
    struct node_report *report = report_of(survey, peer->node);
    if (report->asked == peer)
        report->asked = NULL;
}

bool survey_take(struct survey *survey, const struct peer *peer, const struct message *message)
{
    struct node_report *report = report_of(survey, peer->node);
    if (report->asked != peer || report->is_done ||
        (!message->text && !listing_parse(survey->arena, message->bytes, message->size, &report->found)))
        return false;
    survey->news_ns = clock_monotonic_ns();
    report->failure = message->text ? arena_strdup(survey->arena, message->text) : NULL;
    report->is_done = message->is_last || message->text;
    return true;
}

bool survey_is_complete(const struct survey *survey, const struct hub *hub, size_t expected)
{
    for (size_t node = 0; node < hub_node_count(hub); node++)
        if (!(node < survey->node_count && survey->nodes[node].is_done) && !hub_has_given_up(hub, node))
            return false;
    return hub_node_count(hub) >= expected;
}

/* Nodes may well use the same folder name for different ranks. */
static int compare_sightings(const void *first, const void *second)
{
    const struct location *a = first, *b = second;
    int order = strcmp(a->path, b->path);
    order = order ? order : strcmp(a->host_uid ? a->host_uid : "", b->host_uid ? b->host_uid : "");
    const int64_t facts[][2] = {{a->rank, b->rank},
                                {a->device, b->device},
                                {a->stamp, b->stamp},
                                {(int64_t)a->size_bytes, (int64_t)b->size_bytes}};
    for (size_t i = 0; !order && i < COUNT_OF(facts); i++)
        order = (facts[i][0] > facts[i][1]) - (facts[i][0] < facts[i][1]);
    return order;
}

static void merge_sightings(struct arena *arena, struct search *search)
{
    size_t kept = 0;
    if (search->count)
        qsort(search->locations, search->count, sizeof *search->locations, compare_sightings);
    for (size_t i = 0; i < search->count; i++) {
        struct location *last = kept ? &search->locations[kept - 1] : NULL;
        if (last && !compare_sightings(last, &search->locations[i]))
            ARENA_PUSH(arena, last->nodes, last->node_count, search->locations[i].nodes[0]);
        else
            search->locations[kept++] = search->locations[i];
    }
    search->count = kept;
}

/* A listing has PyPTO's runs among the ranks. */
static void set_runs_apart(struct arena *arena, struct search *search)
{
    size_t kept = 0;
    for (size_t i = 0; i < search->count; i++) {
        if (search->locations[i].layout == LAYOUT_PYPTO)
            ARENA_PUSH(arena, search->runs, search->run_count, search->locations[i]);
        else
            search->locations[kept++] = search->locations[i];
    }
    search->count = kept;
}

static void add_blind_spot(struct arena *arena, struct blind_spots *spots, const char *path, const char *problem)
{
    ARENA_PUSH(arena, spots->items, spots->count, (struct location){.rank = -1, .path = path, .problem = problem});
}

void survey_merge(struct survey *survey, const struct hub *hub, size_t expected, struct search *search,
                  struct blind_spots *blind_spots)
{
    struct arena *arena = survey->arena;
    *search = (struct search){survey->path, .folder_count = 1};
    *blind_spots = (struct blind_spots){0};
    for (size_t node = 0; node < hub_node_count(hub); node++) {
        const struct node_report *report = report_of(survey, node);
        const char *name = hub_node_name(hub, node);
        if (!report->is_done || report->failure) {
            add_blind_spot(arena, blind_spots, arena_printf(arena, "%s:%s", name, survey->path),
                           report->failure ? arena_printf(arena, "node %s cannot list it: %s", name, report->failure)
                                           : arena_printf(arena, "node %s never answered", name));
            continue;
        }
        for (size_t i = 0; i < report->found.count; i++) {
            struct location location = report->found.locations[i];
            ARENA_PUSH(arena, location.nodes, location.node_count, node);
            ARENA_PUSH(arena, search->locations, search->count, location);
        }
        for (size_t i = 0; i < report->found.note_count; i++)
            ARENA_PUSH(arena, search->notes, search->note_count,
                       arena_printf(arena, "node %s: %s", name, report->found.notes[i]));
    }
    if (hub_node_count(hub) < expected)
        add_blind_spot(
            arena, blind_spots, survey->path,
            arena_printf(arena, "%zu of the %zu nodes never answered", expected - hub_node_count(hub), expected));
    merge_sightings(arena, search);
    set_runs_apart(arena, search);
}
