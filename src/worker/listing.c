#include "worker/listing.h"

#include "base/overlap.h"
#include "profile/identity.h"
#include "worker/orders.h"

/* With paths of at most PATH_MAX, a page always fits a chunk. */
enum { LOCATIONS_A_PAGE = 12, MOST_NOTES = 8 };

struct inquiry {
    struct location *locations;
    const struct roots *roots;
    const char *scratch_folder;
    struct arena **arenas;
};

/* The coordinator cannot open these ranks, so all that it would look up in them is looked up here. */
static void identify(void *context, size_t index, size_t thread)
{
    const struct inquiry *inquiry = context;
    struct location *location = &inquiry->locations[index];
    struct arena *arena = inquiry->arenas[thread];
    struct error error;
    if (!roots_admit_rank(arena, inquiry->roots, location, &error)) {
        location->problem = arena_strdup(arena, error.message);
        return;
    }
    if (!location->has_rank_id)
        identity_complete(arena, location, inquiry->scratch_folder);
    location->world_size = identity_world_size(location, inquiry->scratch_folder);
    identity_devices(arena, location, inquiry->scratch_folder);
}

/* The search resolved its root, perhaps differently on each node. The coordinator knows only the path that it sent. */
static void rebase(struct arena *arena, struct location *location, const char *resolved, const char *asked)
{
    const char **paths[] = {&location->path, &location->database, &location->analysis};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (*paths[i] && path_below(*paths[i], resolved))
            *paths[i] = path_join(arena, asked, path_below(*paths[i], resolved));
}

static void send_pages(struct arena *arena, const struct search *search, page_sink *sink, void *context)
{
    size_t first = 0;
    do {
        size_t count = MIN_OF(search->count - first, (size_t)LOCATIONS_A_PAGE);
        size_t note_count = first ? 0 : MIN_OF(search->note_count, (size_t)MOST_NOTES);
        struct wire wire;
        wire_init(&wire, arena);
        wire_array(&wire, 2);
        wire_array(&wire, count);
        for (size_t i = 0; i < count; i++)
            location_write(&wire, &search->locations[first++]);
        wire_array(&wire, note_count);
        for (size_t i = 0; i < note_count; i++)
            wire_string(&wire, search->notes[i]);
        sink(context, wire.buffer.bytes, wire.buffer.size, first == search->count);
    } while (first < search->count);
}

const char *listing_make(struct arena *arena, const char *path, const struct roots *roots,
                         const struct resources *resources, page_sink *sink, void *context)
{
    struct error error;
    struct search search = {0};
    if (!roots_admit(arena, roots, path, &error))
        return arena_strdup(arena, error.message);
    const char *resolved = path_resolve(arena, path);
    if (resolved && !path_exists(path_join(arena, resolved, ".")))
        return arena_printf(arena, "%s is not a folder", path);
    if (resolved && !search_profiles(arena, path, resources->threads, &search, &error))
        return arena_strdup(arena, error.message);
    if (resolved && strcmp(search.root, resolved) != 0)
        return arena_printf(arena, "%s is inside a rank's folder", path);
    for (size_t i = 0; i < search.run_count; i++)
        ARENA_PUSH(arena, search.locations, search.count, search.runs[i]);
    size_t most = overlap_most_threads(resources->threads);
    struct inquiry inquiry = {search.locations, roots, resources->scratch_folder,
                              ARENA_ARRAY(arena, struct arena *, most)};
    for (size_t thread = 0; thread < most; thread++)
        inquiry.arenas[thread] = arena_child(arena);
    for (size_t i = 0; i < search.count; i++)
        rebase(arena, &search.locations[i], resolved, path);
    overlap_for(resources->threads, most, search.count, identify, &inquiry);
    send_pages(arena, &search, sink, context);
    return NULL;
}

bool listing_parse(struct arena *arena, const char *bytes, size_t size, struct search *search)
{
    bool ok;
    struct arena *scratch = arena_create();
    struct wire_reader reader = wire_open(scratch, bytes, size, &ok);
    for (struct wire_reader locations = wire_read_array(&reader); ok && locations.left;) {
        struct location location = location_parse(arena, &locations);
        ok &= path_below(location.path, search->root) != NULL;
        ARENA_PUSH(arena, search->locations, search->count, location);
    }
    for (struct wire_reader notes = wire_read_array(&reader); notes.left;)
        ARENA_PUSH(arena, search->notes, search->note_count, wire_read_string(&notes, arena));
    arena_destroy(scratch);
    return ok;
}
