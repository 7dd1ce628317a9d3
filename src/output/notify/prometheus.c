#include "output/notify/prometheus.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/number.h"
#include "base/quote.h"

struct sample {
    const struct gauge *gauge;
    const char *labels;
};

static void put_escaped(struct buffer *out, const char *text, const char *specials)
{
    for (const char *at = utf8_clean(out->arena, text ? text : "", false); *at; at++) {
        buffer_puts(out, strchr(specials, *at) ? "\\" : "");
        buffer_append(out, *at == '\n' ? "n" : at, 1);
    }
}

static const char *labels_of(struct arena *arena, const struct gauge *gauge)
{
    struct buffer out = {.arena = arena};
    for (size_t i = 0; i < GAUGE_MAX_LABELS && gauge->labels[i].name; i++) {
        buffer_printf(&out, "%c%s=\"", i ? ',' : '{', gauge->labels[i].name);
        put_escaped(&out, gauge->labels[i].value, "\\\n\"");
        buffer_puts(&out, "\"");
    }
    buffer_puts(&out, out.size ? "}" : "");
    return buffer_string(&out);
}

static int compare_samples(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;
    int order = strcmp(a->gauge->name, b->gauge->name);
    order = order ? order : strcmp(a->labels, b->labels);
    return order ? order : (a->gauge > b->gauge) - (a->gauge < b->gauge);
}

static const char *exposition(struct arena *arena, const struct gauge *gauges, size_t count)
{
    struct sample *samples = ARENA_ARRAY(arena, struct sample, count);
    for (size_t i = 0; i < count; i++)
        samples[i] = (struct sample){&gauges[i], labels_of(arena, &gauges[i])};
    qsort(samples, count, sizeof *samples, compare_samples);
    struct buffer out = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        const struct gauge *gauge = samples[i].gauge;
        if (!i || strcmp(gauge->name, samples[i - 1].gauge->name) != 0) {
            buffer_printf(&out, "# HELP %s ", gauge->name);
            put_escaped(&out, gauge->help, "\\\n");
            buffer_printf(&out, "\n# TYPE %s gauge\n", gauge->name);
        } else if (!strcmp(samples[i].labels, samples[i - 1].labels)) {
            continue;
        }
        char digits[NUMBER_SIZE];
        const char *value = isnan(gauge->value) ? "NaN" : gauge->value > 0 ? "+Inf" : "-Inf";
        if (isfinite(gauge->value))
            value = arena_strndup(arena, digits, number_format_real(digits, gauge->value));
        buffer_printf(&out, "%s%s %s\n", gauge->name, samples[i].labels, value);
    }
    return buffer_string(&out);
}

bool prometheus_write(const char *path, const struct gauge *gauges, size_t count, struct error *error)
{
    struct arena *arena = arena_create();
    const char *text = exposition(arena, gauges, count);
    /* The collector reads only *.prom, and runs as another user. */
    const char *draft = arena_printf(arena, "%s.%d.new", path, (int)getpid());
    bool ok = file_write(draft, text, strlen(text), error) &&
              ((!chmod(draft, 0644) && !rename(draft, path)) || error_errno(error, errno, "cannot write %s", path));
    if (!ok)
        unlink(draft);
    arena_destroy(arena);
    return ok;
}
