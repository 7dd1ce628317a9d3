/* api_statistic_*.csv, op_statistic_*.csv and communication_statistic_*.csv, which are summed as the rows pass. */
#include "base/sort.h"
#include "output/export/writers.h"

struct tally {
    name_id name;
    uint32_t kind; /* the level of an API call, or the core type of a kernel */
    uint16_t device;
    uint64_t count;
    double sum, least, greatest;
    double mean, squares; /* so far, and the squared distances from it: Welford's method */
};

struct tallies {
    struct keymap index;
    struct tally *items;
    size_t count;
};

static struct tally *tally_of(struct tallies *tallies, name_id name, uint32_t kind, uint16_t device)
{
    /* Tallies with the same name and kind follow each other, a device at a time. */
    uint32_t *number = keymap_at(&tallies->index, (uint64_t)name << 32 | kind);
    if (*number == NO_ROW || tallies->items[*number].device != device)
        *number = (uint32_t)ARENA_PUSH(tallies->index.arena, tallies->items, tallies->count,
                                       (struct tally){name, kind, device, .least = INFINITY, .greatest = -INFINITY});
    return &tallies->items[*number];
}

static void tally_add(struct tally *tally, double value)
{
    tally->count++;
    tally->sum += value;
    double distance = value - tally->mean;
    tally->mean += distance / (double)tally->count;
    tally->squares += distance * (value - tally->mean);
    tally->least = MIN_OF(tally->least, value);
    tally->greatest = MAX_OF(tally->greatest, value);
}

static const uint32_t *order_tallies(const struct sink *sink, const struct tallies *tallies, const char *keys)
{
    struct table *table = table_new(sink->arena, "tallies", "name:text, kind, sum:real");
    for (size_t i = 0; i < tallies->count; i++)
        TABLE_APPEND(table, TEXT(raw_text(sink->job->capture, tallies->items[i].name)), INT(tallies->items[i].kind),
                     REAL(tallies->items[i].sum));
    return table_order(sink->arena, table, keys);
}

static void put_figures(struct sink *sink, const double *figures, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        PUT(sink, ",");
        put_rounded(sink, figures[i], 0);
    }
    PUT(sink, "\n");
}

/* As in msprof, the variance is around the rounded mean. */
static double mean_of(const struct tally *tally)
{
    return round(tally->sum / (double)tally->count * 1000) / 1000;
}

void export_api_statistic(struct sink *sink)
{
    const struct raw_capture *capture = sink->job->capture;
    struct tallies tallies = {{sink->arena}};
    uint32_t *tally_of_label = ARENA_ARRAY(sink->arena, uint32_t, capture->labels.count);
    memset(tally_of_label, 0xff, capture->labels.count * sizeof *tally_of_label);
    for (size_t i = 0; i < capture->shown_apis.count; i++) {
        const struct raw_api *api = &capture->apis.items[capture->shown_apis.items[i]];
        const struct api_label *label = &capture->labels.items[api->label];
        if (tally_of_label[api->label] == NO_ROW) {
            const struct tally *tally = tally_of(&tallies, label->name, label->level, 0);
            tally_of_label[api->label] = (uint32_t)(tally - tallies.items);
        }
        tally_add(&tallies.items[tally_of_label[api->label]],
                  (double)(host_ns(capture, api->end) - host_ns(capture, api->begin)) / 1000);
    }
    if (tallies.count)
        PUT(sink, "Device_id,Level,API Name,Time(us),Count,Avg(us),Min(us),Max(us),Variance\n");
    const uint32_t *order = order_tallies(sink, &tallies, "name, kind");
    for (size_t i = 0; i < tallies.count && sink_ready(sink); i++) {
        const struct tally *tally = &tallies.items[order[i]];
        const char *level = enum_name(ENUM_API_TYPE, tally->kind);
        PUT(sink, "host,");
        put_plain(sink, level ? level : "");
        PUT(sink, ",");
        put_name(sink, tally->name);
        double count = (double)tally->count, variance = tally->squares / count + pow(tally->mean - mean_of(tally), 2);
        double figures[] = {tally->sum, count, mean_of(tally), tally->least, tally->greatest, variance};
        put_figures(sink, figures, COUNT_OF(figures));
    }
}

static bool is_listed(const struct raw_capture *capture, const struct tally *tally)
{
    const struct text *core_type = raw_text(capture, tally->kind);
    return tally->name != NAME_NONE && !text_is(core_type, "WRITE_BACK") && !text_is(core_type, "INVALID");
}

/* Largest first, each with its share of its device's total. The tallies are in nanoseconds. */
static void write_shares(struct sink *sink, const struct tallies *tallies, bool has_core_type)
{
    const struct raw_capture *capture = sink->job->capture;
    double *totals = ARENA_ZEROS(sink->arena, double, capture->devices.count);
    for (size_t i = 0; i < tallies->count; i++)
        totals[tallies->items[i].device] += tallies->items[i].sum;
    const uint32_t *order = order_tallies(sink, tallies, "-sum");
    bool has_header = false;
    for (size_t i = 0; !capture->host.is_level_0 && i < tallies->count && sink_ready(sink); i++) {
        const struct tally *tally = &tallies->items[order[i]];
        if (!is_listed(capture, tally))
            continue;
        if (!has_header) {
            put_plain(sink, has_core_type ? "Device_id,OP Type,Core Type," : "Device_id,OP Type,");
            PUT(sink, "Count,Total Time(us),Min Time(us),Avg Time(us),Max Time(us),Ratio(%)\n");
            has_header = true;
        }
        put_int(sink, capture->devices.items[tally->device].id);
        for (int cell = 0; cell <= has_core_type; cell++) {
            PUT(sink, ",");
            put_name(sink, cell ? tally->kind : tally->name);
        }
        double count = (double)tally->count, total = totals[tally->device];
        double figures[] = {count,
                            tally->sum / 1000,
                            tally->least / 1000,
                            tally->sum / count / 1000,
                            tally->greatest / 1000,
                            total > 0 ? tally->sum / total * 100 : 0};
        put_figures(sink, figures, COUNT_OF(figures));
    }
}

void export_op_statistic(struct sink *sink)
{
    const struct raw_capture *capture = sink->job->capture;
    struct tallies tallies = {{sink->arena}};
    for (size_t i = 0; i < capture->tasks.count; i++) {
        const struct raw_task *task = &capture->tasks.items[i];
        const struct raw_kernel *kernel = kernel_of(capture, task);
        const struct text *core_type = kernel ? raw_text(capture, kernel->core_type) : NULL;
        if (kernel && task->start_ns > capture->devices.items[task->device].setup.start_ns &&
            !text_is(core_type, "COMMUNICATION") && !text_is(core_type, "HCCL_AI_CPU"))
            tally_add(tally_of(&tallies, kernel->op_type, kernel->core_type, task->device), task->duration_ns);
    }
    write_shares(sink, &tallies, true);
}

void export_communication_statistic(struct sink *sink)
{
    const struct raw_capture *capture = sink->job->capture;
    struct tallies tallies = {{sink->arena}};
    for (size_t device = 0; device < capture->devices.count; device++) {
        for (size_t i = 0; i < capture->operators.count; i++) {
            const struct raw_operator *op = &capture->operators.items[i];
            const struct raw_call *call = &capture->calls.items[op->call];
            if (op->is_shown && !op->is_fused && call->device == capture->devices.items[device].id)
                tally_add(tally_of(&tallies, call->type, NAME_NONE, (uint16_t)device),
                          (double)(op->end_ns - op->start_ns));
        }
    }
    write_shares(sink, &tallies, false);
}
