/* Reads one trace into its tables on one thread, and prints the time, the rows and the memory as JSON. */
#include <stdio.h>

#include "base/machine.h"
#include "profile/text/timeline.h"

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: bench_trace trace_view.json\n", stderr);
        return 2;
    }
    struct reading reading = {arena_create(), 1};
    struct timeline timeline;
    struct error error;
    int64_t start_ns = clock_monotonic_ns();
    if (!timeline_read(&reading, (const char *[]){argv[1]}, 1, &timeline, &error))
        fatal("%s", error.message);
    int64_t scan_ns = clock_monotonic_ns() - start_ns;
    const struct table *tables[] = {timeline.framework, timeline.calls,       timeline.marks,
                                    timeline.tasks,     timeline.operators,   timeline.transfers,
                                    timeline.flows,     timeline.frequencies, timeline.threads};
    size_t kept_bytes = 0;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        kept_bytes += tables[i]->row_count * tables[i]->column_count * sizeof(union cell);
    printf("{\"scan_ns\": %lld, \"events\": %llu, \"calls\": %zu, \"kept_bytes\": %zu, \"peak_bytes\": %llu}\n",
           (long long)scan_ns, (unsigned long long)reading.counts.rows, timeline.calls->row_count, kept_bytes,
           (unsigned long long)machine_peak_memory_bytes());
    arena_destroy(reading.arena);
    return 0;
}
