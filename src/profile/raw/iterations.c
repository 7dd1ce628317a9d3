#include "profile/raw/iterations.h"

#include "profile/raw/order.h"

/* How many iterations of one graph can be under way at once. */
enum { MOST_OPEN = 64 };

struct tracer {
    struct arena *arena, *scratch;
    const struct raw_setup *setup;
    struct step_trace trace;

    /* Of the iteration at hand, whose rows are the last in `trace`, and lack what only its end tells. */
    enum { OUTSIDE, RUNNING, BETWEEN } state;
    uint32_t index;
    int64_t start_ns;
    size_t first_iteration, first_stretch;
    struct keymap open; /* by kind and stream: the stretch that has begun */
};

/* The next iteration may begin before this one has ended. Each point goes to the earliest iteration that has not yet
 * got that far. The place of a point becomes that of its iteration, or 0 if it has none. */
static void untangle(struct arena *scratch, struct trace_point *points, size_t count)
{
    struct pass {
        uint16_t first_tag, last_tag;
    } *passes = ARENA_ARRAY(scratch, struct pass, count);
    size_t first = 0, end = 0;
    for (struct trace_point *point = points; point < points + count; point++) {
        size_t at = end > MOST_OPEN ? MAX_OF(first, end - MOST_OPEN) : first;
        if (point->tag == TAG_MODEL_END) { /* it closes all up to the graph's next start */
            for (size_t starts = 0; first < end && (starts += passes[first].first_tag == TAG_MODEL_START) < 2;)
                first++;
            point->place = 2 * first + 1;
            continue;
        }
        if (point->tag >= TAG_FIRST_FETCH) {
            at = first < end ? end - 1 : end;
        } else if (point->tag >= TAG_FIRST_REDUCE) {
            while (at < end && passes[at].last_tag == TAG_ITERATION_END)
                at++;
        } else {
            while (at < end && passes[at].last_tag >= point->tag)
                at++;
            if (at == end)
                passes[end++].first_tag = point->tag;
            passes[at].last_tag = point->tag;
        }
        point->place = at < end ? 2 * at + 2 : 0;
    }
    sort_by_time(scratch, points, count, sizeof *points);
}

static void drop_unfinished(struct tracer *tracer)
{
    tracer->trace.iterations.count = tracer->first_iteration;
    tracer->trace.stretches.count = tracer->first_stretch;
}

static void end_iteration(struct tracer *tracer, int64_t end_ns)
{
    struct step_trace *trace = &tracer->trace;
    for (; tracer->first_iteration < trace->iterations.count; tracer->first_iteration++) {
        trace->iterations.items[tracer->first_iteration].start_ns = tracer->start_ns;
        trace->iterations.items[tracer->first_iteration].end_ns = end_ns;
    }
    tracer->first_stretch = trace->stretches.count;
    tracer->start_ns = end_ns;
    tracer->index++;
}

static void add_stretch(struct tracer *tracer, const struct trace_point *point, int64_t time_ns)
{
    struct step_trace *trace = &tracer->trace;
    bool is_fetch = point->tag >= TAG_FIRST_FETCH;
    uint32_t *open = keymap_at(&tracer->open, (uint64_t)point->model << 32 | (uint64_t)point->stream << 1 | is_fetch);
    if (point->tag % 2 == 0)
        *open = (uint32_t)ARENA_PUSH(tracer->arena, trace->stretches.items, trace->stretches.count,
                                     (struct traced_stretch){time_ns, -1, point->model, tracer->index, is_fetch});
    else if (*open >= tracer->first_stretch && *open < trace->stretches.count)
        trace->stretches.items[*open].end_ns = time_ns;
}

