/* The one shape of finding: what and where, evidence, root cause, actions, expected gain.
 *
 * Call findings_start in a first round with no map, so that bad flags are refused early. Then:
 *
 *     if (findings_check(findings, "diagnose.slow_kernels", NULL, worst, where)) {
 *         struct finding *finding = findings_add(findings, "slow_compute", summary, root_cause);
 *         finding_evidence(finding, "diagnose.slow_kernels", worst, "sum(duration) / ...", "TASK.startNs, endNs");
 *         finding_action(finding, &DRAIN);
 *     }
 *     findings_publish(findings, VERDICT, TITLE);
 */
#pragma once

#include "recipes/diagnosis/thresholds.h"
#include "recipes/diagnosis/verdict.h"
#include "recipes/reducer.h"

/* For the start of a recipe's flags. */
// clang-format off
#define FINDING_FLAGS \
    {"lang", FLAG_CHOICE, "en|zh", NULL, "The language of the findings (default: the locale's)"}, \
    {"thresholds", FLAG_PATH, "FILE", NULL, "A JSON file that overrides thresholds"}
// clang-format on

enum level { LEVEL_HIGH, LEVEL_MEDIUM, LEVEL_LOW };
enum gain_basis { GAIN_UNKNOWN, GAIN_DERIVED, GAIN_RULE_OF_THUMB };

struct evidence {
    struct phrase label;
    double value;
    enum unit unit;
    const char *threshold; /* its name; NULL for a plain fact */
    const char *formula, *source;
    int64_t rank, start_ns, end_ns; /* where a timeline shows it, on that rank's clock; NULL_INT if nowhere */
};

/* Most of one is a row in a table of data. */
struct action {
    const char *name;
    enum level priority;
    struct phrase text, verify, risk;
    const char *example; /* code or a command; may be NULL */
    enum gain_basis basis;
    double least_gain_ns, most_gain_ns; /* for a mean step; ignored if the basis is unknown */
};

/* What is not set is null in the tables. */
struct finding {
    struct findings *owner;
    const char *cause;  /* for programs, such as "host_stall" */
    const char *detail; /* for programs, such as "gc" */
    const char *scope;  /* such as a phase or a run */
    enum level severity;
    struct phrase summary, root_cause;
    struct rank_set ranks, steps; /* no steps means all of them */
    const char **hosts;           /* none, or one for each of `ranks`; likewise `devices` */
    int64_t *devices;
    double score;                                      /* 0 to 100 */
    double saving_ns, saving_share, npu_hours_per_day; /* for a mean step */
    struct evidence *evidence;
    struct action *actions;
    size_t evidence_count, action_count;
};

struct check {
    const char *threshold, *scope;
    double value; /* NaN if the data cannot tell */
    struct phrase note;
};

struct figure {
    const char *name, *scope;
    struct phrase label;
    double value;
    enum unit unit;
};

struct findings {
    struct arena *arena;
    struct reducer *reducer;
    const struct table *thresholds;
    struct verdict verdict; /* its language is set at the start, and its tables by findings_publish */
    struct finding **items;
    struct check *checks;
    struct figure *figures;
    size_t count, check_count, figure_count;
};

/* Reads FINDING_FLAGS. NULL, with the reducer's error set, if the thresholds' file is not right. */
struct findings *findings_start(struct reducer *reducer);

/* Records how near the worst case came, and returns whether it crossed. `scope` may be NULL, and `where` no text. */
bool findings_check(struct findings *findings, const char *threshold, const char *scope, double worst,
                    struct phrase where);
/* Records that the data cannot tell, and what to capture so that it can. */
void findings_cannot_check(struct findings *findings, const char *threshold, const char *scope, struct phrase advice);
void findings_figure(struct findings *findings, struct figure figure);
void findings_section(struct findings *findings, struct phrase title, struct phrase text, const struct table *table);

struct finding *findings_add(struct findings *findings, const char *cause, struct phrase summary,
                             struct phrase root_cause);
/* The pointers that these return last until the next call for the same finding. */
struct evidence *finding_evidence(struct finding *finding, const char *threshold, double value, const char *formula,
                                  const char *source);
struct evidence *finding_fact(struct finding *finding, struct phrase label, double value, enum unit unit,
                              const char *formula, const char *source);
struct action *finding_action(struct finding *finding, const struct action *action);

/* Orders the findings, costliest first and then by severity, and hands them to the writers. */
void findings_publish(struct findings *findings, const struct result_spec specs[VERDICT_TABLES], struct phrase title);
