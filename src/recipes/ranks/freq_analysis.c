/* freq_analysis: the ranks whose AI cores ran below full speed, and for how long. */
#include "base/aggregate.h"
#include "base/select.h"
#include "base/sort.h"
#include "recipes/timed_events.h"

/* What the peer's tables take for full speed and for idling, whatever the chip. */
#define PEER_FULL "[1800]"
#define PEER_IDLE "[800, 1800]"

enum { SHOWN = 5 };

static const struct flag FLAGS[] = {
    {"full_mhz", FLAG_INT, "MHZ", NULL, "The AI cores' full speed (default: the highest that most ranks reach)",
     .least = 1},
    {"idle_mhz", FLAG_INT, "MHZ", "800", "The speed to which an idle device drops", .least = 1},
    {0},
};

static const struct need SAMPLES = {"AICORE_FREQ", "MHz=freq, timestampNs?, deviceId?"};

static const struct result_spec IDLE_RANKS = {"FreeFrequencyRanks", "free_frequency_ranks.csv",
                                              "The ranks that ran at 800 and 1800 MHz only, so were idle at times."};
static const struct result_spec ODD_RANKS = {"AbnormalFrequencyRanks", "abnormal_frequency_ranks.csv",
                                             "The other ranks that did not stay at 1800 MHz."};
static const struct result_spec TIMES = {
    "FrequencyTimes",
    "frequency_times.csv",
    "How long each rank ran at each frequency, judged by this cluster's full speed.",
    {CHART_LINE, "Rank", "DurationNs", "MHz"}};

/* A sample holds until the device's next one; the last holds until the chosen step ends. */
static bool map(struct mapper *mapper)
{
    struct arena *arena = mapper->arena;
    struct interval step;
    if (!map_step(mapper, &step))
        return false;
    bool is_whole = mapper->job->step_id == EVERY_STEP;
    struct table *samples =
        table_sort(arena, table_drop_nulls(arena, map_read(mapper, &SAMPLES), "MHz"), "deviceId, timestampNs");
    const int64_t *times = table_ints(samples, "timestampNs"), *devices = table_ints(samples, "deviceId");
    int64_t *durations = table_add_ints(samples, "DurationNs");
    bool *keep = ARENA_ARRAY(arena, bool, samples->row_count);
    for (size_t row = 0; row < samples->row_count; row++) {
        bool has_next = row + 1 < samples->row_count && devices[row + 1] == devices[row] && times[row + 1] >= 0;
        int64_t until_ns = has_next ? times[row + 1] : is_whole ? times[row] : step.end_ns;
        __int128 ns = (__int128)MIN_OF(until_ns, step.end_ns) - MAX_OF(times[row], step.start_ns);
        durations[row] = times[row] < 0 || ns < 0 || ns > DAY_NS ? 0 : (int64_t)ns;
        keep[row] = is_whole || durations[row] || (times[row] >= step.start_ns && times[row] < step.end_ns);
    }
    struct table *totals =
        table_aggregate(arena, table_filter(arena, samples, keep), "MHz", "DurationNs=sum(DurationNs)");
    if (!totals->row_count)
        return map_lacks(mapper, "AICORE_FREQ has no frequency%s", is_whole ? "" : " for the chosen step");
    const int64_t *ns = table_ints(totals, "DurationNs");
    int64_t all_ns = table_ints(table_aggregate(arena, totals, NULL, "ns=sum(DurationNs)"), "ns")[0];
    double *shares = table_add_reals(totals, "Share(%)");
    for (size_t row = 0; all_ns && row < totals->row_count; row++)
        shares[row] = (double)ns[row] / (double)all_ns * 100;
    table_add_constant(totals, "Rank", INT(mapper->rank));
    map_emit(mapper, "times", table_sort(arena, totals, "MHz"));
    return true;
}