/* A graph that loops ends an iteration with each TAG_ITERATION_END; one that does not, with its own end. */
static void take_point(struct tracer *tracer, const struct trace_point *point)
{
    struct step_trace *trace = &tracer->trace;
    int64_t time_ns = raw_clock_ns(&tracer->setup->clock, point->time);
    if (point->tag == TAG_MODEL_START && tracer->state != RUNNING) {
        tracer->start_ns = time_ns;
        tracer->state = RUNNING;
    } else if (tracer->state == OUTSIDE) {
        return;
    } else if (point->tag == TAG_ITERATION_END || (point->tag == TAG_MODEL_END && tracer->state == RUNNING)) {
        end_iteration(tracer, time_ns);
        tracer->state = point->tag == TAG_MODEL_END ? OUTSIDE : BETWEEN;
    } else if (point->tag == TAG_FORWARD_START) {
        ARENA_PUSH(tracer->arena, trace->iterations.items, trace->iterations.count,
                   (struct raw_iteration){.forward_ns = time_ns, .model = point->model, .index = tracer->index});
    } else if (point->tag == TAG_BACKWARD_END && trace->iterations.count > tracer->first_iteration) {
        trace->iterations.items[trace->iterations.count - 1].backward_ns = time_ns;
    } else if (point->tag >= TAG_FIRST_REDUCE) {
        add_stretch(tracer, point, time_ns);
    }
}

static void trace_graph(struct tracer *tracer, struct trace_point *points, size_t count)
{
    untangle(tracer->scratch, points, count);
    tracer->state = OUTSIDE;
    tracer->index = 1;
    for (size_t i = 0; i < count; i++)
        if (points[i].place)
            take_point(tracer, &points[i]);
    drop_unfinished(tracer);
}

/* The points are by time. A step is two of them with one index. */
static void add_marked_steps(struct tracer *tracer, const struct trace_point *points, size_t count)
{
    struct keymap starts = {tracer->scratch};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *start = keymap_at(&starts, points[i].index);
        if (points[i].tag == TAG_STEP_END && *start != NO_ROW)
            ARENA_PUSH(tracer->arena, tracer->trace.iterations.items, tracer->trace.iterations.count,
                       (struct raw_iteration){raw_clock_ns(&tracer->setup->clock, points[i].time),
                                              raw_clock_ns(&tracer->setup->clock, points[*start].time),
                                              .model = points[*start].model, .index = points[i].index});
        *start = points[i].tag == TAG_STEP_START ? i : NO_ROW;
    }
}

/* The wait for data lasts from the last end of any iteration to the start of the forward pass. */
static void find_waits(struct raw_iteration *iterations, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t low = 0, high = i;
        while (low < high) {
            if (iterations[(low + high) / 2].end_ns < iterations[i].forward_ns)
                low = (low + high) / 2 + 1;
            else
                high = (low + high) / 2;
        }
        iterations[i].wait_ns = low ? iterations[i].forward_ns - iterations[low - 1].end_ns : 0;
    }
}

struct step_trace iterations_find(struct arena *arena, const struct raw_setup *setup, struct trace_point *points,
                                  size_t count)
{
    static const uint64_t MARKED = (uint64_t)UINT32_MAX + 2;
    struct arena *scratch = arena_temporary(arena);
    struct tracer tracer = {arena, scratch, setup, .open.arena = scratch};
    for (size_t i = 0; i < count; i++)
        points[i].place = points[i].time;
    sort_by_time(scratch, points, count, sizeof *points);
    for (size_t i = 0; i < count; i++)
        points[i].place = points[i].tag >= TAG_STEP_START ? MARKED : (uint64_t)points[i].model + 1;
    sort_by_time(scratch, points, count, sizeof *points);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && points[end].place == points[first].place)
            end++;
        if (points[first].place == MARKED)
            add_marked_steps(&tracer, points + first, end - first);
        else
            trace_graph(&tracer, points + first, end - first);
    }
    struct step_trace trace = tracer.trace;
    sort_by_time(scratch, trace.iterations.items, trace.iterations.count, sizeof *trace.iterations.items);
    find_waits(trace.iterations.items, trace.iterations.count);
    arena_destroy(scratch);
    return trace;
}
