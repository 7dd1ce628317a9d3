#include "coordinator/nightly/comparison.h"

#include <stdlib.h>

#include "base/aggregate.h"
#include "coordinator/nightly/texts.h"
#include "recipes/diagnosis/cluster/median.h"

enum { RUNS_FOR_NOISE = 30, FEWEST_FOR_NOISE = 5 };

static const struct {
    enum figure_id figure;
    const char *threshold;
} JUDGED[] = {{FIGURE_STEP, "nightly.regression"}, {FIGURE_BANDWIDTH, "nightly.bandwidth"}};

/* "2+" is a size of at least 2. Two such that differ are taken for a change, since nothing else would tell of one. */
static bool sizes_agree(const char *first, const char *second)
{
    char *first_end, *second_end;
    long long a = strtoll(first, &first_end, 10), b = strtoll(second, &second_end, 10);
    bool is_first_least = *first_end == '+', is_second_least = *second_end == '+';
    return is_first_least == is_second_least ? a == b : is_first_least ? a <= b : b <= a;
}

bool layouts_agree(struct arena *arena, const char *first, const char *second)
{
    const char *others = arena_printf(arena, " %s", second);
    for (char *rest = arena_strdup(arena, first), *size; (size = strsep(&rest, " "));) {
        const char *key = arena_printf(arena, " %s=", strsep(&size, "=")), *other = strstr(others, key);
        if (size && other && !sizes_agree(size, other + strlen(key)))
            return false;
    }
    return true;
}

/* The job's runs with figures that were captured before this one, newest first. */
static struct past_runs runs_before(struct arena *arena, struct sql *history, const struct past_run *run)
{
    return HISTORY_RUNS(
        arena, history,
        "job = ? AND layout NOT NULL AND (night, capturedAt, runId) < (?, ?, ?) AND" STANDING NEWEST_FIRST
        " LIMIT 1000",
        {SQL_TEXT(run->job), SQL_TEXT(run->night), SQL_TEXT(run->captured_at), SQL_INT(run->id)});
}

/* A run that did not state its world size is taken to have had that of the last run before it that did and that it
 * agrees with, or else it would pass for a run of any larger job. The runs are newest first. */
static const char *layout_then(struct arena *arena, struct past_runs runs, size_t place)
{
    const char *own = runs.items[place].layout;
    for (size_t i = place; i < MIN_OF(runs.count, place + RUNS_FOR_NOISE); i++)
        if (!strchr(runs.items[i].layout, '+') && layouts_agree(arena, runs.items[i].layout, own))
            return runs.items[i].layout;
    return own;
}

static struct past_runs of_layout(struct arena *arena, struct past_runs runs, const char *layout, size_t most)
{
    struct past_runs kept = {0};
    for (size_t i = 0; i < runs.count && kept.count < most; i++)
        if (layouts_agree(arena, runs.items[i].layout, layout) &&
            layouts_agree(arena, layout_then(arena, runs, i), layout))
            ARENA_PUSH(arena, kept.items, kept.count, runs.items[i]);
    return kept;
}

static struct past_runs just(struct arena *arena, const struct past_run *run)
{
    return (struct past_runs){arena_copy(arena, run, 1, sizeof *run), 1};
}

/* A column for each figure, and a row for each run. */
static struct table *list_figures(struct arena *arena, struct sql *history, struct past_runs runs)
{
    struct table *table = table_with_rows(arena, "figures", runs.count);
    for (size_t i = 0; i < KEY_FIGURE_COUNT; i++)
        table_add_reals(table, KEY_FIGURES[i].name);
    for (size_t row = 0; row < runs.count; row++) {
        struct key_figures figures = key_figures_of(arena, history, runs.items[row].id);
        for (size_t i = 0; i < KEY_FIGURE_COUNT; i++)
            table->columns[i].reals[row] = figures.of[i];
    }
    return table;
}

/* From the median distance to the median, which neither a bad night nor a lasting change blows up. The lower medians
 * are values of the runs themselves, and so never lie in the gap between two levels. */
static double noise_of(double *values, size_t count, double assumed)
{
    const double MAD_TO_DEVIATION = 1.4826;
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            values[known++] = values[i];
    double middle = lower_median(values, known);
    for (size_t i = 0; i < known; i++)
        values[i] = fabs(values[i] - middle);
    double measured = MAD_TO_DEVIATION * lower_median(values, known) / middle;
    return known < FEWEST_FOR_NOISE ? fmax(measured, assumed) : measured;
}

static struct comparison begin(struct arena *arena, struct sql *history, const struct table *thresholds,
                               const struct past_run *run, struct past_runs baseline, struct past_runs earlier)
{
    struct comparison self = {run, baseline, .after = key_figures_of(arena, history, run->id)};
    const struct table *before = list_figures(arena, history, baseline);
    const struct table *recent = list_figures(arena, history, of_layout(arena, earlier, run->layout, RUNS_FOR_NOISE));
    for (size_t i = 0; i < KEY_FIGURE_COUNT; i++) {
        const char *median = arena_printf(arena, "middle=median(%s)", KEY_FIGURES[i].name);
        self.before.of[i] =
            baseline.count ? table_reals(table_aggregate(arena, before, NULL, median), "middle")[0] : NULL_REAL;
        self.noise.of[i] =
            noise_of(recent->columns[i].reals, recent->row_count, threshold_value(thresholds, "nightly.assumed_noise"));
    }
    return self;
}

