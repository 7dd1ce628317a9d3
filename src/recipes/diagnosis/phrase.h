/* Text for people, in every language at once. Each analysis keeps its phrases as a table of data in a file of its own.
 * A phrase is plain text, never markup: whatever shows it escapes it whole. */
#pragma once

#include "base/ranks.h"

enum language { ENGLISH, CHINESE, LANGUAGES };

/* {{"rank {0} is slow", "rank {0} 较慢"}}. All NULL stands for no text. */
struct phrase {
    const char *in[LANGUAGES];
};

/* "en" or "zh". With NULL, that of LC_ALL, LC_MESSAGES or LANG, whichever is set first. */
enum language language_named(const char *name);

/* PHRASE_FILL(arena, SLOW_RANK, phrase_number(arena, 5)) puts its arguments in place of {0} to {9}. */
#define PHRASE_FILL(arena, pattern, ...)                        \
    phrase_fill(arena, pattern, (struct phrase[]){__VA_ARGS__}, \
                sizeof((struct phrase[]){__VA_ARGS__}) / sizeof(struct phrase))
struct phrase phrase_fill(struct arena *arena, struct phrase pattern, const struct phrase *arguments, size_t count);
/* One sentence after another, and one item after another. Either part may be no text. */
struct phrase phrase_then(struct arena *arena, struct phrase first, struct phrase second);
struct phrase phrase_and(struct arena *arena, struct phrase list, struct phrase item);

/* What is the same in every language, such as a name from a profile. */
struct phrase phrase_plain(const char *text);
struct phrase phrase_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
struct phrase phrase_number(struct arena *arena, int64_t number);
/* "rank 5", "ranks 0-7,64" */
struct phrase phrase_ranks(struct arena *arena, struct rank_set ranks);

/* The names of these, from unit_name, are stored in the result tables. */
enum unit { UNIT_NUMBER, UNIT_NS, UNIT_SHARE, UNIT_TIMES, UNIT_BYTES, UNIT_GB_PER_S, UNIT_MHZ, UNIT_TFLOPS, UNITS };
const char *unit_name(enum unit unit);
enum unit unit_named(const char *name);
/* "1.25 ms", "12.5%" for a share of 0.125, "1.30x"; "-" for NaN. */
const char *quantity_format(struct arena *arena, double value, enum unit unit);
struct phrase phrase_quantity(struct arena *arena, double value, enum unit unit);
