#include "recipes/communication/time_totals.h"

#include "base/aggregate.h"
#include "base/join.h"
#include "base/select.h"

static double quotient(double dividend, double divisor, rounding *round)
{
    return fabs(divisor) >= 1e-15 ? round(dividend / divisor, 4) : 0;
}

void add_quotient(struct table *table, const char *name, const char *dividend, const char *divisor, rounding *round)
{
    const double *above = table_reals(table, dividend), *below = table_reals(table, divisor);
    double *quotients = table_add_reals(table, name);
    for (size_t row = 0; row < table->row_count; row++)
        quotients[row] = quotient(above[row], below[row], round);
}

static void add_share(struct table *totals, const char *name, const char *part, rounding *round)
{
    const double *parts = table_reals(totals, part), *transits = table_reals(totals, "transit_time");
    double *shares = table_add_reals(totals, name);
    for (size_t row = 0; row < totals->row_count; row++)
        shares[row] = quotient(parts[row], parts[row] + transits[row], round);
}

struct table *time_totals(struct arena *arena, const struct table *times, const char *keys, rounding *round)
{
    struct table *totals =
        table_aggregate(arena, times, keys,
                        "elapsed_time=sum(elapsed_time), transit_time=sum(transit_time), wait_time=sum(wait_time), "
                        "synchronization_time=sum(synchronization_time), idle_time=sum(idle_time)");
    add_share(totals, "wait_time_ratio", "wait_time", round);
    add_share(totals, "synchronization_time_ratio", "synchronization_time", round);
    return totals;
}

struct table *band_totals(struct arena *arena, const struct table *bands, const char *keys, rounding *round)
{
    bands = table_drop_nulls(arena, bands, "band_type");
    struct groups transports = groups_find(arena, bands, arena_printf(arena, "%s, band_type", keys));
    struct table *rows = table_select(arena, bands, NULL);
    int64_t *transport = table_add_ints(rows, "transport");
    for (size_t row = 0; row < rows->row_count; row++)
        transport[row] = transports.of_row[row];

    /* An operator repeats its size and time in the row of each packet size. */
    const struct table *once =
        table_distinct(arena, table_select(arena, rows, "transport, hccl_op_name, transit_size, transit_time"),
                       "transport, hccl_op_name");
    struct table *traffic =
        table_aggregate(arena, once, "transport", "transit_size=sum(transit_size), transit_time=sum(transit_time)");
    add_quotient(traffic, "bandwidth", "transit_size", "transit_time", round);

    rows = table_drop_nulls(arena, rows, "package_size");
    struct groups sizes = groups_find(arena, rows, "transport, package_size");
    const struct table *packets =
        groups_aggregate(arena, &sizes, rows, arena_printf(arena, "%s, band_type, transport, package_size", keys),
                         "count=sum(count), total_duration=sum(total_duration)");
    return table_join(arena, packets, traffic, "transport", JOIN_INNER);
}
