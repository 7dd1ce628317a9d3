#include "profile/pypto/bubble_log.h"

#include "base/aggregate.h"
#include "base/number.h"
#include "base/select.h"
#include "profile/text/lines.h"

enum time { WORK, WAIT, SCHEDULE_WAIT, PREDECESSOR_WAIT, TIMES };
static const char *const TIME_NAMES[TIMES] = {"Core Total Work Time", "Total Wait Time", "Wait Schedule Time",
                                              "Wait Predecessor Time"};

#define LONGEST_US 1e15
/* What three values that were printed to two places can be off by. */
#define ROUNDING_US 0.02

struct core {
    const struct text *name; /* NULL before the first */
    int64_t tasks;
    size_t line;
    double us[TIMES];
};

struct parser {
    struct arena *arena;
    struct input *input;
    struct bubble_log *log;
    struct core core;
    size_t line, unknown_count, first_unknown;
    bool lists_whole_kernel;
    const struct text *first_uneven, *first_negative;
};

/* What follows the prefix and any spaces; NULL if the text starts otherwise. */
static char *after(char *text, const char *prefix)
{
    size_t size = strlen(prefix);
    return text && !strncmp(text, prefix, size) ? text + size + strspn(text + size, " \t") : NULL;
}

static bool parse_time(struct parser *self, const char *text, double *us)
{
    size_t size = strlen(text);
    size -= size >= 2 && !strcmp(text + size - 2, "us") ? 2 : 0;
    return (number_parse_real(text, size, us) && fabs(*us) <= LONGEST_US) ||
           input_fail(self->input, "line %zu: \"%.40s\" is not a time in microseconds", self->line, text);
}

/* The digits up to a comma or the line's end. */
static bool parse_count(struct parser *self, const char *text, int64_t *count)
{
    size_t size = strspn(text, "0123456789");
    return ((!text[size] || text[size] == ',') && number_parse_int(text, size, count)) ||
           input_fail(self->input, "line %zu: \"%.40s\" is not a whole number", self->line, text);
}

/* AICPU_0 is no cube core. */
static const char *kind_of(const struct text *name)
{
    bool is_numbered = name->size > 4 && strspn(name->chars + 4, "0123456789") == name->size - 4;
    return is_numbered && text_starts_with(name, "AIC_")   ? "AIC"
           : is_numbered && text_starts_with(name, "AIV_") ? "AIV"
                                                           : "other";
}

static bool check_times(struct parser *self, const struct core *core)
{
    const double *us = core->us, slack_us = ROUNDING_US + 1e-9 * fabs(us[WORK]);
    if (us[WORK] < -slack_us || us[WAIT] > us[WORK] + slack_us)
        return input_fail(self->input, "line %zu: %s cannot have waited %g us of a work time of %g us", core->line,
                          core->name->chars, us[WAIT], us[WORK]);
    if (!self->first_uneven && fabs(us[WAIT] - us[SCHEDULE_WAIT] - us[PREDECESSOR_WAIT]) > slack_us)
        self->first_uneven = core->name;
    if (!self->first_negative && MIN_OF(us[SCHEDULE_WAIT], us[PREDECESSOR_WAIT]) < -slack_us)
        self->first_negative = core->name;
    return true;
}

static bool end_core(struct parser *self)
{
    const struct core *core = &self->core;
    if (!core->name)
        return true;
    const char *kind = kind_of(core->name);
    bool is_rated = strcmp(kind, "other") != 0;
    for (enum time time = 0; is_rated && time < TIMES; time++)
        if (isnan(core->us[time]))
            return input_fail(self->input, "line %zu: %s has no \"%s\" (was the log cut short?)", core->line,
                              core->name->chars, TIME_NAMES[time]);
    TABLE_APPEND(self->log->cores, TEXT(core->name), TEXT(text_of(self->arena, kind)), INT(core->tasks),
                 REAL(core->us[WORK]), REAL(core->us[WAIT]), REAL(core->us[SCHEDULE_WAIT]),
                 REAL(core->us[PREDECESSOR_WAIT]));
    return !is_rated || check_times(self, core);
}

