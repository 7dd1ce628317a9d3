#include "recipes/bubble/figures.h"

#include "base/aggregate.h"
#include "base/number.h"
#include "base/select.h"

static const struct {
    const char *name, *kind_prefix;
} GROUPS[] = {{"all", "AI"}, {"AIC", "AIC"}, {"AIV", "AIV"}};

/* What must be passed for two, three, four and five stars. */
enum { STEPS = 4 };
static const double SHARE_OVER[STEPS] = {0.5, 0.6, 0.8, 0.9}, BUBBLES_UNDER[STEPS] = {0.2, 0.1, 0.05, 0.02};

/* The mean of three cores at 70% must not come out under 70%. */
static double settled(double share)
{
    return isfinite(share) ? round_like_python(share, 12) : NULL_REAL;
}

static double share_of(double part_us, double whole_us)
{
    const double noise_us = 1e-9;
    return whole_us > noise_us ? part_us / whole_us : NULL_REAL;
}

void cores_add_figures(struct table *cores)
{
    double *aicore_us = table_add_reals(cores, "AicoreUs"), *utilization = table_add_reals(cores, "Utilization");
    double *bubble_rate = table_add_reals(cores, "BubbleRate");
    const double *work_us = table_reals(cores, "WorkUs"), *wait_us = table_reals(cores, "WaitUs");
    const double *schedule_us = table_reals(cores, "ScheduleWaitUs");
    for (size_t row = 0; row < cores->row_count; row++) {
        if (!text_starts_with(table_texts(cores, "Kind")[row], GROUPS[ALL_CORES].kind_prefix))
            continue;
        aicore_us[row] = MAX_OF(work_us[row] - wait_us[row], 0);
        utilization[row] = share_of(aicore_us[row], work_us[row]);
        bubble_rate[row] = share_of(schedule_us[row], aicore_us[row] + schedule_us[row]);
    }
}

struct table *cores_of_group(struct arena *arena, const struct table *cores, enum core_group group)
{
    return table_where(arena, cores, "Kind", text_starts_with, GROUPS[group].kind_prefix);
}

static double overall(const struct table *cores, const char *function, const char *column)
{
    if (!cores->row_count)
        return NULL_REAL;
    const char *output = arena_printf(cores->arena, "value=%s(%s)", function, column);
    return table_reals(table_aggregate(cores->arena, cores, NULL, output), "value")[0];
}

/* The deviation is the population's: these are all the cores that there are. */
static double balance_of(const struct table *cores)
{
    double mean_us = overall(cores, "mean", "AicoreUs"), squares = 0;
    if (!(mean_us > 0))
        return 1;
    for (size_t row = 0; row < cores->row_count; row++) {
        double off = table_reals(cores, "AicoreUs")[row] / mean_us - 1;
        squares += off * off;
    }
    return 1 - sqrt(squares / (double)cores->row_count);
}

struct table *cores_statistics(struct arena *arena, const struct table *cores)
{
    struct table *statistics =
        table_new(arena, "statistics",
                  "Cores:text, Count, IdleCount, MeanUtilization:real, LeastUtilization:real, "
                  "GreatestUtilization:real, MeanBubbleRate:real, LeastBubbleRate:real, GreatestBubbleRate:real, "
                  "Balance:real, MeanAicoreUs:real, GreatestAicoreUs:real, GreatestWorkUs:real, "
                  "GreatestScheduleWaitUs:real, GreatestPredecessorWaitUs:real");
    for (enum core_group group = 0; group < COUNT_OF(GROUPS); group++) {
        const struct table *own = cores_of_group(arena, cores, group);
        TABLE_APPEND(statistics, TEXT(text_of(arena, GROUPS[group].name)), INT(own->row_count),
                     INT(table_between(arena, own, "Tasks", 0, 0)->row_count),
                     REAL(settled(overall(own, "mean", "Utilization"))), REAL(overall(own, "min", "Utilization")),
                     REAL(overall(own, "max", "Utilization")), REAL(settled(overall(own, "mean", "BubbleRate"))),
                     REAL(overall(own, "min", "BubbleRate")), REAL(overall(own, "max", "BubbleRate")),
                     REAL(group == ALL_CORES ? NULL_REAL : settled(balance_of(own))),
                     REAL(overall(own, "mean", "AicoreUs")), REAL(overall(own, "max", "AicoreUs")),
                     REAL(overall(own, "max", "WorkUs")), REAL(overall(own, "max", "ScheduleWaitUs")),
                     REAL(overall(own, "max", "PredecessorWaitUs")));
    }
    return statistics;
}

enum core_group statistics_balanced_group(const struct table *statistics)
{
    bool uses_cubes = table_ints(statistics, "Count")[CUBE_CORES] > table_ints(statistics, "IdleCount")[CUBE_CORES];
    return uses_cubes ? CUBE_CORES : VECTOR_CORES;
}

static int stars_of(double share, const double limits[STEPS], bool more_is_better)
{
    int stars = 1;
    for (size_t i = 0; i < STEPS; i++)
        stars += more_is_better ? share > limits[i] : share < limits[i];
    return stars;
}

struct table *statistics_rate(struct arena *arena, const struct table *statistics)
{
    const double *balances = table_reals(statistics, "Balance");
    double utilization = table_reals(statistics, "MeanUtilization")[ALL_CORES];
    double bubble_rate = table_reals(statistics, "MeanBubbleRate")[ALL_CORES];
    double balance = balances[statistics_balanced_group(statistics)];
    int stars[] = {stars_of(utilization, SHARE_OVER, true), stars_of(bubble_rate, BUBBLES_UNDER, false),
                   stars_of(balance, SHARE_OVER, true)};
    struct table *run = table_new(arena, "run",
                                  "KernelUs:real, Utilization:real, BubbleRate:real, AicBalance:real, AivBalance:real, "
                                  "RatedBalance:real, AicPredecessorWaitUs:real, UtilizationStars, BubbleRateStars, "
                                  "BalanceStars, Stars");
    TABLE_APPEND(run, REAL(table_reals(statistics, "GreatestWorkUs")[ALL_CORES]), REAL(utilization), REAL(bubble_rate),
                 REAL(balances[CUBE_CORES]), REAL(balances[VECTOR_CORES]), REAL(balance),
                 REAL(table_reals(statistics, "GreatestPredecessorWaitUs")[CUBE_CORES]), INT(stars[0]), INT(stars[1]),
                 INT(stars[2]), INT(lround((stars[0] + stars[1] + stars[2]) / 3.0)));
    return run;
}