static struct phrase figure_phrase(struct arena *arena, const struct key_figures *figures, enum figure_id figure)
{
    return phrase_quantity(arena, figures->of[figure], KEY_FIGURES[figure].unit);
}

static void call_other_layout(struct arena *arena, struct comparison *self)
{
    self->verdict = "layout_changed";
    self->text = PHRASE_FILL(arena, TELL.other_layout, phrase_plain(self->baseline.items[0].layout),
                             phrase_plain(self->run->layout), figure_phrase(arena, &self->after, FIGURE_STEP),
                             figure_phrase(arena, &self->before, FIGURE_STEP));
}

/* All ranks share the step, but the other figures are means over whichever ranks were read. */
static void judge(struct arena *arena, struct sql *history, const struct table *thresholds, struct phrase against,
                  struct comparison *self)
{
    bool has_same_ranks = self->after.of[FIGURE_RANKS] == self->before.of[FIGURE_RANKS];
    for (size_t i = 0; i < COUNT_OF(JUDGED); i++) {
        enum figure_id figure = JUDGED[i].figure;
        double change = comparison_change(self, figure), noise = self->noise.of[figure];
        self->has_regressed[figure] = (has_same_ranks || figure == FIGURE_STEP) &&
                                      threshold_is_crossed(thresholds, JUDGED[i].threshold, 1 + change) &&
                                      fabs(change) > noise * threshold_value(thresholds, "nightly.noise");
        if (self->has_regressed[figure])
            self->text = phrase_then(
                arena, self->text,
                PHRASE_FILL(arena, TELL.regressed, KEY_FIGURES[figure].label, phrase_change(arena, change),
                            figure_phrase(arena, &self->before, figure), figure_phrase(arena, &self->after, figure),
                            against, PHRASE_FILL(arena, TELL.noise, phrase_quantity(arena, noise, UNIT_SHARE))));
    }
    self->verdict = self->text.in[ENGLISH] ? "regression" : "steady";
    self->text = self->text.in[ENGLISH]
                     ? phrase_then(arena, self->text, comparison_explain(arena, history, self))
                     : PHRASE_FILL(arena, TELL.steady, figure_phrase(arena, &self->after, FIGURE_STEP),
                                   phrase_change(arena, comparison_change(self, FIGURE_STEP)), against);
    if (!has_same_ranks)
        self->text = phrase_then(arena, self->text, TELL.fewer_ranks);
}

/* A job that goes back to a layout that it had before is compared with its runs of that layout. */
struct comparison comparison_with_baseline(struct arena *arena, struct sql *history, const struct nightly_job *job,
                                           const struct past_run *run)
{
    const struct past_run *pinned = history_baseline(arena, history, job);
    bool uses_pin = pinned && layouts_agree(arena, pinned->layout, run->layout);
    struct past_runs earlier = runs_before(arena, history, run);
    struct past_runs like =
        uses_pin ? just(arena, pinned) : of_layout(arena, earlier, run->layout, (size_t)job->recent_runs);
    struct past_runs baseline = like.count || !earlier.count ? like : just(arena, earlier.items);
    struct comparison self = begin(arena, history, job->thresholds, run, baseline, earlier);
    if (like.count) {
        judge(arena, history, job->thresholds,
              like.count > 1
                  ? PHRASE_FILL(arena, TELL.median_of, phrase_number(arena, (int64_t)like.count))
                  : PHRASE_FILL(arena, uses_pin ? TELL.pinned_run : TELL.one_run, phrase_plain(like.items[0].name)),
              &self);
    } else if (earlier.count) {
        call_other_layout(arena, &self);
    } else {
        self.verdict = "no_baseline";
        self.text = PHRASE_FILL(arena, TELL.no_baseline, figure_phrase(arena, &self.after, FIGURE_STEP));
    }
    if (pinned && !uses_pin)
        self.text = phrase_then(arena, self.text, PHRASE_FILL(arena, TELL.pin_set_aside, phrase_plain(pinned->name)));
    return self;
}

struct comparison comparison_of_two(struct arena *arena, struct sql *history, const struct table *thresholds,
                                    const struct past_run *earlier, const struct past_run *run)
{
    struct comparison self =
        begin(arena, history, thresholds, run, just(arena, earlier), runs_before(arena, history, run));
    const char *name =
        strcmp(earlier->job, run->job) ? arena_printf(arena, "%s/%s", earlier->job, earlier->name) : earlier->name;
    if (layouts_agree(arena, earlier->layout, run->layout))
        judge(arena, history, thresholds, PHRASE_FILL(arena, TELL.one_run, phrase_plain(name)), &self);
    else
        call_other_layout(arena, &self);
    if (!self.parts)
        comparison_explain(arena, history, &self);
    return self;
}