static void classify_like_peer(struct reducer *reducer, const struct table *times)
{
    struct arena *arena = reducer->arena;
    struct groups ranks = groups_find(arena, times, "Rank");
    const struct text **lists = groups_join_cells(arena, &ranks, table_column(times, "MHz"), ", ");
    struct table *idle = table_new(arena, "idle", "rankId, aicoreFrequency:text");
    struct table *odd = table_new(arena, "odd", "rankId, aicoreFrequency:text");
    for (size_t i = 0; i < ranks.count; i++) {
        const struct text *list = text_printf(arena, "[%s]", lists[i]->chars);
        if (!text_is(list, PEER_FULL))
            TABLE_APPEND(text_is(list, PEER_IDLE) ? idle : odd, INT(table_ints(times, "Rank")[ranks.first_row[i]]),
                         TEXT(list));
    }
    reduce_result(reducer, &IDLE_RANKS, idle);
    reduce_result(reducer, &ODD_RANKS, odd);
}

static int64_t full_speed(const struct reducer *reducer, const struct table *times)
{
    struct arena *arena = reducer->arena;
    if (settings_given(reducer->flags, "full_mhz"))
        return settings_int(reducer->flags, "full_mhz");
    const struct table *peaks = table_aggregate(arena, times, "Rank", "MHz=max(MHz)");
    peaks = table_aggregate(arena, peaks, "MHz", "ranks=size(Rank)");
    return table_ints(table_top(arena, peaks, "-ranks, -MHz", 1), "MHz")[0];
}

static bool say_state(struct reducer *reducer, const struct table *times, const char *state, const char *what)
{
    struct arena *arena = reducer->arena;
    const struct table *rows = table_where(arena, times, "State", text_is, state);
    const struct table *ranks =
        table_aggregate(arena, rows, "Rank", "MHz=min(MHz), ns=sum(DurationNs), share=sum(share)");
    ranks = table_select(arena, ranks, "Rank, Lowest MHz=MHz, ForNs=ns, Share(%)=share");
    if (ranks->row_count)
        reduce_say(reducer, table_top(arena, ranks, "-ForNs, Rank", SHOWN), "%zu of %zu ranks %s:", ranks->row_count,
                   reducer->ranks.count, what);
    return ranks->row_count > 0;
}

static bool reduce(struct reducer *reducer)
{
    struct arena *arena = reducer->arena;
    struct table *times = reduce_gather(reducer, "times");
    classify_like_peer(reducer, times);
    int64_t full_mhz = full_speed(reducer, times), idle_mhz = settings_int(reducer->flags, "idle_mhz");
    const struct text *full = text_of(arena, "full"), *idle = text_of(arena, "idle"), *low = text_of(arena, "reduced");
    const int64_t *mhz = table_ints(times, "MHz");
    const struct text **states = table_add_texts(times, "State");
    for (size_t row = 0; row < times->row_count; row++)
        states[row] = mhz[row] == idle_mhz ? idle : mhz[row] >= full_mhz ? full : low;
    reduce_result(reducer, &TIMES, table_select(arena, times, "Rank, MHz, State, DurationNs, Share(%)"));

    times = table_select(arena, times, "Rank, MHz, State, DurationNs, share=Share(%)");
    if (!say_state(reducer, times, "reduced",
                   arena_printf(arena, "fell below %lld MHz without being idle", (long long)full_mhz)))
        reduce_say(reducer, NULL, "No rank fell below %lld MHz, except when idle.", (long long)full_mhz);
    say_state(reducer, times, "idle", "idled long enough to slow the clock");
    return true;
}

const struct recipe freq_analysis_recipe = {
    .name = "freq_analysis",
    .question = "Which ranks' AI cores ran below full speed, and for how long?",
    .version = 1,
    .folder = "FreqAnalysis",
    .flags = FLAGS,
    .results = {&IDLE_RANKS, &ODD_RANKS, &TIMES},
    .rounds = {{{&SAMPLES}, map, reduce}},
};
