/* op_summary_*.csv: a row for each kernel and each communication operator. */
#include "base/intervals.h"
#include "output/export/csv_cells.h"
#include "output/export/writers.h"
#include "profile/raw/metrics.h"
#include "profile/raw/order.h"

struct summary {
    struct sink *sink;
    const struct raw_capture *capture;
    bool has_kernels;
    bool has_mixed_cores;      /* and so subtasks; the chips with HWTS have neither */
    size_t shown_metric_count; /* with those worked out from the others */
    int cube_cycles, pipes[3]; /* places in `metrics`, or -1 */
    ROWS_OF(uint32_t, rows);   /* a task's number, or an operator's after those of all tasks */
    struct interval last;      /* the row before; its start is NULL_INT for the first */
};

static int find_metric(const struct raw_capture *capture, const char *name)
{
    for (size_t i = 0; i < capture->metrics.count; i++)
        if (text_is(raw_text(capture, capture->metrics.items[i].name), name))
            return (int)i;
    return -1;
}

/* Which figures can be worked out from the counters depends on the chip, whose names for them differ. */
static void find_extras(struct summary *summary)
{
    static const char *const PIPES[2][3] = {{"mte2_ratio", "mac_ratio", "vec_ratio"},
                                            {"mte2_exe_ratio", "mac_exe_ratio", "vec_exe_ratio"}};
    const struct raw_capture *capture = summary->capture;
    summary->cube_cycles = find_metric(capture, "aic_mac_ratio") >= 0 ? find_metric(capture, "aic_total_cycles")
                           : find_metric(capture, "mac_ratio") >= 0   ? find_metric(capture, "total_cycles")
                                                                      : -1;
    for (size_t i = 0; i < COUNT_OF(summary->pipes); i++)
        summary->pipes[i] = MAX_OF(find_metric(capture, PIPES[0][i]), find_metric(capture, PIPES[1][i]));
}

static void write_header(struct summary *summary)
{
    const struct raw_capture *capture = summary->capture;
    struct sink *sink = summary->sink;
    PUT(sink, "Device_id,Model ID,Task ID,Stream ID,Op Name,OP Type,OP State,Task Type,Task Start Time(us),"
              "Task Duration(us),Task Wait Time(us),");
    if (summary->has_kernels) {
        put_plain(sink, summary->has_mixed_cores ? "Block Num,Mix Block Num," : "Block Num,");
        PUT(sink, "HF32 Eligible,Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types,"
                  "Output Formats,");
    }
    put_plain(sink, summary->has_mixed_cores ? "Context ID," : "");
    for (size_t i = 0; summary->has_kernels && i < capture->metrics.count; i++) {
        if (!capture->metrics.items[i].header)
            continue;
        put_plain(sink, capture->metrics.items[i].header);
        PUT(sink, ",");
        summary->shown_metric_count++;
    }
    if (summary->shown_metric_count) {
        put_plain(sink, summary->pipes[0] >= 0 ? "memory_bound," : "");
        put_plain(sink, summary->cube_cycles >= 0 ? "cube_utilization(%)," : "");
        summary->shown_metric_count += (summary->pipes[0] >= 0) + (summary->cube_cycles >= 0);
    }
    end_row(sink);
}

static double in_microseconds(int64_t time_ns)
{
    int64_t whole_us = time_ns / 1000;
    return (double)whole_us + (double)(time_ns % 1000) / 1000;
}

/* As in msprof, the wait comes from microseconds in doubles, and so is good to a quarter of one. */
static void write_times(struct summary *summary, int64_t start_ns, int64_t end_ns)
{
    struct sink *sink = summary->sink;
    struct interval last = summary->last;
    TIME_CELL(sink, start_ns);
    DURATION_CELL(sink, end_ns - start_ns);
    if (last.start_ns != NULL_INT) {
        double wait_us =
            in_microseconds(start_ns) - in_microseconds(last.start_ns) - (double)(last.end_ns - last.start_ns) / 1000;
        put_rounded(sink, MAX_OF(wait_us, 0), 3);
        PUT(sink, "000,");
    } else {
        PUT(sink, "0,");
    }
    summary->last = (struct interval){start_ns, end_ns};
}