/* [Fake Core_0] Execute task num:0, Fake Task: 5 */
static bool start_core(struct parser *self, char *line)
{
    char *close = strrchr(line, ']'), *count = after(after(close, "]"), "Execute task num:");
    if (!end_core(self))
        return false;
    if (!count)
        return input_fail(self->input, "line %zu: expected \"[CORE] Execute task num:N\"", self->line);
    self->core = (struct core){text_new(self->arena, line + 1, (size_t)(close - line - 1)),
                               0,
                               self->line,
                               {NULL_REAL, NULL_REAL, NULL_REAL, NULL_REAL}};
    self->lists_whole_kernel = false;
    return parse_count(self, count, &self->core.tasks);
}

static bool take_time(struct parser *self, enum time time, const char *value)
{
    if (!self->core.name || !isnan(self->core.us[time]))
        return input_fail(self->input, "line %zu: this \"%s\" belongs to no core", self->line, TIME_NAMES[time]);
    return parse_time(self, value, &self->core.us[time]);
}

/* 34, label:0-0-34-13-1(matmul), wait:    7.0. The label is the user's, and may hold anything. */
static bool take_task(struct parser *self, char *text)
{
    static const char WAIT_MARK[] = ", wait:";
    char *label = after(after(strchr(text, ','), ","), "label:"), *end = NULL;
    for (char *at = label; at && (at = strstr(at, WAIT_MARK)); at++)
        end = at;
    if (!end)
        return input_fail(self->input, "line %zu: expected \"Task:N, label:LABEL, wait: TIME\"", self->line);
    int64_t task;
    double us;
    if (!parse_count(self, text, &task) || !parse_time(self, after(end, WAIT_MARK), &us))
        return false;
    TABLE_APPEND(self->log->tasks, TEXT(self->lists_whole_kernel ? NULL : self->core.name), INT(task),
                 TEXT(text_new(self->arena, label, (size_t)(end - label))), REAL(us));
    return true;
}

static bool take_line(struct parser *self, char *line)
{
    char *rest;
    if (*line == '[')
        return start_core(self, line);
    if ((rest = after(line, "Task:")))
        return take_task(self, rest);
    for (enum time time = 0; time < TIMES; time++)
        if ((rest = after(after(line, TIME_NAMES[time]), ":")))
            return take_time(self, time, rest);
    /* A core's own list has "time" at the end of its heading. */
    if (after(line, "Top ") && (rest = strstr(line, "tasks in waiting schedule")))
        self->lists_whole_kernel = !strstr(rest, "time");
    else if (*line && !self->unknown_count++)
        self->first_unknown = self->line;
    return true;
}

static bool check_cores(struct parser *self)
{
    const struct table *cores = self->log->cores;
    if (!cores->row_count)
        return input_fail(self->input, "it lists no core; expected lines such as \"[AIC_1] Execute task num:12\"");
    cores = table_where(self->arena, cores, "kind", text_starts_with, "AI");
    const struct table *counts = table_aggregate(self->arena, cores, "core", "count=size(tasks)");
    counts = table_between(self->arena, counts, "count", 2, INT64_MAX);
    return !counts->row_count || input_fail(self->input, "%s is listed more than once (were two logs joined?)",
                                            table_texts(counts, "core")[0]->chars);
}

static void note_oddities(const struct parser *self)
{
    struct reading *reading = self->input->reading;
    const char *name = self->input->name;
    if (self->unknown_count)
        reading_note(reading, "%s: passed over %zu line%s of no known form, from line %zu", name, self->unknown_count,
                     self->unknown_count == 1 ? "" : "s", self->first_unknown);
    if (self->first_uneven)
        reading_note(reading, "%s: the schedule and predecessor waits of %s do not add up to its total wait", name,
                     self->first_uneven->chars);
    if (self->first_negative)
        reading_note(reading, "%s: %s has a negative wait, so tasks overlap and its figures look better than they are",
                     name, self->first_negative->chars);
}

bool bubble_log_parse(struct input *input, struct bubble_log *log, struct error *error)
{
    struct arena *arena = input->reading->arena;
    *log = (struct bubble_log){table_new(arena, "BUBBLE_CORES", BUBBLE_CORE_COLUMNS),
                               table_new(arena, "BUBBLE_TASKS", BUBBLE_TASK_COLUMNS)};
    struct parser parser = {arena, input, log, .line = 1};
    for (char *line; (line = input_line(input)) && take_line(&parser, line);)
        parser.line++;
    if (input->failure || !end_core(&parser) || !check_cores(&parser)) {
        *error = *input->failure;
        return false;
    }
    note_oddities(&parser);
    input->reading->counts.rows += log->cores->row_count + log->tasks->row_count;
    return true;
}
