#include "profile/pypto/note.h"

#include <strings.h>

#include "base/buffer.h"
#include "profile/text/lines.h"

enum { MOST_BYTES = 64 << 10 };
enum part { CHANGE, ACCURACY, PARTS };

static const struct {
    const char *word;
    enum part part;
} KEYS[] = {{"change:", CHANGE},     {"修改:", CHANGE},   {"修改：", CHANGE},
            {"accuracy:", ACCURACY}, {"精度:", ACCURACY}, {"精度：", ACCURACY}};

bool run_note_is_name(const char *name)
{
    static const char *const NAMES[] = {"note.txt", "note.md", "notes.txt", "notes.md"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (!strcasecmp(name, NAMES[i]))
            return true;
    return false;
}

static void take_line(struct buffer parts[PARTS], const char *line)
{
    struct buffer *part = &parts[CHANGE];
    line += (*line == '-' || *line == '*') && line[1] == ' ' ? 2 : 0; /* an item of a list */
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        if (!strncasecmp(line, KEYS[i].word, strlen(KEYS[i].word))) {
            part = &parts[KEYS[i].part];
            line += strlen(KEYS[i].word);
            break;
        }
    }
    line += strspn(line, " \t");
    if (*line)
        buffer_printf(part, "%s%s", part->size ? "; " : "", line);
}

struct run_note run_note_parse(struct input *input)
{
    struct arena *arena = input->reading->arena;
    struct buffer parts[PARTS] = {{.arena = arena}, {.arena = arena}};
    for (const char *line; (line = input_line(input));) {
        if (input_position(input) > MOST_BYTES)
            input_fail(input, "it is over %d KiB long", MOST_BYTES >> 10);
        else
            take_line(parts, line);
    }
    const struct text *texts[PARTS];
    for (enum part part = 0; part < PARTS; part++)
        texts[part] = parts[part].size && !input->failure ? text_new(arena, parts[part].bytes, parts[part].size) : NULL;
    return (struct run_note){texts[CHANGE], texts[ACCURACY]};
}