static void write_blanks(struct sink *sink, size_t count)
{
    while (count--)
        PUT(sink, "N/A,");
}

static void write_metrics(const struct summary *summary, const struct raw_task *task)
{
    const struct raw_capture *capture = summary->capture;
    const struct raw_setup *setup = &capture->devices.items[task->device].setup;
    struct sink *sink = summary->sink;
    double values[MOST_METRICS];
    metrics_of_task(capture, task, values);
    for (size_t i = 0; i < capture->metrics.count; i++) {
        if (!capture->metrics.items[i].header)
            continue;
        if (metric_is_cycles(&capture->metrics.items[i]) && values[i] < 0x1p63)
            put_int(sink, (int64_t)values[i]);
        else
            put_rounded(sink, values[i], 1);
        PUT(sink, ",");
    }
    double capacity =
        (double)setup->core_mhz * setup->cores[CORE_CUBE].count * (double)(task->end_ns - task->start_ns) / 1000;
    for (size_t i = 0; summary->pipes[0] >= 0 && i < COUNT_OF(summary->pipes); i++) /* as they were written */
        values[summary->pipes[i]] = round(values[summary->pipes[i]] * 1000) / 1000;
    double busiest = summary->pipes[0] < 0 ? 0 : MAX_OF(values[summary->pipes[1]], values[summary->pipes[2]]);
    if (summary->pipes[0] >= 0) {
        put_rounded(sink, busiest > 0 ? values[summary->pipes[0]] / busiest : 0, 1);
        PUT(sink, ",");
    }
    if (summary->cube_cycles >= 0) {
        bool is_idle = summary->pipes[1] >= 0 && values[summary->pipes[1]] == 0; /* the one core did only vector work */
        put_rounded(sink, capacity > 0 && !is_idle ? values[summary->cube_cycles] * 100 / capacity : 0, 3);
        PUT(sink, ",");
    }
}

static void write_kernel(struct summary *summary, const struct raw_task *task, const struct raw_kernel *kernel)
{
    static const int TENSOR_ORDER[] = {INPUT_SHAPES,  INPUT_TYPES,  INPUT_FORMATS,
                                       OUTPUT_SHAPES, OUTPUT_TYPES, OUTPUT_FORMATS};
    struct sink *sink = summary->sink;
    INT_CELL(sink, summary->capture->devices.items[task->device].id);
    INT_CELL(sink, launch_of(summary->capture, task)->model);
    INT_CELL(sink, key_task(task->key));
    INT_CELL(sink, key_stream(task->key));
    NAME_CELL(sink, kernel->name);
    NAME_CELL(sink, kernel->op_type);
    NAME_CELL(sink, kernel->state);
    NAME_CELL(sink, kernel->core_type);
    write_times(summary, task->start_ns, task->end_ns);
    INT_CELL(sink, kernel->blocks);
    if (summary->has_mixed_cores)
        INT_CELL(sink, kernel->mix_blocks);
    NAME_CELL(sink, kernel->hf32);
    for (size_t i = 0; i < COUNT_OF(TENSOR_ORDER); i++)
        NAME_CELL(sink, kernel->tensors[TENSOR_ORDER[i]]);
    if (key_context(task->key) == UINT32_MAX)
        write_blanks(sink, summary->has_mixed_cores);
    else
        INT_CELL(sink, key_context(task->key));
    if (task->has_counters && summary->shown_metric_count)
        write_metrics(summary, task);
    else
        write_blanks(sink, summary->shown_metric_count);
    end_row(sink);
}

static void write_operator(struct summary *summary, const struct raw_operator *op)
{
    size_t cells_after_blocks = summary->has_mixed_cores ? 9 : 7;
    const struct raw_call *call = &summary->capture->calls.items[op->call];
    struct sink *sink = summary->sink;
    INT_CELL(sink, call->device);
    INT_CELL(sink, call->model);
    write_blanks(sink, 2);
    NAME_CELL(sink, op->name);
    NAME_CELL(sink, call->type);
    PUT(sink, "N/A,COMMUNICATION,");
    write_times(summary, op->start_ns, op->end_ns);
    put_plain(sink, summary->has_kernels || summary->has_mixed_cores ? "0," : "");
    write_blanks(sink, summary->has_kernels ? cells_after_blocks + summary->shown_metric_count : 0);
    end_row(sink);
}

