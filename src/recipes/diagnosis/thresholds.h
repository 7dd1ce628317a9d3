/* Every threshold of every analysis, with its reason, and the file that overrides them. */
#pragma once

#include "base/table.h"
#include "recipes/diagnosis/phrase.h"

enum { THRESHOLDS_FORMAT = 1 };

enum crossing { WHEN_ABOVE, WHEN_BELOW };

struct threshold {
    const char *name; /* MODE.WHAT */
    double value;
    enum unit unit;
    enum crossing crossing;
    struct phrase label; /* what is measured */
    struct phrase reason;
};

/* The defaults, in threshold_table.c. The list ends with one that has no name. */
extern const struct threshold THRESHOLDS[];

/* The values in force, as the columns `name` and `value`: a table, so that a reduce can send it to its maps.
 * `path` may be NULL. NULL, with a usage error, if the file is not right. */
struct table *thresholds_load(struct arena *arena, const char *path, struct error *error);
/* The same from the file's content: {"format": 1, "thresholds": {"diagnose.slow_kernels": 0.1}} */
struct table *thresholds_parse(struct arena *arena, const char *json, size_t size, struct error *error);
/* Applies an object of names and numbers, wherever in a file it stands. */
struct json_node;
bool thresholds_override(struct table *thresholds, const struct json_node *values, struct error *error);

/* With the value in force. An unknown name is fatal. */
struct threshold threshold_named(const struct table *thresholds, const char *name);
double threshold_value(const struct table *thresholds, const char *name);
/* False for NaN. */
bool threshold_is_crossed(const struct table *thresholds, const char *name, double value);
