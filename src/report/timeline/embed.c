/* The page's timelines. The block "timelines" lists every rank, "timeline-R.0" holds the whole of rank R, and further
 * numbers hold its close-ups. */
#include "base/interrupt.h"
#include "base/join.h"
#include "base/paging.h"
#include "base/parallel.h"
#include "base/select.h"
#include "report/page/parts.h"
#include "report/timeline/close_ups.h"
#include "report/timeline/window.h"

/* While a rank is read, it takes up to about this many times the size of its files. */
enum { MEMORY_A_BYTE = 3 };

struct embedded {
    const struct location *location; /* NULL if the rank has no profile */
    struct close_ups close_ups;
    const char *problem;
    struct buffer blocks[1 + MOST_CLOSE_UPS];
    size_t block_count;
};

struct embedding {
    const struct report_request *request;
    struct embedded *ranks;
    struct arena *model; /* of the arenas that the ranks are read in */
    struct arena **kept; /* for each thread */
    size_t most_events;
};

static void keep(struct embedded *rank, struct arena *arena, struct buffer bytes)
{
    struct buffer *block = &rank->blocks[rank->block_count++];
    block->arena = arena;
    buffer_append(block, bytes.bytes, bytes.size);
}

/* A rank that must be thinned gives half of its marks to the close-ups. */
static void encode(struct arena *scratch, const struct timeline *timeline, size_t most_events, struct embedded *rank,
                   struct arena *kept)
{
    size_t count = timeline_event_count(timeline) > most_events ? rank->close_ups.count : 0;
    keep(rank, kept, timeline_window(scratch, timeline, ALL_TIME, count ? most_events / 2 : most_events));
    for (size_t i = 0; i < count; i++)
        keep(rank, kept, timeline_window(scratch, timeline, rank->close_ups.windows[i], most_events / 2 / count));
}

static void read_rank(void *context, size_t index, size_t thread)
{
    const struct embedding *self = context;
    const struct report_request *request = self->request;
    struct embedded *rank = &self->ranks[index];
    if (!rank->location || interrupt_pending())
        return;
    struct error error;
    struct arena *scratch = arena_temporary(self->model);
    const struct timeline *timeline = timeline_open(
        scratch, rank->location, request->job ? request->job->step_id : EVERY_STEP, request->scratch_folder, &error);
    if (timeline)
        encode(scratch, timeline, self->most_events, rank, self->kept[thread]);
    else
        rank->problem = arena_strdup(self->kept[thread], error.message);
    arena_destroy(scratch);
}

static struct embedded *read_ranks(const struct report_source *source)
{
    const struct report_request *request = source->request;
    struct rank_set wanted = source->timeline_ranks, present = capture_ranks(source->arena, request->capture);
    size_t events = request->timeline_events ? request->timeline_events : TIMELINE_EMBEDDED_EVENTS;
    struct embedding self = {request, ARENA_ZEROS(source->arena, struct embedded, wanted.count)};
    uint64_t largest_bytes = 1;
    size_t found = 0;
    for (size_t i = 0; i < wanted.count; i++) {
        size_t place = rank_set_index(present, wanted.items[i]);
        if (place == present.count)
            continue;
        self.ranks[i] = (struct embedded){&request->capture->ranks[place], close_ups_of(source, wanted.items[i])};
        largest_bytes = MAX_OF(largest_bytes, self.ranks[i].location->size_bytes);
        found++;
    }
    self.most_events = events / MAX_OF(found, (size_t)1);
    size_t threads = MIN_OF(request->threads, request->memory_bytes / MEMORY_A_BYTE / largest_bytes);
    threads = MAX_OF(MIN_OF(threads, wanted.count), 1);
    self.kept = ARENA_ARRAY(source->arena, struct arena *, threads);
    for (size_t thread = 0; thread < threads; thread++)
        self.kept[thread] = arena_child(source->arena);
    self.model = request->memory_bytes
                     ? overflowing_arena(source->arena, request->scratch_folder, request->memory_bytes)
                     : source->arena;
    parallel_for(threads, wanted.count, read_rank, &self);
    return self.ranks;
}

/* Rank, ClockOffsetNs, Finding and IsHealthy. */
static struct table *list_ranks(const struct report_source *source)
{
    struct arena *arena = source->arena;
    struct stored *stored = source->stored;
    struct table *ranks = table_new(arena, "ranks", "Rank, IsHealthy");
    const struct capture *capture = source->request->capture;
    /* Without a diagnosis, nothing says that the rank which stands in for a healthy one is healthy. */
    bool is_diagnosed = stored_has(stored, "DiagnoseRanks");
    for (size_t i = 0; capture && i < capture->rank_count; i++)
        TABLE_APPEND(ranks, INT(capture->ranks[i].rank),
                     INT(is_diagnosed && capture->ranks[i].rank == source->healthy_rank));
    const struct table *offsets = table_new(arena, "offsets", "Rank, ClockOffsetNs");
    const struct table *suspects = table_new(arena, "suspects", "Rank, Finding");
    if (is_diagnosed)
        offsets = stored_query(stored, "Rank, ClockOffsetNs", "SELECT Rank, ClockOffsetNs FROM DiagnoseRanks");
    if (stored_has(stored, "DiagnoseFindings"))
        suspects = stored_query(stored, "Rank, Finding",
                                "SELECT value, min(Finding) FROM DiagnoseFindings, json_each(Ranks) GROUP BY value");
    return table_join(arena, table_join(arena, ranks, offsets, "Rank", JOIN_LEFT), suspects, "Rank", JOIN_LEFT);
}

static void add_ranks(struct page *page, const struct report_source *source, const struct text **problems)
{
    struct arena *arena = source->arena;
    const struct embedded *ranks = read_ranks(source);
    struct rank_set absent = {0};
    for (size_t i = 0; i < source->timeline_ranks.count; i++) {
        long long rank = source->timeline_ranks.items[i];
        for (size_t block = 0; block < ranks[i].block_count; block++)
            page_add_bytes(page, arena_printf(arena, "timeline-%lld.%zu", rank, block), ranks[i].blocks[block].bytes,
                           ranks[i].blocks[block].size);
        if (!ranks[i].location) {
            ARENA_PUSH(arena, absent.items, absent.count, rank);
        } else if (ranks[i].problem) {
            problems[ranks[i].location - source->request->capture->ranks] = text_of(arena, ranks[i].problem);
            report_note(source, "the page has no timeline of rank %lld: %s", rank, ranks[i].problem);
        }
    }
    if (absent.count)
        report_note(source, "--timeline_ranks names %s, of which there is no profile", rank_set_format(arena, absent));
}

bool page_add_timelines(struct page *page, const struct report_source *source, struct error *error)
{
    const struct capture *capture = source->request->capture;
    if (capture ? capture->ranks[0].layout == LAYOUT_PYPTO : !source->timeline_ranks.count)
        return true;
    struct table *ranks = list_ranks(source);
    const struct text **problems = table_add_texts(ranks, "Problem");
    if (!capture && source->timeline_ranks.count)
        report_note(source, "the page has no timelines, which need the profiles: give -d their folder");
    else if (source->timeline_ranks.count)
        add_ranks(page, source, problems);
    page_add_table(page, "timelines", ranks);
    return interrupt_check(error);
}