static bool is_summarised(const struct raw_capture *capture, const struct raw_kernel *kernel)
{
    const struct text *type = raw_text(capture, kernel->core_type);
    if (text_is(type, "COMMUNICATION"))
        return text_ends_with(raw_text(capture, kernel->name), "AivKernel");
    return !text_is(type, "WRITE_BACK") && !text_is(type, "INVALID") && !text_is(type, "HCCL_AI_CPU");
}

/* The device's kernels and operators, by start. */
static void list_device(struct summary *summary, const struct raw_device *device, const bool *is_wanted)
{
    const struct raw_capture *capture = summary->capture;
    struct arena *scratch = arena_temporary(summary->sink->arena);
    struct listed {
        int64_t start_ns;
        size_t row;
    } *ops = ARENA_ARRAY(scratch, struct listed, capture->operators.count), *end = ops;
    for (size_t i = 0; i < capture->operators.count; i++) {
        const struct raw_operator *op = &capture->operators.items[i];
        if (op->is_shown && !op->is_fused && capture->calls.items[op->call].device == device->id)
            *end++ = (struct listed){op->start_ns, capture->tasks.count + i};
    }
    sort_by_time(scratch, ops, (size_t)(end - ops), sizeof *ops);
    for (size_t i = 0; i <= device->task_count; i++) {
        const struct raw_task *task = i < device->task_count ? &capture->tasks.items[device->first_task + i] : NULL;
        for (; ops < end && (!task || ops->start_ns < task->start_ns); ops++)
            summary->rows.items[summary->rows.count++] = (uint32_t)ops->row;
        const struct raw_kernel *kernel = task ? kernel_of(capture, task) : NULL;
        if (kernel && is_wanted[kernel - capture->kernels.items])
            summary->rows.items[summary->rows.count++] = (uint32_t)(device->first_task + i);
    }
    arena_destroy(scratch);
}

static struct interval span_of_row(const struct raw_capture *capture, size_t row)
{
    if (row < capture->tasks.count)
        return (struct interval){capture->tasks.items[row].start_ns, capture->tasks.items[row].end_ns};
    const struct raw_operator *op = &capture->operators.items[row - capture->tasks.count];
    return (struct interval){op->start_ns, op->end_ns};
}

static void format_summary(struct sink *sink, const void *context, size_t first, size_t end)
{
    struct summary summary = *(const struct summary *)context;
    const struct raw_capture *capture = summary.capture;
    summary.sink = sink;
    summary.last = first ? span_of_row(capture, summary.rows.items[first - 1]) : (struct interval){NULL_INT};
    for (size_t i = first; i < end && sink_ready(sink); i++) {
        size_t row = summary.rows.items[i];
        if (row < capture->tasks.count)
            write_kernel(&summary, &capture->tasks.items[row], kernel_of(capture, &capture->tasks.items[row]));
        else
            write_operator(&summary, &capture->operators.items[row - capture->tasks.count]);
    }
}

void export_op_summary(struct sink *sink)
{
    const struct raw_capture *capture = sink->job->capture;
    struct summary summary = {sink, capture, capture->kernels.count > 0, !has_hwts(&capture->host)};
    find_extras(&summary);
    bool *is_wanted = ARENA_ARRAY(sink->arena, bool, capture->kernels.count);
    for (size_t i = 0; i < capture->kernels.count; i++)
        is_wanted[i] = is_summarised(capture, &capture->kernels.items[i]);
    summary.rows.items = ARENA_ARRAY(sink->arena, uint32_t, capture->tasks.count + capture->operators.count);
    for (size_t device = 0; device < capture->devices.count; device++)
        list_device(&summary, &capture->devices.items[device], is_wanted);
    if (summary.rows.count)
        write_header(&summary);
    sink_rows(sink, summary.rows.count, format_summary, &summary);
}
